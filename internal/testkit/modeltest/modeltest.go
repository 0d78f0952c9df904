package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Random returns a small model whose layers are dense, banded or sparse, and uniform or mixed in the
// given activations. Its inputs are numbers in boxes, most with fills and some flagged, and categories.
func Random(t testing.TB, random *rand.Rand, kinds ...op.Kind) *plica.Model {
	t.Helper()
	schema, width := plica.Schema{Link: plica.Link(random.IntN(4))}, 0
	for i := range 1 + random.IntN(5) {
		in := plica.Input{Name: fmt.Sprintf("column %d", i), Levels: []string{"oil", "water", "café"}[:1+random.IntN(3)]}
		if random.IntN(4) > 0 {
			centre, radius := 100*random.NormFloat64(), math.Exp(2+random.NormFloat64())
			in = plica.Input{Name: in.Name, Offset: centre, Scale: 1 / radius, Min: centre - radius, Max: centre + radius, HasRange: true,
				Fill: centre + radius/3, HasFill: random.IntN(4) > 0}
			in.Flagged = in.HasFill && i%2 == 1
		}
		schema.Inputs, width = append(schema.Inputs, in), width+in.Width()
	}
	var layers []plica.Layer
	for range 1 + random.IntN(3) {
		layers = append(layers, randomLayer(t, random, width, 2+random.IntN(20), kinds))
		width = layers[len(layers)-1].Outputs()
	}
	layers = append(layers, randomLayer(t, random, width, 2+random.IntN(2), []op.Kind{op.Identity}))
	for i := range layers[len(layers)-1].Outputs() {
		schema.Outputs = append(schema.Outputs, plica.Output{Offset: random.NormFloat64(), Scale: 0.5 + random.Float64()})
		if schema.Link == plica.LinkSoftmax {
			schema.Classes = append(schema.Classes, fmt.Sprintf("kind %d", i))
		}
	}
	return Model(t, schema, layers...)
}

func randomLayer(t testing.TB, random *rand.Rand, inputs, units int, kinds []op.Kind) plica.Layer {
	pattern, mixture := random.IntN(3), random.IntN(3)
	a, b, funcs := make([]float64, units*inputs), make([]float64, units), make([]op.Func, units)
	for i := range units {
		for j := range inputs {
			if pattern == 0 || pattern == 1 && j/3 == i%(inputs/3+1) || pattern == 2 && random.IntN(5) == 0 {
				a[i*inputs+j] = random.NormFloat64() / math.Sqrt(float64(inputs))
			}
		}
		b[i] = random.NormFloat64() / 3
		switch {
		case i == 0 || mixture == 0:
			funcs[i] = randomFunc(t, random, kinds[random.IntN(len(kinds))])
		case mixture == 1:
			funcs[i] = randomFunc(t, random, funcs[0].Kind())
		default:
			funcs[i] = funcs[0]
		}
	}
	l, err := layer.FromDense(inputs, a, b, funcs...)
	if err != nil {
		t.Fatal(err)
	}
	return plica.Layer(l)
}

func randomFunc(t testing.TB, random *rand.Rand, kind op.Kind) op.Func {
	var params []float64
	switch kind.Parameters() {
	case 1:
		params = []float64{0.1 + 1.5*random.Float64()}
	case 2: // the ends of a clip
		params = []float64{-random.Float64(), []float64{random.Float64(), math.Inf(1)}[random.IntN(2)]}
	}
	f, err := op.New(kind, params...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// Layer returns a layer whose units have the activation that is spelled.
func Layer(t testing.TB, a [][]float64, b []float64, spelling string) plica.Layer {
	t.Helper()
	f, err := plica.ParseActivation(spelling)
	if err != nil {
		t.Fatal(err)
	}
	l, err := plica.NewLayer(a, b, f)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// Model returns the model of the layers.
func Model(t testing.TB, schema plica.Schema, layers ...plica.Layer) *plica.Model {
	t.Helper()
	net, err := plica.NewNetwork(layers...)
	if err != nil {
		t.Fatal(err)
	}
	model, err := plica.NewModel(net, schema)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// Row returns a row of the model's box, in which some of what can be missing is, and the box that holds it alone.
func Row(random *rand.Rand, model *plica.Model) (row []float64, alone plica.Box) {
	for _, in := range model.Schema().Inputs {
		v := in.Min + (in.Max-in.Min)*random.Float64()
		side := plica.Side{Min: v, Max: v}
		switch missing := random.IntN(5) == 0; {
		case in.Levels != nil && missing:
			v, side = []float64{math.NaN(), -1, 0.5, 7}[random.IntN(4)], plica.Side{Levels: []int{plica.MissingLevel}}
		case in.Levels != nil:
			level := random.IntN(len(in.Levels))
			v, side = float64(level), plica.Side{Levels: []int{level}}
		case in.HasFill && missing:
			v, side = math.NaN(), in.Pin(math.NaN())
		}
		row, alone = append(row, v), append(alone, side)
	}
	return row, alone
}

// Predict returns the model's outputs for a row.
func Predict(t testing.TB, model *plica.Model, row ...float64) []float64 {
	t.Helper()
	y, err := model.Predict(row)
	if err != nil {
		t.Fatal(err)
	}
	return y
}

// Close reports whether two rows agree to within a tolerance, which is relative above 1.
func Close(got, want []float64, tolerance float64) bool {
	for i := range want {
		if len(got) != len(want) || !(math.Abs(got[i]-want[i]) <= tolerance*max(1, math.Abs(want[i]))) {
			return false
		}
	}
	return true
}
