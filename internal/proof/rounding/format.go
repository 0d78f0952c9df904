package rounding

import (
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// Value describes one number of the computation throughout a box.
type Value struct {
	Span interval.Interval // holds both the real value and the computed one
	Err  float64           // bounds their distance
}

// hull describes a number that is one of two.
func (v Value) hull(other Value) Value {
	return Value{v.Span.Hull(other.Span), max(v.Err, other.Err)}
}

// Sum describes a unit's sum so far. Its Err is only what the sum itself has added.
type Sum struct {
	Value
	// Drift holds a further error, whose terms have known signs and so may cancel. Span leaves it out.
	Drift interval.Interval
}

func (s Sum) hull(other Sum) Sum { return Sum{s.Value.hull(other.Value), s.Drift.Hull(other.Drift)} }

// settled counts the drift of a whole sum as an error like any other.
func (s Sum) settled() Value {
	if s.Drift.IsZero() {
		return s.Value
	}
	return Value{s.Span.Hull(s.Span.Add(s.Drift)), interval.AddUp(s.Err, s.Drift.Mag())}
}

// Unit is a row of one of an analysis's steps.
type Unit struct{ Step, Place int }

// Format is an arithmetic: it says what error each operation adds. The analysis carries the errors on.
// A unit starts from its bias, adds its terms in the order of their columns, and is then activated.
// Levels and flags are exact in every format, and so is adding a term whose input is exactly zero.
type Format interface {
	// Input describes a real number of the span once it is converted.
	Input(feature int, span interval.Interval) Value
	// Start describes a unit's sum before its first term.
	Start(unit Unit, bias float64) Sum
	// Add describes sum + weight·x. The result's Err leaves out the error that x brings with it.
	Add(unit Unit, sum Sum, column int, weight float64, x interval.Interval) Sum
	// Activate bounds how far the computed f is from the real f at any number in z.Span, which f maps into y.
	Activate(unit Unit, f op.Func, z Value, y interval.Interval) float64
	// Overflows reports whether a value may be too large for the format.
	Overflows(Value) bool
	// Link returns the bound on each output, given the values of the last step.
	Link(link graph.Link, scores []Value) []float64
}

func widened(span interval.Interval, by float64) interval.Interval {
	return span.Add(interval.Interval{Lo: -by, Hi: by})
}
