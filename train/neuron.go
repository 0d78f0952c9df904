package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// trainNeuron runs Hebb's rule, the perceptron or Adaline. Each starts from zero, and takes the rows
// in their order with the classes as −1 and +1.
func (m *member[T]) trainNeuron(ctx context.Context) {
	w := make([]float64, m.data.Features()+1) // The last is the bias.
	best := slices.Clone(w)
	m.snapshot = func() (learn.Net, error) { return thresholdNeuron(best) }
	var x []float64
	each := func(visit func(sum, sign, weight float64)) {
		for _, row := range m.learn {
			class, weight, _, _ := m.data.Row(int(row))
			x = append(m.data.AppendFeatures(x[:0], int(row)), 1)
			visit(floats.Dot(w, x), 2*float64(class[0])-1, float64(*weight))
		}
	}
	rate, share := m.rate(), 1/float64(len(m.learn))
	for goOn := true; goOn; {
		each(func(sum, sign, weight float64) {
			switch {
			case m.Optimizer == Adaline:
				floats.AddScaled(w, rate*weight*(sign-sum), x)
			case m.Optimizer == Hebb || sum*sign <= 0:
				floats.AddScaled(w, rate*weight*sign, x)
			}
		})
		loss := 0.0
		each(func(sum, sign, weight float64) {
			if m.Optimizer == Adaline {
				loss += share * weight * (sign - sum) * (sign - sum)
			} else if sum*sign <= 0 {
				loss += share * weight
			}
		})
		// A perceptron that cannot separate the rows never settles, so it keeps its best weights.
		if m.Optimizer != Perceptron || loss < m.bestLoss {
			m.bestLoss = loss
			copy(best, w)
		}
		if m.limit = 10; m.Optimizer == Perceptron && loss == 0 {
			m.stop = Converged
		}
		goOn = m.checkpoint(ctx, m.epoch+1, loss)
	}
	if m.err == nil {
		m.net, m.err = m.snapshot()
	}
}

// thresholdNeuron gives 1 for the class that the neuron chooses, and 0 for the other.
func thresholdNeuron(w []float64) (learn.Net, error) {
	w, inputs := slices.Clone(w), len(w)-1
	neuron, err := layer.FromDense(inputs, w[:inputs:inputs], w[inputs:], op.Heaviside.Func())
	if err != nil {
		return learn.Net{}, err
	}
	classes, err := layer.FromDense(1, []float64{-1, 1}, []float64{1, 0})
	return learn.Net{Layers: []layer.Layer{neuron, classes}}, err
}

// separation decides, on the table's own numbers, whether the rows can be separated at all.
func (f *fitter[T]) separation(ctx context.Context, final *member[T]) (*Separation, error) {
	const mostCells = 1 << 20
	s := &Separation{Separated: final.stop == Converged}
	blank, err := f.blankModel()
	if err != nil || len(final.learn)*f.width() > mostCells {
		return s, err
	}
	var points [][]float64
	var positive []bool
	err = eachBlock(table.NewMatcher(blank), f.table, final.learn, func(some []int32, x []float64) error {
		for r, row := range some {
			var point []float64
			for i, in := range f.schema.Inputs {
				switch v := x[r*len(f.schema.Inputs)+i]; {
				case in.Levels != nil:
					hot := make([]float64, len(in.Levels)+1)
					hot[levelIndex(v, len(in.Levels))] = 1
					point = append(point, hot[:len(in.Levels)]...)
				case math.IsNaN(v):
					point = append(point, in.Fill)
				default:
					point = append(point, v)
				}
			}
			class, _, _, _ := f.data.Row(int(row))
			points, positive = append(points, point), append(positive, class[0] == 1)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if answer, err := lp.Separate(ctx, points, positive); err == nil { // Any failure leaves it undecided.
		s.Decided, s.Separable, s.Weights, s.Bias, s.Common = true, answer.Separable, answer.Weights, answer.Bias, answer.Common
		for _, i := range answer.Rows {
			s.Rows = append(s.Rows, int(final.learn[i]))
		}
	}
	return s, nil
}
