package region

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
)

const (
	maxAxes = 4096
	maxEnd  = 1e300
)

// Domain is a model on a box, a line or a plane. It is immutable, and so safe for concurrent use.
type Domain struct {
	model  *plica.Model
	graph  *graph.Graph
	base   []float64   // the row at the origin of the axes, with missing numbers filled unless they are flagged
	toward [][]float64 // the row at 1 on each axis, if the axes are not inputs
	axes   []Axis
	scales []scale

	stages  []stage
	inputs  frame // the rows of stage 0
	gated   int   // the last stage that has gates
	conic   int   // the last stage whose rows are all zero at the apex
	bounded bool
	jumps   bool // there is a Heaviside unit
	link    string
}

// Axis is one coordinate of a [Domain]. Points and slopes have a number for each axis.
type Axis struct {
	Name     string
	Input    int     // the model's input that runs along it, or −1 on a line or plane through given rows
	Min, Max float64 // either may be infinite
}

// Over returns the model on a box, in the user's units. Each number that the box does not pin is an
// axis, and each category must be pinned to one level. A nil box is the model's own.
//
// A box's ends are its sides' Min and Max, as they stand, and a number is missing only if it always
// is. It is an error if a hidden unit is not piecewise linear.
func Over(model *plica.Model, box plica.Box) (*Domain, error) {
	if box == nil {
		box = model.Box()
	}
	if err := box.Check(model); err != nil {
		return nil, err
	}
	d := &Domain{model: model, graph: graph.Of(model), base: make([]float64, len(box))}
	for i, in := range d.graph.Columns {
		switch side := box[i]; {
		case side.Missing == plica.AlwaysMissing:
			d.base[i] = math.NaN()
		case side.Min == side.Max && (side.WidenMin || side.WidenMax):
			return nil, fmt.Errorf("the side of %q is narrower than float64 can tell: pin it, or widen it", in.Name)
		case in.Levels == nil && side.Min == side.Max:
			d.base[i] = side.Min
		case in.Levels == nil:
			d.axes = append(d.axes, Axis{in.Name, i, side.Min, side.Max})
			d.scales = append(d.scales, newScale(side.Min, side.Max, in.Centre, 1/math.Abs(in.Gain)))
		case len(side.Levels) != 1:
			return nil, fmt.Errorf("%q is a category, and regions lie within one level: pin it, as in %s=%s", in.Name, in.Name, in.Levels[0])
		case side.Levels[0] == plica.MissingLevel:
			d.base[i] = math.NaN()
		default:
			d.base[i] = float64(side.Levels[0])
		}
	}
	return d.compile()
}

// Through returns the model on the line through two rows, or on the plane through three. Its points
// are rows[0] + s·(rows[1] − rows[0]) + t·(rows[2] − rows[0]), and its axes are s and t. They run
// from 0 to 1, unless span has a side for each. The rows must agree on every category.
func Through(model *plica.Model, rows [][]float64, span ...plica.Side) (*Domain, error) {
	if len(rows) != 2 && len(rows) != 3 {
		return nil, fmt.Errorf("a line goes through two points and a plane through three, not %d", len(rows))
	}
	if len(span) == 0 {
		span = slices.Repeat([]plica.Side{{Max: 1}}, len(rows)-1)
	}
	if len(span) != len(rows)-1 {
		return nil, fmt.Errorf("the span has %d sides for %d axes", len(span), len(rows)-1)
	}
	d := &Domain{model: model, graph: graph.Of(model)}
	for k, row := range rows {
		filled, err := d.fill(row)
		if err != nil {
			return nil, fmt.Errorf("point %d: %w", k+1, err)
		}
		d.toward = append(d.toward, filled)
	}
	d.base, d.toward = d.toward[0], d.toward[1:]
	if err := d.checkDirections(); err != nil {
		return nil, err
	}
	for k, side := range span {
		name := [...]string{"s", "t"}[k]
		if !(side.Min < side.Max) {
			return nil, fmt.Errorf("%s runs from %v to %v, but its lower end must be below its upper end", name, side.Min, side.Max)
		}
		d.axes = append(d.axes, Axis{name, -1, side.Min, side.Max})
		d.scales = append(d.scales, newScale(side.Min, side.Max, 0, 1))
	}
	return d.compile()
}

