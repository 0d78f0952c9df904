package train

// This file builds trends and curvatures into a network. Each hidden layer is parted into groups of
// units, and the signs of the weights between groups are fixed. Any weights of those signs meet the
// requirements, so training only has to keep the signs.

import (
	"maps"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

// group is what a hidden unit is there for. The zero group is free: it reads no column that has a trend
// or a curvature, and anything may read it.
//
// Any other unit serves one output. A saturating one follows that output's trends, and can bend either
// way. A bent one is convex in the curved columns, and a concave output subtracts it.
type group struct {
	*demand
	bent bool
}

// saturating is narrow, since a unit adds nothing new until it reaches its ends.
var saturating, _ = op.New(op.Clip, -0.25, 0.25)

// isShaped is whether a column has a trend or a curvature.
func (p *plan) isShaped(column int) bool {
	return p.anyDemand(func(d *demand) bool { return d.trends[column] != 0 || d.curved[column] })
}

// readsPlainly is whether a column goes without ramps and a clip. Those would bend a curved one both
// ways, and they make a capped one harder to learn.
func (p *plan) readsPlainly(column int) bool {
	return p.anyDemand(func(d *demand) bool { return d.curved[column] || d.slopes[column] > 0 })
}

func (p *plan) shapedGroups() (groups []group) {
	for _, d := range p.demands {
		if slices.ContainsFunc(slices.Collect(maps.Keys(d.trends)), func(column int) bool { return !d.curved[column] }) {
			groups = append(groups, group{d, false})
		}
		if len(d.curved) > 0 {
			groups = append(groups, group{d, true})
		}
	}
	return groups
}

// partUnits returns the group of each unit of each hidden layer.
func (p *plan) partUnits() ([][]group, error) {
	const oneFreeIn = 4
	shaped, feedsFree := p.shapedGroups(), false
	for column, in := range p.schema.Inputs {
		feedsFree = feedsFree || !p.isShaped(column) || in.Flagged
	}
	var layers [][]group
	for _, width := range p.hidden() {
		if width < len(shaped) {
			return nil, option.Errorf("these requirements need at least %d units in each layer of Options.Hidden", len(shaped))
		}
		free := min(width/oneFreeIn, width-len(shaped)) * count(feedsFree)
		units := make([]group, width)
		for i := range width - free {
			units[i] = shaped[i*len(shaped)/(width-free)]
		}
		layers, feedsFree = append(layers, units), free > 0
	}
	return layers, nil
}

// way is 1 if the group's output rises with its units, and −1 if it falls.
func (g group) way() int {
	if g.bent {
		return g.bend
	}
	return 1
}

// activation stays as near to the layer's own as the group allows.
func (g group) activation(own op.Func) op.Func {
	_, saturates := own.Step()
	isSmooth := own.Pieces() == nil
	bends := own.EncloseCurvature(interval.Entire()).Lo >= 0 && own.Rises(false)
	switch {
	case g.demand == nil || own.Affine() || g.bent && bends || !g.bent && saturates:
		return own
	case g.bent && isSmooth:
		return op.Softplus.Func()
	case g.bent:
		return op.ReLU.Func()
	case isSmooth:
		return op.Tanh.Func()
	}
	return saturating
}

// featureColumns returns the column behind each of the trainer's features, or −1 for a category's or a flag's.
func (p *plan) featureColumns() []int {
	var columns []int
	for _, n := range p.numbers {
		columns = append(columns, n.column)
	}
	for _, n := range p.numbers {
		if n.knots != nil {
			columns = append(columns, n.column)
		}
	}
	columns = append(columns, slices.Repeat([]int{-1}, p.featureCount()-len(columns)-len(p.ramps))...)
	for _, r := range p.ramps {
		columns = append(columns, columns[r.Number])
	}
	return columns
}

// readsColumn is the sign by which a unit of the group reads a column.
func (p *plan) readsColumn(g group, column int) learn.Sign {
	switch {
	case g.demand == nil && p.isShaped(column), g.demand != nil && g.curved[column] && !g.bent:
		return learn.Zero
	case g.demand == nil || g.trends[column] == 0:
		return learn.AnySign
	}
	return signOf(g.trends[column] * g.way())
}

// reads is the sign by which a unit of the group reads one of another.
func (g group) reads(from group) learn.Sign {
	switch {
	case from.demand == nil:
		return learn.AnySign
	case from.demand != g.demand || from.bent && !g.bent:
		return learn.Zero
	}
	return signOf(g.way() * from.way())
}

// outputDemand returns the demand that shapes an output, if any, and −1 if that is a rival class's.
func (p *plan) outputDemand(output int) (d *demand, way int) {
	for _, d := range p.demands {
		if d.shapes() && d.output == output {
			return d, 1
		}
		if d.shapes() && p.Task == Classify {
			return d, -1
		}
	}
	return nil, 0
}

// signs returns the sign of each weight of each layer, for hidden layers of the given groups.
func (p *plan) signs(groups [][]group) [][]learn.Sign {
	columns := p.featureColumns()
	all := make([][]learn.Sign, len(groups)+1)
	for k, units := range groups {
		for _, g := range units {
			for i := 0; k == 0 && i < len(columns); i++ {
				all[k] = append(all[k], p.readsColumn(g, columns[i]))
			}
			for i := 0; k > 0 && i < len(groups[k-1]); i++ {
				all[k] = append(all[k], g.reads(groups[k-1][i]))
			}
		}
	}
	last := len(groups)
	for output := range p.outputs() {
		d, way := p.outputDemand(output)
		for i := 0; last == 0 && i < len(columns); i++ {
			all[last] = append(all[last], d.readsColumn(columns[i], way))
		}
		for i := 0; last > 0 && i < len(groups[last-1]); i++ {
			all[last] = append(all[last], d.reads(groups[last-1][i], way))
		}
	}
	return all
}

// reads is the sign by which an output reads a unit. An output without a demand may have any.
func (d *demand) reads(from group, way int) learn.Sign {
	switch {
	case d == nil || from.demand == nil:
		return learn.AnySign
	case from.demand != d:
		return learn.Zero
	}
	return signOf(way * from.way())
}

// readsColumn is the sign by which the output of a linear model reads a column.
func (d *demand) readsColumn(column, way int) learn.Sign {
	if d == nil || d.trends[column] == 0 {
		return learn.AnySign
	}
	return signOf(way * d.trends[column])
}

// wire builds the demands into a network that is about to be trained.
func (p *plan) wire(net *learn.Net) error {
	if !p.anyDemand(func(d *demand) bool { return d.shapes() || len(d.slopes) > 0 }) {
		return nil
	}
	net.Caps = p.caps()
	if p.From != nil {
		net.Signs = p.inheritedSigns(net.Layers)
		return nil
	}
	groups := make([][]group, len(p.hidden()))
	for k, width := range p.hidden() {
		groups[k] = make([]group, width)
	}
	if p.anyDemand((*demand).shapes) {
		var err error
		if groups, err = p.partUnits(); err != nil {
			return err
		}
	}
	net.Signs = p.signs(groups)
	for k, l := range net.Layers {
		funcs := l.Funcs()
		for unit := 0; k < len(groups) && unit < len(funcs); unit++ {
			funcs[unit] = groups[k][unit].activation(funcs[unit])
		}
		var err error
		net.Layers[k], err = layer.FromDense(l.A().Cols(), signedStart(l, net.Signs[k]), l.B(), funcs...)
		if err != nil {
			return err
		}
	}
	return nil
}

// signedStart gives random weights their signs. Those of one sign add up where random ones would
// cancel, so they start smaller.
func signedStart(l layer.Layer, signs []learn.Sign) []float64 {
	weights, inputs := l.A().Values(), l.A().Cols()
	weights = slices.Clone(weights)
	for i, sign := range signs {
		size := math.Abs(weights[i]) * min(1, 3/math.Sqrt(float64(inputs)))
		switch sign {
		case learn.Positive:
			weights[i] = size
		case learn.Negative:
			weights[i] = -size
		case learn.Zero:
			weights[i] = 0
		}
	}
	return weights
}
