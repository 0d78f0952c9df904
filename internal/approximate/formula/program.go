package formula

import (
	"fmt"
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// Program computes some expressions from given inputs, each shared part once. It is immutable.
type Program struct {
	inputs  int
	steps   []step // step i fills slot inputs+i
	outputs []int
}

type step struct {
	*Expr
	a, b int // the slots of the operands
}

// Compile returns the program for outputs. Its inputs are any expressions, whose operands are then
// ignored, and nil for one that is not used. They must cut off every variable.
func Compile(outputs, inputs []*Expr) *Program {
	p, slots := &Program{inputs: len(inputs)}, map[*Expr]int{}
	for i, e := range inputs {
		slots[e] = i
	}
	slots[nil] = 0
	var place func(*Expr) int
	place = func(e *Expr) int {
		if slot, ok := slots[e]; ok {
			return slot
		}
		s := step{e, place(e.A), place(e.B)}
		slots[e], p.steps = p.inputs+len(p.steps), append(p.steps, s)
		return slots[e]
	}
	for _, e := range outputs {
		p.outputs = append(p.outputs, place(e))
	}
	return p
}

// Outputs returns the number of outputs.
func (p *Program) Outputs() int { return len(p.outputs) }

// Uses reports whether an input matters.
func (p *Program) Uses(input int) bool {
	for _, s := range p.steps {
		if s.A != nil && s.a == input || s.B != nil && s.b == input {
			return true
		}
	}
	for _, slot := range p.outputs {
		if slot == input {
			return true
		}
	}
	return false
}

// Evaluator returns a function for one thread that computes the outputs in plain float64, with NaN
// or an infinity where they are undefined. Each call overwrites the result of the one before.
func (p *Program) Evaluator() func(x []float64) []float64 {
	slots := make([]float64, p.inputs+len(p.steps))
	y := make([]float64, len(p.outputs))
	return func(x []float64) []float64 {
		copy(slots, x)
		for i, s := range p.steps {
			slots[p.inputs+i] = s.evaluate(slots[s.a], slots[s.b])
		}
		for i, slot := range p.outputs {
			y[i] = slots[slot]
		}
		return y
	}
}

func (s step) evaluate(a, b float64) float64 {
	switch s.Op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Pow:
		return math.Pow(a, b)
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Call:
		return s.Func.value(a)
	}
	return s.Nearest
}

// TroubleKind ranks what may be wrong with a formula on a cell.
type TroubleKind uint8

// The kinds, from the best to the worst.
const (
	Sound     TroubleKind = iota // It is defined and bounded throughout.
	Edge                         // It is bounded, but may be undefined in part, like a root near 0.
	Overflow                     // It may be too large for float64.
	Pole                         // It may divide by zero, or the like.
	Undefined                    // It is undefined throughout.
)

// Trouble is the worst that an enclosure met, and the first part of the formula to meet it.
type Trouble struct {
	Kind TroubleKind
	Expr *Expr
}

// Explain describes the trouble at a place, such as " at x = 0".
func (t Trouble) Explain(place string) string {
	needs := dividesByZero
	switch t.Expr.Op {
	case Call:
		needs = t.Expr.Func.needs
	case Pow:
		needs = "a power whose exponent varies needs a base above 0"
	}
	switch t.Kind {
	case Edge:
		return fmt.Sprintf("%v may be undefined%s, where %s", t.Expr, place, needs)
	case Overflow:
		return fmt.Sprintf("%v is too large for float64%s", t.Expr, place)
	case Pole:
		return fmt.Sprintf("%v is undefined or unbounded%s: %s", t.Expr, place, needs)
	}
	return fmt.Sprintf("%v is undefined%s: %s", t.Expr, place, needs)
}

// Models encloses the outputs, given models of the inputs. The result stands in slots, which is
// grown as needed and returned for the next call.
func (p *Program) Models(w *taylor.Work, inputs, slots []taylor.Model) (outputs, grown []taylor.Model, trouble Trouble) {
	slots = append(slots[:0], inputs...)
	var overflow *Expr
	for _, s := range p.steps {
		m, kind := s.model(w, slots)
		if kind > trouble.Kind {
			trouble = Trouble{kind, s.Expr}
		}
		if overflow == nil && !m.Range.IsBounded() {
			overflow = s.Expr
		}
		slots = append(slots, m)
	}
	for _, slot := range p.outputs {
		slots = append(slots, slots[slot])
		if !slots[slot].Range.IsBounded() && trouble.Kind < Overflow && overflow != nil {
			trouble = Trouble{Overflow, overflow}
		}
	}
	return slots[len(slots)-len(p.outputs):], slots, trouble
}

func (s step) model(w *taylor.Work, slots []taylor.Model) (taylor.Model, TroubleKind) {
	if s.Op == Number {
		return w.Constant(s.Value), Sound
	}
	a, b := slots[s.a], slots[s.b]
	switch s.Op {
	case Add:
		return w.Add(a, b), Sound
	case Sub:
		return w.Sub(a, b), Sound
	case Mul:
		return w.Mul(a, b), Sound
	case Div:
		inverse := w.Apply(Reciprocal.model, b)
		return w.Mul(a, inverse).Narrow(a.Range.Div(b.Range)), Reciprocal.trouble(b.Range, inverse.Range)
	case Pow:
		if a.Range.Lo > 0 {
			return w.Apply(taylor.Exp, w.Mul(b, w.Apply(taylor.Log, a))), Sound
		}
		return w.Constant(interval.Pow(a.Range, b.Range)), powerTrouble(a.Range, b.Range)
	case Min:
		return w.Min(a, b), Sound
	case Max:
		return w.Max(a, b), Sound
	}
	m := w.Apply(s.Func.model, a)
	return m, s.Func.trouble(a.Range, m.Range)
}

// powerTrouble is for a base that may be 0 or less.
func powerTrouble(base, exponent interval.Interval) TroubleKind {
	switch {
	case base.Hi < 0:
		return Undefined
	case exponent.Lo <= 0:
		return Pole
	case base.Lo < 0:
		return Edge
	}
	return Sound
}

var noVariables = taylor.NewSpace(0, 1)

// Enclose returns intervals that hold the outputs wherever they are defined for inputs in the box.
func (p *Program) Enclose(box []interval.Interval) ([]interval.Interval, Trouble) {
	w, inputs := noVariables.NewWork(), make([]taylor.Model, len(box))
	for i, side := range box {
		inputs[i] = w.Constant(side)
	}
	models, _, trouble := p.Models(w, inputs, nil)
	values := make([]interval.Interval, len(models))
	for i, m := range models {
		values[i] = m.Range
	}
	return values, trouble
}
