package region

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// A row is a unit's pre-activation on the current cell, as an affine function of the chart with its
// constant first. Rows are floats, each with a bound on the 1-norm of its error. The exact form
// behind one is worked out only on demand.
const (
	roundoff = 0x1p-53
	// rowRounding is what rounding each coefficient once adds to a row's error, as a share of its size.
	// That is roundoff, doubled because the size is itself summed in floats.
	rowRounding = 2 * roundoff
	// slack pays for rounding in the bounds themselves, and for their terms of second order.
	slack = 1.01
	// tiny covers all the underflows in a row, and below huge no sum of its terms overflows.
	tiny, huge = 0x1p-900, 0x1p1000
	// A row whose relative error may exceed loosest is rounded afresh from its exact form.
	loosest = 0x1p-20
)

// frame is the state of one stage on the current cell.
type frame struct {
	rows      []float64 // coefficient c of unit i is at c·units + i
	size, err []float64 // each row's 1-norm, and its error bound
	side      []uint8   // of each gate
	piece     []uint8   // of each unit; settle derives it from the sides

	// jointErr bounds the 2-norm of all the rows' errors, at any point with no coordinate beyond ±1.
	// It is infinite unless the stage is wide.
	jointErr float64

	exact, exactIn []*form // the pre-activations, and the previous stage's outputs, as far as known
	hasExact       bool
}

func newFrame(s *stage, axes int) frame {
	n := len(s.pieces)
	return frame{
		rows: kernel.Make[float64]((axes + 1) * n), size: make([]float64, n), err: kernel.Make[float64](n),
		side: make([]uint8, len(s.gates)), piece: make([]uint8, n), jointErr: math.Inf(1),
		exact: make([]*form, n), exactIn: make([]*form, s.layer.A().Cols()),
	}
}

// set rounds a unit's row from its exact form.
func (f *frame) set(unit int, exact *form, scratch []float64) {
	f.size[unit], f.err[unit] = exact.round(scratch)
	f.jointErr += f.err[unit]
	for c, v := range scratch {
		f.rows[c*len(f.size)+unit] = v
	}
}

// row copies out a unit's row.
func (f *frame) row(dst []float64, unit int) []float64 {
	for c := range dst {
		dst[c] = f.rows[c*len(f.size)+unit]
	}
	return dst
}

// network carries rows through the stages, for one thread.
type network struct {
	*Domain
	frames []frame
	loaded int // the stages up to this one have no gates before them, and so never change

	outputs, slopes, carried []float64 // scratch of load
	live                     []int32   // the inputs of a wide stage that are not zero
	scratch                  []float64 // one row
	summed                   []uint8   // the sides that the running rows stand for, once there are any

	// These count work: exact rows, gates that were looked at or passed over, and changes to running rows.
	exactRows, sifted, summands int
}

func newNetwork(d *Domain) network {
	n := network{Domain: d, frames: []frame{d.inputs}, scratch: make([]float64, len(d.axes)+1)}
	n.frames[0].piece = make([]uint8, len(d.inputs.piece))
	widest := len(d.stages[0].pieces)
	for k := 1; k < len(d.stages); k++ {
		n.frames = append(n.frames, newFrame(&d.stages[k], len(d.axes)))
		widest = max(widest, len(d.stages[k].pieces))
	}
	n.outputs = kernel.Make[float64](widest * len(n.scratch))
	n.slopes = kernel.Make[float64](widest)
	n.carried = make([]float64, widest)
	n.live = make([]int32, widest)
	return n
}

// settle works out the pieces of stage k from the sides of its gates.
func (n *network) settle(k int) {
	f := &n.frames[k]
	gates, piece := n.stages[k].gates, f.piece
	clear(piece)
	for i, side := range f.side[:len(gates)] {
		piece[gates[i].unit] += side
	}
}

// load works out the rows of stage k, once every gate before it has a side.
func (n *network) load(k int) {
	if k <= n.loaded {
		return
	}
	if k == n.loaded+1 && len(n.stages[k-1].gates) == 0 {
		n.loaded = k
	}
	if n.keepsRunning(k) {
		n.update(k)
		return
	}
	s, f := &n.stages[k], &n.frames[k]
	if f.hasExact {
		clear(f.exact)
		clear(f.exactIn)
		f.hasExact = false
	}
	switch {
	case s.norms != nil:
		n.multiplyWide(k)
	case s.weights != nil:
		n.activate(k-1, s.rounding)
		n.multiplyDense(s, f)
	default:
		n.activate(k-1, s.rounding)
		n.multiplySparse(s, f)
	}
	if s.addBiases(f) {
		return
	}
	if s.norms != nil {
		n.tighten(k)
	}
	for i, size := range f.size {
		if !(f.err[i] <= loosest*size && size < huge) {
			f.set(i, n.exactRow(k, i), n.scratch)
		}
	}
}

// addBiases completes the rows with their sizes, and reports whether all their errors are small.
func (s *stage) addBiases(f *frame) (tight bool) {
	units := len(f.size)
	sizes, errs, rows := f.size, f.err[:units], f.rows
	kernel.Axpy(rows[:units], 1, s.layer.B())
	if len(rows)/units%2 == 0 {
		clear(sizes)
	} else {
		for i, v := range rows[:units] {
			sizes[i] = math.Abs(v)
		}
		rows = rows[units:]
	}
	for ; len(rows) > 0; rows = rows[2*units:] {
		first, second := rows[:units], rows[units:][:units]
		for i := range sizes {
			sizes[i] += math.Abs(first[i]) + math.Abs(second[i])
		}
	}
	for i, size := range sizes {
		if !(errs[i] <= loosestByNorms*size && size < huge) {
			return false
		}
	}
	return true
}

