package emit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/quant"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

var sanitized = strings.Fields("-O1 -fsanitize=undefined -fno-sanitize-recover -Wshadow -Wsign-conversion")

func (w workshop) compileFixed(model *plica.Model, bits int) *fixed.Program {
	p, err := fixed.Compile(w.Context(), model, &fixed.Options{Fixed: bits})
	if err != nil {
		w.Fatal(err)
	}
	return p
}

func (w workshop) writeFixed(code *quant.Program, name string) {
	source, header, err := FixedC(code, make([]float64, len(code.Outputs)), nil, Options{Name: name, Header: name + ".h", SelfTest: true})
	if err != nil {
		w.Fatal(err)
	}
	w.write(name+".c", source)
	w.write(name+".h", header)
}

// runFixed runs each program's rows through its C, under the sanitizer.
func (w workshop) runFixed(codes []*quant.Program, rows [][]int16) (outputs [][]int16) {
	var includes, calls strings.Builder
	for k, code := range codes {
		w.writeFixed(code, fmt.Sprint("net", k))
		fmt.Fprintf(&includes, "#include \"net%d.c\"\n", k)
		fmt.Fprintf(&calls, "if (net%d_selftest()) return 1;\n", k)
		fmt.Fprintf(&calls, "run(net%d, %d, %d, %d);\n", k, len(rows[k])/len(code.Inputs), len(code.Inputs), len(code.Outputs))
	}
	w.write("main.c", []byte(includes.String()+`#include <stdio.h>
static void run(void (*net)(const int16_t *, int16_t *), int rows, size_t inputs, size_t outputs) {
	int16_t row[64];
	while (rows-- && fread(row, 2, inputs, stdin) == inputs) {
		net(row, row);
		fwrite(row, 2, outputs, stdout);
	}
}
int main(void) {
`+calls.String()+"return 0;\n}\n"))
	w.run(nil, "gcc", slices.Concat(strict, sanitized, []string{"main.c", "-o", "main"})...)
	input, _ := binary.Append(nil, binary.NativeEndian, slices.Concat(rows...))
	output := bytes.NewReader(w.run(input, "./main"))
	for k, code := range codes {
		outputs = append(outputs, make([]int16, len(rows[k])/len(code.Inputs)*len(code.Outputs)))
		if err := binary.Read(output, binary.NativeEndian, outputs[k]); err != nil {
			w.Fatal(err)
		}
	}
	return outputs
}

// fixedTrials has random models, and those with the rarer parts of the C.
func fixedTrials(t *testing.T, count int) (codes []*quant.Program) {
	random := rand.New(rand.NewPCG(19, 1))
	box := plica.Schema{Inputs: []plica.Input{{Min: -1, Max: 1, HasRange: true}}}
	models := []*plica.Model{
		refusing(t),
		modeltest.Model(t, box, modeltest.Layer(t, [][]float64{{0}, {0}}, []float64{1, -1}, "relu")),
		modeltest.Model(t, box, modeltest.Layer(t, [][]float64{{3000}, {1e30}}, []float64{1, 0}, "clip:0:1")),
	}
	for range count {
		models = append(models, modeltest.Random(t, random, op.Kinds()...))
	}
	for k, model := range models {
		code, err := quant.Design(model, 8<<(k%2))
		if err != nil {
			t.Fatal(err)
		}
		codes = append(codes, code)
	}
	return codes
}

func TestFixedCAgreesWithGoBitForBit(t *testing.T) {
	w, codes := newWorkshop(t, "gcc"), fixedTrials(t, 20)
	random := rand.New(rand.NewPCG(19, 2))
	rows := make([][]int16, len(codes))
	for k, code := range codes {
		for range 2000 {
			for _, in := range code.Inputs {
				inside := int16(int(in.Min) + random.IntN(int(in.Max)-int(in.Min)+1))
				choices := []int16{in.Min, in.Max, quant.Missing, int16(random.Uint32()), inside, inside, inside, inside}
				rows[k] = append(rows[k], choices[random.IntN(len(choices))])
			}
		}
	}
	for k, outputs := range w.runFixed(codes, rows) {
		inputs, want := len(codes[k].Inputs), make([]int16, len(codes[k].Outputs))
		for r := range len(rows[k]) / inputs {
			row := rows[k][r*inputs:][:inputs]
			if codes[k].Run(want, row); !slices.Equal(outputs[r*len(want):][:len(want)], want) {
				t.Fatalf("model %d at %v: C gives %v, and Go %v", k, row, outputs[r*len(want):][:len(want)], want)
			}
		}
	}
}

