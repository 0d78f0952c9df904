package taylor

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Function is a function of one variable that can be applied to a model.
type Function struct {
	expand expansion
	pieces []Piece // if it is piecewise linear
}

// Piece is the function Slope·z + Intercept on the interval from From to To.
type Piece struct{ From, To, Slope, Intercept float64 }

// Smooth returns the function whose first n Taylor coefficients on z are those that expand returns.
func Smooth(expand func(z interval.Interval, n int) Series) Function { return Function{expand: expand} }

// Piecewise returns the function that has the given enclosure and linear pieces.
func Piecewise(enclose func(interval.Interval) interval.Interval, pieces ...Piece) Function {
	return Function{pieces: pieces, expand: func(z interval.Interval, n int) Series {
		s := Series{enclose(z)}
		for k := 1; k < n; k++ {
			s[k] = interval.Entire()
		}
		return s
	}}
}

var (
	// Abs is |z|.
	Abs  = Piecewise(interval.Interval.Abs, Piece{math.Inf(-1), 0, -1, 0}, Piece{0, math.Inf(1), 1, 0})
	relu = Piecewise(interval.Point(0).Max, Piece{math.Inf(-1), 0, 0, 0}, Piece{0, math.Inf(1), 1, 0})
)

// Enclose returns an interval that holds the function throughout z.
func (f Function) Enclose(z interval.Interval) interval.Interval { return f.expand(z, 1)[0] }

// Expand returns at least the first n Taylor coefficients on z.
func (f Function) Expand(z interval.Interval, n int) Series { return f.expand(z, n) }
