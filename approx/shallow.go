package approx

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

// shallow is a network of one hidden layer under construction.
type shallow struct {
	inputs int
	units  []unit
	biases []float64 // of the outputs
}

// unit adds out·ρ(in·x + bias) to the outputs from first on.
type unit struct {
	in    []float64
	bias  float64
	first int
	out   []float64
}

func (s shallow) network(f op.Func) (*plica.Network, error) {
	var in, out []plica.Entry
	var biases []float64
	for k, u := range s.units {
		for i, weight := range u.in {
			in = append(in, plica.Entry{Row: k, Col: i, Value: weight})
		}
		for o, weight := range u.out {
			out = append(out, plica.Entry{Row: u.first + o, Col: k, Value: weight})
		}
		biases = append(biases, u.bias)
	}
	var layers []plica.Layer
	width := s.inputs
	if len(s.units) > 0 {
		hidden, err := plica.NewSparseLayer(s.inputs, in, biases, plica.Activation(f))
		if err != nil {
			return nil, errTooFine // Only a weight that overflowed can be at fault.
		}
		layers, width = append(layers, hidden), len(s.units)
	}
	last, err := plica.NewSparseLayer(width, out, s.biases)
	if err != nil {
		return nil, errTooFine
	}
	return plica.NewNetwork(append(layers, last)...)
}

// add gives the latest output the term weight·ρ(z + gain·(x − at)).
func (s *shallow) add(weight, z, gain, at float64) {
	if weight != 0 {
		s.units = append(s.units, unit{in: []float64{gain}, bias: z - gain*at, first: len(s.biases) - 1, out: []float64{weight}})
	}
}

// hinge says how an activation bends: it passes through (z, value), with one slope on the left and
// another on the right. That holds for reach on either side, give or take blur.
type hinge struct{ z, value, left, right, reach, blur float64 }

// far is where every activation that levels off or straightens has done so.
const far = 1e9

func isHinge(f op.Func) bool { _, ok := hingeOf(f); return ok }

func hingeOf(f op.Func) (hinge, bool) {
	switch pieces := f.Pieces(); {
	case !f.Straightens():
		return hinge{}, false
	case pieces != nil:
		z := pieces[0].To
		return hinge{z: z, value: f.Value(z), left: pieces[0].Slope, right: pieces[1].Slope, reach: pieces[1].To - z}, true
	}
	h := hinge{left: f.Slope(-far), right: f.Slope(far), reach: math.Inf(1)}
	for z := 0x1p-20; z < far; z *= 1.1 {
		h.blur = max(h.blur, math.Abs(f.Value(z)-h.right*z), math.Abs(f.Value(-z)+h.left*z))
	}
	return h, h.left != h.right
}

// flattest returns the piece with the least slope. Hinges that face away from it keep the terms of
// the sum small, and with them its rounding.
func flattest(knots []plica.Knot) (piece int) {
	for i := range len(knots) - 1 {
		if math.Abs(slope(knots, i)) < math.Abs(slope(knots, piece)) {
			piece = i
		}
	}
	return piece
}

func slope(knots []plica.Knot, piece int) float64 {
	return (knots[piece+1].Y - knots[piece].Y) / (knots[piece+1].X - knots[piece].X)
}

// addSpline adds an output through the knots, from a unit for the slope of one piece and a hinge that
// faces away from that piece at each inner knot. Smooth units may err by slack.
func (s *shallow) addSpline(h hinge, knots []plica.Knot, pivot int, slack float64) {
	lo, hi := knots[0].X, knots[len(knots)-1].X
	bends, total := make([]float64, len(knots)-1), math.Abs(slope(knots, pivot))
	for i := 1; i < len(bends); i++ {
		bends[i] = slope(knots, i) - slope(knots, i-1)
		total += math.Abs(bends[i])
	}
	gain := 1.0 // A power of two keeps the knots exact.
	if h.blur > 0 && total > 0 {
		gain = math.Ldexp(2, math.Ilogb(total*h.blur/slack))
	} else if hi-lo > h.reach {
		gain = math.Ldexp(0.5, math.Ilogb(h.reach/(hi-lo)))
	}
	// What the hinges leave is the line level + tilt·(x − lo).
	tilt := slope(knots, pivot)
	level := knots[pivot].Y - tilt*(knots[pivot].X-lo)
	s.biases = append(s.biases, 0)
	for i := 1; i < len(bends); i++ {
		facing := gain
		if i <= pivot {
			facing = -gain
		}
		weight := bends[i] / (gain * (h.right - h.left))
		s.add(weight, h.z, facing, knots[i].X)
		tilt -= weight * h.left * facing
		level -= weight * (h.value + h.left*facing*(lo-knots[i].X))
	}
	facing, side := gain, h.right
	if side == 0 {
		facing, side = -gain, h.left
	}
	weight := tilt / (facing * side)
	s.add(weight, h.z, facing, lo)
	s.biases[len(s.biases)-1] = level - weight*h.value
}

// addStairs adds an output that takes each knot's level from there on. Each step is so steep that it
// has risen by the time the next one starts.
func (s *shallow) addStairs(st op.Step, levels []plica.Knot) {
	const steepness = 16
	s.biases = append(s.biases, levels[0].Y)
	for i := 1; i < len(levels); i++ {
		room, gain := levels[i].X-levels[i-1].X, 1.0
		if i+1 < len(levels) {
			room = min(room, levels[i+1].X-levels[i].X)
		}
		if st.Width > 0 {
			gain = steepness * st.Width / room
		}
		weight := (levels[i].Y - levels[i-1].Y) / (st.High - st.Low)
		s.add(weight, st.Centre, gain, levels[i].X)
		s.biases[len(s.biases)-1] -= weight * st.Low
	}
}
