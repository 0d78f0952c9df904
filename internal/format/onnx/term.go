package onnx

import (
	"math"

	"github.com/plica-nn/plica/internal/format/floats"
	"github.com/plica-nn/plica/internal/op"
)

// term is (core + pre)·scale + post, or the constant post if it has no core. The two shifts stay
// apart so that (x − mean)/std and (Ax + b)·std + mean reach the schema without being folded.
type term struct {
	core             *expr
	pre, scale, post float64
}

type exprKind uint8

const (
	// A network is made of these.
	exprColumn exprKind = iota // an input, or its fill where that is missing
	exprLevel                  // 1 where an input has the level index, and otherwise 0
	exprDot                    // factor·Σ weight(j)·group[j]
	exprSum                    // a + b
	exprApply                  // f(a)

	// These can only end a model.
	exprSoftmax    // entry index of softmax(group)
	exprLogSoftmax // its logarithm
	exprArgMax     // the label of the group's largest term

	// These can only be a part of something that recognise.go knows.
	exprIsNaN     // whether the input a is missing
	exprAbove     // a > 0
	exprNotBelow  // a ≥ 0
	exprErf       // erf(a)
	exprCubic     // a + factor·a³
	exprCube      // a³
	exprGELUGate  // tanh(√(2/π)·(a + 0.044715·a³))
	exprLogSumExp // log Σ exp(group[j])
	exprWhole     // the input a, cast to an integer
	exprReplaced  // the input a, with the first of the group's labels replaced by the second
)

// expr is a number that depends on the row.
type expr struct {
	kind   exprKind
	id     int   // rises in the order of making
	origin *node // the node to blame
	a, b   term
	f      op.Func
	factor float64
	group  *group
	index  int // a dot's first weight, a level, or a place in a softmax

	column *column
	fill   float64 // NaN if there is none
}

// group is a vector of terms that several expressions read.
type group struct {
	terms     []term
	weights   func(int) float64
	packed    floats.Array // the same weights, if they stand in the file
	summed    bool         // whether every weight is 1
	exclusive bool         // whether the terms are indicators, of which at most one is 1
	stride    int          // from one of a dot's weights to the next
	labels    []string     // of an ArgMax, once they are looked up

	// These are made on first use, so that a softmax that is spelled out costs in proportion to its size.
	places          map[term]int
	exponents, bare *group
}

// column is one input of the model.
type column struct {
	name   string
	text   bool
	levels []string
	places map[string]int // of the levels

	required bool // whether the graph has no answer for any other value
}

func constant(v float64) term { return term{post: v} }

func truth(b bool) term {
	if b {
		return constant(1)
	}
	return constant(0)
}

func (t term) isConstant() bool { return t.core == nil }

func (t term) is(kind exprKind) bool { return t.core != nil && t.core.kind == kind }

func (t term) applies(kind op.Kind) bool { return t.is(exprApply) && t.core.f.Kind() == kind }

// isPlain reports whether t is its core, unchanged.
func (t term) isPlain() bool { return t.core != nil && t.scale == 1 && t.shift() == 0 }

// shift is the constant in t = scale·core + shift.
func (t term) shift() float64 { return float64(t.pre*t.scale) + t.post }

func (t term) equals(u term) bool {
	return t.core == u.core && t.scale == u.scale && t.shift() == u.shift()
}

func (t term) isFinite() bool { return t.scale-t.scale == 0 && t.shift()-t.shift() == 0 }

func (t term) plus(c float64) term {
	if t.isPlain() {
		return term{core: t.core, pre: c, scale: 1}
	}
	t.post += c
	return t
}

func (t term) times(c float64) term {
	t.scale, t.post = t.scale*c, t.post*c
	return t.settled()
}

func (t term) over(c float64) term {
	t.scale, t.post = t.scale/c, t.post/c
	return t.settled()
}

func (t term) settled() term {
	if t.core == nil || t.scale == 0 {
		return constant(t.post)
	}
	return t
}

// ratio returns k if t = k·u, but for the rounding of float64.
func (t term) ratio(u term) (k float64, ok bool) {
	if t == constant(0) {
		return 0, true
	}
	if t.core == nil || t.core != u.core {
		return 0, false
	}
	k = t.scale / u.scale
	return k, math.Abs(t.shift()-k*u.shift()) <= 0x1p-48*math.Abs(t.shift())
}

// algebra makes terms.
type algebra struct {
	node      *node   // the node that is running
	tolerance float64 // how far a constant such as √2 may be from its true value, as a share
	made      int
}

func (g *algebra) term(e expr) term {
	g.made++
	e.id, e.origin = g.made, g.node
	return term{core: &e, scale: 1}
}

func (g *algebra) near(v, want float64) bool { return math.Abs(v-want) <= g.tolerance*math.Abs(want) }

func (g *algebra) apply(kind op.Kind, z term, params ...float64) (term, error) {
	f, err := op.New(kind, params...)
	return g.applyFunc(f, z), err
}

