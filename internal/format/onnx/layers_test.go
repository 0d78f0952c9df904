package onnx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

const quantised = "in x N,2; int8 Q 2,2 -3 5 7 -9; y = MatMul x V;"

// Each graph is run on the row (1, 2), which W takes to (7, 10) and its transpose to (5, 11).
var denseLayers = []struct {
	graph string
	want  []float64
}{
	{"in x 1,1,1,2; float C 1,1,1,2 1 -1; y = Gemm x W C transB=1", []float64{6, 10}},
	{"in x N,2,1,1; y = Gemm x W", []float64{7, 10}},
	{"in x N,2; float C 2 -9 0; y = ms.FusedGemm x W C activation='Relu", []float64{0, 10}},
	{"in x N,2; float C 2 -9 0; y = ms.FusedGemm x W C activation='LeakyRelu activation_alpha=0.25", []float64{-0.5, 10}},
	{"in x N,2; y = ms.FusedGemm x W alpha=0.125 activation='Tanh", []float64{math.Tanh(0.875), math.Tanh(1.25)}},
	{"in x N,2; y = ms.FusedGemm x W activation='HardSigmoid activation_alpha=0.125 activation_beta=0.0", []float64{0.875, 1}},
	{"in x N,2; y = ms.FusedMatMul x W transB=1 alpha=2.0", []float64{10, 22}},
	{"in x N,2; float C 2 -1 -2; y = ms.BiasGelu x C", []float64{0, 0}},
	{"in x N,2,1; float K 2,2,1 1 2 3 4; y = ms.FusedConv x K activation='Clip activation_params=6.0,9.0", []float64{6, 9}},
	{quantised + "V = DequantizeLinear Q 0.5", []float64{5.5, -6.5}},
	{quantised + "float s 2 1 2; int8 z 2 1 -1; V = DequantizeLinear Q s z", []float64{8, -20}},
	{quantised + "float s 2 1 2; V = DequantizeLinear Q s axis=0", []float64{25, -31}},
	{quantised + "float s 2,1 1 2; V = DequantizeLinear Q s axis=1 block_size=2", []float64{25, -31}},
	{quantised + "F = Cast Q to=1; V = Mul F 0.5", []float64{5.5, -6.5}},
	{quantised + "float F 2,2 0.25 0.75 900 -900; int8 z - 0; R = QuantizeLinear F 0.5 z; V = DequantizeLinear R 0.5 z", []float64{127, -127}},
	{"in x N,2; y = ml.LinearRegressor x coefficients=1.0,2.0,3.0,4.0 intercepts=1.0,-1.0 targets=2", []float64{6, 10}},
	{"in x N,2; z = MatMul x W; c = Greater z x; y = Where c x z", []float64{1, 2}},
}

func TestOtherSpellingsOfADenseLayer(t *testing.T) {
	for _, c := range denseLayers {
		model, err := Read(sketch(21, aroundGraph+c.graph), nil)
		if err != nil {
			t.Errorf("%s: %v", c.graph, err)
			continue
		}
		if got := modeltest.Predict(t, model, 1, 2); !modeltest.Close(got, c.want, 1e-15) {
			t.Errorf("%s: got %v, want %v", c.graph, got, c.want)
		}
	}
}

func TestConvAgreesWithItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 5))
	draw := func(n int) (values []float64, text string) {
		for range n {
			values = append(values, float64(random.IntN(19)-9))
		}
		return values, strings.Trim(fmt.Sprint(values), "[]")
	}
	for range 200 {
		groups, perGroup, height, width := 1+random.IntN(2), 1+random.IntN(3), 1+random.IntN(3), 1+random.IntN(3)
		channels, units := groups*perGroup, groups*(1+random.IntN(3))
		tall, wide := []int{1, height}[random.IntN(2)], []int{1, width}[random.IntN(2)]
		kernel, kernelText := draw(units * perGroup * tall * wide)
		bias, biasText := draw(units)
		x, _ := draw(channels * height * width)
		graph := fmt.Sprintf("in x N,%d,%d,%d; float K %d,%d,%d,%d %s; float B %[4]d %[9]s; c = Conv x K B group=%d; y = Flatten c; out y",
			channels, height, width, units, perGroup, tall, wide, kernelText, biasText, groups)
		var want []float64
		for u := range units {
			for top := range height - tall + 1 {
				for left := range width - wide + 1 {
					sum := bias[u]
					for k, weight := range kernel[u*perGroup*tall*wide:][:perGroup*tall*wide] {
						channel := u/(units/groups)*perGroup + k/(tall*wide)
						sum += weight * x[(channel*height+top+k/wide%tall)*width+left+k%wide]
					}
					want = append(want, sum)
				}
			}
		}
		model := mustRead(t, sketch(18, graph))
		var got []float64
		for row := range slices.Chunk(x, len(model.Schema().Inputs)) { // An axis that no kernel covers may run over rows.
			got = append(got, modeltest.Predict(t, model, row...)...)
		}
		if !modeltest.Close(got, want, 0) {
			t.Fatalf("%s at %v: got %v, want %v", graph, x, got, want)
		}
	}
}

func TestFileWithOnlyTheMLDomain(t *testing.T) {
	graph := sketchGraph("in x N,2; y = ml.LinearRegressor x coefficients=3.0,4.0; out y")
	model := mustRead(t, message(nil).bytes(7, graph).bytes(8, message(nil).text(1, mlDomain).integer(2, 1)))
	if got := modeltest.Predict(t, model, 1, 2); got[0] != 11 {
		t.Errorf("got %v", got)
	}
}

func TestRefusalsNameTheThing(t *testing.T) {
	for graph, want := range map[string]string{
		"in x N,2; y = LayerNormalization x W": "a layer normalisation",
		"in x N,2; m = ReduceMean x axes=1; d = Sub x m; s = Pow d 2; v = ReduceMean s axes=1; e = Add v 0.001; r = Sqrt e; y = Div d r": "a layer normalisation",
		"in x N,2; o = Div x x; a = Add x o; y = Pow a 0.3":                                                                   "a PowerTransformer",
		"in x N,1; float k 2 0 1; b = Less x k; c = Cast b to=1; i = ArgMax c axis=1; y = ml.OneHotEncoder i cats_int64s=0,1": "a KBinsDiscretizer",
		"in x N,1; float k 2 0 1; b = Less x k; c = Cast b to=1; i = ArgMax c axis=1; f = Cast i to=1; y = Relu f":            "a KBinsDiscretizer",
		"in x N,2; float quantiles_neg_rev 1 0; y = Or x x":                                                                   "a QuantileTransformer",
		"in x N,2; a = Add x 1; y = Pow a 0.3":                                                                                "a PowerTransformer",
		"in x N,2; z = MatMul x W; s = Sigmoid z; y = Mul x s":                                                                "a gated unit",
		"in x N,2; q = QuantizeLinear x 0.5; y = DequantizeLinear q 0.5":                                                      "a quantised activation",
		"in x N,2; q,s,z = DynamicQuantizeLinear x; y = MatMulInteger q W z":                                                  "a quantised activation",
		"in x N,2; y = ml.TreeEnsembleRegressor x":                                                                            "a decision tree or forest",
		"in x N,1,3; float K 1,1,2 1 1; y = Conv x K":                                                                         "it is a convolution",
		"in x N,1,2; float K 1,1,2 1 1; y = Conv x K pads=1,0":                                                                "it is a convolution",
		"in x N,1,2; float K 1,1,2 1 1; y = Conv x K auto_pad='SAME_UPPER":                                                    "it is a convolution",
		"in x N,2; y = ms.FusedGemm x W activation='Softsign":                                                                 `its activation "Softsign"`,
		"in x N,2; z = MatMul x W; i = Cast z to=7; y = Gather W i":                                                           "down to an integer",
		"in x N,2; y = ml.Imputer x imputed_value_floats=1.0 replaced_value_float=0.0":                                        "a value other than NaN",
	} {
		if _, err := Read(sketch(18, aroundGraph+graph), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\ngot %v\nwant %s", graph, err, want)
		}
	}
}
