package region

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// maxCoefficients limits the units times the axes, which each thread holds a float for.
const maxCoefficients = 1 << 26

// stage is a layer as the search uses it. Stage 0 is the network's inputs, stage k is layer k, and a
// last stage scales the outputs.
type stage struct {
	layer  layer.Layer
	pieces [][]op.Piece // of each unit
	gates  []gate

	nonZero  []uint8 // has a bit for each of a unit's pieces but those that are zero
	steepest float64 // the largest size of any piece's slope

	// A layer that is dense enough for the vector kernels has Aᵀ and its absolute values.
	weights, magnitudes []float64
	norms               *norms // if it is wide too
	// rounding bounds the relative error of applying the previous activations and then a row of A.
	rounding float64
	biasErrs []float64 // what each bias and underflow add to a row's error
}

// gate is a joint of a unit's activation. The number of gates that a unit is above is its piece.
type gate struct {
	at   float64
	unit int32
	tie  uint8 // the side for a unit that sits on the joint: 0 below, 1 above
}

var identityPieces = op.Identity.Func().Pieces()

func (d *Domain) compile() (*Domain, error) {
	net := d.model.Network()
	if len(d.axes) > maxAxes {
		return nil, fmt.Errorf("%d inputs are free, and at most %d may be: pin some, or take a line or a plane", len(d.axes), maxAxes)
	}
	if (len(d.axes)+1)*net.Neurons() > maxCoefficients {
		return nil, fmt.Errorf("%d free inputs are too many for %d neurons: pin some, or take a line or a plane", len(d.axes), net.Neurons())
	}
	d.bounded = true
	for k, axis := range d.axes {
		if d.scales[k].exact == nil {
			return nil, fmt.Errorf("an end of %q is beyond ±%g: make it smaller, or infinite", axis.Name, maxEnd)
		}
		d.bounded = d.bounded && !math.IsInf(axis.Min, 0) && !math.IsInf(axis.Max, 0)
	}
	d.stages = make([]stage, 1)
	for range net.Inputs() {
		d.stages[0].addUnit(identityPieces, 0)
	}
	for _, step := range d.graph.Network {
		if err := d.addStage(step.Layer, step.Number == net.Depth()); err != nil {
			return nil, fmt.Errorf("layer %d %w", step.Number, err)
		}
	}
	if err := d.addStage(d.outputScaling(), true); err != nil {
		return nil, err
	}
	if d.link == "" && d.graph.Link != graph.NoLink {
		d.link = d.graph.Link.String()
	}
	d.inputs = newFrame(&d.stages[0], len(d.axes))
	row := make([]float64, len(d.axes)+1)
	for unit := range net.Inputs() {
		d.inputs.set(unit, d.encoded(unit), row)
	}
	d.conic = d.conicStages()
	return d, nil
}

// outputScaling leaves an output alone if its unit is smooth, since its map ends before that.
func (d *Domain) outputScaling() layer.Layer {
	last := d.stages[len(d.stages)-1].layer
	whole := d.graph.Rescaling(op.Func{})
	factors := make([]float64, len(whole.B()))
	terms := make([]float64, len(whole.B()))
	for i, term := range whole.B() {
		factors[i] = 1
		if last.Func(i).Pieces() != nil {
			factors[i], terms[i] = whole.A().At(i, i), term
		}
	}
	return layer.Diagonal(len(factors), factors, terms, op.Func{})
}

func (d *Domain) addStage(l layer.Layer, isOutput bool) error {
	s := stage{layer: l}
	for _, run := range l.Runs() {
		pieces, tie := run.Func.Pieces(), uint8(0)
		switch {
		case pieces == nil && !isOutput:
			return fmt.Errorf("has the smooth activation %s, so the model has no linear regions; they need relu, leaky_relu, prelu, clip or heaviside", run.Func)
		case pieces == nil:
			pieces, d.link = identityPieces, run.Func.String()
		case run.Func.Jumps():
			tie, d.jumps = 1, true
		}
		for range run.To - run.From {
			s.addUnit(pieces, tie)
		}
	}
	if len(s.gates) > 0 {
		s.gates, d.gated = interleaved(s.gates), len(d.stages)
	}
	s.packWeights()
	if s.weights != nil && l.A().Cols() >= leastWideInputs && len(d.axes) <= mostVertexAxes {
		s.norms = newNorms(s.weights, l.B())
	}
	d.stages = append(d.stages, s)
	return nil
}

func (s *stage) addUnit(pieces []op.Piece, tie uint8) {
	nonZero := uint8(0)
	for i, piece := range pieces {
		if i > 0 {
			s.gates = append(s.gates, gate{piece.From, int32(len(s.pieces)), tie})
		}
		nonZero |= uint8(oneIf(piece.Slope != 0 || piece.Intercept != 0)) << i
		s.steepest = max(s.steepest, math.Abs(piece.Slope))
	}
	s.pieces = append(s.pieces, pieces)
	s.nonZero = append(s.nonZero, nonZero)
}

// interleaved puts gates in bit-reversed order. Hinges often come sorted, and cutting by them in
// that order would make the search tree a chain.
func interleaved(gates []gate) []gate {
	width := bits.Len(uint(len(gates) - 1))
	order := make([]gate, 0, len(gates))
	for i := range uint(1) << width {
		if j := int(bits.Reverse(i) >> (bits.UintSize - width)); j < len(gates) {
			order = append(order, gates[j])
		}
	}
	return order
}

func (s *stage) packWeights() {
	const vectorGain = 16 // about how much faster a kernel is, weight for weight, than the sparse loop
	a, longest := s.layer.A(), 0
	for i := range a.Rows() {
		_, values := a.Stored(i)
		longest = max(longest, len(values))
	}
	const beyondTerms = 4 // roundings: of the slope's product, the intercept's sum, the bias, and one to spare
	s.rounding = float64(longest+beyondTerms) * roundoff
	s.biasErrs = kernel.Make[float64](a.Rows())
	for i, b := range s.layer.B() {
		s.biasErrs[i] = slack*s.rounding*math.Abs(b) + tiny
	}
	if int64(a.Rows())*int64(a.Cols()) > vectorGain*int64(a.NonZeros()) {
		return
	}
	s.weights = kernel.Make[float64](a.Rows() * a.Cols())
	s.magnitudes = kernel.Make[float64](a.Rows() * a.Cols())
	for i := range a.Rows() {
		for j, v := range a.Row(i) {
			s.weights[j*a.Rows()+i], s.magnitudes[j*a.Rows()+i] = v, math.Abs(v)
		}
	}
}
