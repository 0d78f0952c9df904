package quant

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
)

const (
	// Missing is an input that is missing, and an output of a row that has no answer.
	Missing = math.MinInt16
	// Top is the greatest value of a unit.
	Top = math.MaxUint16
	// Fraction is the number of bits that place an argument between two entries of a table.
	Fraction = 15
	// One is a level or a flag that is set, and a probability of 1.
	One = 1 << 15
)

// Program is a model in integers. Nobody may write to it.
type Program struct {
	Model  *plica.Model
	Bits   int // of a weight, in all but the thinnest layers
	Inputs []Input
	Layers []Layer
	Tables []Table
	// Scores are the last layer's values as int16, and Outputs what the link makes of them.
	Scores, Outputs []Scale
	Link            Link

	steps    []layer.Layer // equal to the model on its box, and with its units held as the program's are
	meanings [][]meaning   // of each unit of each step
}

// Input is one column of a row.
type Input struct {
	Scale        // A category's has its levels from Min to Max.
	Category     bool
	Flagged      bool
	Fill         int16  // Missing if there is none
	Refuses      []bool // as in graph.Column
	firstFeature int
}

// Integer returns the integer of a value in a row of float64, where a fraction is no level.
func (in Input) Integer(v float64) int16 {
	q := in.Encode(v)
	if in.Category && float64(q) != v {
		return Missing
	}
	return q
}

// least returns the input whose feature is 0.
func (in Input) least() int16 {
	if in.Fill == Missing {
		return in.Min
	}
	return min(in.Min, in.Fill)
}

// greatest returns the input whose feature is largest.
func (in Input) greatest() int16 { return max(in.Max, in.Fill) }

// Layer is the units that read one row of values.
type Layer struct {
	Inputs int
	Bits   int // of a weight: 8 or 16
	Units  []Unit
}

// Drop returns how many bits each product loses, so that it has 24 whatever the weights have.
func (l Layer) Drop() int { return l.Bits - 8 }

// Unit is Bias + Σ weight·value, shifted right by Shift or left by its negative.
type Unit struct {
	Columns []int32
	Weights []int16 // none of them 0
	Bias    int32
	Shift   int8
	Table   int // its place in Tables from 1, or 0 for none
}

// Table has a function's values at evenly spaced arguments.
type Table []uint16

// Top returns the argument of the last entry.
func (t Table) Top() uint32 { return uint32(len(t)-1) << Fraction }

// Link is a softmax or a log-softmax, unless its kind is NoLink. A sigmoid is a layer.
type Link struct {
	Kind graph.Link
	// Exp takes a score's distance from the greatest to exp(−distance), and Log the sum of those
	// less One to the sum's logarithm. Only their shifts and tables count.
	Exp, Log Unit

	own float64 // bounds the error that it adds
}

// Handle gives plica's own packages the program inside a public type that embeds it.
type Handle struct{ program *Program }

// NewHandle returns the handle of a program.
func NewHandle(p *Program) Handle { return Handle{p} }

func (h *Handle) quantised() *Program { return h.program }

// Of returns the program of a *fixed.Program.
func Of(p interface{ quantised() *Program }) *Program { return p.quantised() }
