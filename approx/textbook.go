package approx

import (
	"context"
	"fmt"
	"math"

	"github.com/plica-nn/plica"
)

// textbook builds by the method Knots or Steps: with the units asked for, or else with as few as a
// bisection finds to meet tol.
func (j *job) textbook(ctx context.Context, method Method, tol float64) (draft, error) {
	outputs := len(j.outputs)
	try := func(units int) (draft, error) {
		net, err := j.evenlySpaced(method, units).network(j.act)
		if err != nil {
			return draft{}, err
		}
		return j.prove(net, tol)
	}
	if j.Units >= outputs {
		return try(j.Units / outputs)
	} else if j.Units > 0 {
		return draft{}, fmt.Errorf("--units must be at least %d, one for each output", outputs)
	}
	var best draft
	most := MaxUnits / outputs
	for tooFew, enough, units := 0, 0, 1; enough != tooFew+1; {
		d, err := try(units)
		switch {
		case err != nil:
			return draft{}, err
		case d.bound.Proved <= tol:
			best, enough = d, units
		case units == most:
			return draft{}, errTooManyUnits
		default:
			tooFew = units
		}
		if ctx.Err() != nil && enough == 0 {
			return j.prove(d.net, 0)
		} else if ctx.Err() != nil {
			break
		}
		if units = (tooFew + enough) / 2; enough == 0 {
			units = min(2*tooFew, most)
		}
	}
	return best, nil
}

// evenlySpaced cuts the box into equal parts, and gives each output a unit for each part.
func (j *job) evenlySpaced(method Method, parts int) shallow {
	lo, hi := j.box[0].Outer()
	place := func(k float64) float64 { return min(hi, lo+(hi-lo)*k/float64(parts)) }
	net, evaluate := shallow{inputs: 1}, j.program.Evaluator()
	h, _ := hingeOf(j.act)
	st, _ := j.act.Step()
	knots := make([][]plica.Knot, len(j.outputs))
	for k := range parts + 1 {
		x := place(float64(k))
		values := evaluate([]float64{x})
		// An end may have been rounded to just outside the formula's domain.
		for nudges := 0; nudges < 16 && hasNaN(values); nudges++ {
			x = math.Nextafter(x, lo/2+hi/2)
			values = evaluate([]float64{x})
		}
		for o, y := range values {
			knot := plica.Knot{X: place(float64(k)), Y: y}
			if method == Steps { // Each sample holds from halfway after the one before.
				knot.X = place(float64(k) - 0.5)
			}
			knots[o] = append(knots[o], knot)
		}
	}
	for _, k := range knots {
		if method == Steps {
			net.addStairs(st, k)
		} else {
			net.addSpline(h, k, 0, 0)
		}
	}
	return net
}

func hasNaN(values []float64) bool {
	for _, v := range values {
		if v-v != 0 {
			return true
		}
	}
	return false
}
