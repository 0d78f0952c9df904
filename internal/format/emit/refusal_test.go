package emit

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

func refusing(t *testing.T) *plica.Model {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/models/v2-refused.json")
	model := new(plica.Model)
	if err == nil {
		err = model.UnmarshalJSON(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// The rows are oil in steel, gas in a missing pipe, water, a missing fluid, an unknown one, and lead.
const (
	refusalRows    = "{1, 1, 0}, {1, 2, NAN}, {1, 0, 0}, {1, NAN, 0}, {1, 3, 0}, {1, 1, 1}"
	wantOfRefusing = "11 0\n5 2\nNaN 1\nNaN 3\nNaN 5\nNaN 1\n"
	statedRefusal  = `Every output is NaN if "fluid" is "water", or is missing or unknown.`
)

func TestCRefusesWhatTheModelDoes(t *testing.T) {
	w := newWorkshop(t, "gcc")
	options := Options{Name: "net", Header: "net.h", SelfTest: true}
	w.writeC(refusing(t), options)
	w.write("main.c", []byte(`#include <math.h>
#include <stdio.h>
#include "net.h"
int main(void) {
	const float rows[][NET_INPUTS] = {`+refusalRows+`};
	for (int r = 0; r < 6; r++) {
		float out[NET_OUTPUTS];
		net(rows[r], out);
		printf(isnan(out[0]) ? "NaN" : "%g", (double)out[0]);
		printf(" %u\n", net_check(rows[r]));
	}
	return net_selftest();
}
`))
	w.run(nil, "gcc", append(slices.Clone(strict), "main.c", "net.c", "-o", "main")...)
	if got := string(w.run(nil, "./main")); got != wantOfRefusing {
		t.Errorf("got %q, want %q", got, wantOfRefusing)
	}
	if _, header, _ := C(refusing(t), options); !strings.Contains(string(header), statedRefusal) {
		t.Errorf("the header does not state the refusal:\n%s", header)
	}
}

func TestGoRefusesWhatTheModelDoes(t *testing.T) {
	w := newWorkshop(t, "go")
	w.writeGo(refusing(t), Options{Name: "net"})
	w.write("main.go", []byte(`package main
import ("fmt"; "math")
func main() {
	NAN := math.NaN()
	for _, row := range [][NetInputs]float64{`+refusalRows+`} {
		fmt.Println(Net(row)[0], NetCheck(row))
	}
}
`))
	if got := string(w.run(nil, "go", "run", "main.go", "net.go")); got != wantOfRefusing {
		t.Errorf("got %q, want %q", got, wantOfRefusing)
	}
	if source, _ := Go(refusing(t), Options{Name: "net", Package: "net"}); !strings.Contains(string(source), statedRefusal) {
		t.Errorf("the source does not state the refusal:\n%s", source)
	}
}
