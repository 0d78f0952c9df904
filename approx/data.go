package approx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/approximate/spline"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/table"
)

// Table returns the continuous spline with the fewest pieces that is within the tolerance of every row,
// as a function from one numeric column to another. The bound is on the rows, and says nothing of what
// lies between them. Rows that lack either number are left out, with a warning.
//
// It is an error, which names the rows, if one input has targets more than twice the tolerance apart.
// The activation must be continuous and piecewise linear.
func Table(ctx context.Context, t *table.Table, input, target string, options Options) (*Result, error) {
	s, err := newDataSettings(options)
	if err != nil {
		return nil, err
	}
	if err := t.Check(); err != nil {
		return nil, err
	}
	xs, errX := numericColumn(t, input)
	ys, errY := numericColumn(t, target)
	if err := cmp.Or(errX, errY); err != nil {
		return nil, err
	}
	if xs == ys {
		return nil, fmt.Errorf("%q cannot be both the input and the target", xs.Name)
	}
	var rows []int
	for row, x := range xs.Values {
		if size := max(math.Abs(x), math.Abs(ys.Values[row])); size > largest {
			return nil, fmt.Errorf("%s: %v is beyond the limit of %v", t.Place(row), size, largest)
		} else if !math.IsNaN(size) {
			rows = append(rows, row)
		}
	}
	samples, err := s.groupRows(t, xs, ys, rows)
	if err != nil {
		return nil, err
	}
	box := plica.Box{{Min: samples[0].X, Max: samples[len(samples)-1].X}}
	result, err := s.coverRounding(ctx, box, func(tol float64) (*Result, error) {
		d, err := s.throughData(ctx, spline.Data{Samples: samples}, tol)
		if err != nil {
			return nil, err
		}
		return d.result([]string{xs.Name}, []string{ys.Name}, box)
	})
	if left := t.Len() - len(rows); err == nil && left > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("left out %d of %d rows, which lack %s or %s", left, t.Len(), xs.Name, ys.Name))
	}
	return result, err
}

func newDataSettings(options Options) (settings, error) {
	s, err := newSettings(options)
	switch {
	case err != nil:
	case s.Method != "" && s.Method != Optimal:
		err = fmt.Errorf("--method %s needs a formula", s.Method)
	case s.act.Pieces() == nil || !isHinge(s.act):
		err = fmt.Errorf("without a formula the activation must be relu, leaky_relu, prelu or clip, not %v", s.act)
	}
	return s, err
}

func numericColumn(t *table.Table, name string) (*table.Column, error) {
	column, err := t.Column(name)
	if err == nil && column.Levels != nil {
		err = fmt.Errorf("the column %q holds categories, not numbers", column.Name)
	}
	return column, err
}

// groupRows returns a sample for each distinct input.
func (s settings) groupRows(t *table.Table, xs, ys *table.Column, rows []int) ([]spline.Sample, error) {
	const mostListed = 10
	x, y := xs.Values, ys.Values
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(x[a], x[b]), cmp.Compare(y[a], y[b]), a-b) })
	var samples []spline.Sample
	var conflicts []string
	needed := 0.0
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && x[rows[n]] == x[rows[0]] {
			n++
		}
		low, high := rows[0], rows[n-1]
		samples, rows = append(samples, spline.Sample{X: x[low], Min: y[low], Max: y[high]}), rows[n:]
		if half := interval.AddUp(y[high], -y[low]) / 2; s.Units == 0 && half > s.Tolerance {
			needed = max(needed, half)
			conflicts = append(conflicts, fmt.Sprintf("%s = %v has %s = %v (%s) and %v (%s)", xs.Name, x[low], ys.Name, y[low], t.Place(low), y[high], t.Place(high)))
		}
	}
	switch count := len(conflicts); {
	case count > mostListed:
		conflicts = append(conflicts[:mostListed], fmt.Sprintf("and %d more", count-mostListed))
		fallthrough
	case count > 0:
		return nil, fmt.Errorf("rows conflict, so no function is within %v of them all; the tolerance must be above %.6g:\n  %s",
			s.Tolerance, needed, strings.Join(conflicts, "\n  "))
	case len(samples) < 2:
		return nil, fmt.Errorf("a spline needs rows with at least two values of %q", xs.Name)
	}
	return samples, nil
}

// throughData builds the optimal spline, and bounds its distance from the data.
func (s settings) throughData(ctx context.Context, data spline.Data, tol float64) (draft, error) {
	all, size := []spline.Data{data}, 0.0
	for _, sample := range data.Samples {
		size = max(size, -sample.Min, sample.Max)
	}
	// The first try allows the whole tolerance, which round numbers often need.
	for _, margin := range []float64{0, 1e-9, 1e-6, 1e-3, 0.1} {
		var knots [][]plica.Knot
		if s.Units > 0 {
			knots, _ = s.shape().Closest(ctx, all, s.Units, size, interval.Unit*size)
		} else if knots = s.shape().All(all, tol*(1-margin), MaxUnits); knots != nil {
			s.polish(ctx, all, knots, tol*(1-margin), interval.Unit*size)
		}
		if knots == nil {
			return draft{}, errTooManyUnits
		}
		net, err := s.splines(knots, 0).network(s.act)
		if err != nil {
			return draft{}, err
		}
		if d := (draft{net, distanceFrom(data, net), Optimal}); s.Units > 0 || d.bound.Proved <= tol {
			return d, nil
		}
	}
	return draft{}, errors.New("the tolerance leaves too little room for the rounding of float64; raise it")
}

// distanceFrom bounds a network's distance from samples, and if they are joined from the lines between.
func distanceFrom(data spline.Data, net *plica.Network) distance.Bound {
	xs := make([]float64, len(data.Samples))
	for i, sample := range data.Samples {
		xs[i] = sample.X
	}
	b := distance.Bound{At: []float64{xs[0]}}
	distance.Values(net.Model(), xs, func(i int, y interval.Interval) {
		for _, truth := range []float64{data.Samples[i].Min, data.Samples[i].Max} {
			difference := y.Shift(-truth)
			if b.Proved = max(b.Proved, difference.Mag()); difference.Mig() > b.Attained {
				b.Attained, b.At[0] = difference.Mig(), xs[i]
			}
		}
	})
	if data.Joined {
		b.Proved = max(b.Proved, distanceAtKinks(data.Samples, net))
	}
	return b
}