// activate sets outputs to those of stage k, and carried to what each adds to the error of a row of
// the next stage, for a weight of 1.
func (n *network) activate(k int, rounding float64) {
	n.settle(k)
	f, units := &n.frames[k], len(n.stages[k].pieces)
	slopes, carried, constants := n.slopes[:units], n.carried[:units], n.outputs[:units]
	sizes, errs, piece, rows := f.size[:units], f.err[:units], f.piece[:units], f.rows[:units]
	for j, pieces := range n.stages[k].pieces {
		p := &pieces[piece[j]]
		slopes[j], constants[j] = p.Slope, p.Slope*rows[j]+p.Intercept
		carried[j] = slack*(math.Abs(p.Slope)*(errs[j]+rounding*sizes[j])+rounding*math.Abs(p.Intercept)) + tiny
	}
	for at := units; at < len(f.rows); at += units {
		kernel.Mul(n.outputs[at:at+units], f.rows[at:at+units], slopes)
	}
}

func (n *network) multiplyDense(s *stage, f *frame) {
	inputs, units := len(f.exactIn), len(f.size)
	p := kernel.Product[float64]{
		M: len(n.scratch), N: units, K: inputs,
		A: n.outputs, ARow: inputs, AStep: 1, B: s.weights, BRow: units, C: f.rows, CRow: units,
	}
	p.Run()
	n.boundErrors(s, f.err)
}

// boundErrors sums what activate has carried to each row.
func (n *network) boundErrors(s *stage, errs []float64) {
	inputs, units := s.layer.A().Cols(), len(s.pieces)
	p := kernel.Product[float64]{
		M: 1, N: units, K: inputs,
		A: n.carried, ARow: inputs, AStep: 1, B: s.magnitudes, BRow: units, C: errs, CRow: units, Start: s.biasErrs,
	}
	p.Run()
}

// multiplySparse is also the plain reference for multiplyDense.
func (n *network) multiplySparse(s *stage, f *frame) {
	inputs, units := len(f.exactIn), len(f.size)
	clear(f.rows)
	copy(f.err, s.biasErrs)
	for i := range units {
		for j, weight := range s.layer.A().Row(i) {
			for c := range n.scratch {
				f.rows[c*units+i] += weight * n.outputs[c*inputs+j]
			}
			f.err[i] += math.Abs(weight) * n.carried[j]
		}
	}
}

// exactRow returns the exact pre-activation of a unit in a stage that is loaded.
func (n *network) exactRow(k, unit int) *form {
	if k == 0 {
		return n.encoded(unit)
	}
	f := &n.frames[k]
	if f.exact[unit] == nil {
		n.exactRows++
		var terms []term
		for j, weight := range n.stages[k].layer.A().Row(unit) {
			if in := n.exactInput(k, j); in != nil {
				terms = append(terms, term{weight, in})
			}
		}
		f.exact[unit] = combine(len(n.scratch), n.stages[k].layer.B()[unit], terms...)
		f.hasExact = true
	}
	return f.exact[unit]
}

// exactInput returns input j of stage k, or nil if its piece is zero.
func (n *network) exactInput(k, j int) *form {
	in := &n.frames[k].exactIn[j]
	if *in == nil {
		*in = n.exactOutput(k-1, j)
	}
	return *in
}

// exactOutput returns a unit's output, or nil if its piece is zero.
func (n *network) exactOutput(k, unit int) *form {
	switch p := &n.stages[k].pieces[unit][n.frames[k].piece[unit]]; {
	case p.Slope == 0 && p.Intercept == 0:
		return nil
	case p.Slope == 0:
		return combine(len(n.scratch), p.Intercept)
	case p.Slope == 1 && p.Intercept == 0:
		return n.exactRow(k, unit)
	default:
		return combine(len(n.scratch), p.Intercept, term{p.Slope, n.exactRow(k, unit)})
	}
}

// test is a gate's row on the current cell: its unit's pre-activation, less the joint.
type test struct {
	row         []float64
	size, err   float64
	stage, gate int32
}

// test fills row, which has room for a row and perhaps some zeros after it.
func (n *network) test(row []float64, k, index int) test {
	g, f := &n.stages[k].gates[index], &n.frames[k]
	f.row(row[:len(n.scratch)], int(g.unit))
	t := test{row, f.size[g.unit], f.err[g.unit], int32(k), int32(index)}
	if g.at != 0 {
		row[0] -= g.at
		t.size += math.Abs(g.at)
		t.err += rowRounding * t.size
	}
	return t
}

func (n *network) exactTest(t *test) *form {
	g := &n.stages[t.stage].gates[t.gate]
	row := n.exactRow(int(t.stage), int(g.unit))
	if g.at == 0 {
		return row
	}
	return combine(len(n.scratch), -g.at, term{1, row})
}

// pattern returns a digit for each unit that has a gate. Every stage must be loaded.
func (n *network) pattern() string {
	var digits []byte
	for k := range n.gated + 1 {
		for unit, pieces := range n.stages[k].pieces {
			if len(pieces) > 1 {
				digits = append(digits, '0'+n.frames[k].piece[unit])
			}
		}
	}
	return string(digits)
}
