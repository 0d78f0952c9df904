package prove

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/bound"
)

// SimplifyResult is what [Simplify] makes. It is Complete if no unit is Undecided.
type SimplifyResult struct {
	Report
	// Simplified has the box's ranges as its own. Outside the box it is another function, so it
	// refuses the levels and the missing numbers that the box leaves out.
	Simplified *plica.Model
	// Difference bounds how far any output differs from the first model's on the box. It comes from
	// rounding the weights that were multiplied or added, and is 0 if none was rounded.
	Difference float64
	// Dropped lists the requirements of the first model that the new one is not proved to meet on every row.
	Dropped []plica.Requirement

	// These count hidden units. A Dead one is constant on the box, and an AlwaysOn one is on a single
	// sloping piece of its activation. A Duplicate is a multiple of another, and nothing reads an
	// Unused one. An Undecided one stays because the search did not finish.
	Dead, AlwaysOn, Duplicate, Unused, Undecided int
}

// Simplify returns a model that computes the same on a box with fewer units. Always-on units are
// multiplied into the next layer where that saves units, and otherwise become identity units.
// It has neither shards nor checkpoints.
func Simplify(ctx context.Context, model *plica.Model, box plica.Box, options *Options) (*SimplifyResult, error) {
	p, err := newPlan(simplifyCommand, model, box, options)
	if err != nil {
		return nil, err
	}
	if p.Shards > 0 || p.Checkpoint != "" {
		return nil, errors.New("simplifying has neither shards nor checkpoints")
	}
	report := &p.start.Setup.Report
	if report.Box, err = recordable(report.Schema.Inputs, report.Box); err != nil {
		return nil, err
	}
	s := p.newSpace()
	w := s.wire(model)
	layers := model.Network().Layers()
	pieces, doubts := guessPieces(w, s, layers)
	r := &SimplifyResult{Report: p.start.Setup.Report}
	if err := p.settleDoubts(ctx, w, s, doubts, r); err != nil {
		return nil, err
	}

	inputs := w.Graph(w.layers[0]...).Intervals(s.Domain)
	rewritten := rewrite(layers, pieces, inputs, false)
	if rewritten.movesJump {
		rewritten = rewrite(layers, pieces, inputs, true)
	}
	network, unused, err := assemble(len(inputs), rewritten.layers)
	if err != nil {
		return nil, err
	}
	r.Dead, r.AlwaysOn, r.Duplicate, r.Unused = rewritten.dead, rewritten.alwaysOn, rewritten.duplicate, unused
	r.Difference = throughLink(graph.Of(model), rewritten.errors)
	if r.Simplified, err = plica.NewModel(network, schemaOn(model.Schema(), r.Box)); err != nil {
		return nil, err
	}
	r.Simplified, r.Dropped = plica.Inherit(r.Simplified, model)
	return r, nil
}

// doubt is a unit that was on one piece at every sample.
type doubt struct {
	argument int // its node
	jumps    bool
	piece    op.Piece
	proved   **op.Piece // where to note that it never leaves the piece
}

// guessPieces returns, by hidden layer and unit, the piece that a unit is known to stay on, and the
// units that need a search to tell.
func guessPieces(w wiring, s *space, layers []plica.Layer) (pieces [][]*op.Piece, doubts []doubt) {
	var arguments []int
	for k, l := range layers[:len(layers)-1] {
		for i := range l.Outputs() {
			arguments = append(arguments, w.Sum(l.Bias(i), appendRow(nil, l, i, w.layers[k])...))
		}
	}
	g := w.Graph(arguments...)
	seen, known := sampleOutputs(g, s), g.Intervals(s.Domain)
	at := 0
	for k, l := range layers[:len(layers)-1] {
		pieces = append(pieces, make([]*op.Piece, l.Outputs()))
		for i := range l.Outputs() {
			f := layer.Layer(l).Func(i)
			if piece := pieceOn(f, known[at]); piece != nil {
				pieces[k][i] = piece
			} else if piece := pieceOn(f, seen[at]); piece != nil {
				doubts = append(doubts, doubt{arguments[at], f.Jumps(), *piece, &pieces[k][i]})
			}
			at++
		}
	}
	return pieces, doubts
}

