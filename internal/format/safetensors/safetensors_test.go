package safetensors

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// stateDict packs tensors given as "name:2x3", whose elements are −1, −2, −3, ….
func stateDict(t testing.TB, tensors string) []byte {
	p := &packer{header: map[string]any{}}
	for _, entry := range strings.Fields(tensors) {
		name, sizes, _ := strings.Cut(entry, ":")
		shape, count := []int{}, 1
		for size := range strings.SplitSeq(sizes, "x") {
			n, _ := strconv.Atoi(size)
			shape, count = append(shape, n), count*n
		}
		values := make([]float64, count)
		for i := range values {
			values[i] = float64(-1 - i)
		}
		if err := p.add(name, values, shape...); err != nil {
			t.Fatal(err)
		}
	}
	data, err := p.pack(nil)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReadsChains(t *testing.T) {
	for _, c := range []struct {
		tensors, activations string
		row, want            []float64
	}{
		{"weight:1x2 bias:1", "", []float64{1, 1}, []float64{-4}},
		{"weight:1x2 bias:1", "relu", []float64{1, 1}, []float64{-4}},
		{"10.weight:1x2 2.weight:2x1", "relu", []float64{-1}, []float64{-5}},
		{"fc1.weight:2x1 fc2.weight:1x2", "relu,square", []float64{-1}, []float64{25}},
		{"fc1.weight:2x1 fc2.weight:1x2", "relu,sigmoid", []float64{-1}, []float64{1 / (1 + math.Exp(5))}},
		{"fc1.weight:2x1 fc2.weight:2x2", "relu, softmax", []float64{1}, []float64{0.5, 0.5}},
		{"head.weight:1x2 hidden.0.weight:2x2 stem.weight:2x3", "identity", []float64{1, 0, 0}, []float64{-47}},
		{"decoder.weight:2x1 encoder.weight:1x2", "identity", []float64{1, 1}, []float64{3, 6}},
		{"fc1.weight:2x1 fc_out.weight:1x2", "identity", []float64{1}, []float64{5}},
		{"0.weight:2x1 1.weight:2 2.weight:1x2", "prelu", []float64{1}, []float64{-9}},
		{"params/Dense_0/kernel:2x3", "", []float64{1, 0}, []float64{-1, -2, -3}},
	} {
		model, err := Read(stateDict(t, c.tensors), c.activations)
		if err != nil {
			t.Errorf("%s: %v", c.tensors, err)
		} else if got := modeltest.Predict(t, model, c.row...); !modeltest.Close(got, c.want, 1e-15) {
			t.Errorf("%s with %s: got %v, want %v", c.tensors, c.activations, got, c.want)
		}
	}
}

func TestNeverGuesses(t *testing.T) {
	for _, c := range []struct{ tensors, activations, want string }{
		{"0.weight:2x1 2.weight:1x2", "", "does not record its activation"},
		{"0.weight:2x1 2.weight:1x2", "relu,relu,relu", "3 activations for 2 layers"},
		{"a.weight:2x2 b.weight:2x2", "relu", "more than one order"},
		{"a.weight:2x3 b.weight:4x5", "relu", "do not fit together"},
		{"0.weight:2x1 2.weight:1x3", "relu", `"2.weight", of shape [1 3], cannot follow "0.weight"`},
		{"0.weight:2x2 1.weight:2x2 3.weight:2x2", "relu", `but not after "0"`},
		{"0.weight:2x1 1.running_mean:2", "relu", `"1.running_mean" is no weight or bias`},
		{"0.weight:2x1 1.weight:2 1.bias:2", "relu", `"1.weight" has the shape [2], so it is no linear layer`},
		{"0.weight:2x1 1.weight:2 2.weight:1x2", "relu", "could be the slopes of a PReLU"},
		{"0.weight:2x1x3", "relu", "no linear layer"},
		{"0.weight:2x1 0.bias:3", "", "its layer has 2 units"},
		{"0.bias:3", "", "has no weight"},
		{"", "", "no linear layer"},
	} {
		if _, err := Read(stateDict(t, c.tensors), c.activations); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.tensors, err, c.want)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	data := stateDict(t, "weight:2x2")
	for length := range data {
		if _, err := Read(data[:length], ""); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("%d of %d bytes: %v", length, len(data), err)
		}
	}
	for _, c := range []struct{ old, changed, want string }{
		{"[2,2]", "[9,9]", "not what its shape [9 9] needs"},
		{"F32", "I32", `the type "I32"`},
		{"\x00\x00\x80\xc0", "\x00\x00\xc0\x7f", `element 3 of the tensor "weight" is NaN`},
		{"\x00\x00\x00{", "\x00\x00\x7f{", "the limit is"},
	} {
		if _, err := Read([]byte(strings.Replace(string(data), c.old, c.changed, 1)), ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		kinds := [][]op.Kind{{op.Identity, op.ReLU, op.LeakyReLU, op.PReLU}, {op.GELU}, {op.Sigmoid}}
		model := modeltest.Random(t, random, kinds[seed%3]...)
		data, err := Write(model)
		if err != nil {
			t.Fatal(err)
		}
		back, err := Read(data, "")
		if err != nil {
			t.Fatal(err)
		}
		if got, want := columnmeta.Encode(back), columnmeta.Encode(model); got != want || back.Schema().Link != model.Schema().Link {
			t.Fatalf("seed %d: got %s, want %s", seed, got, want)
		}
		row, _ := modeltest.Row(random, model)
		if got, want := modeltest.Predict(t, back, row...), modeltest.Predict(t, model, row...); !modeltest.Close(got, want, 1e-4) {
			t.Fatalf("seed %d at %v: got %v, want %v", seed, row, got, want)
		}
		if _, err := Read(data, "selu"); err == nil {
			t.Fatalf("seed %d: an activation that contradicts the file was accepted", seed)
		}
	}
}

func TestKeysSuitTheSequential(t *testing.T) {
	one := func(spelling string) plica.Layer { return modeltest.Layer(t, [][]float64{{1}}, []float64{0}, spelling) }
	model := modeltest.Model(t, plica.Schema{Inputs: []plica.Input{{Scale: 2}}, Link: plica.LinkSigmoid}, one("prelu"), one("clip:0:6"), one("identity"))
	const want = "nn.Sequential(nn.Linear(1, 1), nn.Linear(1, 1), nn.PReLU(1), nn.Linear(1, 1), nn.Hardtanh(0, 6), nn.Linear(1, 1), nn.Sigmoid())"
	data, _ := Write(model)
	tensors, metadata, err := unpack(data)
	if err != nil || metadata[torchKey] != want {
		t.Fatalf("got %s and %v", metadata[torchKey], err)
	}
	var keys []string
	for _, tensor := range tensors {
		keys = append(keys, tensor.name)
	}
	if !slices.Equal(keys, strings.Fields("0.bias 0.weight 1.bias 1.weight 2.weight 3.bias 3.weight 5.bias 5.weight")) {
		t.Errorf("the keys are %v", keys)
	}
	if _, err := Write(modeltest.Model(t, plica.Schema{}, one("sin"))); err == nil || !strings.Contains(err.Error(), "layer 1 has the activation sin") {
		t.Errorf("sin: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(stateDict(f, "0.weight:2x1 0.bias:2 1.weight:2 2.weight:1x2"), "prelu")
	f.Add(stateDict(f, "a/kernel:2x1 b.1.weight:3x1 b.2.weight:3x3"), "relu,tanh,softmax")
	written, _ := Write(modeltest.Random(f, rand.New(rand.NewPCG(3, 1)), op.ReLU))
	f.Add(written, "")
	f.Fuzz(func(t *testing.T, data []byte, activations string) {
		if model, err := Read(data, activations); err == nil && model.Network().Parameters() > len(data) {
			t.Fatalf("%d parameters from %d bytes", model.Network().Parameters(), len(data))
		}
	})
}
