package quant

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// MostWidth is the most units or features of a layer, so that C can count them in 16 bits.
const MostWidth = math.MaxInt16

// designer walks along a model's steps.
type designer struct {
	*Program
	graph  *graph.Graph
	chain  []layer.Layer // the model's steps
	last   int           // the last of them that takes any operation
	ranges [][]interval.Interval
	tables map[tableKey]*sharedTable
	codes  []code // of the values that the next step reads
}

// Design returns the program of a model on its box, with weights of 8 or 16 bits.
// It gives the same integers on every machine.
func Design(model *plica.Model, bits int) (*Program, error) {
	if model == nil || model.Network() == nil {
		return nil, errors.New("there is no model")
	}
	if bits != 8 && bits != 16 {
		return nil, option.Errorf("Options.Fixed must be 8 or 16, not %d", bits)
	}
	d := &designer{Program: &Program{Model: model, Bits: bits}, graph: graph.Of(model)}
	if err := d.designInputs(); err != nil {
		return nil, err
	}
	link := d.findChain()
	if err := d.findRanges(); err != nil {
		return nil, err
	}
	d.planTables()
	for k := range d.chain {
		if err := d.designStep(k); err != nil {
			return nil, err
		}
	}
	d.designLink(link)
	return d.Program, d.checkOverflow()
}

func (d *designer) designInputs() error {
	if widest := slices.Max(d.Model.Network().Architecture()); widest > MostWidth {
		return fmt.Errorf("a layer is %d wide, and integer code takes at most %d", widest, MostWidth)
	}
	one := code{step: 1.0 / One, top: One, role: level}
	for i, in := range d.Model.Schema().Inputs {
		column := d.graph.Columns[i]
		input := Input{Fill: Missing, Flagged: in.Flagged, Refuses: column.Refuses, firstFeature: column.First}
		if in.Levels != nil {
			input.Category, input.Scale = true, Scale{Name: in.Name, Step: 1, Max: int16(len(in.Levels) - 1)}
			d.Inputs = append(d.Inputs, input)
			d.codes = append(d.codes, slices.Repeat([]code{one}, len(in.Levels))...)
			continue
		}
		span := interval.Interval{Lo: in.Min, Hi: in.Max}
		if in.HasFill {
			span = span.Hull(interval.Point(in.Fill))
		}
		switch {
		case !in.HasRange:
			return fmt.Errorf("input %q has no range, and integers take their scales from one: give the model a box", in.Name)
		case span.Mag() > immense:
			return fmt.Errorf("input %q reaches %g, and integer code takes at most %g", in.Name, span.Mag(), immense)
		}
		input.Scale = newScale(in.Name, span, 0)
		input.Min, input.Max = input.Encode(in.Min), input.Encode(in.Max)
		if in.HasFill {
			input.Fill = input.Encode(in.Fill)
		}
		d.Inputs = append(d.Inputs, input)
		d.codes = append(d.codes, input.between(input.least(), input.greatest()))
		if in.Flagged {
			d.codes = append(d.codes, one)
		}
	}
	return nil
}

// findChain returns the link that is left after the steps. The last layer must write the outputs' own
// integers. A table's entries cannot, so an identity follows them, or the outputs' scaling if there is one.
func (d *designer) findChain() (link graph.Link) {
	g := d.graph
	d.chain, link = g.Chain()
	d.last = len(d.chain) - 1
	ends := g.Network[len(g.Network)-1].Runs()
	switch {
	case g.Link == graph.Sigmoid:
	case !slices.ContainsFunc(ends, func(run layer.Run) bool { return !isHold(run.Func) }):
		d.last -= len(g.After)
	case len(g.After) == 0:
		d.chain = append(d.chain, g.Rescaling(op.Func{}))
		d.last++
	}
	return link
}

// isHold reports whether f only holds its argument between two ends, which may be infinite.
func isHold(f op.Func) bool {
	pieces := f.Pieces()
	slopes := func(p op.Piece) bool { return p.Slope != 0 && (p.Slope != 1 || p.Intercept != 0) }
	return pieces != nil && !f.Jumps() && !slices.ContainsFunc(pieces, slopes)
}

// Box returns the rows that a program is made for: its model's box with every missing number that has
// a fill, and one float64 more at each end, since an end such as 0.1 is none.
func Box(model *plica.Model) plica.Box {
	box := model.Box()
	for i, in := range model.Schema().Inputs {
		if in.Levels != nil {
			continue
		}
		side := &box[i]
		if in.HasFill && !in.Flagged {
			side.Min, side.Max = min(side.Min, in.Fill), max(side.Max, in.Fill)
		}
		side.WidenMin, side.WidenMax = true, true
	}
	return box
}

