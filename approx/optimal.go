package approx

import (
	"context"
	"fmt"
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/spline"
)

// traceShare is the share of the tolerance that is given up to sampling, and again to rounding.
const traceShare = 1e-4

// smoothShare is the share that is given up to smooth units, which only imitate a hinge or a step.
const smoothShare = 0.05

// shape returns what the activation makes best: hinges if it can, and otherwise steps.
func (s settings) shape() spline.Shape {
	if isHinge(s.act) {
		return spline.Data.Fewest
	}
	return spline.Data.Stairs
}

// splines returns the shallow network with an output for each list of knots.
func (s settings) splines(knots [][]plica.Knot, slack float64) shallow {
	net := shallow{inputs: 1}
	h, bends := hingeOf(s.act)
	st, _ := s.act.Step()
	for _, k := range knots {
		if bends {
			net.addSpline(h, k, flattest(k), slack)
		} else {
			net.addStairs(st, k)
		}
	}
	return net
}

func (j *job) proveSplines(knots [][]plica.Knot, slack, tol float64) (draft, error) {
	net, err := j.splines(knots, slack).network(j.act)
	if err != nil {
		return draft{}, err
	}
	d, err := j.prove(net, tol)
	d.method = Optimal
	return d, err
}

// optimal builds the spline with the fewest pieces within tol, and of those the closest. It gives up
// past most units.
func (j *job) optimal(ctx context.Context, tol float64, most int) (draft, error) {
	data, traced, err := j.trace(ctx, traceShare*tol, tol)
	if err != nil {
		return draft{}, err
	}
	margin := traceShare
	if j.act.Pieces() == nil {
		margin = smoothShare
	}
	// Steep pieces may round by more than the margin. The proof shows it, and a wider one mends it.
	for ; margin < 0.8; margin *= 8 {
		room := tol*(1-margin) - traced
		if room < tol/4 {
			if len(data[0].Samples) >= maxSamples/len(data) {
				return draft{}, errTooManyUnits
			}
			break
		}
		knots := j.shape().All(data, room, most)
		if knots == nil {
			return draft{}, errTooManyUnits
		}
		j.polish(ctx, data, knots, room, traced)
		d, err := j.proveSplines(knots, margin*tol, tol)
		if err != nil || d.bound.Proved <= tol || ctx.Err() != nil {
			return d, err
		}
	}
	return draft{}, errTooFine
}

// polish brings each spline as close to its data as its number of pieces allows. With thousands of
// pieces there is too little to gain for the time.
func (s settings) polish(ctx context.Context, data []spline.Data, knots [][]plica.Knot, within, floor float64) {
	const mostPieces = 2000
	for o := range data {
		if units := len(knots[o]) - 1; 0 < units && units <= mostPieces {
			closest, _ := s.shape().Closest(ctx, data[o:o+1], units, within, floor/100)
			knots[o] = closest[0]
		}
	}
}

// optimalOfWidth builds the closest spline of so many pieces.
func (j *job) optimalOfWidth(ctx context.Context) (draft, error) {
	if j.Units < len(j.outputs) {
		return draft{}, fmt.Errorf("--units must be at least %d, one for each output", len(j.outputs))
	}
	// How finely to sample depends on the error, which is only known from the samples.
	guess := max(j.span, 1/largest) / float64(j.Units) / float64(j.Units)
	for attempt := 0; ; attempt++ {
		data, traced, err := j.trace(ctx, 4*traceShare*guess, math.Inf(1))
		if err != nil {
			return draft{}, err
		}
		knots, distance := j.shape().Closest(ctx, data, j.Units, guess, traced/100)
		if knots == nil {
			return draft{}, errTooFine
		}
		if distance > guess/4 || attempt == 3 || ctx.Err() != nil {
			return j.proveSplines(knots, smoothShare*distance, 0)
		}
		guess = distance
	}
}
