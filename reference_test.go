package plica_test

// This file holds what the package's tests share: random networks, and an exact evaluator.

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

// must returns a result that the test does not expect to fail.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

// mustRounding is must for a result that may have been rounded.
func mustRounding[T any](result T, _ bool, err error) T { return must(result, err) }

func errorOf[T any](_ T, err error) error { return err }

func errorOfRounding[T any](_ T, _ bool, err error) error { return err }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// forSeeds checks a property on seeded random cases.
func forSeeds(t *testing.T, cases int, property func(t *testing.T, g generator)) {
	t.Helper()
	if testing.Short() {
		cases = (cases + 9) / 10
	}
	for seed := range cases {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { property(t, generator{Rand: rand.New(rand.NewPCG(uint64(seed), 4))}) })
	}
}

// generator draws networks whose layers are seldom square.
type generator struct {
	*rand.Rand
	dyadic bool // Weights are small multiples of ¼, so that few products round.
	mixed  bool // Hidden units have all kinds of piecewise-linear activations, and not just ReLU.
}

func (g generator) number() float64 {
	switch {
	case g.IntN(5) == 0:
		return 0
	case g.dyadic:
		return float64(g.IntN(17)-8) / 4
	}
	return g.NormFloat64()
}

func (g generator) numbers(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = g.number()
	}
	return values
}

func (g generator) width() int { return 1 + g.IntN(5) }

func (g generator) network(inputs, outputs, depth int) *plica.Network {
	kinds := []string{"relu", "identity", "leaky_relu:0.1", "clip:-0.5:1"}
	var layers []plica.Layer
	for k := range depth {
		activations := make([]plica.Activation, outputs)
		if k < depth-1 {
			activations = slices.Repeat([]plica.Activation{plica.ReLU}, g.width())
		}
		var a [][]float64
		for i := range activations {
			if a = append(a, g.numbers(inputs)); g.mixed && k < depth-1 {
				activations[i] = must(plica.ParseActivation(kinds[g.IntN(len(kinds))]))
			}
		}
		layers, inputs = append(layers, must(plica.NewLayer(a, g.numbers(len(a)), activations...))), len(a)
	}
	return must(plica.NewNetwork(layers...))
}

func (g generator) anyDepth(inputs, outputs int) *plica.Network {
	return g.network(inputs, outputs, 1+g.IntN(4))
}

type vector = []*big.Rat

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func rats(values ...float64) vector {
	var v vector
	for _, value := range values {
		v = append(v, rat(value))
	}
	return v
}

func plus(a, b *big.Rat) *big.Rat  { return new(big.Rat).Add(a, b) }
func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }

func activateExactly(a plica.Activation, z *big.Rat) *big.Rat {
	switch a.String() {
	case "identity":
		return z
	case "relu":
		return slices.MaxFunc(vector{z, rat(0)}, (*big.Rat).Cmp)
	case "leaky_relu:0.1":
		return slices.MaxFunc(vector{z, times(z, rat(0.1))}, (*big.Rat).Cmp)
	case "clip:-0.5:1":
		return slices.SortedFunc(slices.Values(vector{z, rat(-0.5), rat(1)}), (*big.Rat).Cmp)[1]
	case "square":
		return times(z, z)
	}
	panic("no exact form for " + a.String())
}

// realise evaluates a network as the real function that it stands for.
func realise(net *plica.Network, x vector) vector {
	for _, l := range net.Layers() {
		y := make(vector, l.Outputs())
		for unit := range y {
			z := rat(l.Bias(unit))
			for input, v := range l.Row(unit) {
				z.Add(z, times(rat(v), x[input]))
			}
			y[unit] = activateExactly(l.Activation(unit), z)
		}
		x = y
	}
	return x
}

// record is a row by name. A number is a *big.Rat, and a level a string.
type record map[string]any

// realiseModel is realise for a model without a link.
func realiseModel(m *plica.Model, row record) vector {
	var x vector
	for _, in := range m.Schema().Inputs {
		for _, level := range in.Levels {
			if x = append(x, rat(0)); row[in.Name] == level {
				x[len(x)-1] = rat(1)
			}
		}
		if in.Levels == nil {
			x = append(x, times(minus(row[in.Name].(*big.Rat), rat(in.Offset)), rat(in.Scale)))
		}
	}
	y := realise(m.Network(), x)
	for i, out := range m.Schema().Outputs {
		y[i] = plus(times(y[i], rat(out.Scale)), rat(out.Offset))
	}
	return y
}

func equalVectors(a, b vector) bool {
	return slices.EqualFunc(a, b, func(x, y *big.Rat) bool { return x.Cmp(y) == 0 })
}

func floatsOf(v vector) []float64 {
	values := make([]float64, len(v))
	for i, r := range v {
		values[i], _ = r.Float64()
	}
	return values
}

func wantExactly(t *testing.T, what string, got, want vector) {
	t.Helper()
	if !equalVectors(got, want) {
		t.Errorf("%s is %v, want exactly %v", what, floatsOf(got), floatsOf(want))
	}
}

func wantNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-11*max(1, math.Abs(b)) }) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func wantCount(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %d, want %d", what, got, want)
	}
}

func wantAtMost(t *testing.T, what string, got, most int) {
	t.Helper()
	if got > most {
		t.Errorf("%s is %d, want at most %d", what, got, most)
	}
}

func wantSame(t *testing.T, what string, a, b *plica.Network) {
	t.Helper()
	if a.Model().Hash() != b.Model().Hash() {
		t.Errorf("%s: the networks differ:\n%v\n%v", what, must(plica.Flatten(a)), must(plica.Flatten(b)))
	}
}

// hiddenUnits counts the hidden units that have an activation.
func hiddenUnits(net *plica.Network, a plica.Activation) int {
	count := 0
	for _, l := range net.Layers()[:net.Depth()-1] {
		for unit := range l.Outputs() {
			if l.Activation(unit) == a {
				count++
			}
		}
	}
	return count
}

func wantOnlyReLU(t *testing.T, net *plica.Network) {
	t.Helper()
	wantCount(t, "the number of hidden ReLU units", hiddenUnits(net, plica.ReLU), net.Neurons()-net.Inputs()-net.Outputs())
}