func (d *designer) findRanges() error {
	d.ranges = rounding.Of(d.Model.Schema().Inputs, d.chain, graph.NoLink, exact{}).Spans(Box(d.Model))
	if d.ranges == nil {
		return errors.New("a unit has no finite range on the box, so no scale suits it")
	}
	for k, step := range d.chain {
		for i, argument := range d.ranges[k] {
			value := step.Func(i).Enclose(d.room(k, i))
			if argument.Mag() > immense || value.Mag() > immense {
				return d.tooLarge(k, i)
			}
		}
	}
	return nil
}

func (d *designer) tooLarge(k, i int) error {
	where := fmt.Sprintf("output %q", d.graph.Outputs[min(i, len(d.graph.Outputs)-1)])
	if k < len(d.graph.Steps) {
		where = d.graph.Describe(d.graph.Steps[k], i)
	}
	return fmt.Errorf("%s has numbers on the box that no scale from %g to %g suits", where, negligible, immense)
}

// room returns a unit's range with a margin, in which a computed argument may stray without being held.
// Its ends are short numbers.
func (d *designer) room(k, i int) interval.Interval {
	span := d.ranges[k][i]
	margin := 1.0 / 128
	if d.Bits == 8 {
		margin = 1.0 / 32
	}
	grain := powerBelow(max(margin*span.Width(), finestStep*span.Mag(), negligible))
	return interval.Interval{Lo: (math.Floor(span.Lo/grain) - 1) * grain, Hi: (math.Ceil(span.Hi/grain) + 1) * grain}
}

// isConstant reports whether a unit has one value throughout the box.
func (d *designer) isConstant(k, i int) bool {
	return d.chain[k].Func(i).Enclose(d.ranges[k][i]).IsPoint()
}

func (d *designer) designStep(k int) error {
	step := d.chain[k]
	arguments := make([]affine, len(step.B()))
	for i := range arguments {
		arguments[i] = affineOf(step, i, d.codes)
		if arguments[i].span().Mag() > immense {
			return d.tooLarge(k, i)
		}
	}
	if k >= len(d.graph.Before) && k <= d.last {
		return d.designLayer(k, arguments)
	}
	// A scaling takes no operation. The same integer is read in another code.
	meanings := make([]meaning, len(arguments))
	for i, a := range arguments {
		to, ok := a.sameInteger()
		if k > d.last {
			to = d.Scores[i].between(d.Scores[i].Min, d.Scores[i].Max)
		} else if !ok {
			return d.tooLarge(k, i)
		}
		meanings[i], d.codes[i] = relabel(a, to), to
	}
	d.steps, d.meanings = append(d.steps, step), append(d.meanings, meanings)
	return nil
}

// sameInteger returns the code in which an argument has the integer of its one input, if there is one.
func (a affine) sameInteger() (to code, ok bool) {
	switch len(a.terms) {
	case 0:
		return code{origin: a.base.Mid(), step: negligible}, true
	case 1:
		t := a.terms[0]
		to = code{origin: a.base.Mid(), step: t.effect(), top: t.top}
		if t.role == level {
			to.role = level
		}
		return to, math.Abs(to.step) >= negligible/Top
	}
	return code{}, false
}

func relabel(a affine, to code) meaning {
	m := meaning{argument: to, activate: relabelled}
	var same Unit
	for _, t := range a.terms {
		same.Columns, same.Weights = []int32{t.column}, []int16{1}
	}
	m.deviate(a, same, 0, 0)
	return m
}

// designScores chooses the outputs' scales, and returns the codes in which the last layer writes them.
func (d *designer) designScores(arguments []affine) ([]code, error) {
	step, spans := d.chain[d.last], make([]interval.Interval, len(arguments))
	for i, a := range arguments {
		room := d.room(d.last, i)
		if d.isConstant(d.last, i) {
			room = d.ranges[d.last][i]
		} else if d.last >= len(d.graph.Before)+len(d.graph.Network) {
			room = room.Max(interval.Point(a.span().Lo)).Min(interval.Point(a.span().Hi)) // The limits of a table stay limits.
		}
		factor, term := d.rescaling(i)
		if spans[i] = step.Func(i).Enclose(room).Scale(factor).Shift(term); spans[i].Mag() > immense {
			return nil, d.tooLarge(len(d.chain)-1, i)
		}
	}
	d.Scores = scoreScales(d.graph.Link, d.graph.Outputs, spans)
	codes := make([]code, len(spans))
	for i, score := range d.Scores {
		factor, term := d.rescaling(i)
		c := score.between(score.Min, score.Max)
		codes[i] = code{origin: (c.origin - term) / factor, step: c.step / factor, top: c.top}
		if size := math.Abs(codes[i].step); size < negligible/Top || size > immense {
			return nil, d.tooLarge(len(d.chain)-1, i)
		}
	}
	return codes, nil
}

// rescaling returns what follows the last layer of integers at one output.
func (d *designer) rescaling(output int) (factor, term float64) {
	if d.last == len(d.chain)-1 {
		return 1, 0
	}
	return d.graph.After[0].Diagonal(output)
}
