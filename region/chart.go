package region

import (
	"math"
	"math/big"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/lp"
)

// The search works in a chart: coordinates t in which each finite end of an axis is at −1 or 1.
// That keeps error bounds meaningful whatever the user's units are. The chart itself is exact.

// scale is one axis of the chart: x = middle + half·t.
type scale struct {
	exact        *form
	middle, half float64
}

// newScale charts an axis from lo to hi. Where an end is infinite, it takes its bearings from the
// typical value and spread.
func newScale(lo, hi, typical, spread float64) scale {
	const leastStep = 0x1p-20 // relative to where it starts, so that the chart keeps 33 bits of a coordinate
	step := func(from float64) float64 { return min(max(spread, math.Abs(from)*leastStep), maxEnd) }
	switch openBelow, openAbove := math.IsInf(lo, 0), math.IsInf(hi, 0); {
	case openBelow && openAbove:
		return centredScale(typical, step(typical))
	case math.Abs(lo) > maxEnd && !openBelow || math.Abs(hi) > maxEnd && !openAbove:
		return scale{} // compile refuses it
	case openBelow:
		lo = hi - 2*step(hi)
	case openAbove:
		hi = lo + 2*step(lo)
	}
	t := variable(2, 0)
	return exactScale(combine(2, 0, term{lo, combine(2, 0.5, term{-0.5, t})}, term{hi, combine(2, 0.5, term{0.5, t})}))
}

func centredScale(middle, half float64) scale {
	return exactScale(combine(2, middle, term{half, variable(2, 0)}))
}

func exactScale(f *form) scale {
	return scale{f, scaled(&f.coef[0], f.exp), scaled(&f.coef[1], f.exp)}
}

// coordinate returns axis k as a form in the chart.
func (d *Domain) coordinate(k int) *form {
	s := d.scales[k].exact
	f := &form{coef: make([]big.Int, len(d.axes)+1), exp: s.exp}
	f.coef[0].Set(&s.coef[0])
	f.coef[k+1].Set(&s.coef[1])
	return f
}

// encoded returns one of the network's inputs as a form in the chart.
func (d *Domain) encoded(unit int) *form {
	length, feature := len(d.axes)+1, d.graph.Features[unit]
	i, base := feature.Column, d.base[feature.Column]
	switch feature.Kind {
	case graph.IsLevel:
		return combine(length, float64(oneIf(base == float64(feature.Level))))
	case graph.IsMissing:
		return combine(length, float64(oneIf(math.IsNaN(base))))
	}
	if math.IsNaN(base) {
		base = d.graph.Columns[i].Fill
	}
	terms := []term{{base, combine(length, 1)}}
	for k, axis := range d.axes {
		if axis.Input == i {
			terms[0] = term{1, d.coordinate(k)}
		} else if axis.Input < 0 && !math.IsNaN(d.base[i]) {
			terms = append(terms, term{d.toward[k][i], d.coordinate(k)}, term{-base, d.coordinate(k)})
		}
	}
	f := combine(length, 0, terms...)
	for _, step := range d.graph.Before {
		factor, constant := step.Diagonal(unit)
		f = combine(length, constant, term{factor, f})
	}
	return f
}

// userPoint takes a point from the chart to the user's units, in place. The box's ends stay exact.
func (d *Domain) userPoint(point []float64) []float64 {
	for k, t := range point {
		switch axis, s := d.axes[k], d.scales[k]; {
		case t == -1 && !math.IsInf(axis.Min, 0):
			point[k] = axis.Min
		case t == 1 && !math.IsInf(axis.Max, 0):
			point[k] = axis.Max
		default:
			point[k] = min(max(s.middle+float64(s.half*t), axis.Min), axis.Max)
		}
	}
	return point
}

// userAffine takes a row, times sign, from the chart to the user's units.
func (d *Domain) userAffine(row []float64, sign float64) Affine {
	f := Affine{Slopes: make([]float64, len(d.axes)), Offset: sign*row[0] + 0}
	for k, s := range d.scales {
		f.Slopes[k] = sign*row[k+1]/s.half + 0 // Adding 0 turns −0 into 0.
		f.Offset -= float64(f.Slopes[k] * s.middle)
	}
	return f
}

// exactUserPoint is userPoint without rounding.
func (d *Domain) exactUserPoint(point []*big.Rat) []*big.Rat {
	for k, t := range point {
		s := d.scales[k].exact.rationals()
		point[k] = s[0].Add(s[0], s[1].Mul(s[1], t))
	}
	return point
}

// exactUserForm is userAffine without rounding. The constant comes first.
func (d *Domain) exactUserForm(f *form) []*big.Rat {
	values := f.rationals()
	for k, slope := range values[1:] {
		if slope.Sign() != 0 {
			s := d.scales[k].exact.rationals()
			values[0].Sub(values[0], s[0].Mul(s[0], slope.Quo(slope, s[1])))
		}
	}
	return values
}

func nearestAffine(values []*big.Rat) Affine {
	return Affine{Slopes: lp.Nearest(values[1:]), Offset: nearest(values[0])}
}