// monotone returns a model that rises with its first input and falls with any second, by the signs of its weights.
func monotone(t *testing.T, random *rand.Rand, inputs int, activation string, link plica.Link) *plica.Model {
	schema := plica.Schema{Link: link, Inputs: []plica.Input{
		{Name: "up", Min: 2.7, Max: 4.2, HasRange: true, Offset: 3.5, Scale: 2},
		{Name: "down", Min: -40, Max: 85, HasRange: true, Offset: 20, Scale: -0.03},
	}[:inputs]}
	layer := func(inputs, units int, activation string) plica.Layer {
		a, b := make([][]float64, units), make([]float64, units)
		for i := range a {
			for range inputs {
				a[i] = append(a[i], 2*random.Float64()/float64(inputs))
			}
			b[i] = random.NormFloat64() / 2
		}
		return modeltest.Layer(t, a, b, activation)
	}
	layers := []plica.Layer{layer(inputs, 7, activation), layer(7, 5, activation), layer(5, 1, "identity")}
	if link == plica.LinkSoftmax {
		layers = append(layers, modeltest.Layer(t, [][]float64{{0.5}, {-0.3}}, []float64{0, 0.1}, "identity"))
	}
	return modeltest.Model(t, schema, layers...)
}

// The C runs every integer of one input, and a grid of two that has runs of neighbours.
func TestEveryIntegerKeepsTheBoundAndTheTrend(t *testing.T) {
	w, random := newWorkshop(t, "gcc"), rand.New(rand.NewPCG(19, 3))
	var every, grid []int16
	for q := -math.MaxInt16; q <= math.MaxInt16; q++ {
		every = append(every, int16(q))
		if (q+math.MaxInt16)%512 < 2 || q == math.MaxInt16 {
			grid = append(grid, int16(q))
		}
	}
	var programs []*fixed.Program
	var codes []*quant.Program
	var rows [][]int16
	for k, c := range []struct {
		activation string
		link       plica.Link
	}{{"relu", 0}, {"tanh", 0}, {"clip:-1:1", plica.LinkSoftmax}, {"softplus", plica.LinkSigmoid}} {
		for inputs := 1; inputs <= 2; inputs++ {
			p := w.compileFixed(monotone(t, random, inputs, c.activation, c.link), 8<<((k+inputs)%2))
			all := every
			if inputs == 2 {
				all = nil
				for _, second := range grid {
					for _, first := range grid {
						all = append(all, first, second)
					}
				}
			}
			programs, codes, rows = append(programs, p), append(codes, quant.Of(p)), append(rows, all)
		}
	}
	for k, outputs := range w.runFixed(codes, rows) {
		p, side := programs[k], len(every)
		if len(p.Inputs) == 2 {
			side = len(grid)
		}
		if want := len(p.Inputs) * len(p.Outputs); len(p.Trends) != want || p.Trends[0].Kind != plica.Increasing {
			t.Fatalf("program %d has the trends %v, want %d", k, p.Trends, want)
		}
		first := func(r int) int16 { return outputs[r*len(p.Outputs)] }
		for r := range len(rows[k]) / len(p.Inputs) {
			if r%side > 0 && first(r) < first(r-1) || r >= side && first(r) > first(r-side) {
				t.Fatalf("program %d breaks a trend at row %d", k, r)
			}
		}
		checkAgainstModel(t, p, rows[k], outputs)
	}
}

