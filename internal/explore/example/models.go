package example

import (
	"math"
	"slices"

	"github.com/plica-nn/plica"
)

// signature names a network's inputs and outputs, and gives every input the range from lo to hi.
type signature struct {
	inputs, outputs []string
	lo, hi          float64
}

var (
	onCurve  = signature{[]string{"x"}, []string{"y"}, 0, 2}
	onSquare = signature{[]string{"x", "y"}, []string{"z"}, -1, 1}
	onBits   = signature{[]string{"a", "b"}, []string{"out"}, -0.5, 1.5}
)

func (s signature) model(net *plica.Network, err error) (*plica.Model, error) {
	if err != nil {
		return nil, err
	}
	var schema plica.Schema
	for _, name := range s.inputs {
		schema.Inputs = append(schema.Inputs, plica.Input{Name: name, Min: s.lo, Max: s.hi, HasRange: true})
	}
	for _, name := range s.outputs {
		schema.Outputs = append(schema.Outputs, plica.Output{Name: name})
	}
	return plica.NewModel(net, schema)
}

// shallow has one hidden layer of ReLU units. Each row is a unit's weights and then its bias.
func shallow(hidden, outputs [][]float64) (*plica.Network, error) {
	var layers []plica.Layer
	for k, rows := range [][][]float64{hidden, outputs} {
		var a [][]float64
		var b []float64
		for _, row := range rows {
			a, b = append(a, row[:len(row)-1]), append(b, row[len(row)-1])
		}
		l, err := plica.NewLayer(a, b, []plica.Activation{plica.ReLU, plica.Identity}[k])
		if err != nil {
			return nil, err
		}
		layers = append(layers, l)
	}
	return plica.NewNetwork(layers...)
}

func lineModel() (*plica.Model, error) {
	return onCurve.model(plica.NewAffine([][]float64{{-0.4}}, []float64{1.6}))
}

func neuronModel() (*plica.Model, error) { return onBits.model(plica.NewNeuron([]float64{1, 1}, 1.5)) }

func xorModel() (*plica.Model, error) { return onBits.model(plica.NewGate("xor", 2)) }

// Random returns an untrained ReLU network from x and y, each from −1 to 1, to z.
func Random(seed uint64, hidden ...int) (*plica.Model, error) {
	return onSquare.model(plica.NewRandom(slices.Concat([]int{2}, hidden, []int{1}), plica.ReLU, seed))
}

func randomModel() (*plica.Model, error) { return Random(4, 16, 16) }

func tenParameters() (*plica.Model, error) {
	return onCurve.model(shallow([][]float64{{-1, 0.5}, {1, -1.2}, {0.8, -0.6}}, [][]float64{{-0.7, 1.5, -1, 0.25}}))
}

func twoOutputs() (*plica.Model, error) {
	return signature{[]string{"x"}, []string{"u", "v"}, 0, 2}.model(shallow(
		[][]float64{{-1, 0.4}, {1, -0.8}, {1, -1.2}, {1, -1.6}},
		[][]float64{{1.2, -1.5, 2.4, -1.8, 0.5}, {-0.9, 0.8, -1.6, 2, -0.3}}))
}

func sevenPolygons() (*plica.Model, error) {
	return onSquare.model(shallow([][]float64{{0.9, 0.45, -0.25}, {-0.8, 0.6, -0.3}, {0.1, -1, -0.3}}, [][]float64{{1.2, -1, 0.8, 0}}))
}

// hingesAlong sums a hinge for each line, which is given by its normal's angle and its distance from the origin.
func hingesAlong(count int, line func(k float64) (angle, distance float64)) (*plica.Model, error) {
	hidden, sum := make([][]float64, count), make([]float64, count+1)
	for k := range count {
		angle, distance := line(float64(k))
		hidden[k], sum[k] = []float64{math.Cos(angle), math.Sin(angle), -distance}, 0.5
	}
	return onSquare.model(shallow(hidden, [][]float64{sum}))
}

// crossingLines are an odd number of tangents to a small circle. No two are parallel, no three
// meet, and all cross inside the box.
func crossingLines(count int) func() (*plica.Model, error) {
	n := float64(count)
	return func() (*plica.Model, error) {
		return hingesAlong(count, func(k float64) (float64, float64) { return 0.3 + 2*math.Pi*k/n, 0.85 * math.Sin(math.Pi/(2*n)) })
	}
}

func parallelLines() (*plica.Model, error) {
	return hingesAlong(5, func(k float64) (float64, float64) { return 0.3, 0.3*k - 0.6 })
}

// foldNetwork runs over [−1, 1] three times. Its weights are dyadic, so that its corners land exactly on ±1.
func foldNetwork() (*plica.Network, error) {
	return shallow([][]float64{{1, 1}, {1, 0.5}, {1, -0.5}}, [][]float64{{4, -6, 6, -1}})
}

func motifNetwork() (*plica.Network, error) {
	return shallow([][]float64{{-1, -0.4}, {1, -0.1}, {1, -0.55}}, [][]float64{{-1.2, -1.8, 3, 0.4}})
}

func chained(parts ...func() (*plica.Network, error)) func() (*plica.Model, error) {
	return func() (_ *plica.Model, err error) {
		nets := make([]*plica.Network, len(parts))
		for i, part := range parts {
			if nets[i], err = part(); err != nil {
				return nil, err
			}
		}
		if len(nets) > 1 {
			nets[0], _, err = plica.Concatenate(nets...)
		}
		return signature{[]string{"x"}, []string{"y"}, -1, 1}.model(nets[0], err)
	}
}
