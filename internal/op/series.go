package op

import (
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Taylor returns f as a function of Taylor models.
func (f Func) Taylor() taylor.Function {
	if pieces := f.Pieces(); pieces != nil {
		converted := make([]taylor.Piece, len(pieces))
		for i, piece := range pieces {
			converted[i] = taylor.Piece(piece)
		}
		return taylor.Piecewise(f.Enclose, converted...)
	}
	return taylor.Smooth(f.expand)
}

func (f Func) expand(z interval.Interval, n int) taylor.Series {
	rules := f.rules()
	if rules.series != nil && !slices.ContainsFunc(rules.kinks, z.Contains) {
		return rules.series(f, z, n)
	}
	s := quadraticSeries(f.Enclose(z), f.EncloseSlope(z), f.EncloseCurvature(z))
	for k := 3; k < n; k++ {
		s[k] = interval.Entire()
	}
	return s
}

func quadraticSeries(value, slope, curvature interval.Interval) taylor.Series {
	return taylor.Series{value, slope, curvature.Scale(0.5)}
}

// seriesOf is the rule of a family that package taylor has.
func seriesOf(g taylor.Function) func(Func, interval.Interval, int) taylor.Series {
	return func(_ Func, z interval.Interval, n int) taylor.Series { return g.Expand(z, n) }
}

// narrowed gives a series its first coefficient from an enclosure, since a product of series
// overestimates it.
func narrowed(
	enclose func(Func, int, interval.Interval) interval.Interval,
	series func(Func, interval.Interval, int) taylor.Series,
) func(Func, interval.Interval, int) taylor.Series {
	return func(f Func, z interval.Interval, n int) (s taylor.Series) {
		if n > 1 {
			s = series(f, z, n)
		}
		s[0] = enclose(f, 0, z)
		return s
	}
}

// gatedSeries returns the series of z·gate(z).
func gatedSeries(z interval.Interval, gate taylor.Series, n int) taylor.Series {
	return taylor.Series{z, interval.Point(1)}.Mul(gate, n)
}
