package prove

// This file puts a question as the checker's claim, and refuses before the search what it cannot check.

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/certificate"
)

// certifier is what a plan needs to write a certificate. The methods that state a claim do nothing on nil.
type certifier struct {
	draft
	models   []*plica.Model
	property []byte
	wirings  []wiring

	journal *certificate.Journal
	run     uint64 // tells this run's entries from those of others
	resumed bool
}

// draft is a certificate without what the search finds. A journal starts with it, for runs that have no model.
type draft struct {
	Claim    check.Claim
	Problems []certificate.Problem
	Cases    int
	Linked   bool // The outputs of a range are sigmoids.
	Decides  bool

	Question      map[string]any // as in the search's records
	Shard, Shards int
}

func uncertifiable(format string, args ...any) error {
	return option.Errorf("Options.Certificate cannot cover this: %s", fmt.Sprintf(format, args...))
}

const onlyScores = "a link is smooth, so under it outputs can only be compared with each other; ask about the logits"

func (p *plan) startCertifier(model *plica.Model) error {
	if p.Certificate == "" {
		return nil
	}
	kind := map[string]string{verifyCommand: "property", classCommand: "class", rangeCommand: "range", diffCommand: "difference"}[p.command]
	if kind == "" {
		return option.Errorf("Options.Certificate is for verify, range, diff and Trends, not for %s", p.command)
	}
	if p.Rounding {
		return uncertifiable("the bound of Options.Rounding has no certificate")
	}
	p.certifier = &certifier{models: []*plica.Model{model}}
	p.certifier.Claim = check.Claim{Kind: kind, Model: model.Hash()}
	if schema := model.Schema(); kind == "range" && schema.Link != plica.LinkNone && schema.Link != plica.LinkSigmoid &&
		(schema.Link != plica.LinkSoftmax || len(schema.Outputs) != 2) {
		return uncertifiable("the link %v of %d outputs is smooth; ask about the logits", schema.Link, len(schema.Outputs))
	}
	return checkPiecewiseLinear(model)
}

func checkPiecewiseLinear(model *plica.Model) error {
	for _, step := range graph.Of(model.Logits()).Network {
		for unit := range step.B() {
			if f := step.Func(unit); f.Pieces() == nil {
				return uncertifiable("layer %d has the smooth activation %v, and certificates are for piecewise-linear models", step.Number, f)
			}
		}
	}
	return nil
}

// checkersRoom is what an output's interval has to give way. Directed rounding can end closer to the truth
// than the checker's own arithmetic does, which keeps about 60 bits of each term.
func checkersRoom(g *bound.Graph, output int, values interval.Interval) float64 {
	const share = 0x1p-50
	size := values.Mag()
	if v := g.Output(output); v >= g.Inputs() {
		size += math.Abs(g.Node(v).Bias)
	}
	return share * size
}

// linkOf returns a model's link, as which a last layer of sigmoids counts.
func linkOf(model *plica.Model) graph.Link {
	if isProbability(model) {
		return graph.Sigmoid
	}
	return graph.Of(model).Link
}

// wireRange wires a model whose range is asked for.
func (c *certifier) wireRange(s *space, model *plica.Model) wiring {
	if c == nil {
		return s.wire(model)
	}
	w := s.wire(model.Logits())
	w.link = linkOf(model)
	c.wirings, c.Linked = []wiring{w}, w.link != graph.NoLink
	return w
}

// peelLink is [bound.Builder.Peel] for direction times an output, of which it takes off only the link.
func (w wiring) peelLink(k int, direction float64) (outer bound.Outer, sign float64, inner int) {
	switch w.link {
	case graph.NoLink:
		return nil, direction, w.scores[k]
	case graph.Sigmoid:
		return sigmoidOuter(direction), direction, w.scores[k]
	}
	return sigmoidOuter(direction), direction, w.Sum(0, times(1, w.scores[k]), times(-1, w.scores[1-k]))
}

// sigmoidOuter takes direction·t to direction·sigmoid(t).
func sigmoidOuter(direction float64) bound.Outer {
	b := bound.NewBuilder(1)
	outer, _, _ := b.Peel(b.Sum(0, times(direction, b.Unit(op.Sigmoid.Func(), 0, times(1, 0)))), false)
	return outer
}

func (c *certifier) claimClass(w wiring, class int) {
	if c != nil {
		c.wirings, c.Claim.Class = []wiring{w}, class
	}
}

func (c *certifier) claimProperty(property *Property, wired conditions) error {
	if c == nil {
		return nil
	}
	if property.parsed.Networks != nil {
		return uncertifiable("the checker reads VNN-LIB 1, and the property is of version 2")
	}
	c.wirings, c.property = []wiring{*wired.outputs[0].model}, property.text
	c.Claim.Property, c.Cases = property.hash, len(property.parsed.Cases)
	return nil
}

