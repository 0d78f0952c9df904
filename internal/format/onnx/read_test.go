package onnx

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/floats"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func mustRead(t *testing.T, file message) *plica.Model {
	t.Helper()
	model, err := Read(file, nil)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// Each graph takes z = 2x + 0.5 to y.
var spelledOut = []struct{ activation, graph string }{
	{"relu", "y = Max z 0"},
	{"relu", "c = Greater z 0; y = Where c z 0"},
	{"relu", "c = Less z 0; y = Where c 0 z"},
	{"relu", "y = Clip z 0"},
	{"relu", "c = Greater z 0; m = Cast c to=1; y = Mul z m"},
	{"relu", "c = GreaterOrEqual z 0; m = Cast c to=1; y = Mul m z"},
	{"silu", "y = Swish z"},
	{"gelu", "h = Mul 0.5 z; n = Neg z; a = Mul n 0.70710677; b = Erf a; c = Sub 1 b; y = Mul h c"},
	{"leaky_relu:0.25", "a = Mul z 0.25; y = Max a z"},
	{"leaky_relu:0.25", "c = GreaterOrEqual z 0; a = Mul 0.25 z; y = Where c z a"},
	{"leaky_relu:-1", "y = Abs z"},
	{"prelu:0.5", "y = PRelu z 0.5"},
	{"clip:0:6", "a = Relu z; y = Min a 6"},
	{"clip:-inf:2", "y = Clip z _ 2"},
	{"clip:-inf:1", "c = Less 1 z; y = Where c 1 z"},
	{"clip:-1:inf", "c = GreaterOrEqual z -1; y = Where c z -1"},
	{"clip:-1:2", "c = Less z -1; a = Where c -1 z; d = Less 2 a; y = Where d 2 a"},
	{"clip:-1:2", "c = Less z -1; a = Where c -1 z; d = Greater z 2; y = Where d 2 a"},
	{"gelu", "y = ms.Gelu z"},
	{"gelu_tanh", "y = ms.FastGelu z"},
	{"swish:1.5", "y = ms.QuickGelu z alpha=1.5"},
	{"heaviside", "c = GreaterOrEqual z 0; y = Cast c to=1"},
	{"heaviside", "c = LessOrEqual 0 z; y = Where c 1 0"},
	{"softplus", "a = Exp z; b = Add a 1; y = Log b"},
	{"softplus", "a = Softplus z; c = Greater z 20; y = Where c z a"},
	{"silu", "a = Sigmoid z; y = Mul a z"},
	{"silu", "a = Neg z; b = Exp a; c = Add 1 b; y = Div z c"},
	{"swish:1.5", "a = Mul z 1.5; b = Sigmoid a; y = Mul z b"},
	{"gelu", "y = Gelu z"},
	{"gelu", "a = Div z 1.4142135; b = Erf a; c = Add b 1; d = Mul z c; y = Mul d 0.5"},
	{"gelu", "h = Mul 0.5 z; a = Mul z 0.70710677; b = Erf a; c = Add 1 b; y = Mul h c"},
	{"gelu_tanh", "y = Gelu z approximate='tanh"},
	{"gelu_tanh", "a = Pow z 3; b = Mul a 0.044715; c = Add z b; d = Mul c 0.7978846; e = Tanh d; f = Add e 1; g = Mul f 0.5; y = Mul z g"},
	{"gelu_tanh", "a = Mul z 0.044715; b = Mul a z; c = Add b 1; s = Mul z 0.7978846; d = Mul s c; e = Tanh d; f = Add e 1; h = Mul z 0.5; y = Mul h f"},
	{"elu:0.5", "a = Exp z; b = Sub a 1; d = Mul b 0.5; c = Greater z 0; y = Where c z d"},
	{"elu:0.5", "a = Elu z; d = Mul a 0.5; c = Greater z 0; y = Where c a d"},
	{"selu", "y = Selu z"},
	{"hardswish", "a = HardSigmoid z alpha=0.16666667; y = Mul z a"},
	{"hardswish", "a = Add z 3; b = Clip a 0 6; c = Mul z b; y = Div c 6"},
	{"square", "y = Mul z z"},
}