// sampleOutputs returns values that each output certainly passes. Lo is above Hi if it varies by no
// more than rounding.
func sampleOutputs(g *bound.Graph, s *space) []interval.Interval {
	const work, mostSamples = 20_000_000, 1000
	tracer, random, x := g.Tracer(), rand.New(rand.NewPCG(1, 2)), s.middle()
	seen := slices.Repeat([]interval.Interval{{Lo: math.MaxFloat64, Hi: -math.MaxFloat64}}, g.Outputs())
	for range 1 + min(work/(g.Weights+1), mostSamples) {
		for k, z := range tracer.Enclose(x) {
			seen[k] = seen[k].Hull(interval.Interval{Lo: z.Hi, Hi: z.Lo})
		}
		s.sample(random, x)
	}
	return seen
}

// pieceOn returns the first piece that holds both ends of z, or nil.
func pieceOn(f op.Func, z interval.Interval) *op.Piece {
	for k, piece := range f.Pieces() {
		if piece.From <= z.Lo && (z.Hi < piece.To || z.Hi == piece.To && (k > 0 || !f.Jumps())) {
			return &piece
		}
	}
	return nil
}

// settleDoubts searches for each unit in turn. The turns grow, so that a hard unit cannot use up
// the time of the easy ones.
func (p *plan) settleDoubts(ctx context.Context, w wiring, s *space, doubts []doubt, r *SimplifyResult) error {
	total, settled := len(doubts), 0
	for turn := time.Second / 2; len(doubts) > 0 && ctx.Err() == nil; turn *= 4 {
		var left []doubt
		for _, d := range doubts {
			f, err := p.leavesPiece(ctx, turn, w, s, d)
			if err != nil {
				return err
			}
			switch r.Cells += f.Report.Cells; {
			case f.Report.Interrupted:
				left = append(left, d)
				continue
			case f.verdict() == Proved:
				*d.proved = &d.piece
			case f.verdict() == Unknown:
				r.Undecided++
			}
			if settled++; p.Progress != nil {
				p.Progress(Progress{Done: float64(settled) / float64(total), Cells: r.Cells})
			}
		}
		doubts = left
	}
	r.Undecided += len(doubts)
	r.Complete, r.Interrupted = r.Undecided == 0, len(doubts) > 0
	return nil
}

// leavesPiece searches for a point at which a unit's argument is beyond an end of its piece.
func (p *plan) leavesPiece(ctx context.Context, turn time.Duration, w wiring, s *space, d doubt) (findings, error) {
	if ctx.Err() != nil {
		return findings{setup: setup{Report: Report{Interrupted: true}}}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, turn)
	defer cancel()
	side := p.side()
	side.targets = []target{{decides: true, opposite: -1}}
	beyond := func(end, sign float64, strict bool) {
		if !math.IsInf(end, 0) {
			g := w.Graph(w.Sum(-sign*end, times(sign, d.argument)))
			side.addValues(g, s, goal{outputs: []int{0}, strict: []bool{strict}, sign: 1})
		}
	}
	beyond(d.piece.From, -1, true)
	beyond(d.piece.To, 1, !d.jumps)
	return side.run(ctx)
}

// throughLink bounds the change in any output, given those in the network's outputs.
func throughLink(g *graph.Graph, changes []float64) (worst float64) {
	for k, change := range changes {
		for _, step := range g.After {
			factor, _ := step.Diagonal(k)
			change = interval.MulUp(change, math.Abs(factor))
		}
		worst = max(worst, change)
	}
	return interval.MulUp(worst, g.Link.Gain())
}