func (c *certifier) claimDifference(wirings []wiring, models []*plica.Model, aligned *plica.Alignment) error {
	if c == nil {
		return nil
	}
	for k, model := range models {
		if linkOf(model) != graph.NoLink {
			return uncertifiable("a link is smooth; compare the logits")
		}
		united := []*plica.Model{aligned.First, aligned.Second}[k].Schema().Inputs
		for i, in := range model.Schema().Inputs {
			for level, place := range match.Levels(in.Levels).Places(united[i].Levels) {
				if text := united[i].Levels[level]; place != slices.Index(in.Levels, text) {
					return uncertifiable("the two models spell the level %q of %q differently", text, in.Name)
				}
			}
		}
	}
	c.wirings, c.models = wirings, models
	c.Claim.Model, c.Claim.Other, c.Claim.Reads, c.Claim.Partners = models[0].Hash(), models[1].Hash(), aligned.Inputs, aligned.Outputs
	return checkPiecewiseLinear(models[1])
}

// completeDraft adds what the plan's problems say, once they all stand.
func (p *plan) completeDraft() error {
	c, setup := p.certifier, p.start.Setup
	c.Decides, c.Shard, c.Shards = p.targets[0].decides, p.Shard, p.Shards
	roots := map[*relaxation]int{}
	for i, problem := range p.problems {
		if err := p.checkProblem(problem); err != nil {
			return err
		}
		if _, found := roots[problem.dual]; !found || problem.dual == nil {
			roots[problem.dual] = i
		}
		part := certificate.Problem{Root: roots[problem.dual]}
		for k := range problem.goals {
			if g := &problem.goals[k]; p.command != verifyCommand {
				g.place, g.multiples = c.Cases, []float64{g.sign}
				c.Cases++
			}
			part.Cases = append(part.Cases, problem.goals[k].place)
		}
		c.Problems = append(c.Problems, part)
	}
	if p.command == verifyCommand {
		return nil
	}
	for i, side := range setup.Report.Box {
		c.Claim.Box = append(c.Claim.Box, claimedSide(setup.Report.Schema.Inputs[i], side))
	}
	for _, w := range p.problems[0].space.walls {
		c.Claim.Where = append(c.Claim.Where, w.term())
	}
	if p.command == diffCommand && c.Decides {
		c.Claim.Limit = setup.Limit
	}
	return nil
}

func (p *plan) checkProblem(problem *problem) error {
	s := problem.space
	if s.ball != nil {
		return uncertifiable("the checker has no rule for a ball of the 1-norm or the 2-norm")
	}
	if !problem.Graph().Linear {
		return uncertifiable(onlyScores)
	}
	for input, i := range s.first {
		if max(-s.Lo[i], s.Hi[i]) >= math.MaxFloat64 {
			name := p.start.Setup.Report.Schema.Inputs[input].Name
			if p.command == verifyCommand {
				name = fmt.Sprint("X_", input)
			}
			return uncertifiable("%q needs a lower and an upper bound of its own", name)
		}
	}
	return nil
}

func claimedSide(in plica.Input, side plica.Side) (claimed check.Side) {
	allows := func(level int) bool { return len(side.Levels) == 0 || slices.Contains(side.Levels, level) }
	switch {
	case in.Levels != nil:
		for level, name := range in.Levels {
			if allows(level) {
				claimed.Levels = append(claimed.Levels, name)
			}
		}
		claimed.Missing = allows(plica.MissingLevel)
	case side.Missing == plica.AlwaysMissing:
		claimed = check.Side{Min: 1, Missing: true}
	default:
		claimed.Min, claimed.Max = side.Outer()
		claimed.Missing = side.Missing == plica.MaybeMissing
	}
	return claimed
}

// term spells what a wall keeps at least 0, in VNN-LIB.
func (w wall) term() string {
	fraction := func(r *big.Rat) string { return fmt.Sprintf("(/ %v %v)", r.Num(), r.Denom()) }
	terms := []string{fraction(w.condition.Constant)}
	for _, t := range w.condition.Inputs {
		terms = append(terms, fmt.Sprintf("(* %s X_%d)", fraction(t.Weight), t.Place))
	}
	for _, t := range w.condition.Outputs {
		terms = append(terms, fmt.Sprintf("(* %s Y_%d)", fraction(t.Weight), t.Place))
	}
	return fmt.Sprintf("(* %v (+ %s))", w.sign, strings.Join(terms, " "))
}
