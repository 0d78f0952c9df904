package onnx

import (
	"errors"
	"math"

	"github.com/plica-nn/plica/internal/op"
)

// This file holds the operations that take an MLP out of its class, except where they spell an
// activation, a fill or a one-hot encoding.

// softplusLinearFrom is where PyTorch takes softplus(z) to be z. They differ there by 2.1e-9.
const softplusLinearFrom = 20

func (g *algebra) multiply(a, b term) (term, error) {
	switch {
	case b.isConstant():
		return a.times(b.post), nil
	case a.isConstant():
		return b.times(a.post), nil
	}
	if k, ok := b.ratio(a); ok {
		return g.applyFunc(op.Square.Func(), a).times(k), nil
	}
	if y, ok := g.gated(a, b); ok {
		return y, nil
	}
	if y, ok := g.gated(b, a); ok {
		return y, nil
	}
	return term{}, errMultiplies
}

// gated recognises line·gate, where the gate is a function of a multiple of the line.
func (g *algebra) gated(line, gate term) (term, bool) {
	arg, scale, shift := gate.core.a, gate.scale, gate.shift()
	k, proportional := line.ratio(arg)
	switch {
	case gate.applies(op.Clip):
		return g.hardswish(line, gate)
	case gate.applies(op.Tanh) && shift == 0 && arg.applies(op.Softplus) && arg.isPlain():
		return g.mish(line, arg.core.a, scale)
	case !proportional:
	case gate.applies(op.Sigmoid) && shift == 0:
		if k == 1 {
			return g.applyFunc(op.SiLU.Func(), line).times(scale), true
		}
		y, err := g.apply(op.Swish, line, arg.scale/line.scale)
		return y.times(scale), err == nil
	case gate.applies(op.Heaviside): // The line is 0 at the step, so there is no jump.
		below, above := shift, scale+shift
		if k < 0 {
			below, above = above, below
		}
		y, err := g.hinge(line, below, above)
		return y, err == nil
	case gate.is(exprErf) && shift == -scale: // It is written with erfc, and erf is odd.
		return g.halfGated(op.GELU, line, arg.times(-math.Sqrt2)).times(shift), true
	case gate.is(exprErf) && shift == scale:
		return g.halfGated(op.GELU, line, arg.times(math.Sqrt2)).times(scale), true
	case gate.is(exprGELUGate) && shift == scale:
		return g.halfGated(op.GELUTanh, line, arg).times(scale), true
	case gate.applies(op.Square) && shift == 0:
		return g.term(expr{kind: exprCube, a: arg}).times(k * scale), true
	case gate.applies(op.Square):
		return g.cubic(line, scale/(k*k*shift)).times(shift), true
	}
	return term{}, false
}

// halfGated returns line·(1 + gate(z)), where the activation is z·(1 + gate(z))/2.
func (g *algebra) halfGated(kind op.Kind, line, z term) term {
	// z was worked back through a rounded constant, and the line was not. The half may come first.
	for _, candidate := range []term{line, line.times(2)} {
		if g.near(candidate.scale, z.scale) {
			z = candidate
		}
	}
	return g.applyFunc(kind.Func(), z).times(2 * line.scale / z.scale)
}

func (g *algebra) cubic(z term, factor float64) term {
	return g.term(expr{kind: exprCubic, a: z, factor: factor})
}

// hardswish recognises z·clip(z + 3, 0, 6)/6, wherever its constants stand.
func (g *algebra) hardswish(line, gate term) (term, bool) {
	arg := gate.core.a
	lo, hi := gate.core.f.Params()
	if line.core != arg.core {
		return term{}, false
	}
	slope := arg.scale / line.scale
	middle := arg.shift() - slope*line.shift()
	if !g.near(middle, (lo+hi)/2) && lo+hi != 2*middle || lo*gate.scale+gate.shift() != 0 || !g.near(6*slope, hi-lo) {
		return term{}, false
	}
	return g.applyFunc(op.Hardswish.Func(), line).times((hi - lo) * gate.scale), true
}

