package rounding

import (
	"cmp"
	"fmt"
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/floats"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

const (
	u       = 0x1p-24  // float32's unit roundoff
	tiny    = 0x1p-126 // its least normal number, below which a processor may flush to zero
	largest = 1e38     // below float32's largest number, and below where the C's exp gives up
)

// New prepares the analysis of a model in float32. It is an error if a number of the model is too large.
func New(model *plica.Model) (*Analysis, error) {
	if err := Check(model); err != nil {
		return nil, err
	}
	steps, link := graph.Of(model).Chain()
	return Of(model.Schema().Inputs, steps, link, single{}), nil
}

// Check returns an error that names the first number of a model that float32 cannot hold.
func Check(model *plica.Model) error {
	g := graph.Of(model)
	for _, c := range g.Columns {
		if err := fit(c.Fill); err != nil {
			return fmt.Errorf("input %q: %w", c.Name, err)
		}
	}
	for _, step := range g.Steps {
		for i, b := range step.B() {
			_, row := step.A().Stored(i)
			p, q := step.Func(i).Params()
			if err := cmp.Or(fit(row...), fit(b, p, q)); err != nil {
				return fmt.Errorf("%s: %w", g.Describe(step, i), err)
			}
		}
	}
	return nil
}

func fit(values ...float64) error {
	for _, v := range values {
		if _, err := floats.Narrow(v); err != nil {
			return err
		}
	}
	return nil
}

// single is the [Format] of the exported float32 C.
type single struct{}

func (single) Overflows(v Value) bool { return !(v.Span.Mag() <= largest) }

func (single) Input(_ int, span interval.Interval) Value { return converted(span) }

func (single) Start(_ Unit, bias float64) Sum { return Sum{Value: converted(interval.Point(bias))} }

// halfGap bounds the error of rounding a number whose size is at most magnitude.
func halfGap(magnitude float64) float64 {
	const exponentBits = 0x7ff << 52
	return max(math.Float64frombits(math.Float64bits(magnitude)&exponentBits)*u, tiny)
}

func isPowerOfTwo(x float64) bool {
	const fractionBits = 1<<52 - 1
	return math.Float64bits(x)&fractionBits == 0
}

// converted describes a real number of the span that is rounded to float32.
func converted(span interval.Interval) Value {
	switch size := span.Mag(); {
	case size == 0:
		return Value{Span: span}
	case size > math.MaxFloat32:
		return Value{interval.Entire(), math.Inf(1)}
	case span.IsPoint() && size >= tiny:
		stored := float64(float32(span.Lo))
		return Value{span.Hull(interval.Point(stored)), math.Abs(span.Lo - stored)} // The difference is exact.
	default:
		return Value{widened(span, halfGap(size)), halfGap(size)}
	}
}

// Add allows for two roundings, where a fused operation has one.
func (single) Add(_ Unit, sum Sum, _ int, weight float64, x interval.Interval) Sum {
	w := converted(interval.Point(weight))
	product := x.Mul(w.Span)
	if product.Mag() > largest {
		return Sum{Value: Value{Span: interval.Entire()}}
	}
	productErr := halfGap(product.Mag())
	if isPowerOfTwo(weight) || x == interval.Point(1) {
		productErr = tiny
	}
	product = widened(product, productErr)
	span := sum.Span.Add(product)
	sumErr := 0.0
	if !sum.Span.IsZero() {
		// The old sum is a float32, so the new one is no further from the truth than the old one is.
		sumErr = max(min(halfGap(span.Mag()), product.Mag()), tiny)
	}
	// No term is negative and one is at least tiny, so each of these five operations loses at most 2⁻⁵³ of the result.
	const roundUp = 1 + 0x1p-50
	err := (float64(w.Err*x.Mag()) + productErr + sumErr + sum.Err) * roundUp
	return Sum{Value: Value{widened(span, sumErr), err}}
}

func (single) Activate(_ Unit, f op.Func, z Value, y interval.Interval) float64 {
	return f.Float32Error(z.Span.Mag(), y.Mag())
}

// Link has the bounds after a softmax or log-softmax, which are derived in emit/c_functions.tmpl.
func (single) Link(link graph.Link, scores []Value) []float64 {
	bounds := make([]float64, len(scores))
	all := scores[0]
	for i, score := range scores {
		bounds[i] = score.Err
		all = all.hull(score)
	}
	n := float64(len(scores))
	for i, score := range scores {
		switch link {
		case graph.Softmax: // The gradient of p has the 1-norm 2p(1 − p), which is at most ½.
			bounds[i] = interval.AddUp(min(1, interval.MulUp(all.Err, 0.5)), (10+2*n)*u)
		case graph.LogSoftmax:
			drop := interval.AddUp(all.Span.Hi, -score.Span.Lo)
			logN := interval.Log(interval.Point(n)).Hi
			own := interval.AddUp(interval.AddUp(10+2*n, interval.MulUp(5, logN)), interval.MulUp(3, drop))
			bounds[i] = interval.AddUp(interval.AddUp(score.Err, all.Err), interval.MulUp(own, u))
		}
	}
	return bounds
}
