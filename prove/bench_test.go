package prove_test

import (
	"os"
	"strings"
	"testing"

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
