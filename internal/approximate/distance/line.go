package distance

import (
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
	"github.com/plica-nn/plica/internal/op"
)

// line is a network with one input and one hidden layer. On a small cell nearly all of its units are
// linear or saturated. Summing those once for all subcells makes a proof cost n log n in place of n².
type line struct {
	input   graph.Column
	before  []graph.Step
	units   []lineUnit
	weights []float64 // of the outputs, by rows
	biases  []float64
}

type lineUnit struct {
	weight, bias float64
	pieces       []op.Piece
	f            *taylor.Function
}

func newLine(n *network) *line {
	hidden, last := n.Network[0], n.Network[1]
	l := &line{input: n.Columns[0], before: n.Before, weights: last.A().Values(), biases: last.B()}
	for r, run := range hidden.Runs() {
		pieces := run.Func.Pieces()
		for unit := run.From; unit < run.To; unit++ {
			l.units = append(l.units, lineUnit{hidden.A().At(unit, 0), hidden.B()[unit], pieces, &n.funcs[0][r]})
		}
	}
	return l
}

// remnant is a line on a cell: for each output, value + slope·(x − anchor) plus the live units.
type remnant struct {
	live         []int32
	anchor       float64
	value, slope []interval.Interval
}

func (l *line) whole() *remnant {
	r := &remnant{slope: make([]interval.Interval, len(l.biases))}
	for unit := range l.units {
		r.live = append(r.live, int32(unit))
	}
	for _, bias := range l.biases {
		r.value = append(r.value, interval.Point(bias))
	}
	return r
}

// A smooth unit that has reached this far and varies this little counts as a constant.
const (
	saturatedFrom  = 16
	saturatedWidth = 0x1p-51
)

// narrow returns what is left of a remnant on a part of its cell.
func (l *line) narrow(parent *remnant, side interval.Interval) *remnant {
	if len(parent.live) == 0 {
		return parent
	}
	r := &remnant{anchor: side.Mid(), value: slices.Clone(parent.value), slope: slices.Clone(parent.slope)}
	for o := range r.value {
		r.value[o] = r.value[o].Add(r.slope[o].Mul(interval.Point(r.anchor).Shift(-parent.anchor)))
	}
	across, gain := l.encode(side)
	atAnchor, _ := l.encode(interval.Point(r.anchor))
	for _, index := range parent.live {
		unit := &l.units[index]
		z := across.Scale(unit.weight).Shift(unit.bias)
		var value, slope interval.Interval
		piece, settled := unit.pieceOver(z)
		if settled {
			value = atAnchor.Scale(unit.weight).Shift(unit.bias).Scale(piece.Slope).Shift(piece.Intercept)
			slope = gain.Scale(unit.weight).Scale(piece.Slope)
		} else {
			value, settled = unit.saturatedOver(z)
		}
		if !settled {
			r.live = append(r.live, index)
			continue
		}
		for o := range r.value {
			weight := l.weights[o*len(l.units)+int(index)]
			r.value[o] = r.value[o].Add(value.Scale(weight))
			r.slope[o] = r.slope[o].Add(slope.Scale(weight))
		}
	}
	return r
}

// encode encloses what the network gets for x, and its slope.
func (l *line) encode(x interval.Interval) (value, slope interval.Interval) {
	slope = interval.Point(1)
	for _, step := range l.before {
		factor, term := step.Diagonal(0)
		x, slope = x.Scale(factor).Shift(term), slope.Scale(factor)
	}
	return x, slope
}

func (u *lineUnit) pieceOver(z interval.Interval) (op.Piece, bool) {
	for i, piece := range u.pieces {
		// Heaviside, whose pieces are both level, takes the right one's value at their joint.
		jumps := i+1 < len(u.pieces) && piece.Slope == 0 && u.pieces[i+1].Slope == 0
		if piece.From <= z.Lo && (z.Hi < piece.To || z.Hi == piece.To && !jumps) {
			return piece, true
		}
	}
	return op.Piece{}, false
}

func (u *lineUnit) saturatedOver(z interval.Interval) (interval.Interval, bool) {
	if u.pieces != nil || z.Mig() < saturatedFrom {
		return interval.Interval{}, false
	}
	value := u.f.Enclose(z)
	return value, value.Width() <= saturatedWidth
}

// cut returns where to split a side: at the kink nearest its middle, unless that is close to an end.
func (l *line) cut(r *remnant, side interval.Interval) float64 {
	middle := side.Mid()
	at, distance := middle, 0.45*(side.Hi-side.Lo)
	for _, index := range r.live {
		unit := &l.units[index]
		for _, piece := range unit.pieces {
			kink := (piece.To-unit.bias)/unit.weight/l.input.Gain + l.input.Centre
			if math.Abs(kink-middle) < distance && side.Lo < kink && kink < side.Hi {
				at, distance = kink, math.Abs(kink-middle)
			}
		}
	}
	return at
}

func (l *line) outputs(w *taylor.Work, s *scratch, x taylor.Model, r *remnant) []taylor.Model {
	encoded, step := scaled(w, l.before, 0, x), w.Affine(x, 1, -r.anchor)
	s.from, s.to = s.from[:0], s.to[:0]
	for _, index := range r.live {
		unit := &l.units[index]
		s.from = append(s.from, w.Apply(*unit.f, w.Affine(encoded, unit.weight, unit.bias)))
	}
	weights := make([]float64, len(r.live))
	for o := range r.value {
		for k, index := range r.live {
			weights[k] = l.weights[o*len(l.units)+int(index)]
		}
		y := w.Add(w.Constant(r.value[o]), w.Mul(w.Constant(r.slope[o]), step))
		if len(r.live) > 0 {
			y = w.Add(y, w.Combine(0, weights, nil, s.from))
		}
		s.to = append(s.to, y)
	}
	return s.to
}

// Values encloses a model with one input and one output at each of some ascending points.
func Values(model *plica.Model, xs []float64, each func(i int, y interval.Interval)) {
	n := newNetwork(model)
	w := taylor.NewSpace(0, 1).NewWork()
	s := &scratch{}
	var visit func(from, to int, r *remnant)
	visit = func(from, to int, r *remnant) {
		if r != nil {
			r = n.line.narrow(r, interval.Interval{Lo: xs[from], Hi: xs[to-1]})
		}
		if to-from > 1 {
			visit(from, (from+to)/2, r)
			visit((from+to)/2, to, r)
			return
		}
		w.Reset()
		each(from, n.outputs(w, s, []taylor.Model{w.Constant(interval.Point(xs[from]))}, r)[0].Range)
	}
	var whole *remnant
	if n.line != nil {
		whole = n.line.whole()
	}
	visit(0, len(xs), whole)
}
