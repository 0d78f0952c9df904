package prove

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/proof/bound"
	"github.com/plica-nn/plica/internal/proof/branch"
	"github.com/plica-nn/plica/internal/proof/search"
)

// node is a cell that waits to be visited. Its exported fields go into checkpoints.
type node struct {
	Problem  int
	Path     *bound.Path
	Claims   []claim
	Priority float64
	Seed     uint64 // a hash of the path
	ByCuts   bool   // The strategy of duals has handed the cell over.
	ID       uint64 // names its entry in a proof's journal

	parent *bound.Cell
	kept   *branch.Kept
}

// claim is a goal that may still matter on a cell, and its bound there.
type claim struct {
	Goal, Target int32
	Bound        float64
}

// state is what a search has found. With the waiting nodes it makes a result, without the model.
type state struct {
	Setup   *setup
	Targets []found
	Cells   int64
}

// setup is what a result says that no search changes.
type setup struct {
	Report Report
	Norm   Norm
	Slopes []Slope
	Trend  Trend
	Other  string // the hash of a second model, or of a property
	Limit  float64
	Empty  bool

	Rounding   []float64 // by output
	Fixed      int       // the bits of the integers whose rounding that is
	Everywhere bool      // The trend needed no search.
	Of         []int     // the outputs of a range, if they were chosen
	Across     *across

	// These are of VNN-LIB 2: each model's hash by its role, and the declared tensors.
	Networks  map[string]string
	Variables []variable
}

// found is what is known of a target.
type found struct {
	Ceiling float64 // bounds it on the cells that are settled
	Stuck   bool    // one of those could be neither closed nor split
	Best    witness
}

// witness is a point at which a goal is certainly at least Value.
type witness struct {
	Value            float64
	Row, Second      []float64
	Problem          int
	Refutes, Rounded bool

	Outputs, SecondOutputs []float64
	Float32                bool
}

func (w *witness) beats(other *witness) bool {
	switch {
	case w.Row == nil || other.Row == nil:
		return w.Row != nil
	case w.Refutes != other.Refutes:
		return w.Refutes
	case w.Value != other.Value:
		return w.Value > other.Value
	}
	return slices.Compare(w.Row, other.Row) < 0
}

func (s *state) grow(targets int) {
	for len(s.Targets) < targets {
		s.Targets = append(s.Targets, found{Ceiling: math.Inf(-1), Best: witness{Value: math.Inf(-1)}})
	}
}

func (s *state) merge(from state) {
	if s.Cells += from.Cells; s.Setup == nil {
		s.Setup = from.Setup
	}
	s.grow(len(from.Targets))
	for t := range from.Targets {
		into, other := &s.Targets[t], &from.Targets[t]
		into.Ceiling, into.Stuck = max(into.Ceiling, other.Ceiling), into.Stuck || other.Stuck
		if other.Best.beats(&into.Best) {
			into.Best = other.Best
		}
	}
}

// findings is a search's state with the waiting cells counted in.
type findings struct {
	setup
	targets []found
}

func newFindings(o search.Outcome[node, state]) findings {
	f := findings{*o.State.Setup, slices.Clone(o.State.Targets)}
	for _, n := range o.Open {
		for _, c := range n.Claims {
			f.targets[c.Target].Ceiling = max(f.targets[c.Target].Ceiling, c.Bound)
		}
	}
	refuted := slices.ContainsFunc(f.targets, func(t found) bool { return t.Best.Refutes })
	stuck := slices.ContainsFunc(f.targets, func(t found) bool { return t.Stuck })
	f.Report.Interrupted = !refuted && len(o.Open) > 0
	f.Report.Complete = refuted || !stuck && len(o.Open) == 0
	f.Report.Cells, f.Report.Part = o.State.Cells, o.Record.Bytes()
	return f
}

func (f findings) bound(target int) Bound {
	t := f.targets[target]
	return Bound{max(t.Ceiling, t.Best.Value) + 0, t.Best.Value + 0, t.Best.Row, t.Best.Rounded}
}

// extent reads the pair of targets that starts at first.
func (f findings) extent(first int) Extent {
	least := f.bound(first)
	return Extent{Bound{0 - least.Proved, 0 - least.Attained, least.At, least.Rounded}, f.bound(first + 1)}
}

// verdict is that of the claim that no goal reaches the threshold of the only target.
func (f findings) verdict() Verdict {
	switch {
	case f.targets[0].Best.Refutes:
		return Refuted
	case f.Report.Complete:
		return Proved
	}
	return Unknown
}