// checkAgainstModel compares each row's outputs with the model's at both ends of what rounds to the row.
func checkAgainstModel(t *testing.T, p *fixed.Program, rows, outputs []int16) {
	evaluator, err := plica.Compile[float64](p.Model(), 1)
	if err != nil {
		t.Fatal(err)
	}
	inputs := p.Model().Schema().Inputs
	x, y := make([]float64, len(rows)), make([]float64, len(outputs))
	for _, half := range []float64{-0.5, 0.5} {
		for n, q := range rows {
			in, scale := inputs[n%len(inputs)], p.Inputs[n%len(inputs)]
			x[n] = min(max(scale.Decode(q)+half*math.Copysign(scale.Step, in.Scale), in.Min), in.Max)
		}
		if err := evaluator.Predict(y, x); err != nil {
			t.Fatal(err)
		}
		for n, q := range outputs {
			i := n % len(p.Outputs)
			if got := p.Outputs[i].Decode(q); !(math.Abs(got-y[n]) <= p.Errors[i]) {
				t.Fatalf("the C gives %v and the model %v, which is past the proved %v", got, y[n], p.Errors[i])
			}
		}
	}
}

func TestFixedHeader(t *testing.T) {
	w := newWorkshop(t, "gcc")
	schema := plica.Schema{Link: plica.LinkSoftmax, Classes: []string{"no", "yes */"}, Inputs: []plica.Input{
		{Name: "rpm", Min: 800, Max: 3600, HasRange: true, Scale: 0.001},
		{Name: "rpm zero", Min: -1e-7, Max: 3e-7, HasRange: true, HasFill: true, Flagged: true},
		{Name: "*/ ??/", Levels: []string{"oil", "water"}},
	}}
	p := w.compileFixed(modeltest.Model(t, schema, modeltest.Layer(t, [][]float64{{0, 0, 0, 0, 0}, {1, 1e6, 1, 1, -9}}, []float64{0, -1}, "identity")), 16)
	source, header, err := FixedC(quant.Of(p), p.Errors, p.Trends, Options{Name: "in", Header: "in.h", SelfTest: true})
	if err != nil {
		t.Fatal(err)
	}
	w.write("in.h", header)
	w.write("in.c", source)
	w.write("main.c", []byte(`#include <math.h>
#include <stdio.h>
#include "in.h"
static const int16_t rows[][IN_INPUTS] = {
	{IN_IN_RPM_ENCODE(2400.03), IN_IN_RPM_ZERO_ENCODE(1.234e-7), IN_OIL},
	{IN_IN_RPM_ENCODE(1e9), IN_NONE, IN_WATER},
	{IN_NONE, IN_IN_RPM_ZERO_ENCODE(-1.0), 2},
};
int main(void) {
	for (int r = 0; r < 3; r++) {
		int16_t out[IN_OUTPUTS];
		in(rows[r], out);
		printf("%d %d %u %d\n", rows[r][0], rows[r][1], in_check(rows[r]), in_classify(out));
		if (r == 0) printf("%.17g %d\n", IN_OUT_P_YES_DECODE(out[IN_OUT_P_YES]), IN_IN_RPM_ENCODE((double)NAN));
	}
	return in_selftest();
}
`))
	w.run(nil, "gcc", slices.Concat(strict, sanitized, []string{"main.c", "in.c", "-o", "main"})...)
	out := make([]float64, 2)
	if err := p.Predict(out, []float64{2400.03, 1.234e-7, 0}); err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("%d %d 0 1\n%v -32768\n32767 -32768 3 0\n-32768 -32767 7 -1\n",
		p.Inputs[0].Encode(2400.03), p.Inputs[1].Encode(1.234e-7), out[1])
	if got := string(w.run(nil, "./main")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !bytes.Contains(header, []byte(`p_yes \x2a/ never falls as rpm rises.`)) {
		t.Errorf("the header lacks the trend:\n%s", header)
	}

	w.write("in.c", bytes.Replace(source, []byte("32768u : 0u;"), []byte("32700u : 0u;"), 1))
	w.run(nil, "gcc", "main.c", "in.c", "-o", "main")
	if _, err := w.try(nil, "./main"); err == nil {
		t.Error("the self-test passes on changed code")
	}
}
