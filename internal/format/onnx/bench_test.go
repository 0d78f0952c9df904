package onnx

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/plica-nn/plica/internal/format/floats"
)

// BenchmarkRead40MB reads three square layers from a file, as PyTorch stores them and as Keras does.
func BenchmarkRead40MB(b *testing.B) {
	const width = 1826
	rng, raw := rand.New(rand.NewPCG(1, 2)), []byte(nil)
	for range width * width {
		raw, _ = floats.Append32(raw, rng.NormFloat64())
	}
	for name, text := range map[string]string{
		"Gemm":   "a = Gemm x A transB=1; g = Relu a; b = Gemm g B transB=1; h = Relu b; y = Gemm h C transB=1",
		"MatMul": "a = MatMul x A; g = Relu a; b = MatMul g B; h = Relu b; y = MatMul h C",
	} {
		b.Run(name, func(b *testing.B) {
			graph, path := sketchGraph("in x N,1826; out y;"+text), filepath.Join(b.TempDir(), "net.onnx")
			for _, matrix := range []string{"A", "B", "C"} {
				graph = graph.bytes(5, sketchTensor([]string{"float", matrix, "1826,1826"}).bytes(9, raw))
			}
			if err := os.WriteFile(path, message(nil).integer(1, 8).bytes(7, graph).bytes(8, message(nil).integer(2, 18)), 0o600); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				data, err := os.ReadFile(path)
				if err == nil {
					_, err = Read(data, nil)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