// mish recognises scale·line·tanh(softplus(z)), where the line is a multiple of z.
func (g *algebra) mish(line, z term, scale float64) (term, bool) {
	k, proportional := line.ratio(z)
	if !proportional {
		return term{}, false
	}
	return g.applyFunc(op.Mish.Func(), z).times(k * scale), true
}

func (g *algebra) tanh(z term) term {
	if z.is(exprCubic) && z.shift() == 0 {
		// The cubic's own argument may be a multiple of the activation's.
		k := z.scale / op.GELUScale
		if g.near(k, 1) {
			k = 1
		}
		if g.near(z.core.factor/(k*k), op.GELUCubic) {
			return g.term(expr{kind: exprGELUGate, a: z.core.a.times(k)})
		}
	}
	return g.applyFunc(op.Tanh.Func(), z)
}

// onePlusExp reports whether t is a multiple of 1 + exp(z).
func onePlusExp(t term) bool { return t.applies(op.Exp) && t.shift() == t.scale }

func (g *algebra) divide(a, b term) (term, error) {
	switch {
	case b.isConstant():
		return a.over(b.post), nil
	case a == b:
		return term{}, errSelfQuotient
	case onePlusExp(b):
		return g.multiply(a, g.applyFunc(op.Sigmoid.Func(), b.core.a.times(-1)).over(b.scale))
	case a.applies(op.Exp) && a.isPlain() && exponentsOf(b) != nil:
		if scores := exponentsOf(b); scores.find(a.core.a) >= 0 {
			return g.term(expr{kind: exprSoftmax, group: scores.unshifted(), index: scores.find(a.core.a)}), nil
		}
	}
	return term{}, errors.New("it divides by a value that depends on the input, as softsign or a normalisation does")
}

func (g *algebra) log(t term) (term, error) {
	switch {
	case t.isConstant():
		return constant(math.Log(t.post)), nil
	case onePlusExp(t) && t.scale == 1:
		return g.apply(op.Softplus, t.core.a)
	case t.is(exprSoftmax) && t.isPlain():
		return g.term(expr{kind: exprLogSoftmax, group: t.core.group, index: t.core.index}), nil
	case exponentsOf(t) != nil:
		return g.term(expr{kind: exprLogSumExp, group: exponentsOf(t)}), nil
	case t.applies(op.Sigmoid) && t.isPlain():
		return g.applyFunc(op.Softplus.Func(), t.core.a.times(-1)).times(-1), nil
	}
	return term{}, errLogarithm
}

func (g *algebra) exp(t term) term {
	if t.is(exprLogSoftmax) && t.isPlain() {
		return g.term(expr{kind: exprSoftmax, group: t.core.group, index: t.core.index})
	}
	return g.applyFunc(op.Exp.Func(), t)
}

func (g *algebra) power(base, exponent term) (term, error) {
	switch {
	case base.isConstant() && exponent.isConstant():
		return constant(math.Pow(base.post, exponent.post)), nil
	case base.isConstant() && base.post > 0:
		return g.exp(exponent.times(math.Log(base.post))), nil
	case exponent == constant(1):
		return base, nil
	case exponent == constant(2):
		return g.apply(op.Square, base)
	case exponent == constant(3):
		return g.term(expr{kind: exprCube, a: base}), nil
	case sumsSquares(base):
		return term{}, errNormalises
	}
	return term{}, errPower
}

// where returns yes where the condition holds, and otherwise no.
func (g *algebra) where(condition, yes, no term) (term, error) {
	switch {
	case condition == constant(0):
		return no, nil
	case condition.isConstant() || yes == no:
		return yes, nil
	case yes.isConstant() && no.isConstant():
		return g.indicator(condition).times(yes.post - no.post).plus(no.post), nil
	case condition.scale < 0:
		yes, no = no, yes
	}
	switch z := condition.core.a; condition.core.kind {
	case exprIsNaN:
		if yes.isConstant() && no == z {
			return g.filled(z, yes.post)
		}
	case exprAbove, exprNotBelow:
		if y, ok := g.twoSided(z, no, yes); ok {
			return y, nil
		}
		if rises, ok := crossing(z, no, yes); ok && rises {
			return g.larger(yes, no)
		} else if ok {
			return g.smaller(yes, no)
		}
	case exprLevel:
		if yes.isConstant() {
			return g.replacedWhere(term{core: condition.core, scale: 1}, no, numberLabel(yes.post))
		}
	}
	return term{}, errors.New("it chooses between values by the input, and they spell no known activation")
}