func (g *algebra) applyFunc(f op.Func, z term) term {
	if z.isConstant() {
		return constant(f.Value(z.post))
	}
	return g.term(expr{kind: exprApply, f: f, a: z})
}

func (g *algebra) add(a, b term) term {
	switch {
	case b.isConstant():
		return a.plus(b.post)
	case a.isConstant():
		return b.plus(a.post)
	case a.core == b.core:
		return term{core: a.core, scale: a.scale + b.scale, post: a.shift() + b.shift()}.settled()
	}
	for _, pair := range [][2]term{{a, b}, {b, a}} {
		if score, total := pair[0], pair[1]; total.is(exprLogSumExp) && total.scale == -1 && total.shift() == 0 {
			if index := total.core.group.find(score); index >= 0 {
				return g.term(expr{kind: exprLogSoftmax, group: total.core.group.unshifted(), index: index})
			}
		}
		if line, cube := pair[0], pair[1]; cube.is(exprCube) && cube.shift() == 0 {
			if k, ok := line.ratio(cube.core.a); ok {
				return g.cubic(cube.core.a, cube.scale/k).times(k)
			}
		}
	}
	return g.term(expr{kind: exprSum, a: a, b: b})
}

func (g *algebra) subtract(a, b term) term { return g.add(a, b.times(-1)) }

// dot returns factor·Σ weights(first + j·stride)·terms[j].
func (g *algebra) dot(over *group, first int, factor float64) term {
	return g.term(expr{kind: exprDot, group: over, index: first, factor: factor})
}

// clip holds z between two constants, of which either may be infinite.
func (g *algebra) clip(z term, lo, hi float64) (term, error) {
	// Exporters write float32's largest number for "no end".
	if lo <= -math.MaxFloat32 {
		lo = math.Inf(-1)
	}
	if hi >= math.MaxFloat32 {
		hi = math.Inf(1)
	}
	if math.IsInf(lo, -1) && math.IsInf(hi, 1) {
		return z, nil
	}
	if from, to, isClip := z.clipEnds(); isClip {
		z, lo, hi = z.core.a, min(max(from, lo), hi), min(max(to, lo), hi)
	}
	switch {
	case lo >= hi:
		return constant(hi), nil
	case lo == 0 && math.IsInf(hi, 1):
		return g.apply(op.ReLU, z)
	}
	return g.apply(op.Clip, z, lo, hi)
}

// clipEnds returns the ends to which t holds its argument, if it is a plain clip or ReLU.
func (t term) clipEnds() (lo, hi float64, isClip bool) {
	if t.isPlain() && t.applies(op.Clip) {
		lo, hi = t.core.f.Params()
		return lo, hi, true
	}
	return 0, math.Inf(1), t.isPlain() && t.applies(op.ReLU)
}

// hinge returns left·z below 0, and right·z above.
func (g *algebra) hinge(z term, left, right float64) (term, error) {
	switch {
	case left == right:
		return z.times(left), nil
	case right == 0:
		return g.hinge(z.times(-1), 0, -left)
	case left == 0:
		return g.applyFunc(op.ReLU.Func(), z).times(right), nil
	}
	y, err := g.apply(op.LeakyReLU, z, left/right)
	return y.times(right), err
}

func (g *algebra) larger(a, b term) (term, error) {
	if a.isConstant() {
		a, b = b, a
	}
	if b.isConstant() {
		return g.clip(a, b.post, math.Inf(1))
	}
	if k, ok := b.ratio(a); ok {
		if math.Abs(k) > 1 { // In max(slope·z, z), it is z that the activation takes.
			a, k = b, a.scale/b.scale
		}
		return g.hinge(a, min(1, k), max(1, k))
	}
	return g.add(b, g.applyFunc(op.ReLU.Func(), g.subtract(a, b))), nil
}

func (g *algebra) smaller(a, b term) (term, error) {
	if a.isConstant() {
		a, b = b, a
	}
	if b.isConstant() {
		return g.clip(a, math.Inf(-1), b.post)
	}
	y, err := g.larger(a.times(-1), b.times(-1))
	return y.times(-1), err
}

// exceeds returns a > b, or a ≥ b if it is not strict.
func (g *algebra) exceeds(a, b term, strict bool) term {
	z := g.subtract(a, b)
	switch {
	case z.isConstant():
		return truth(z.post > 0 || z.post == 0 && !strict)
	case a.isConstant():
		return not(g.exceeds(b, a, !strict))
	case strict:
		return g.term(expr{kind: exprAbove, a: z})
	}
	return g.term(expr{kind: exprNotBelow, a: z})
}

func not(t term) term { return t.times(-1).plus(1) }

// indicator turns a comparison into a Heaviside unit, and leaves any other term alone.
func (g *algebra) indicator(t term) term {
	step := op.Heaviside.Func()
	switch {
	case t.is(exprNotBelow):
		return g.applyFunc(step, t.core.a).times(t.scale).plus(t.shift())
	case t.is(exprAbove):
		return not(g.applyFunc(step, t.core.a.times(-1))).times(t.scale).plus(t.shift())
	}
	return t
}
