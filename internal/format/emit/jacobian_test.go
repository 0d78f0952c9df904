package emit

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// slopeTrial is a trial with the Jacobian that each row should have.
type slopeTrial struct {
	trial
	clamp bool
	want  [][]float64
}

func byDifferences(t *testing.T, model *plica.Model, rows [][]float64) slopeTrial {
	one := slopeTrial{trial: trial{model: model, rows: rows}}
	for _, row := range rows {
		one.want = append(one.want, modeltest.Differences(t, model, row))
	}
	return one
}

// slopeTrials has each activation alone, random models, and the rules for ramps, clamps and bad rows.
func slopeTrials(t *testing.T) (all []slopeTrial) {
	random := rand.New(rand.NewPCG(20, 4))
	for _, kind := range op.Kinds() {
		for _, weight := range []float64{1, -1} {
			model, rows := modeltest.AtKinks(t, kind.String(), weight)
			if kind != op.Exp {
				rows = append(rows, []float64{-100}, []float64{100})
			}
			all = append(all, byDifferences(t, model, rows))
		}
	}
	for range 24 {
		model := modeltest.Random(t, random, op.Kinds()...)
		rows := make([][]float64, 10)
		for r := range rows {
			rows[r], _ = modeltest.Row(random, model)
		}
		all = append(all, byDifferences(t, model, rows))
	}
	ramps := modeltest.Model(t, plica.Schema{Inputs: []plica.Input{{Min: 0, Max: 0.625, HasRange: true}}},
		modeltest.Layer(t, [][]float64{{1.9999997}, {4}}, []float64{0, -2}, "clip:0:1"),
		modeltest.Layer(t, [][]float64{{1, 1}}, []float64{0}, "identity"))
	nan := math.NaN()
	return append(all, slopeTrial{
		trial: trial{model: ramps, rows: [][]float64{{0.5}, {0.625}, {0.7}, {nan}, {math.Inf(1)}}},
		clamp: true,
		want:  [][]float64{{4}, {4}, {0}, {nan}, {nan}},
	})
}

func checkJacobians(t *testing.T, all []slopeTrial, tolerance float64, run func(rows []byte) []byte) {
	var rows []byte
	for _, one := range all {
		rows = append(rows, packRows([]trial{one.trial})...)
	}
	output := run(rows)
	for k, one := range all {
		inputs := one.model.Schema().Inputs
		for r, want := range one.want {
			got := make([]float64, len(want))
			n, err := binary.Decode(output, binary.NativeEndian, got)
			if err != nil {
				t.Fatal(err)
			}
			output = output[n:]
			for i := range want {
				allowed := tolerance * max(math.Abs(want[i]), inputs[i%len(inputs)].Scale)
				if math.IsNaN(got[i]) != math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) > allowed {
					t.Fatalf("model %d at %v:\ngot  %v\nwant %v", k, one.rows[r], got, want)
				}
			}
		}
	}
}

func TestJacobianInCMatchesDifferences(t *testing.T) {
	w, all := newWorkshop(t, "gcc"), slopeTrials(t)
	driver := `#include <stdio.h>
static void run(void (*net)(const float *, float *), int rows, int inputs, int outputs) {
	float row[8], jacobian[32];
	double v;
	while (rows--) {
		for (int i = 0; i < inputs; i++) row[i] = fread(&v, sizeof v, 1, stdin) ? (float)v : 0.0f;
		net(row, jacobian);
		for (int i = 0; i < outputs * inputs; i++) v = (double)jacobian[i], fwrite(&v, sizeof v, 1, stdout);
	}
}
`
	calls := ""
	for k, one := range all {
		name := "m" + strconv.Itoa(k)
		w.writeC(one.model, Options{Name: name, Jacobian: true, Clamp: one.clamp})
		driver += fmt.Sprintf("#include \"%s.c\"\n", name)
		calls += fmt.Sprintf("run(m%d_jacobian, %d, M%[1]d_INPUTS, M%[1]d_OUTPUTS);\n", k, len(one.rows))
	}
	w.write("main.c", []byte(driver+"int main(void) {\n"+calls+"return 0;\n}\n"))
	flags := []string{"-O1", "-fsanitize=undefined,float-cast-overflow,bounds", "-fsanitize-undefined-trap-on-error"}
	w.run(nil, "gcc", slices.Concat(strict, flags, []string{"main.c", "-o", "main"})...)
	checkJacobians(t, all, 1e-4, func(rows []byte) []byte { return w.run(rows, "./main") })
}

func TestJacobianInGoMatchesDifferences(t *testing.T) {
	w, all := newWorkshop(t, "go"), slopeTrials(t)
	driver := "package main\nimport (\"encoding/binary\"; \"os\")\nfunc main() {\n"
	for k, one := range all {
		w.writeGo(one.model, Options{Name: fmt.Sprintf("m%dnet", k), Jacobian: true, Clamp: one.clamp})
		driver += fmt.Sprintf("for r := 0; r < %d; r++ {\nvar in [M%dnetInputs]float64\nbinary.Read(os.Stdin, binary.NativeEndian, &in)\n"+
			"binary.Write(os.Stdout, binary.NativeEndian, M%[2]dnetJacobian(in))\n}\n", len(one.rows), k)
	}
	w.write("main.go", []byte(driver+"}\n"))
	w.write("go.mod", []byte("module trial\ngo 1.21\n"))
	checkJacobians(t, all, 1e-6, func(rows []byte) []byte { return w.run(rows, "go", "run", ".") })
}
