package bound

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// Ball is the points x with Σ |u| ≤ 1, or Σ u² ≤ 1 if it is Euclidean, where u = (x − Centre) / Radii.
// A coordinate whose radius is 0 is no part of the sum.
type Ball struct {
	Centre, Radii []float64
	Euclidean     bool
}

// BallSolver bounds linear forms on a ball. The zero BallSolver is ready.
type BallSolver struct {
	terms []ballTerm
	point []float64
}

// ballTerm is a coordinate in the ball's own units: its gain for each unit, and its ends.
type ballTerm struct {
	coordinate   int
	gain, lo, hi float64
}

// Point returns a view of about where the last bound is attained.
func (s *BallSolver) Point() []float64 { return s.point }

// Maximize bounds Σ weights·x on the part of a finite box that is in the ball.
//
// For any price λ ≥ 0, that is at most λ + Σ max (gain·u − λ·|u|ᵖ), where each u is free within its ends.
func (s *BallSolver) Maximize(b *Ball, weights, lo, hi []float64) float64 {
	point := resize(&s.point, len(weights))
	s.terms = s.terms[:0]
	sum, size := 0.0, 0.0
	for i, a := range weights {
		point[i] = b.Centre[i]
		if r := b.Radii[i]; r > 0 {
			from, to := (lo[i]-point[i])/r, (hi[i]-point[i])/r
			s.terms = append(s.terms, ballTerm{i, a * r, clamp(from, -1, 1), clamp(to, -1, 1)})
			size += math.Abs(a * r)
		} else if point[i] = lo[i]; a > 0 {
			point[i] = hi[i]
		}
		sum += a * point[i]
		size += math.Abs(a * point[i])
	}
	var price, gain float64
	if b.Euclidean {
		price, gain = s.maximizeOnSphere(b)
	} else {
		price, gain = s.maximizeOnDiamond(b)
	}
	// Each u is at most 1 and is off by a few roundings, which moves its term by as many times gain + 2λ.
	const stepsPerTerm = 16
	terms := float64(len(weights))
	rounding := (2*terms + stepsPerTerm) * lp.Roundoff * (size + price*(1+2*terms))
	if bound := interval.AddUp(sum+price+gain, rounding+terms*lp.Underflow); math.Abs(bound) <= math.MaxFloat64 {
		return bound
	}
	return math.Inf(1)
}

func clamp(v, lo, hi float64) float64 {
	switch {
	case v < lo:
		return lo
	case v > hi:
		return hi
	}
	return v
}

// maximizeOnSphere returns a price, and the sum of the terms at that price. It raises the length of the
// gains that no end holds back until the point reaches the sphere.
func (s *BallSolver) maximizeOnSphere(b *Ball) (price, sum float64) {
	const mostRounds, closeEnough, leastShare = 12, 0x1p-12, 0x1p-40
	free, held := 0.0, 0.0
	for _, t := range s.terms {
		free += t.gain * t.gain
	}
	first := math.Sqrt(free) / 2
	if !(first > 0x1p-500) { // The squares may have vanished, and a price of 0 is as sound as any.
		return 0, s.sumAtEnds(0)
	}
	price = first
	for range mostRounds {
		free, held = 0, 0
		for _, t := range s.terms {
			wanted := t.gain / (2 * price)
			if u := clamp(wanted, t.lo, t.hi); u == wanted {
				free += t.gain * t.gain
			} else {
				held += u * u
			}
		}
		next := 2 * price
		if held < 1 {
			next = max(math.Sqrt(free/(1-held))/2, leastShare*first)
		}
		if math.Abs(next-price) <= closeEnough*price {
			break
		}
		price = next
	}
	for _, t := range s.terms {
		u := clamp(t.gain/(2*price), t.lo, t.hi)
		sum += (t.gain - price*u) * u
		s.point[t.coordinate] += u * b.Radii[t.coordinate]
	}
	return price, sum
}

// maximizeOnDiamond spends the length on the greatest gains first. The price is the last of them.
func (s *BallSolver) maximizeOnDiamond(b *Ball) (price, sum float64) {
	left := 1.0
	for _, t := range s.terms {
		u := clamp(0, t.lo, t.hi)
		left -= math.Abs(u)
		s.point[t.coordinate] += u * b.Radii[t.coordinate]
	}
	for rest := s.terms; ; rest = rest[1:] {
		best, room := -1, 0.0
		price = 0
		for k, t := range rest {
			if gain := math.Abs(t.gain); gain > price && t.room() > 0 {
				best, room, price = k, t.room(), gain
			}
		}
		if best < 0 || left <= 0 {
			break
		}
		t := rest[best]
		s.point[t.coordinate] += math.Copysign(min(room, left), t.gain) * b.Radii[t.coordinate]
		if left -= room; left <= 0 {
			break
		}
		rest[0], rest[best] = t, rest[0]
	}
	return price, s.sumAtEnds(price)
}

// room is how far a coordinate can go uphill and away from the centre.
func (t ballTerm) room() float64 {
	if t.gain > 0 {
		return t.hi - max(t.lo, 0)
	}
	return min(t.hi, 0) - t.lo
}

// sumAtEnds returns Σ max (gain·u − price·|u|), each of which lies at an end or at 0.
func (s *BallSolver) sumAtEnds(price float64) (sum float64) {
	for _, t := range s.terms {
		at := func(u float64) float64 { return t.gain*u - price*math.Abs(u) }
		sum += max(at(t.lo), at(t.hi), at(clamp(0, t.lo, t.hi)))
	}
	return sum
}

// onBall bounds a form in the inputs on the domain's ball, if it has one.
func (b *Bounder) onBall(form []float64) float64 {
	c := &b.cell
	if c.domain.Ball == nil {
		return math.Inf(1)
	}
	return interval.AddUp(form[0], b.ball.Maximize(c.domain.Ball, form[1:], c.lo, c.hi))
}
