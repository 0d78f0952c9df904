package quant

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// mostPieces keeps a table near 4 KB. A function that needs more gets a larger error.
const mostPieces = 2048

// curve is a function that a table can hold. An [op.Func] is one.
type curve interface {
	Enclose(interval.Interval) interval.Interval
	EncloseSlope(interval.Interval) interval.Interval
	EncloseCurvature(interval.Interval) interval.Interval
}

// tabulated is a table with what it stands for.
type tabulated struct {
	entries         Table
	argument, value code
	err             float64 // bounds the distance of the function from Table.at, at every argument
	endErr          float64 // bounds it at the first and the last entry
}

// tableTolerance is the error at which a table aims, as a share of its function's span. It is about
// what the weights of that many bits lose, so a larger table would gain little.
func tableTolerance(bits int) float64 {
	if bits == 8 {
		return 0x1p-10
	}
	return 0x1p-15
}

// arguments returns the code of a table's argument, whose entries lie at the multiples of gap that cover a span.
func arguments(span interval.Interval, gap float64) code {
	first := math.Floor(span.Lo / gap)
	pieces := max(math.Ceil(span.Hi/gap)-first, 1)
	return code{origin: first * gap, step: gap / (1 << Fraction), top: uint32(pieces) << Fraction}
}

// argumentsOf places the entries of an activation's table, so that each kink is one of them.
func argumentsOf(f op.Func, span interval.Interval, tolerance float64) code {
	if f.Homogeneous() { // Two pieces are exact, and units of all sizes then have the same entries.
		return arguments(interval.Around(0, span.Mag()), span.Mag())
	}
	span = trimmed(f, span, tolerance)
	curvature, from := 0.0, span.Lo
	for _, to := range append(f.Kinks(), span.Hi) {
		if to = min(to, span.Hi); to > from {
			curvature, from = max(curvature, f.EncloseCurvature(interval.Interval{Lo: from, Hi: to}).Mag()), to
		}
	}
	gap := gapFor(span, curvature, tolerance)
	unit := powerBelow(gap) / 16 // A short number has exact multiples.
	for _, kink := range f.Kinks() {
		if kink > 0 {
			unit = kink * powerBelow(gap/kink)
		}
	}
	return arguments(span, math.Floor(gap/unit)*unit)
}

// gapFor returns the distance between entries at which a line can stay within a tolerance of a parabola.
func gapFor(span interval.Interval, curvature, tolerance float64) float64 {
	gap := min(math.Sqrt(16*tolerance/curvature), span.Width())
	return max(gap, span.Width()/mostPieces, finestStep*span.Mag(), negligible)
}

// trimmed cuts off the ends of a span on which a function changes by less than a tolerance.
func trimmed(f curve, span interval.Interval, tolerance float64) interval.Interval {
	flatUpTo := func(end, other float64) float64 {
		flat := end
		for range 64 {
			middle := float64(flat/2) + float64(other/2)
			if f.Enclose(interval.Point(end).Hull(interval.Point(middle))).Width() <= tolerance {
				flat = middle
			} else {
				other = middle
			}
		}
		return flat
	}
	span.Lo = flatUpTo(span.Lo, span.Hi)
	span.Hi = flatUpTo(span.Hi, span.Lo)
	return span
}

// tabulate chooses a table's entries, and then proves its error.
func tabulate(f curve, argument, value code) tabulated {
	t := tabulated{entries: make(Table, 1+argument.top>>Fraction), argument: argument, value: value}
	gap := argument.step * (1 << Fraction)
	for k := range t.entries {
		place := t.place(k)
		v := f.Enclose(place).Mid()
		// A chord errs to one side only, so moving it by half of its error halves that.
		if bend := f.EncloseCurvature(place); k > 0 && bend.IsBounded() {
			v -= float64(bend.Mid() * gap * gap / 16)
		}
		t.entries[k] = value.nearest(v)
	}
	t.keepTrend(f.EncloseSlope(argument.span()))
	for k := range len(t.entries) - 1 {
		t.err = max(t.err, t.pieceError(f, k, gap))
	}
	t.err = interval.AddUp(t.err, math.Abs(value.step)/2)
	t.endErr = max(t.miss(f, 0).Mag(), t.miss(f, len(t.entries)-1).Mag())
	return t
}

func (t *tabulated) place(k int) interval.Interval { return t.argument.at(uint32(k) << Fraction) }

// miss holds an entry's value less the function's.
func (t *tabulated) miss(f curve, k int) interval.Interval {
	return t.value.at(uint32(t.entries[k])).Sub(f.Enclose(t.place(k)))
}

// keepTrend makes the table of a monotone function monotone.
func (t *tabulated) keepTrend(slope interval.Interval) {
	for k := 1; k < len(t.entries); k++ {
		switch {
		case slope.Lo >= 0:
			t.entries[k] = max(t.entries[k], t.entries[k-1])
		case slope.Hi <= 0:
			t.entries[k] = min(t.entries[k], t.entries[k-1])
		}
	}
}

// pieceError bounds the distance of f from the line between entries k and k+1. That line differs from
// f's chord by at most what its ends do. The chord less f is (z − z₀)(z₁ − z)·f″/2 for some f″ on the
// piece, and across a kink it is at most a quarter of the gap times the change of slope.
func (t *tabulated) pieceError(f curve, k int, gap float64) float64 {
	piece := t.place(k).Hull(t.place(k + 1))
	byCurvature := f.EncloseCurvature(piece).Mul(interval.Interval{Hi: interval.MulUp(gap, gap/8)})
	bySlope := interval.Around(0, interval.MulUp(f.EncloseSlope(piece).Width(), gap/4))
	return t.miss(f, k).Hull(t.miss(f, k+1)).Add(byCurvature.Intersect(bySlope)).Mag()
}

// store returns the number of a table, which is shared with any that has the same entries.
func (p *Program) store(entries Table) int {
	k := slices.IndexFunc(p.Tables, func(t Table) bool { return slices.Equal(t, entries) })
	if k < 0 {
		k, p.Tables = len(p.Tables), append(p.Tables, entries)
	}
	return k + 1
}
