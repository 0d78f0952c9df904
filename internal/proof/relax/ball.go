package relax

import (
	"github.com/plica-nn/plica/internal/proof/bound"
)

// ballInPlaces returns a ball that holds the domain's, on the plain axes and in their places, or nil.
func (n *Network) ballInPlaces() *bound.Ball {
	// A centre's place is off by a few roundings, and there are far fewer than 2²⁴ of them. Radii of at
	// least a half, which a side within the ball has anyway, keep that a small share of each.
	const growth, leastRadius = 1 + 0x1p-24, 0.5
	ball := n.Domain.Ball
	if ball == nil {
		return nil
	}
	places := &bound.Ball{Centre: make([]float64, n.plain), Radii: make([]float64, n.plain), Euclidean: ball.Euclidean}
	for j, x := range n.Axes[:n.plain] {
		lo, hi, centre := n.Domain.Lo[x.Number], n.Domain.Hi[x.Number], ball.Centre[x.Number]
		if radius := ball.Radii[x.Number]; radius > 0 && lo <= centre && centre <= hi {
			places.Centre[j], places.Radii[j] = (centre-lo)/(hi-lo), growth*max(radius/(hi-lo), leastRadius)
		}
	}
	return places
}

// ballScratch maximises a lane's coefficients on the network's ball.
type ballScratch struct {
	bound.BallSolver
	weights, lo, hi []float64
}

// maximizeOnBall bounds the sum over the plain axes, and also returns that sum's greatest on the box.
func maximizeOnBall[T float32 | float64](s *ballScratch, c *Cell, l *Lane, a []T) (onBall, onBox float64) {
	s.weights, s.lo, s.hi = s.weights[:0], s.lo[:0], s.hi[:0]
	for j, z := range c.ranges[:c.net.plain] {
		if l.trial != nil && l.trial.column == j {
			z = l.trial.z
		}
		weight := float64(a[j])
		s.weights, s.lo, s.hi = append(s.weights, weight), append(s.lo, z.Lo), append(s.hi, z.Hi)
		onBox += max(weight*z.Lo, weight*z.Hi)
	}
	return s.Maximize(c.net.ball, s.weights, s.lo, s.hi), onBox
}

// attainOnBall moves a lane's point from a corner of the box into the ball, and returns what that adds.
func (s *Solver) attainOnBall(c *Cell, l *Lane, a, y []float32) float32 {
	onBall, onBox := maximizeOnBall(&s.ball, c, l, a)
	for j, place := range s.ball.Point() {
		y[j] = float32(place)
	}
	s.Work += elementWork * 4 * c.net.plain
	return float32(min(onBall-onBox, 0))
}
