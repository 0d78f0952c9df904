package safetensors

import (
	"math"
	"math/rand/v2"
	"regexp"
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
		cut := strings.LastIndex(entry, ":")
		name, sizes := entry[:cut], entry[cut+1:]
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

// options reads "ACTIVATION; OUTPUT ACTIVATION; LAYERS".
func options(text string) Options {
	parts := strings.Split(text+";;", ";")
	o := Options{Activation: parts[0], OutputActivation: parts[1]}
	if parts[2] != "" {
		o.Layers = strings.Fields(parts[2])
	}
	return o
}

func TestReadsChains(t *testing.T) {
	const two, three = "fc1.weight:2x1 fc2.weight:1x2", "fc1.weight:1x1 fc2.weight:1x1 fc3.weight:1x1"
	for _, c := range []struct {
		tensors, options string
		row, want        []float64
	}{
		{"weight:1x2 bias:1", "", []float64{1, 1}, []float64{-4}},
		{"weight:1x2 bias:1", "relu", []float64{1, 1}, []float64{-4}},
		{"weight:1x1", ";sigmoid", []float64{1}, []float64{1 / (1 + math.E)}},
		{"10.weight:1x2 2.weight:2x1", "relu", []float64{-1}, []float64{-5}},
		{two, "relu;square", []float64{-1}, []float64{25}},
		{two, "relu;sigmoid", []float64{-1}, []float64{1 / (1 + math.Exp(5))}},
		{three, "relu,sigmoid", []float64{-1}, []float64{-1 / (1 + math.E)}},
		{three, "relu;sigmoid", []float64{-1}, []float64{0.5}},
		{"fc1.weight:2x1 fc2.weight:2x2", "relu, softmax", []float64{1}, []float64{0.5, 0.5}},
		{"fc1.weight:2x1 fc2.weight:2x2", "relu;relu,softmax", []float64{-1}, []float64{0.5, 0.5}},
		{"head.weight:1x2 hidden.0.weight:2x2 stem.weight:2x3", "identity", []float64{1, 0, 0}, []float64{-47}},
		{"decoder.weight:2x1 encoder.weight:1x2", "identity", []float64{1, 1}, []float64{3, 6}},
		{"fc1.weight:2x1 fc_out.weight:1x2", "identity", []float64{1}, []float64{5}},
		{"0.weight:2x1 1.weight:2 2.weight:1x2", "prelu", []float64{1}, []float64{-9}},
		{"params/Dense_0/kernel:2x3", "", []float64{1, 0}, []float64{-1, -2, -3}},
		{"layers/dense/vars/0:2x3 layers/dense/vars/1:3", "", []float64{1, 0}, []float64{-2, -4, -6}},
		{"a.weight:1x1 log_std:3", ";;a", []float64{2}, []float64{-2}},
	} {
		model, err := Read(stateDict(t, c.tensors), options(c.options))
		if err != nil {
			t.Errorf("%s: %v", c.tensors, err)
		} else if got := modeltest.Predict(t, model, c.row...); !modeltest.Close(got, c.want, 1e-15) {
			t.Errorf("%s with %s: got %v, want %v", c.tensors, c.options, got, c.want)
		}
	}
}

// layersOnly packs modules given as "name:2x3", each with only a weight.
func layersOnly(t testing.TB, modules string) []byte {
	return stateDict(t, strings.ReplaceAll(modules, ":", ".weight:"))
}

const actorAndCritic = "actor.0:4x2 actor.2:2x4 critic.0:4x2 critic.2:1x4"

// Each case lists its modules in the order in which they run.
func TestRunningOrder(t *testing.T) {
	for _, c := range []struct{ modules, options string }{
		{"stem:4x3 blocks.0.up:8x4 blocks.0.down:4x8 blocks.1.up:8x4 blocks.1.down:4x8 head:1x4", "relu"},
		{"stem:4x3 blocks.0.down:2x4 blocks.0.up:4x2 blocks.1.down:2x4 blocks.1.up:4x2 head:1x4", "relu"},
		{"stem:4x3 blocks.0.fc_in:4x4 blocks.0.fc_out:4x4 blocks.1.fc_in:4x4 blocks.1.fc_out:4x4 head:1x4", "relu"},
		{"block2_in:4x4 block2_out:4x4 block10_in:4x4 block10_out:4x4", "relu"},
		{"layers.0.mlp.fc1:2x2 layers.0.mlp.fc2:2x2 layers.1.mlp.fc1:2x2 layers.1.mlp.fc2:2x2", "relu"},
		{"fc1:4x3 fc2:4x4 mu:2x4", "relu"},
		{"input_layer:4x4 hidden.0:4x4 hidden.1:4x4 outputLayer:4x4", "relu"},
		{"enc1:4x4 enc2:4x4 dec1:4x4 dec2:4x4", "relu"},
		{"backbone.0:4x3 backbone.2:5x4 actor.0:4x5 actor.2:2x4", "relu"},
		{"0:2x2 2.0:2x2 2.2:2x2 3:2x2", "relu"},
		{"encoder.0:4x3 encoder.1:4 decoder.0:4x4 decoder.1:4 decoder.2:2x4", "prelu"},
		{"encoder.2:4x3 encoder.3:4 decoder.0:4x4 decoder.1:4 decoder.2:2x4", "prelu"},
		{"fc1:4x3 act1:4 fc2:4x4 act2:1 fc3:2x4", "prelu"},
		{"stem.fc:4x3 stem.act:4 body.fc:4x4 body.act:4 head:2x4", "prelu"},
		{"0:4x3 2:4x4 3:4 4:2x4", "relu,prelu"},
		{"b:2x2 a:2x2", "relu;;b a"},
		{"b:2x2 zed:2 a:2x2 why:2 c:1x2", "prelu;;b zed a why c"},
		{actorAndCritic, "relu;;actor critic"},
	} {
		model, err := Read(layersOnly(t, c.modules), options(c.options))
		if err != nil {
			t.Errorf("%s: %v", c.modules, err)
			continue
		}
		said := regexp.MustCompile(`"([^"]*)"`).FindAllStringSubmatch(model.Origin().Notes[0], -1)
		if !slices.EqualFunc(said, strings.Fields(c.modules), func(got []string, want string) bool {
			return strings.HasPrefix(want, got[1]+":")
		}) {
			t.Errorf("%s is %s", c.modules, model.Origin().Notes[0])
		}
	}
}

func TestKerasNames(t *testing.T) {
	const want = `read as "dense" → prelu "p_re_lu" → "dense_2" → prelu "p_re_lu_1" → "dense_10"`
	const tensors = "dense/kernel:2x2 dense_2/kernel:2x2 dense_10/kernel:2x2 p_re_lu/alpha:2 p_re_lu_1/alpha:2"
	for _, respell := range []*strings.Replacer{
		strings.NewReplacer(),
		strings.NewReplacer("kernel", "vars/0", "alpha", "vars/0"),
		strings.NewReplacer(":", "/.ATTRIBUTES/VARIABLE_VALUE:"),
		strings.NewReplacer(":", ":0:"),
	} {
		model, err := Read(stateDict(t, respell.Replace(tensors)), options("prelu"))
		if err != nil {
			t.Fatal(err)
		}
		if got := model.Origin().Notes[0]; got != want {
			t.Errorf("%s is %s", respell.Replace(tensors), got)
		}
	}
}

func TestSlopesStayWithTheirLayers(t *testing.T) {
	// Only the encoder has two slopes, so the second of its units tells them from the decoder's one.
	data := layersOnly(t, "encoder.0:2x1 encoder.1:2 decoder.0:2x2 decoder.1:1 decoder.2:3x2")
	model, err := Read(data, options("prelu"))
	if err != nil {
		t.Fatal(err)
	}
	layers := model.Network().Layers()
	if a, b := layers[0].Activation(1).String(), layers[1].Activation(1).String(); a != "prelu:-2" || b != "prelu:-1" {
		t.Errorf("the activations are %s and %s", a, b)
	}
}

func TestTakesOneOfTwoNetworks(t *testing.T) {
	model, err := Read(layersOnly(t, actorAndCritic), options("relu;;critic"))
	if err != nil || !slices.Equal(model.Network().Architecture(), []int{2, 4, 1}) {
		t.Errorf("got %v and %v", model, err)
	}
}

func TestNeverGuesses(t *testing.T) {
	const sideBySide = "side by side, and not one after the other: list those that you mean"
	for _, c := range []struct{ modules, options, want string }{
		{"0:2x1 2:1x2", "", "does not record its activation"},
		{"0:2x1 2:1x2", "relu,sigmoid", "2 entries for 1 hidden layers"},
		{"0:1x1 2:1x1 4:1x1 6:1x1", "relu,sigmoid", "2 entries for 3 hidden layers"},
		{"0:2x1", "sigmoid", "LoadOptions.OutputActivation"},
		{"0:2x1", ";relu,tanh", "an activation, a link, or one of each"},
		{"a:2x2 b:2x2", "relu", "more than one order"},
		{"blocks.0.a:2x2 blocks.0.b:2x2 head:1x2", "relu", "more than one order"},
		{"blocks.0.up:8x4 blocks.0.down:4x8 blocks.1.up:8x4 blocks.1.down:4x8", "relu", "more than one order"},
		{"a:2x3 b:4x5", "relu", "do not fit together"},
		{"0:2x1 2:1x3", "relu", `"2.weight", of shape [1 3], cannot follow "0.weight"`},
		{actorAndCritic, "relu", `"actor" and "critic" may run side by side`},
		{"trunk:4x3 mu:4x4 value_head:1x4", "relu", sideBySide},
		{"fc1:4x3 policy_head:4x4 head:1x4", "relu", sideBySide},
		{"generator.0:4x8 generator.2:2x4 discriminator.0:4x2 discriminator.2:1x4", "relu", sideBySide},
		{"members.0.0:4x2 members.0.2:2x4 members.1.0:4x2 members.1.2:2x4", "relu", sideBySide},
		{"stem:4x3 heads.0:4x4 heads.1:1x4", "relu", sideBySide},
		{"fc_in1:2x2 fc_out1:2x2 fc_in2:2x2 fc_out2:2x2", "relu", sideBySide},
		{"0:2x2 1:2x2 3:2x2", "relu", `but not after "0"`},
		{"0:2x1 1:2 2:1x2", "relu", `"1.weight" could be the slopes of a PReLU after "0"`},
		{"0:4x3 2:4x4 3:4 4:2x4", "prelu,relu", `"3.weight" could be the slopes of a PReLU after "2"`},
		{"fc1:2x1 fc2:2x2 fc3:1x2 bend:2 act:2", "prelu", "not clear which of the layers and slopes"},
		{"fc1:2x1 fc2:2x2 fc3:1x2 act:1", "prelu", "not clear which go together"},
		{"fc1:2x1 fc2:1x2 act:2", "prelu;;fc1 fc2", "not clear which go together"},
		{"fc1:2x1 fc2:1x2 norm:2", "prelu", "a layer normalisation"},
		{"embed:2x5 fc:1x2", "relu", "an embedding"},
		{"0:2x1x3", "relu", "a convolution"},
		{"a:2x1 b:3x2", "relu;;b a", `in LoadOptions.Layers, "a.weight", of shape [2 1], cannot follow`},
		{"a:2x1 b:3x2", "relu;;c", `has "c", but the layers are "a", "b"`},
		{"", "", "no linear layer"},
	} {
		_, err := Read(layersOnly(t, c.modules), options(c.options))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.modules, err, c.want)
		}
	}
	for tensors, want := range map[string]string{
		"0.weight:2x1 1.running_mean:2":    `"1.running_mean" belongs to a batch normalisation`,
		"0.weight:2x1 1.weight:2 1.bias:2": `"1.weight" belongs to a layer normalisation`,
		"0.weight:2x1 log_std:2":           `"log_std" is no weight or bias`,
		"0.weight:2x1 0.bias:3":            "its layer has 2 units",
		"0.bias:3":                         "has no weight",
	} {
		if _, err := Read(stateDict(t, tensors), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", tensors, err, want)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	data := stateDict(t, "weight:2x2")
	for length := range data {
		if _, err := Read(data[:length], Options{}); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("%d of %d bytes: %v", length, len(data), err)
		}
	}
	for _, c := range []struct{ old, changed, want string }{
		{"[2,2]", "[9,9]", "not what its shape [9 9] needs"},
		{"F32", "I32", `the type "I32"`},
		{"\x00\x00\x80\xc0", "\x00\x00\xc0\x7f", `element 3 of the tensor "weight" is NaN`},
		{"\x00\x00\x00{", "\x00\x00\x7f{", "the limit is"},
	} {
		if _, err := Read([]byte(strings.Replace(string(data), c.old, c.changed, 1)), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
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
		back, err := Read(data, Options{})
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
		if _, err := Read(data, options("selu")); err == nil {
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
	f.Add(layersOnly(f, actorAndCritic), "relu;sigmoid;actor critic.0")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		o := options(text)
		model, err := Read(data, o)
		if err == nil && model.Network().Parameters() > len(data)*max(1, len(o.Layers)) {
			t.Fatalf("%d parameters from %d bytes", model.Network().Parameters(), len(data))
		}
	})
}
