package formula

import (
	"fmt"
	"math"
	"math/big"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Op is what an [Expr] does with its operands.
type Op uint8

// The operations.
const (
	Number Op = iota
	Variable
	Add
	Sub
	Mul
	Div
	Pow // with an exponent that varies; a constant one makes a Call
	Min
	Max
	Call
)

// Expr is an immutable part of a formula. Within one formula, equal parts are the same pointer.
type Expr struct {
	Op   Op
	A, B *Expr     // the operands; a Call has only A
	Func *Function // of a Call
	Name string    // of a Variable

	// A Number lies in Value. Nearest is the nearest float64 if it is rational, and close otherwise.
	Value    interval.Interval
	Nearest  float64
	rational *big.Rat

	source fmt.Stringer
}

// String returns the part of the formula that e stands for.
func (e *Expr) String() string {
	if e.source == nil {
		return "a part of the formula"
	}
	const longest = 60
	text := []rune(e.source.String())
	if len(text) > longest {
		text = append(text[:longest-1], '…')
	}
	return string(text)
}

// Operands returns none, one or two expressions.
func (e *Expr) Operands() []*Expr {
	switch {
	case e.A == nil:
		return nil
	case e.B == nil:
		return []*Expr{e.A}
	}
	return []*Expr{e.A, e.B}
}

// Expand rewrites a quotient or a power through products and calls, and returns anything else as it
// is. A power then needs a positive base.
func (e *Expr) Expand() *Expr {
	call := func(f *Function, a *Expr) *Expr { return &Expr{Op: Call, Func: f, A: a, source: e.source} }
	switch e.Op {
	case Div:
		inverse := call(Reciprocal, e.B)
		inverse.fold()
		return &Expr{Op: Mul, A: e.A, B: inverse, source: e.source}
	case Pow:
		log := call(functions["log"], e.A)
		log.fold()
		return call(functions["exp"], &Expr{Op: Mul, A: e.B, B: log, source: e.source})
	}
	return e
}

// Substitute returns the expressions with numbers in place of some variables.
func Substitute(outputs []*Expr, values map[*Expr]float64) []*Expr {
	done := map[*Expr]*Expr{nil: nil}
	for variable, value := range values {
		done[variable] = &Expr{}
		done[variable].setRational(new(big.Rat).SetFloat64(value))
	}
	var rewrite func(*Expr) *Expr
	rewrite = func(e *Expr) *Expr {
		if known, ok := done[e]; ok {
			return known
		}
		changed := *e
		changed.A, changed.B = rewrite(e.A), rewrite(e.B)
		if changed.A == e.A && changed.B == e.B {
			done[e] = e
			return e
		}
		if changed.Op == Pow && changed.B.Op == Number {
			changed.Op, changed.Func, changed.B = Call, power(changed.B), nil
		}
		changed.fold()
		done[e] = &changed
		return &changed
	}
	rewritten := make([]*Expr, len(outputs))
	for i, e := range outputs {
		rewritten[i] = rewrite(e)
	}
	return rewritten
}

// A rational with more bits than this is only enclosed.
const maxRationalBits = 1 << 13

func (e *Expr) setRational(r *big.Rat) {
	nearest, _ := r.Float64()
	*e = Expr{Op: Number, Value: interval.FromRat(r), Nearest: nearest, source: e.source}
	if r.Num().BitLen()+r.Denom().BitLen() <= maxRationalBits {
		e.rational = r
	}
}

// fold turns an operation on numbers into a number, unless that may be undefined.
func (e *Expr) fold() {
	for _, operand := range e.Operands() {
		if operand.Op != Number {
			return
		}
	}
	if r := e.foldRationals(); r != nil && interval.FromRat(r).IsBounded() {
		e.setRational(r)
		return
	}
	program := Compile([]*Expr{e}, nil)
	if value, trouble := program.Enclose(nil); trouble.Kind == Sound {
		nearest := min(max(program.Evaluator()(nil)[0], value[0].Lo), value[0].Hi)
		if math.IsNaN(nearest) {
			nearest = value[0].Mid()
		}
		*e = Expr{Op: Number, Value: value[0], Nearest: nearest, source: e.source}
	}
}

func (e *Expr) foldRationals() *big.Rat {
	a := e.A.rational
	if a == nil {
		return nil
	}
	if e.Op == Call {
		n := e.Func.wholePower
		if n == 0 || n < 0 && a.Sign() == 0 || max(n, -n) > maxRationalBits/(a.Num().BitLen()+a.Denom().BitLen()) {
			return nil
		}
		power := big.NewInt(int64(max(n, -n)))
		r := new(big.Rat).SetFrac(new(big.Int).Exp(a.Num(), power, nil), new(big.Int).Exp(a.Denom(), power, nil))
		if n < 0 {
			r.Inv(r)
		}
		return r
	}
	switch b := e.B.rational; {
	case b == nil:
	case e.Op == Add:
		return new(big.Rat).Add(a, b)
	case e.Op == Sub:
		return new(big.Rat).Sub(a, b)
	case e.Op == Mul:
		return new(big.Rat).Mul(a, b)
	case e.Op == Div && b.Sign() != 0:
		return new(big.Rat).Quo(a, b)
	}
	return nil
}