// fill checks a row, and returns a copy in which only flagged numbers are still missing.
func (d *Domain) fill(row []float64) ([]float64, error) {
	if _, err := d.model.Encode(row); err != nil {
		return nil, err
	}
	row = slices.Clone(row)
	for i, in := range d.graph.Columns {
		if in.Levels == nil && !in.Flagged && math.IsNaN(row[i]) {
			row[i] = in.Fill
		}
	}
	return row, nil
}

// checkDirections makes sure that the given rows span a line or a plane within one set of levels.
func (d *Domain) checkDirections() error {
	var steps []*form // for each number that moves: how far it does along each axis
	for i, in := range d.graph.Columns {
		var terms []term
		for k, row := range d.toward {
			switch from, to := d.base[i], row[i]; {
			case from == to || math.IsNaN(from) && math.IsNaN(to):
			case in.Levels != nil:
				return fmt.Errorf("the points differ in the category %q, and no line runs between two levels", in.Name)
			case math.IsNaN(from) || math.IsNaN(to):
				return fmt.Errorf("%q is missing in only some of the points, and no line runs from a number to a gap", in.Name)
			default:
				terms = append(terms, term{to, variable(3, k)}, term{-from, variable(3, k)})
			}
		}
		if terms != nil {
			steps = append(steps, combine(3, 0, terms...))
		}
	}
	if len(steps) == 0 {
		return errors.New("the points are the same, so they fix no line")
	}
	independent := func(step *form) bool { return meet([]*form{steps[0], step}, nil) != nil }
	if len(d.toward) == 2 && !slices.ContainsFunc(steps, independent) {
		return errors.New("the three points lie on one line, so they fix no plane")
	}
	return nil
}

// Axes returns the domain's coordinates.
func (d *Domain) Axes() []Axis { return slices.Clone(d.axes) }

// Row returns the model's row at a point, which has a coordinate for each axis.
func (d *Domain) Row(point []float64) []float64 {
	row := slices.Clone(d.base)
	for k, axis := range d.axes {
		if axis.Input >= 0 {
			row[axis.Input] = point[k]
			continue
		}
		for i, to := range d.toward[k] {
			row[i] += float64(point[k] * (to - d.base[i]))
		}
	}
	return row
}

// Project returns the point whose [Domain.Row] is nearest to a row, with each number measured as the
// model scales it and categories left aside. It may lie outside the box. A missing number gives NaN.
func (d *Domain) Project(row []float64) []float64 {
	point := make([]float64, len(d.axes))
	if d.toward == nil {
		for k, axis := range d.axes {
			point[k] = row[axis.Input]
		}
		return point
	}
	// These are the normal equations. A line has 1·t = 0 as its second.
	var right [2]float64
	gram := [2][2]float64{1: {1: float64(2 - len(point))}}
	for i, in := range d.graph.Columns {
		for k := 0; k < len(point) && in.Levels == nil && !math.IsNaN(d.base[i]); k++ {
			step := (d.toward[k][i] - d.base[i]) * in.Gain
			right[k] += step * (row[i] - d.base[i]) * in.Gain
			for j := range point {
				gram[k][j] += step * (d.toward[j][i] - d.base[i]) * in.Gain
			}
		}
	}
	for k := range point {
		point[k] = (right[k]*gram[1-k][1-k] - right[1-k]*gram[0][1]) / (gram[0][0]*gram[1][1] - gram[0][1]*gram[0][1])
	}
	return point
}

// Link names what the model applies after the maps of its regions, such as "softmax" or a smooth
// activation in its last layer. It is empty if the maps give the model's outputs themselves.
func (d *Domain) Link() string { return d.link }
