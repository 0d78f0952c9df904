package explore

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/region"
	"github.com/plica-nn/plica/table"
)

// frame is a slice, worked out for a model.
type frame struct {
	// The embedded domain gives the coordinates. It is that of a stand-in with the same inputs, so
	// that a smooth model has one too.
	*region.Domain
	axes    []region.Axis
	exact   *region.Domain // nil if the model is not piecewise linear
	through [][]float64
}

func newFrame(model *plica.Model, s *slice, whole *table.Table) (*frame, error) {
	f, net := &frame{}, model.Network()
	restrict, err := f.restriction(model, s, whole)
	if err != nil {
		return nil, err
	}
	standIn, err := zeroModel(model)
	if err != nil {
		return nil, err
	}
	if f.Domain, err = restrict(standIn); err != nil {
		return nil, err
	}
	if f.axes = f.Axes(); s.Through == nil && len(f.axes) != len(s.Axes) || s.Through != nil && len(f.axes) != 2 {
		return nil, errors.New("the two ends of an axis must differ")
	}
	if !hasSmoothUnit(net.Layers()[:net.Depth()-1]) {
		f.exact, err = restrict(model)
	}
	return f, err
}

func (f *frame) restriction(model *plica.Model, s *slice, whole *table.Table) (func(*plica.Model) (*region.Domain, error), error) {
	if s.Through == nil {
		box, err := s.box(model.Schema(), false)
		return func(m *plica.Model) (*region.Domain, error) { return region.Over(m, box) }, err
	}
	if whole == nil {
		return nil, errors.New("a plane through rows needs a table")
	}
	if len(s.Through) == 0 {
		var err error
		if s.Through, err = firstPlane(model, whole); err != nil {
			return nil, err
		}
	}
	for _, n := range s.Through {
		if err := within("a row", n, 1, whole.Len()); err != nil {
			return nil, err
		}
		row, err := table.NewMatcher(model).AppendRows(nil, whole, n-1, n)
		if err != nil {
			return nil, err
		}
		f.through = append(f.through, row)
	}
	alongS, errS := s.Span[0].parse("s")
	alongT, errT := s.Span[1].parse("t")
	return func(m *plica.Model) (*region.Domain, error) { return region.Through(m, f.through, alongS, alongT) }, cmp.Or(errS, errT)
}

// firstPlane finds three early rows that agree on every category and do not lie on a line.
func firstPlane(model *plica.Model, t *table.Table) (numbers []int, _ error) {
	searched, inputs := min(t.Len(), mostScoredRows), model.Schema().Inputs
	values, errRows := table.NewMatcher(model).AppendRows(nil, t, 0, searched)
	standIn, err := zeroModel(model)
	if err = cmp.Or(errRows, err); err != nil {
		return nil, err
	}
	rows, alike := slices.Collect(slices.Chunk(values, len(inputs))), map[string][]int{}
	for n, row := range rows {
		var levels []byte
		for i, in := range inputs {
			if in.Levels != nil {
				levels = fmt.Appendln(levels, row[i])
			} else if in.Flagged {
				levels = fmt.Appendln(levels, math.IsNaN(row[i])) // No line runs from a number to a gap.
			}
		}
		earlier := alike[string(levels)]
		if alike[string(levels)] = append(earlier, n); len(earlier) < 2 {
			continue
		}
		first, last := earlier[0], earlier[len(earlier)-1]
		if _, err := region.Through(standIn, [][]float64{rows[first], rows[last], row}); err == nil {
			return []int{first + 1, last + 1, n + 1}, nil
		}
	}
	return nil, fmt.Errorf("no plane was found through three of the first %d rows: they must agree on every category, and not lie on a line", searched)
}

// zeroModel reads what the model reads, and gives 0.
func zeroModel(model *plica.Model) (*plica.Model, error) {
	l, err := plica.NewSparseLayer(model.Network().Inputs(), nil, []float64{0})
	if err != nil {
		return nil, err
	}
	net, err := plica.NewNetwork(l)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, plica.Schema{Inputs: model.Schema().Inputs})
}

// along returns the place that lies the share i/steps of the way along an axis.
func (f *frame) along(axis, i, steps int) float64 {
	a := f.axes[axis]
	return min(a.Max, a.Min+(a.Max-a.Min)*float64(i)/float64(steps))
}