// crossing reports whether right − left has the sign of z (it rises) or the opposite sign. To choose
// between them by that sign is then to take the larger, or the smaller.
func crossing(z, left, right term) (rises, ok bool) {
	if z.is(exprSum) && z.shift() == 0 {
		a, b := z.core.a, z.core.b.times(-1)
		if right.equals(a) && left.equals(b) {
			return z.scale > 0, true
		}
		return z.scale < 0, left.equals(a) && right.equals(b)
	}
	if right.isConstant() && !left.isConstant() {
		rises, ok = crossing(z, right, left)
		return !rises, ok
	}
	if !left.isConstant() || right.isConstant() {
		return false, false
	}
	// A clip leaves a value on its side of a constant that it does not cut off.
	if lo, hi, isClip := right.clipEnds(); isClip && right.core != z.core && lo <= left.post && left.post <= hi {
		right = right.core.a
	}
	k, ok := right.plus(-left.post).ratio(z)
	return k > 0, ok
}

// twoSided recognises a function that is left where z < 0, and right where z > 0.
func (g *algebra) twoSided(z, left, right term) (term, bool) {
	if left.applies(op.Softplus) && left.shift() == 0 && left.core.a.core == z.core {
		arg := left.core.a
		k, linear := right.ratio(arg)
		slope := arg.scale / z.scale
		threshold := arg.shift() - slope*z.shift()
		return left, linear && g.near(k, left.scale) && slope > 0 && threshold >= softplusLinearFrom*(1-g.tolerance)
	}
	if right.applies(op.ELU) && right.shift() == 0 && right.core.a == z {
		right = z.times(right.scale)
	}
	slope, ok := right.ratio(z)
	if !ok {
		return term{}, false
	}
	if leftSlope, ok := left.ratio(z); ok {
		y, err := g.hinge(z, leftSlope, slope)
		return y, err == nil
	}
	alpha := left.scale / slope
	switch {
	case left.applies(op.Exp) && left.shift() == -left.scale:
	case left.applies(op.ELU) && left.shift() == 0:
		own, _ := left.core.f.Params()
		alpha *= own
	default:
		return term{}, false
	}
	k, ok := left.core.a.ratio(z)
	y, err := g.apply(op.ELU, z, alpha)
	return y.times(slope), ok && k == 1 && err == nil
}

func isRawInput(t term) bool { return t.is(exprColumn) && t.isPlain() }

func (g *algebra) isNaN(t term) (term, error) {
	switch {
	case t.isConstant():
		return truth(math.IsNaN(t.post)), nil
	case isRawInput(t) && !math.IsNaN(t.core.fill):
		return truth(false), nil
	case isRawInput(t):
		return g.term(expr{kind: exprIsNaN, a: t}), nil
	}
	return term{}, errNotRaw
}

var errNotRaw = errors.New("only an input as it comes can be filled or have levels")

func (g *algebra) filled(t term, fill float64) (term, error) {
	switch {
	case !isRawInput(t) || t.core.column.text:
		return term{}, errNotRaw
	case math.IsNaN(fill) || !math.IsNaN(t.core.fill):
		return t, nil
	case math.IsInf(fill, 0):
		return term{}, errNotFinite
	}
	return g.term(expr{kind: exprColumn, column: t.core.column, fill: fill}), nil
}

func (g *algebra) equal(a, b term) (term, error) {
	if a.isConstant() {
		a, b = b, a
	}
	switch {
	case a.isConstant():
		return truth(a.post == b.post), nil
	case a == b:
		missing, err := g.isNaN(a)
		return not(missing), err
	case !b.isConstant():
		return term{}, errors.New("it compares two values that depend on the input for equality")
	case math.IsNaN(b.post):
		return truth(false), nil
	}
	return g.level(a, numberLabel(b.post))
}
