package quant

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Scale says what an input's or an output's integers stand for.
type Scale struct {
	Name string
	// The integer q stands for Zero + Step·q, which float64 holds exactly. Step is a power of two.
	Zero, Step float64
	// Min and Max are the integers to which an input is held, or between which an output stays.
	Min, Max int16
}

// Encode returns the integer nearest to x, short of the one that means missing, which is for NaN.
func (s Scale) Encode(x float64) int16 {
	if math.IsNaN(x) {
		return Missing
	}
	q := min(max((x-s.Zero)/s.Step, -math.MaxInt16), math.MaxInt16)
	return int16(int32(q+32768.5) - 32768) // as the header's macro rounds
}

// Decode returns what an integer stands for, and NaN for the one that means missing.
func (s Scale) Decode(q int16) float64 {
	if q == Missing {
		return math.NaN()
	}
	return s.Zero + float64(s.Step*float64(q))
}

const (
	// reach is how far a scale's range may go from its zero. The integers beyond show that an input is
	// outside its box.
	reach = math.MaxInt16 - 2
	// finestStep is the least step, as a share of the largest number. It leaves float64 bits to spare.
	finestStep = 0x1p-40
	// Between negligible and immense, no product or quotient of two numbers leaves float64.
	negligible, immense = 1e-100, 1e100
	// encodingError bounds, in steps, how far a number of the box is from its integer. Beyond the half it
	// covers float64's rounding in Encode, and an end of the box that lies one float64 further out.
	encodingError = 0.5 + 0x1p-10
)

// newScale returns the finest scale that covers a span and whose step is at least the given one.
func newScale(name string, span interval.Interval, least float64) Scale {
	least = max(least, span.Width()/(2*reach-2), finestStep*span.Mag())
	if least < negligible {
		return Scale{Name: name, Step: 1}
	}
	step := powerAbove(least)
	return Scale{Name: name, Step: step, Zero: roundest(span.Hi-reach*step, span.Lo+reach*step)}
}

// powerAbove returns the least power of two that is not below a positive x.
func powerAbove(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	if fraction == 0.5 {
		return x
	}
	return math.Ldexp(1, exponent)
}

// powerBelow returns the greatest power of two that is not above a positive x.
func powerBelow(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(0.5, exponent)
}

// roundest returns the number from lo to hi that is a multiple of the greatest power of two.
func roundest(lo, hi float64) float64 {
	if lo <= 0 && 0 <= hi {
		return 0
	}
	for power := powerAbove(max(-lo, hi)); ; power /= 2 {
		if v := math.Ceil(lo/power) * power; v <= hi {
			return v
		}
	}
}

// within narrows a scale to its integers inside a span, so that a limit of the model's holds of them too.
func (s Scale) within(span interval.Interval) Scale {
	s.Min, s.Max = s.Encode(span.Lo), s.Encode(span.Hi)
	if s.Min < s.Max && s.Decode(s.Min) < span.Lo {
		s.Min++
	}
	if s.Min < s.Max && s.Decode(s.Max) > span.Hi {
		s.Max--
	}
	return s
}

// between returns the code of the values that count a scale's integers from lo to hi.
func (s Scale) between(lo, hi int16) code {
	return code{origin: s.Decode(lo), step: s.Step, top: uint32(int32(hi) - int32(lo))}
}

// code says that the integer q, from 0 to top, stands for exactly origin + step·q. The step may be negative.
type code struct {
	origin, step float64
	top          uint32
	role         role
	spare        float64 // the share of the integers, at the top, that the value's range leaves unused
}

// role is what is known of a value beside its neighbours. It guides how its weights are rounded.
type role uint8

const (
	level     role = 1 + iota // it is nearly always 0
	rectified                 // it is a ReLU's, and mostly far below the middle of its range
	laterRamp                 // it leaves 0 where its left neighbour reaches its top
)

// covering returns the code that spreads a unit's integers over a span.
func covering(span interval.Interval) code {
	width := max(span.Hi-span.Lo, finestStep*span.Mag(), negligible)
	return code{origin: span.Lo, step: width / Top, top: Top}
}

func (c code) at(q uint32) interval.Interval {
	return interval.Point(c.step).Scale(float64(q)).Shift(c.origin)
}

func (c code) span() interval.Interval { return c.at(0).Hull(c.at(c.top)) }

// nearest returns the integer whose value is about nearest to v.
func (c code) nearest(v float64) uint16 {
	return uint16(min(max(math.Round((v-c.origin)/c.step), 0), float64(c.top)))
}
