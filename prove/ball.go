package prove

// This file keeps a search within a ball of the 1-norm or the 2-norm. Bounds on linear forms use the
// ball itself. With few inputs or with ramps it is a wall too, by which a search tells the cells outside it.

import (
	"math"
	"math/big"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/relax"
)

// ball is the rows whose moves from a centre, each over its input's radius, have a norm of at most 1.
// In a space it is by coordinate. What has no radius is nil, and is pinned by the box.
type ball struct {
	centre []float64
	radii  []*big.Rat
	norm   Norm
}

func (s *space) setBall(around *ball) {
	d := len(s.lo)
	s.ball = &ball{make([]float64, d), make([]*big.Rat, d), around.norm}
	s.Ball = &bound.Ball{Centre: s.ball.centre, Radii: make([]float64, d), Euclidean: around.norm == Norm2}
	for input, radius := range around.radii {
		if i := s.first[input]; radius != nil {
			s.ball.centre[i], s.ball.radii[i], s.Ball.Radii[i] = around.centre[input], radius, interval.FromRat(radius).Hi
		}
	}
}

func (b *ball) power(r *big.Rat) *big.Rat {
	if b.norm == Norm2 {
		return new(big.Rat).Mul(r, r)
	}
	return new(big.Rat).Abs(r)
}

func (b *ball) holds(point []*big.Rat) bool {
	sum := new(big.Rat)
	for i, radius := range b.radii {
		if radius != nil {
			move := new(big.Rat).Sub(point[i], rational(b.centre[i]))
			sum.Add(sum, b.power(move.Quo(move, radius)))
		}
	}
	return sum.Cmp(big.NewRat(1, 1)) <= 0
}

// suitsBall reports whether duals will bound a graph, and can use the ball in all of its inputs.
func suitsBall(s *space, g *bound.Graph) bool {
	return len(s.free) > fewInputs && relax.CountFeatures(g, s.Domain) == 0
}

// addBallWall adds a wall around the ball, which is the ball itself if the radii are equal. Otherwise
// their ratios are rounded down.
func (s *space) addBallWall(b *bound.Builder) {
	widest := new(big.Rat)
	for _, radius := range s.ball.radii {
		if radius != nil && radius.Cmp(widest) > 0 {
			widest = radius
		}
	}
	var terms []bound.Term
	for i, radius := range s.ball.radii {
		if radius == nil {
			continue
		}
		weight, centre := interval.FromRat(s.ball.power(new(big.Rat).Quo(widest, radius))).Lo, s.ball.centre[i]
		if s.ball.norm == Norm2 {
			terms = append(terms, times(weight, b.Unit(op.Square.Func(), -centre, times(1, i))))
			continue
		}
		above, below := b.Unit(op.ReLU.Func(), -centre, times(1, i)), b.Unit(op.ReLU.Func(), centre, times(-1, i))
		terms = append(terms, times(weight, above), times(weight, below))
	}
	if node, ok := b.Rational([]*big.Rat{s.ball.power(widest), big.NewRat(-1, 1)}, []int{b.Sum(0, terms...)}); ok {
		s.addWall(wall{node: node, relation: AtLeastZero})
	}
}

// pullIntoBall moves a point toward the centre until it is inside, with room for rounding.
func (s *space) pullIntoBall(x []float64) {
	const inside = 1 - 0x1p-30
	length := 0.0
	for i, radius := range s.Ball.Radii {
		if radius == 0 {
			continue
		}
		move := math.Abs(x[i]-s.Ball.Centre[i]) / radius
		if s.Ball.Euclidean {
			move *= move
		}
		length += move
	}
	if s.Ball.Euclidean {
		length = math.Sqrt(length)
	}
	for i, centre := range s.Ball.Centre {
		if length > inside && s.Ball.Radii[i] > 0 {
			x[i] = min(max(centre+(x[i]-centre)*(inside/length), s.lo[i]), s.hi[i])
		}
	}
}

// climbInBall is the method of Frank and Wolfe: each step heads for the point of the ball that the
// gradient likes best.
func (w *worker) climbInBall(g *goal, x []float64, steps int) float64 {
	s, at := w.problem.space, slices.Clone(x)
	best := math.Inf(-1)
	var solver bound.BallSolver
	for step := 0; ; step++ {
		value, output := g.least(w.tracer.Values(s.snap(at)))
		if value > best && !math.IsInf(value, 1) {
			best = value
			copy(x, at)
		}
		if step == steps || w.ctx.Err() != nil {
			return best
		}
		solver.Maximize(s.Ball, w.tracer.Gradient(times(g.sign, output)), s.lo, s.hi)
		share := 3 / float64(step+3)
		if step == 0 && steps > 1 && w.source.Uint64()%2 == 0 {
			share = 0.5 // Half of the climbs keep something of their start.
		}
		for i, target := range solver.Point() {
			at[i] += share * (target - at[i])
		}
	}
}