const beforeActivation = "in x N,1; float W 1,1 2; z = Gemm x W 0.5; r = MatMul y W; out r;"

func TestRecognisesActivations(t *testing.T) {
	for _, c := range spelledOut {
		t.Run(c.graph, func(t *testing.T) {
			model := mustRead(t, sketch(20, beforeActivation+c.graph))
			layers := model.Network().Layers()
			f := layers[0].Activation(0)
			if len(layers) != 2 || f.String() != c.activation || layers[0].Weight(0, 0) != 2 || layers[0].Bias(0) != 0.5 {
				t.Fatalf("got %d layers, the first %v(%v·x + %v)", len(layers), f, layers[0].Weight(0, 0), layers[0].Bias(0))
			}
			for _, x := range []float64{-3, -0.25, 0.1, 5} {
				if got, want := modeltest.Predict(t, model, x), 2*f.Apply(2*x+0.5); !modeltest.Close(got, []float64{want}, 1e-15) {
					t.Errorf("at %v: got %v, want %v", x, got, want)
				}
			}
		})
	}
}

// Each graph is run on the row 1, 2, 3, …. With W, the row (1, 2) gives (7, 10) and its transpose (5, 11).
var computed = []struct {
	name, graph  string
	architecture []int
	want         []float64
}{
	{"gemm's factors", "in x N,2; float C 1,2 1 -1; y = Gemm x W C alpha=0.5 beta=2.0", []int{2, 2}, []float64{5.5, 3}},
	{"rows as columns", "in x N,2; z = Gemm W x transB=1; y = Transpose z", []int{2, 2}, []float64{5, 11}},
	{"a column vector", "in x 2,1; y = MatMul W x", []int{2, 2}, []float64{5, 11}},
	{"a batch of columns", "in x 2,N; y = MatMul W x", []int{2, 2}, []float64{5, 11}},
	{"a width left to the weights", "in x N,N; y = MatMul x W", []int{2, 2}, []float64{7, 10}},
	{"a width left to the scaling", "in x N,N; float m 2 1 0; c = Sub x m; y = MatMul c W", []int{2, 2}, []float64{6, 8}},
	{"a picture with no batch", "in x 2,2; f = Flatten x axis=0; y = Neg f", []int{4, 4}, []float64{-1, -2, -3, -4}},
	{"a bare vector", "in x 2; y = MatMul x W", []int{2, 2}, []float64{7, 10}},
	{"a vector of weights", "in x N,2; float v 2 1 -2; y = MatMul x v", []int{2, 1}, []float64{-3}},
	{"a number for each row", "in x N; int a 1 1; u = Unsqueeze x a; float v 1,2 3 4; y = MatMul u v", []int{1, 2}, []float64{3, 4}},
	{"a fixed batch", "in x 8,2; int s 2 8 2; r = Reshape x s; y = MatMul r W", []int{2, 2}, []float64{7, 10}},
	{"positions", "in x N,N,2; y = MatMul x W", []int{2, 2}, []float64{7, 10}},
	{"a batch of 1 written in", "in x N,2; int s 2 1 2; r = Reshape x s; y = MatMul r W", []int{2, 2}, []float64{7, 10}},
	{"pooled positions", "in x N,2,2; z = MatMul x W; y = ReduceMean z axes=1", []int{4, 4, 2}, []float64{11, 16}},
	{"the last position", "in x N,2,2; int i - -1; g = Gather x i axis=1; y = MatMul g W", []int{4, 2}, []float64{15, 22}},
	{"shape arithmetic", "in x N,1,2; s = Shape x; int i 1 0; n = Gather s i; int m 1 -1; c = Concat n m axis=0; r = Reshape x c; y = MatMul r W", []int{2, 2}, []float64{7, 10}},
	{"zeros like the input", "in x N,2; s = Shape x; z = ConstantOfShape s; m = Max x z; y = MatMul m W", []int{2, 2, 2}, []float64{7, 10}},
	{"a reversed slice", "in x N,2; int m 1 -1; int e 1 -9; r = Slice x m e m m; y = MatMul r W", []int{2, 2}, []float64{5, 8}},
	{"a split", "in x N,4; a,b = Split x axis=1; c = Concat b a axis=1; y = Neg c", []int{4, 4}, []float64{-3, -4, -1, -2}},
	{"two affine layers", "in x N,2; z = MatMul x W; y = MatMul z W", []int{2, 2, 2}, []float64{37, 54}},
	{"a residual", "in x N,2; z = MatMul x W; h = Relu z; d = MatMul h W; y = Add d x", []int{2, 4, 2}, []float64{38, 56}},
	{"a dense block", "in x N,2; z = MatMul x W; h = Relu z; c = Concat x h axis=1; y = ReduceSum c axes=1", []int{2, 4, 1}, []float64{20}},
	{"maxout", "in x N,2; a = MatMul x W; b = Gemm x W transB=1; y = Max a b", []int{2, 4, 2}, []float64{7, 11}},
	{"a stack of members", "in x N,2; float S 2,2,1 1 2 3 4; z = MatMul x S; int a 1 0; y = ReduceSum z a", []int{2, 2, 1}, []float64{16}},
	{"constants multiplied", "in x N,2; V = MatMul W W; y = MatMul x V", []int{2, 2}, []float64{37, 54}},
	{"batch normalisation", "in x N,2; z = MatMul x W; float v 2 3 15; float o 2 1 1; n = BatchNormalization z o o o v epsilon=1.0; y = Relu n", []int{2, 2}, []float64{4, 3.25}},
	{"float16 in int32_data", "in x N,2; half H 2,1 15360 49152; F = Cast H to=1; y = MatMul x F", []int{2, 1}, []float64{-3}},
	{"nodes out of order, and a dead one", "in x N,2; y = Relu z; dead = Conv x; z = MatMul x W", []int{2, 2}, []float64{7, 10}},
	{"a strict step", "in x N,2; c = Greater x 1; y = Cast c to=1", []int{2, 2}, []float64{0, 1}},
	{"softmax spelled out", "in x N,2; m = ReduceMax x axes=1; d = Sub x m; e = Exp d; s = ReduceSum e axes=1; y = Div e s", []int{2, 2}, []float64{1 / (1 + math.E), math.E / (1 + math.E)}},
	{"log-softmax spelled out", "in x N,2; m = ReduceMax x axes=1; d = Sub x m; e = Exp d; s = ReduceSum e axes=1; l = Log s; y = Sub d l", []int{2, 2}, []float64{-math.Log1p(math.E), 1 - math.Log1p(math.E)}},
	{"log-sum-exp taken off", "in x N,2; l = ReduceLogSumExp x axes=1; y = Sub x l", []int{2, 2}, []float64{-math.Log1p(math.E), 1 - math.Log1p(math.E)}},
	{"one of two probabilities", "in x N,2; s = Softmax x; int i - 1; y = Gather s i axis=1", []int{2, 1}, []float64{math.E / (1 + math.E)}},
	{"the largest and the least", "in x N,2; a = ReduceMax x axes=1; b = ReduceMin x axes=1; y = Concat a b axis=1", []int{2, 3, 2}, []float64{2, 1}},
	{"einsum", "in x N,2; y = Einsum x W equation='bi,oi->bo", []int{2, 2}, []float64{5, 11}},
	{"einsum with an ellipsis", "in x N,N,2; y = Einsum W x equation='io,...i->...o", []int{2, 2}, []float64{7, 10}},
	{"a list of columns", "in x N,2; t = Transpose x; int i 3,1 1 0 1; g = GatherND t i; y = Transpose g", []int{2, 3}, []float64{2, 1, 2}},
	{"padding", "in x N,2; int p 4 0 1 0 2; y = Pad x p 9", []int{2, 5}, []float64{9, 1, 2, 9, 9}},
	{"tiles", "in x N,2; int r 2 1 2; y = Tile x r", []int{2, 4}, []float64{1, 2, 1, 2}},
	{"a constant tiled to the batch", "in x N,2; n = Shape x end=1; int o 1 1; r = Concat n o axis=0; float v 1,1 7; t = Tile v r; y = Concat x t axis=1", []int{2, 3}, []float64{1, 2, 7}},
	{"weight normalisation", "in x N,2; float v 2,1 3 4; n = ReduceL2 v; u = Div v n; y = MatMul x u", []int{2, 1}, []float64{2.2}},
	{"a remainder of sizes", "in x N,2; int a - -1; int b - 2; i = Mod a b; y = Gather x i axis=1", []int{2, 1}, []float64{2}},
	{"a power of two", "in x N,2; y = Pow 2 x", []int{2, 2}, []float64{2, 4}},
	{"an ordinal code", "text x N,1; c = ml.LabelEncoder x keys_strings='a,'b values_int64s=5,7; y = Cast c to=1", []int{2, 1}, []float64{7}},
	{"a regressor of skl2onnx", "in x N,2; z = MatMul x W; int s 2 -1 1; y = Reshape z s", []int{2, 2}, []float64{7, 10}},
}

