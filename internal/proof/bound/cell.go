package bound

import (
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/lp"
)

// Domain is a closed box of a graph's inputs, whose ends may be infinite.
type Domain struct {
	Lo, Hi []float64
	// Choices lists runs of inputs that encode a category: each is 0 or 1, and at most one is 1.
	Choices []Choice
	// Conditions counts the last outputs of a problem's graph, which are at least 0 at every point of
	// interest. Those points also lie in the Ball, if there is one. A bound may ignore both.
	Conditions int
	Ball       *Ball
}

// Choice is the inputs From to To−1. Unless it is Optional, exactly one of them is 1.
type Choice struct {
	From, To int
	Optional bool
}

// Split is one side of a cut through a cell. It means the same on any machine, so a list of splits
// names a cell in a checkpoint.
type Split struct {
	// Node is a unit whose argument is cut, or an input. For an input in a Choice, Above means that
	// it is 1, and otherwise it is 0.
	Node  int
	At    float64
	Above bool
	// Thin says that this side may have no interior.
	Thin bool
}

// Cell is the points of a domain that lie on the given side of some splits, and that no call to
// [Bounder.Restrict] has ruled out. It is immutable once [Bounder.Keep] has returned it.
type Cell struct {
	*Problem
	path  *Path
	depth int

	lo, hi []float64
	cuts   []float64 // forms in the inputs that are ≥ 0 on the cell
	phase  []int8    // by node

	reach  []float64           // of the constant and of each input, when the first system was laid out
	system *system             // nil if the numbers are too large for one
	ranges []interval.Interval // of each unit's argument
	limits []limit
}

// Path is the splits that lead from a domain to a cell, the last one first. Nil is the domain.
type Path struct {
	Split
	Before *Path
}

// limit is a split of a unit whose argument is not yet affine in the inputs, so that it has to be
// turned into a cut anew as the bounds improve.
type limit struct {
	unit     int
	at, sign float64 // sign·(argument − at) ≥ 0
}

// Problem is a graph on a domain.
type Problem struct {
	g      *Graph
	domain Domain
	slopes bool
	choice []int  // by input: its place in the domain's choices, or −1
	where  []int  // the outputs of the conditions
	affine []bool // by condition: whether it is a form in the inputs
}

// NewProblem returns the problem of bounding a graph's values, or if slopes is set its derivatives.
// Slopes are bounded almost everywhere, so cells without an interior then count as empty.
func NewProblem(g *Graph, domain Domain, slopes bool) *Problem {
	p := &Problem{g: g, domain: domain, slopes: slopes, choice: slices.Repeat([]int{-1}, g.inputs)}
	for k := len(g.outputs) - domain.Conditions; k < len(g.outputs); k++ {
		p.where, p.affine = append(p.where, k), append(p.affine, g.isAffine(k))
	}
	for k, c := range domain.Choices {
		for i := c.From; i < c.To; i++ {
			p.choice[i] = k
		}
	}
	return p
}

// Graph returns the problem's graph.
func (p *Problem) Graph() *Graph { return p.g }

// Domain returns the problem's domain.
func (p *Problem) Domain() Domain { return p.domain }

func (p *Problem) root() *Cell {
	c := &Cell{Problem: p, lo: slices.Clone(p.domain.Lo), hi: slices.Clone(p.domain.Hi), phase: slices.Repeat([]int8{open}, len(p.g.nodes))}
	for _, choice := range p.domain.Choices {
		atMost, atLeast := make([]float64, 1+len(c.lo)), make([]float64, 1+len(c.lo))
		atMost[0], atLeast[0] = 1, -1
		for i := choice.From; i < choice.To; i++ {
			atMost[1+i], atLeast[1+i] = -1, 1
		}
		if c.cuts = append(c.cuts, atMost...); !choice.Optional {
			c.cuts = append(c.cuts, atLeast...)
		}
		c.settle(choice)
	}
	return c
}

// lay gives the cell the graph's own system, and reports whether that was possible.
func (c *Cell) lay() bool {
	c.reach, c.ranges, c.limits = []float64{1}, nil, nil
	for i, lo := range c.lo {
		c.reach = append(c.reach, max(-lo, c.hi[i], 0x1p-200))
	}
	if slices.Max(c.reach) < lp.MaxSize {
		c.system = c.g.system(c.reach)
	}
	if c.system == nil {
		return false
	}
	// Interval arithmetic is exact about signs, which bounds with a slack never are.
	arguments, _ := c.g.intervals(c.lo, c.hi)
	for _, v := range c.system.nodes {
		c.ranges = append(c.ranges, arguments[v])
	}
	return true
}

// settle fixes the last level of a choice that must have one.
func (c *Cell) settle(choice Choice) {
	hi := c.hi[choice.From:choice.To]
	if i := slices.Index(hi, 1); !choice.Optional && i >= 0 && !slices.Contains(hi[i+1:], 1) {
		c.lo[choice.From+i] = 1
	}
}

// follow narrows the cell to the end of a path that passes through it, and reports whether anything
// may be left.
func (c *Cell) follow(p *Path) bool {
	if p == c.path {
		return true
	}
	if !c.follow(p.Before) {
		return false
	}
	c.path, c.depth = p, c.depth+1
	return c.apply(p.Split)
}

func (c *Cell) apply(s Split) bool {
	if s.Node < len(c.lo) {
		return c.applyToInput(s)
	}
	u := -1
	if c.system != nil {
		u = slices.Index(c.system.nodes, int32(s.Node))
	}
	if u < 0 {
		return true // Another machine's rounding kept the unit longer. A larger cell is sound.
	}
	z, sign := &c.ranges[u], 1.0
	if s.Above {
		z.Lo = max(z.Lo, s.At)
	} else {
		z.Hi, sign = min(z.Hi, s.At), -1
	}
	if c.g.nodes[s.Node].jumps() && !s.Above {
		if z.Lo >= 0 {
			return false
		}
		c.phase[s.Node] = 0
	}
	c.limits = slices.DeleteFunc(c.limits, func(l limit) bool { return l.unit == u && l.sign == sign })
	c.limits = append(c.limits, limit{u, s.At, sign})
	return z.Lo <= z.Hi
}

func (c *Cell) applyToInput(s Split) bool {
	i, k := s.Node, c.choice[s.Node]
	switch {
	case k >= 0 && s.Above:
		choice, allowed := c.domain.Choices[k], c.hi[i]
		clear(c.hi[choice.From:choice.To])
		c.lo[i], c.hi[i] = 1, allowed
	case k >= 0:
		c.hi[i] = 0
		c.settle(c.domain.Choices[k])
	case s.Above:
		c.lo[i] = max(c.lo[i], s.At)
	default:
		c.hi[i] = min(c.hi[i], s.At)
	}
	return c.lo[i] <= c.hi[i]
}

// Bytes estimates the memory that a kept cell holds. A nil cell holds none.
func (c *Cell) Bytes() int {
	if c == nil {
		return 0
	}
	floats := 2*len(c.lo) + len(c.cuts) + 2*len(c.ranges)
	if c.system != nil {
		floats += c.system.entries() + 3*len(c.system.errs)
	}
	return 8*floats + len(c.phase) + 500
}

// freeInputs counts the inputs that the cell does not pin.
func (c *Cell) freeInputs() (n int) {
	for i, lo := range c.lo {
		if lo < c.hi[i] {
			n++
		}
	}
	return n
}
