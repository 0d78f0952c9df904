package approx_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/modelfile"
)

// The program prints the largest error on every float32 from 0.5 to 10, or on every argv[1]th.
const sweep = `#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include "net.h"
int main(int argc, char **argv) {
	union { float x; uint32_t bits; } in = {0.5f};
	double worst = 0;
	for (int stride = atoi(argv[argc - 1]); in.x <= 10; in.bits += stride) {
		float y;
		net(&in.x, &y);
		double error = fabs(y - log(in.x));
		if (isnan(error)) return 1;
		if (error > worst) worst = error;
	}
	printf("%.17g\n", worst);
}
`

var stride = flag.Int("stride", 23, "try every Nth float32 on the compiled C; 1 tries all 36 million")

func TestCompiledCKeepsTheBound(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil || testing.Short() {
		t.Skip("it needs a C compiler, and takes a few seconds")
	}
	for _, spelling := range []string{"relu", "tanh"} {
		r := build(t, "log(x)", boxOf(0.5, 10), approx.Options{Tolerance: 1e-4, Float32: true, Activation: named(spelling)})
		folder := t.TempDir()
		for _, err := range []error{modelfile.Save(filepath.Join(folder, "net.c"), r.Model, nil), os.WriteFile(filepath.Join(folder, "sweep.c"), []byte(sweep), 0o600)} {
			if err != nil {
				t.Fatal(err)
			}
		}
		var printed []byte
		for _, words := range [][]string{{"cc", "-O2", "-o", "sweep", "sweep.c", "net.c", "-lm"}, {filepath.Join(folder, "sweep"), strconv.Itoa(*stride)}} {
			command := exec.CommandContext(t.Context(), words[0], words[1:]...)
			command.Dir = folder
			var err error
			if printed, err = command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %v\n%s", words, err, printed)
			}
		}
		var worst float64
		if _, err := fmt.Sscan(string(printed), &worst); err != nil || worst > r.Bound || worst < r.Attained/2 || r.Rounding <= 0 {
			t.Errorf("%s: the C errs by %s against %+v", spelling, printed, r)
		}
		t.Logf("%d %s units: proved %v, largest in C %v", r.Units, spelling, r.Bound, worst)
	}
}