const aroundGraph = "float W 2,2 1 2 3 4; out y;"

func TestComputesWhatTheGraphDoes(t *testing.T) {
	for _, c := range computed {
		t.Run(c.name, func(t *testing.T) {
			model := mustRead(t, sketch(18, aroundGraph+c.graph))
			if got := model.Network().Architecture(); !slices.Equal(got, c.architecture) {
				t.Fatalf("the architecture is %v, want %v", got, c.architecture)
			}
			if got := modeltest.Predict(t, model, []float64{1, 2, 3, 4}[:len(model.Schema().Inputs)]...); !modeltest.Close(got, c.want, 1e-15) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

// The layer is larger than the tiles in which it is read, and no multiple of them.
func TestWideMatMul(t *testing.T) {
	const inputs, units = 300, 70
	var weights strings.Builder
	x, want := make([]float64, inputs), make([]float64, units)
	for j := range inputs {
		x[j] = float64(j%7 - 3)
		for i := range units {
			weight := float64((j*31+i*17)%13 - 6)
			want[i] += weight * (max(x[j], 0) + 2)
			fmt.Fprint(&weights, " ", weight)
		}
	}
	model := mustRead(t, sketch(18, "in x N,300; h = Relu x; a = Add h 2; y = MatMul a W; out y; float W 300,70"+weights.String()))
	if got := modeltest.Predict(t, model, x...); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestScalingStaysOutOfTheWeights(t *testing.T) {
	model := mustRead(t, sketch(18, aroundGraph+"in x N,2; float m 2 1000 3; c = Sub x m; s = Div c 8; z = Gemm s W 1; u = Mul z 12.5; y = Add u 40"))
	want := modeltest.Model(t, plica.Schema{
		Inputs:  []plica.Input{{Offset: 1000, Scale: 0.125}, {Offset: 3, Scale: 0.125}},
		Outputs: []plica.Output{{Offset: 40, Scale: 12.5}, {Offset: 40, Scale: 12.5}},
	}, modeltest.Layer(t, [][]float64{{1, 3}, {2, 4}}, []float64{1, 1}, "identity"))
	if model.Hash() != want.Hash() {
		t.Errorf("got the schema %+v and the first weight %v", model.Schema(), model.Network().Layers()[0].Weight(0, 0))
	}
}

const pipeline = `in age N,1; text town N,1
	f = ml.Imputer age imputed_value_floats=40.0 replaced_value_float=nan; s = ml.Scaler f offset=30.0 scale=0.5
	o = ml.OneHotEncoder town cats_strings='Ayr,'Ely; int shape 2 -1 2; r = Reshape o shape; x = Concat s r axis=1
	float W 3,1 1 10 -10; z = MatMul x W; p = Sigmoid z; q = Sub 1 p; both = Concat q p axis=1
	i = ArgMax both axis=1; string names 2 no yes; label = ml.ArrayFeatureExtractor names i
	map = ml.ZipMap both classlabels_strings='no,'yes; out label map`

func TestScikitLearnPipeline(t *testing.T) {
	model := mustRead(t, sketch(18, pipeline))
	want := plica.Schema{
		Inputs:  []plica.Input{{Name: "age", Offset: 30, Scale: 0.5, Fill: 40, HasFill: true}, {Name: "town", Levels: []string{"Ayr", "Ely"}, Scale: 1}},
		Outputs: []plica.Output{{Name: "p_no", Scale: 1}, {Name: "p_yes", Scale: 1}},
		Link:    plica.LinkSoftmax, Classes: []string{"no", "yes"}, Target: "class",
	}
	if diff := cmp.Diff(want, model.Schema()); diff != "" {
		t.Error(diff)
	}
	p := 1 / (1 + math.Exp(5))
	if got := modeltest.Predict(t, model, math.NaN(), 1); !modeltest.Close(got, []float64{1 - p, p}, 1e-15) {
		t.Errorf("got %v, want p_yes = %v", got, p)
	}
}

func TestOtherEndsOfScikitLearn(t *testing.T) {
	multilabel := mustRead(t, sketch(18, `in x N,2; p = Sigmoid x; b = ml.Binarizer p threshold=0.5; label = Cast b to=7
		map = ml.ZipMap p classlabels_int64s=0,1; out label map`)).Schema()
	if multilabel.Link != plica.LinkSigmoid || multilabel.Classes != nil || len(multilabel.Outputs) != 2 || multilabel.Outputs[1].Name != "p_1" {
		t.Errorf("several labels at once: %+v", multilabel)
	}
	listed := mustRead(t, sketch(18, `in x N,1; i = Cast x to=7; o = ml.OneHotEncoder i cats_int64s=4,8; h = Flatten o; p = Softmax h
		int k 2 0 1; names = ml.LabelEncoder k keys_int64s=0,1 values_strings='no,'yes; best = ArgMax p axis=1
		label = ml.ArrayFeatureExtractor names best; out label p names`)).Schema()
	if !slices.Equal(listed.Inputs[0].Levels, []string{"4", "8"}) || !slices.Equal(listed.Classes, []string{"no", "yes"}) {
		t.Errorf("numbers as levels, and classes as an output: %+v", listed)
	}
}

func TestSoftmaxPoolsAxesBeforeOpset13(t *testing.T) {
	const graph = "in x N,2,3; y = Softmax x; out y"
	for opset, outputs := range map[int64]int{11: 6, 13: 3} {
		if got := mustRead(t, sketch(opset, graph)).Network().Outputs(); got != outputs {
			t.Errorf("opset %d: a softmax of %d, want %d", opset, got, outputs)
		}
	}
}

func withFunction(file message, name string, nodes ...string) message {
	body := message(nil).text(1, name).text(4, "a").text(5, "b")
	for _, n := range nodes {
		body = body.bytes(7, sketchNode(strings.Fields(n)))
	}
	return file.bytes(25, body)
}

func TestFunctionsAndBranches(t *testing.T) {
	branch := func(name, graph string) message { return message(nil).text(1, name).bytes(6, sketchGraph(graph)) }
	graph := sketchGraph("in x N,2; s = Shape x start=1; int two 1 2; c = Equal s two; y = Leak picked slope=0.25; out y").bytes(1,
		sketchNode([]string{"picked", "=", "If", "c"}).bytes(5, branch("then_branch", "n = Neg x; out n")).bytes(5, branch("else_branch", "out x")))
	file := withFunction(message(nil).bytes(7, graph).bytes(8, message(nil).integer(2, 18)), "Leak", "b = LeakyRelu a alpha=@slope")
	if got := modeltest.Predict(t, mustRead(t, file), 4, -4); !slices.Equal(got, []float64{-1, 4}) {
		t.Errorf("got %v", got)
	}
}

func TestResidualStreamGrowsInProportion(t *testing.T) {
	const blocks = 200
	graph := "in h0 N,2; float W 2,2 0.01 0 0 0.01;"
	for k := range blocks {
		graph += fmt.Sprintf("z%d = MatMul h%[1]d W; r%[1]d = Relu z%[1]d; d%[1]d = MatMul r%[1]d W; h%d = Add h%[1]d d%[1]d;", k, k+1)
	}
	model := mustRead(t, sketch(18, fmt.Sprint(graph, "out h", blocks)))
	if widest := slices.Max(model.Network().Architecture()); widest != 4 {
		t.Errorf("the widest layer has %d units, want 4", widest)
	}
	w := float64(float32(0.01))
	if got := modeltest.Predict(t, model, 1, -1); !modeltest.Close(got, []float64{math.Pow(1+w*w, blocks), -1}, 1e-13) {
		t.Errorf("got %v", got)
	}
}

var refused = []struct{ graph, want string }{
	{"in x N,2; c = Det x; y = MaxPool c", "node 0 (Det): this operator is no part of a multilayer perceptron that plica reads; nor is MaxPool"},
	{"in x N,2; z = MatMul x W; y = Mul x z", "node 1 (Mul): it multiplies two values"},
	{"in x N,2; z = Add x 1e-6; s = Sigmoid z; y = Mul x s", "(Mul): it multiplies two values"},
	{"in x N,2; y = Erf x", "node 0 (Erf): its result is no activation"},
	{"in x N,2; a = Pow x 3; b = Mul a 0.0447; c = Add x b; y = Tanh c", "(Add): its result is no activation"},
	{"in x N,2; a = Softplus x; c = Greater x 5; y = Where c x a", "(Where): it chooses between values"},
	{"in x N,2; c = Greater x 1; y = Where c x 0", "(Where): it chooses between values"},
	{"in x N,2; y = ReduceLogSumExp x axes=1", "(ReduceLogSumExp): its result is no activation"},
	{"in x N,2; y = ReduceL2 x axes=1", "(ReduceL2): it is part of a layer normalisation"},
	{"in x N,2; y = Einsum x W equation='bi,jo->bo", "(Einsum): it is read only as a product"},
	{"in x N,2; y = Einsum x W equation='bi,bo->io", "(Einsum): it works across the rows"},
	{"in x N,2; int p 4 1 0 0 0; y = Pad x p", "(Pad): it works across the rows"},
	{"in x N,2; int r 2 2 1; y = Tile x r", "(Tile): it works across the rows"},
	{"in x N,2; y = Sqrt x", "(Sqrt)"},
	{"in x N,2; y = Cast x to=7", "(Cast): it cuts"},
	{"in x N,2; s = Softmax x; y = MatMul s W", "node 0 (Softmax): it is read only as the last step"},
	{"in x N,3; s = Softmax x; int i - 1; y = Gather s i axis=1", "(Softmax): it is read only as the last step"},
	{"in x N,2; y = Softmax x axis=0", "(Softmax): it works across the rows"},
	{"in x N,2; m = ReduceMean x axes=0; y = Sub x m", "(ReduceMean): it works across the rows"},
	{"in x N,2; t = Transpose x; y = MatMul x t", "(MatMul): both of its matrices"},
	{"in x N,2; s = Shape x end=1; n = Cast s to=1; y = Div x n", "(Cast): it computes with the size of the batch"},
	{"in x N,2; float o 2 1 1; y = BatchNormalization x o o o o training_mode=1", "training mode"},
	{"in x N,2; y = Dropout x 0.5 1", "training mode"},
	{"in x N,3; y = MatMul x W", "the shapes [N, 3] and [2, 2] cannot be multiplied"},
	{"in x N,N; y = Softmax x", `"x" does not declare the size of its last axis`},
	{"in x 2,N; z = MatMul W x; y = Softmax z", "(Softmax): it works across the rows"},
	{"in x 2,2; y = Gemm x W W", "(Gemm): its bias, of shape [2, 2], has a row for each row"},
	{"in x 8,2; m = ReduceMean x axes=0; y = Sub x m", "(ReduceMean): it works across the rows"},
	{"in x N,2; a = Relu y; y = Relu a", "cycle"},
	{"in x N,2; y = Relu x; y = Tanh x", `"y" is defined twice`},
	{"in x N,2; y = Relu nowhere", `nothing in the graph makes the value "nowhere"`},
	{"in x N,2; y = Identity W", "does not depend on the input"},
	{"in x N,2; float V 2,1 1 nan; y = MatMul x V", `element 1 of the tensor "V" is NaN`},
	{"in x N,2; y = Div x 0", "(Div): a constant is infinite"},
	{"in x N,2; y = Mul x nan", "(Mul): a constant is infinite"},
	{"in x N,2; float V 2,1 1; y = MatMul x V", "needs 8 bytes of data, but it has 4"},
	{"in x N,2; float V 1000000000,1000000000 1; y = MatMul x V", "absurd"},
	{"in x N,1000000; y = Relu x", "absurd"},
	{"in x N,2; int s 2 2 400000000; V = ConstantOfShape s; y = MatMul x V", "absurd"},
	{"in x N,2; float V 2,1 location=../secret; y = MatMul x V", "outside the model's folder"},
	{"in x N,2; float V 2,1 location=/side; y = MatMul x V", "outside the model's folder"},
	{"in x N,2; float V 2,1 location=gone; y = MatMul x V", `side file "gone" is missing`},
	{"in x N,2; float V 2,1 location=side offset=8; y = MatMul x V", "cut short"},
	{"in x N,2; float V 2,1 location=side length=4; y = MatMul x V", "needs 8 bytes"},
}

func sideFolder() fstest.MapFS {
	data, _ := floats.Append32(nil, 9, 1, -2)
	return fstest.MapFS{"side": {Data: data}}
}

func TestRefusesWithTheCause(t *testing.T) {
	for _, c := range refused {
		if _, err := Read(sketch(18, aroundGraph+c.graph), sideFolder()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s:\ngot %v\nwant %s", c.graph, err, c.want)
		}
	}
	endless := withFunction(sketch(18, "in x N,2; y = Again x; out y"), "Again", "b = Again a")
	if _, err := Read(endless, nil); err == nil || !strings.Contains(err.Error(), "nested") {
		t.Errorf("a function that calls itself: %v", err)
	}
}

func TestSideFile(t *testing.T) {
	model, err := Read(sketch(18, "in x N,2; float V 2,1 location=./side offset=4 length=8; y = MatMul x V; out y"), sideFolder())
	if err != nil {
		t.Fatal(err)
	}
	if got := modeltest.Predict(t, model, 1, 2); got[0] != -3 {
		t.Errorf("got %v, want -3", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range spelledOut {
		f.Add([]byte(sketch(20, beforeActivation+c.graph)))
	}
	for _, c := range computed {
		f.Add([]byte(sketch(18, aroundGraph+c.graph)))
	}
	for _, c := range refused {
		f.Add([]byte(sketch(11, aroundGraph+c.graph)))
	}
	f.Add([]byte(sketch(18, pipeline)))
	f.Fuzz(func(t *testing.T, data []byte) { readsOrRefuses(t, data) })
}

// FuzzGraph changes graphs as text, which reaches operators that changes to bytes seldom do.
func FuzzGraph(f *testing.F) {
	for _, c := range spelledOut {
		f.Add(beforeActivation + c.graph)
	}
	for _, c := range computed {
		f.Add(aroundGraph + c.graph)
	}
	for _, c := range denseLayers {
		f.Add(aroundGraph + c.graph)
	}
	for _, c := range categories {
		f.Add(firstColumn + c.graph)
	}
	f.Add(pipeline)
	f.Fuzz(func(t *testing.T, text string) {
		var file message
		func() {
			defer func() { _ = recover() }() // The sketch is a test's helper, and takes its text on trust.
			file = sketch(18, text)
		}()
		readsOrRefuses(t, file)
	})
}

func readsOrRefuses(t *testing.T, data []byte) {
	before := slices.Clone(data)
	if model, err := Read(data, sideFolder()); (model == nil) == (err == nil) {
		t.Fatalf("got the model %v and the error %v", model, err)
	}
	if !slices.Equal(data, before) {
		t.Fatal("the file's bytes were changed")
	}
}
