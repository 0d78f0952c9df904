package main

import "github.com/plica-nn/plica/internal/op"

// activation is the vector form of one kind. Slopes are written for float32 only.
type activation struct {
	value, slope func(f *formula, z value) value // nil where a copy, or plain Go, does as well
	float32Only  bool                            // the value uses a polynomial that is too short for float64
}

var activations = map[op.Kind]activation{
	op.Identity:  {},
	op.ReLU:      {value: relu, slope: leakySlope},
	op.LeakyReLU: {value: leaky, slope: leakySlope},
	op.PReLU:     {value: leaky, slope: leakySlope},
	op.Clip:      {value: clip, slope: clipSlope},
	op.Heaviside: {value: heaviside},
	op.Sigmoid:   {value: (*formula).logistic, slope: (*formula).logisticSlope},
	op.Tanh:      {value: (*formula).tanh, slope: tanhSlope},
	op.Softplus:  {value: (*formula).softplus, slope: (*formula).logistic, float32Only: true},
	op.GELU:      {value: gelu, slope: geluSlope, float32Only: true},
	op.GELUTanh:  {value: geluTanh, slope: geluTanhSlope},
	op.SiLU:      {value: silu, slope: siluSlope},
	op.Swish:     {value: swish, slope: swishSlope},
	op.ELU:       {value: elu, slope: eluSlope},
	op.SELU:      {value: selu, slope: seluSlope},
	op.Hardswish: {value: hardswish, slope: hardswishSlope},
	op.Sin:       {value: sin, slope: cos, float32Only: true},
	op.Cos:       {value: cos, slope: minusSin, float32Only: true},
	op.Exp:       {value: (*formula).exp, slope: (*formula).exp},
	op.Square:    {value: square, slope: twice},
	op.Mish:      {value: mish, slope: mishSlope},
}

// activate sets array 0 to the activation of array 1. It stays empty where Go has to do the work.
func (f *formula) activate(kind op.Kind) {
	if a := activations[kind]; a.value != nil && (f.size == 4 || !a.float32Only) {
		f.write(0, a.value(f, f.read(1)))
	}
}

// mulSlope multiplies array 0 by the activation's slope at array 1.
func (f *formula) mulSlope(kind op.Kind) {
	if a := activations[kind]; a.slope != nil && f.size == 4 {
		f.write(0, f.mul(a.slope(f, f.read(1)), f.read(0)))
	}
}

func relu(f *formula, z value) value       { return f.atLeast(z, f.num(0)) }
func leaky(f *formula, z value) value      { return f.ifLess(z, f.num(0), f.mul(z, f.param(0)), z) }
func leakySlope(f *formula, z value) value { return f.ifLess(f.num(0), z, f.num(1), f.param(0)) }

func clip(f *formula, z value) value { return f.atMost(f.atLeast(z, f.param(0)), f.param(1)) }

func clipSlope(f *formula, z value) value {
	above := f.ifLess(f.param(0), z, f.num(1), f.num(0))
	return f.ifLess(f.param(1), z, f.num(0), above)
}

func heaviside(f *formula, z value) value {
	oneUnlessNaN := f.ifLess(f.num(-1), z, f.num(1), z)
	zero := f.num(0)
	return f.ifLess(z, zero, zero, oneUnlessNaN)
}

func tanhSlope(f *formula, z value) value { return f.mul(f.logisticSlope(f.add(z, z)), f.num(4)) }

func gelu(f *formula, z value) value {
	cdf, _ := f.normal(z)
	return f.mul(cdf, z)
}

func geluSlope(f *formula, z value) value {
	cdf, bell := f.normal(z)
	return f.fma(f.mul(z, f.num(op.GELUScale/2)), bell, cdf)
}

func geluTanh(f *formula, z value) value { return gated(f, z, geluGate(f, z, 1)) }

func geluTanhSlope(f *formula, z value) value {
	return gatedSlope(f, geluGate(f, z, 1), geluGate(f, z, 3))
}

// geluGate is the argument of gelu_tanh's logistic for cubic = 1, and z times its derivative for 3.
func geluGate(f *formula, z value, cubic float64) value {
	const scale = 2 * op.GELUScale
	return f.mul(f.fma(f.mul(z, z), f.num(scale*cubic*op.GELUCubic), f.num(scale)), z)
}

func silu(f *formula, z value) value      { return gated(f, z, z) }
func siluSlope(f *formula, z value) value { return gatedSlope(f, z, z) }

func swish(f *formula, z value) value      { return gated(f, z, f.mul(z, f.param(0))) }
func swishSlope(f *formula, z value) value { return siluSlope(f, f.mul(z, f.param(0))) }

// gated is z·logistic(gate).
func gated(f *formula, z, gate value) value { return f.timesLogistic(gate, func() value { return z }) }

// gatedSlope is the slope of z·logistic(gate), where growth is z times the gate's derivative.
func gatedSlope(f *formula, gate, growth value) value {
	s := f.logistic(gate)
	return f.fma(f.mul(f.sub(f.num(1), s), s), growth, s)
}

func elu(f *formula, z value) value { return eluWith(f, z, func() value { return f.param(0) }) }

// eluWith loads alpha late, to spare a register.
func eluWith(f *formula, z value, alpha func() value) value {
	left := f.mul(f.expm1(f.clamp(z, -80, 0)), alpha())
	return f.ifLess(f.num(0), z, z, left)
}

func eluSlope(f *formula, z value) value {
	left := f.mul(f.exp(z), f.param(0))
	return f.ifLess(f.num(0), z, f.num(1), left)
}

func selu(f *formula, z value) value {
	return f.mul(eluWith(f, z, func() value { return f.num(op.SELUAlpha) }), f.num(op.SELUScale))
}

func seluSlope(f *formula, z value) value {
	left := f.mul(f.exp(z), f.num(op.SELUScale*op.SELUAlpha))
	return f.ifLess(f.num(0), z, f.num(op.SELUScale), left)
}

func hardswish(f *formula, z value) value {
	return f.mul(f.div(f.clamp(f.add(z, f.num(3)), 0, 6), f.num(6)), z)
}

func hardswishSlope(f *formula, z value) value {
	right := f.ifLess(f.num(3), z, f.num(1), f.fma(z, f.num(1.0/3), f.num(0.5)))
	return f.ifLess(f.num(-3), z, right, f.num(0))
}

func sin(f *formula, z value) value      { return f.sine(z, 0) }
func cos(f *formula, z value) value      { return f.sine(z, 0.5) }
func minusSin(f *formula, z value) value { return f.neg(f.sine(z, 0)) }

func square(f *formula, z value) value { return f.mul(z, z) }
func twice(f *formula, z value) value  { return f.add(z, z) }

// mish is z·n/(n + 2), where e = exp z and n = e·(e + 2).
func mish(f *formula, z value) value {
	e := f.exp(f.atMost(z, f.num(op.MishSaturation)))
	two := f.num(2)
	n := f.mul(f.add(e, two), e)
	return f.mul(f.div(n, f.add(n, two)), z)
}

// mishSlope is (n + 4z·e·(1 + e)/(n + 2))/(n + 2).
func mishSlope(f *formula, z value) value {
	z = f.atMost(z, f.num(op.MishSaturation))
	e := f.exp(z)
	n := f.mul(f.add(e, f.num(2)), e)
	growth := f.mul(f.mul(f.fma(e, e, e), z), f.num(4))
	below := f.add(n, f.num(2))
	return f.div(f.add(f.div(growth, below), n), below)
}
