package approx

import (
	"context"
	"fmt"
	"math"

	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/approximate/spline"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// The most that a trace takes, for all outputs together. Past the samples it gets coarser.
const (
	maxSamples   = 4 << 20
	maxStretches = 1 << 20
)

var oneVariable = taylor.NewSpace(1, taylor.MaxDegree)

// stretch is an interval on which a function is nearly a polynomial.
type stretch struct {
	side   interval.Interval
	middle float64 // of the function's values
	err    float64 // how far the function is from the polynomial's chords' ends
	bend   float64 // one chord errs by this much, and n chords by 1/n² of it
}

// trace samples each output of a function of one variable, so densely that straight lines between the
// samples are within about accuracy. It returns how near they are. It gives up early if a spline within
// tol, which may be infinite, would need far more units than the limit.
func (j *job) trace(ctx context.Context, accuracy, tol float64) (data []spline.Data, distance float64, err error) {
	for _, output := range j.outputs {
		program := formula.Compile([]*formula.Expr{output}, j.inputs)
		stretches, err := j.stretches(ctx, program, accuracy/4, tol)
		if err != nil {
			return nil, 0, err
		}
		// Chords that each err by 1/density² come to density·cost in number.
		cost := 0.0
		for _, s := range stretches {
			cost += math.Sqrt(s.bend)
		}
		density := min(1/math.Sqrt(accuracy/2), maxSamples/float64(len(j.outputs))/cost)
		samples := make([]spline.Sample, 0, int(density*cost)+len(stretches)+1)
		evaluate, x := program.Evaluator(), []float64{0}
		for _, s := range stretches {
			chords := max(1, math.Ceil(density*math.Sqrt(s.bend)))
			distance = max(distance, s.err+s.bend/(chords*chords))
			for k := 0.0; k <= chords; k++ {
				if x[0] = s.side.Hi; k < chords {
					x[0] = min(x[0], s.side.Lo+(s.side.Hi-s.side.Lo)*(k/chords))
				}
				if n := len(samples); n > 0 && x[0] <= samples[n-1].X {
					continue
				}
				y := evaluate(x)[0]
				if y-y != 0 { // Rounding put it just outside the domain.
					y = s.middle
				}
				samples = append(samples, spline.Sample{X: x[0], Min: y, Max: y})
			}
		}
		data = append(data, spline.Data{Samples: samples, Joined: true})
	}
	return data, distance, ctx.Err()
}

// stretches cuts the box by enclosures and not by samples, so that no spike can hide.
func (j *job) stretches(ctx context.Context, program *formula.Program, accuracy, tol float64) ([]stretch, error) {
	var stretches []stretch
	var slots []taylor.Model
	w, pieces := oneVariable.NewWork(), 0.0
	enclose := func(x taylor.Model) taylor.Model {
		var outputs []taylor.Model
		outputs, slots, _ = program.Models(w, []taylor.Model{x}, slots)
		return outputs[0]
	}
	lo, hi := j.box[0].Outer()
	for stack := []interval.Interval{{Lo: lo, Hi: hi}}; len(stack) > 0 && ctx.Err() == nil; {
		side := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		w.Reset()
		m, middle := enclose(w.Variable(0, side)), side.Mid()
		s := stretch{side: side, middle: m.Range.Mid(), err: 2 * m.Err, bend: m.Bend() / 2}
		if m.Range.Width() < s.err {
			s.err, s.bend = m.Range.Width(), 0
		}
		if s.err > 2*accuracy && side.Lo < middle && middle < side.Hi {
			// Splitting does not help once the error is mostly rounding.
			if blur := enclose(w.Constant(interval.Near(middle))).Range.Width(); s.err > 16*blur || math.IsInf(blur, 1) {
				stack = append(stack, interval.Interval{Lo: middle, Hi: side.Hi}, interval.Interval{Lo: side.Lo, Hi: middle})
				continue
			}
		}
		if len(stretches) == maxStretches {
			return nil, fmt.Errorf("the function is too rough to follow so closely: the limit is %d stretches, and that many reach only %.6g", maxStretches, side.Lo)
		}
		if !(m.Range.Mag() <= largest) {
			return nil, fmt.Errorf("the formula passes the limit of %v near %.6g", largest, middle)
		}
		// A piece may be on both sides of the function, and so errs half as much as a chord.
		if pieces += math.Sqrt(s.bend / (2 * tol)); pieces > 2*MaxUnits {
			return nil, errTooManyUnits
		}
		stretches = append(stretches, s)
	}
	return stretches, ctx.Err()
}
