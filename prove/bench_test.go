package prove_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

// BenchmarkACASXu takes the instances that need the most cells, where the corpus is at hand.
func BenchmarkACASXu(b *testing.B) {
	const corpus = "../../shared/corpus/acasxu/"
	for _, instance := range []string{"1_1-prop_6", "3_3-prop_2", "3_3-prop_9", "4_2-prop_2", "4_9-prop_1", "1_9-prop_7"} {
		b.Run(instance, func(b *testing.B) {
			net, name, _ := strings.Cut(instance, "-")
			text, err := os.ReadFile(corpus + "vnnlib/" + name + ".vnnlib")
			if err != nil {
				b.Skip(err)
			}
			model, err := modelfile.Load(corpus+"onnx/ACASXU_run2a_"+net+"_batch_2000.onnx", nil)
			if err != nil {
				b.Fatal(err)
			}
			property, err := prove.ReadProperty(strings.NewReader(string(text)))
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				r, err := prove.Verify(b.Context(), model, property, &prove.Options{Threads: 1})
				if err != nil || !r.Complete {
					b.Fatal(r, err)
				}
				b.ReportMetric(float64(r.Cells), "cells")
			}
		})
	}
}

// BenchmarkClass checks one row of a random classifier of 784 inputs.
func BenchmarkClass(b *testing.B) {
	model := must(plica.NewRandom([]int{784, 256, 256, 10}, must(plica.ParseActivation("relu")), 1)).Model()
	class := must(prove.ClassOf(model, slices.Repeat([]float64{0.5}, 784)))
	for b.Loop() {
		if r := must(prove.Class(b.Context(), model, cube(784, 0.4995, 0.5005), class, &prove.Options{Threads: 1})); !r.Complete {
			b.Fatal(r)
		}
	}
}

func BenchmarkLipschitz(b *testing.B) {
	model := must(plica.NewRandom([]int{4, 32, 32, 32, 1}, must(plica.ParseActivation("relu")), 1)).Model()
	for b.Loop() {
		r := must(prove.Lipschitz(b.Context(), model, cube(4, -0.3, 0.3), prove.Norm2, &prove.Options{Threads: 1}))
		b.ReportMetric(float64(r.Cells), "cells")
	}
}
