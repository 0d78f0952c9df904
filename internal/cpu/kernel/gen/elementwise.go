package main

import (
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// activate sets array 0 to the activation of array 1. It stays empty where Go has to do the work.
func (f *formula) activate(kind op.Kind) {
	singleOnly := []op.Kind{op.Softplus, op.GELU, op.Sin, op.Cos}
	if kind != op.Identity && (f.size == 4 || !slices.Contains(singleOnly, kind)) {
		f.write(0, f.valueOf(kind, f.read(1)))
	}
}

// mulSlope multiplies array 0 by the activation's slope at array 1.
func (f *formula) mulSlope(kind op.Kind) {
	if kind != op.Identity && kind != op.Heaviside && f.size == 4 {
		f.write(0, f.mul(f.slopeOf(kind, f.read(1)), f.read(0)))
	}
}

func (f *formula) valueOf(kind op.Kind, z value) value {
	itself := func() value { return z }
	switch kind {
	case op.ReLU:
		return f.atLeast(z, f.num(0))
	case op.LeakyReLU, op.PReLU:
		return f.ifLess(z, f.num(0), f.mul(z, f.param(0)), z)
	case op.Clip:
		return f.atMost(f.atLeast(z, f.param(0)), f.param(1))
	case op.Heaviside:
		oneUnlessNaN := f.ifLess(f.num(-1), z, f.num(1), z)
		zero := f.num(0)
		return f.ifLess(z, zero, zero, oneUnlessNaN)
	case op.Sigmoid:
		return f.logistic(z)
	case op.Tanh:
		return f.tanh(z)
	case op.Softplus:
		return f.softplus(z)
	case op.GELU:
		cdf, _ := f.normal(z)
		return f.mul(cdf, z)
	case op.GELUTanh:
		return f.timesLogistic(f.geluGate(z, 1), itself)
	case op.SiLU:
		return f.timesLogistic(z, itself)
	case op.Swish:
		return f.timesLogistic(f.mul(z, f.param(0)), itself)
	case op.ELU:
		return f.elu(z, func() value { return f.param(0) })
	case op.SELU:
		return f.mul(f.elu(z, func() value { return f.num(op.SELUAlpha) }), f.num(op.SELUScale))
	case op.Hardswish:
		return f.mul(f.div(f.clamp(f.add(z, f.num(3)), 0, 6), f.num(6)), z)
	case op.Sin:
		return f.sine(z, 0)
	case op.Cos:
		return f.sine(z, 0.5)
	case op.Exp:
		return f.exp(z)
	case op.Square:
		return f.mul(z, z)
	default:
		panic("no vector formula for " + kind.String())
	}
}

func (f *formula) slopeOf(kind op.Kind, z value) value {
	switch kind {
	case op.ReLU, op.LeakyReLU, op.PReLU:
		return f.ifLess(f.num(0), z, f.num(1), f.param(0))
	case op.Clip:
		above := f.ifLess(f.param(0), z, f.num(1), f.num(0))
		return f.ifLess(f.param(1), z, f.num(0), above)
	case op.Sigmoid:
		return f.logisticSlope(z)
	case op.Tanh:
		return f.mul(f.logisticSlope(f.add(z, z)), f.num(4))
	case op.Softplus:
		return f.logistic(z)
	case op.GELU:
		cdf, bell := f.normal(z)
		return f.fma(f.mul(z, f.num(op.GELUScale/2)), bell, cdf)
	case op.GELUTanh:
		return f.gatedSlope(f.geluGate(z, 1), f.geluGate(z, 3))
	case op.SiLU:
		return f.gatedSlope(z, z)
	case op.Swish:
		gate := f.mul(z, f.param(0))
		return f.gatedSlope(gate, gate)
	case op.ELU:
		left := f.mul(f.exp(z), f.param(0))
		return f.ifLess(f.num(0), z, f.num(1), left)
	case op.SELU:
		left := f.mul(f.exp(z), f.num(op.SELUScale*op.SELUAlpha))
		return f.ifLess(f.num(0), z, f.num(op.SELUScale), left)
	case op.Hardswish:
		right := f.ifLess(f.num(3), z, f.num(1), f.fma(z, f.num(1.0/3), f.num(0.5)))
		return f.ifLess(f.num(-3), z, right, f.num(0))
	case op.Sin:
		return f.sine(z, 0.5)
	case op.Cos:
		return f.neg(f.sine(z, 0))
	case op.Exp:
		return f.exp(z)
	case op.Square:
		return f.add(z, z)
	default:
		panic("no vector slope for " + kind.String())
	}
}

func (f *formula) elu(z value, alpha func() value) value {
	left := f.mul(f.expm1(f.clamp(z, -80, 0)), alpha())
	return f.ifLess(f.num(0), z, z, left)
}

// geluGate is the argument of gelu_tanh's logistic for cubic = 1, and z times its derivative for 3.
func (f *formula) geluGate(z value, cubic float64) value {
	const scale = 2 * op.GELUScale
	return f.mul(f.fma(f.mul(z, z), f.num(scale*cubic*op.GELUCubic), f.num(scale)), z)
}

// gatedSlope is the slope of z·logistic(gate), where growth is z times the gate's derivative.
func (f *formula) gatedSlope(gate, growth value) value {
	s := f.logistic(gate)
	return f.fma(f.mul(f.sub(f.num(1), s), s), growth, s)
}

func (f *formula) axpy()       { f.write(0, f.fma(f.read(1), f.param(0), f.read(0))) }
func (f *formula) product()    { f.write(0, f.mul(f.read(1), f.read(2))) }
func (f *formula) addProduct() { f.write(0, f.fma(f.read(1), f.read(2), f.read(0))) }

func (f *formula) ramp() {
	line := f.fma(f.read(1), f.param(0), f.param(1))
	f.write(0, f.atMost(f.atLeast(line, f.param(2)), f.param(3)))
}

// flush keeps state that decays from becoming denormal, which is many times slower.
func (f *formula) flush(a value, param int) value {
	return f.ifLess(f.abs(a), f.param(param), f.num(0), a)
}

// The optimisers' arrays and parameters, in the order in which the kernel package passes them.
const (
	arrayWeights, arrayGradient, arrayFirst, arraySecond reg = 0, 1, 2, 3
)

const (
	paramStep = iota
	paramKeep
	paramTiny
	paramBeta1
	paramRest1
	paramBeta2
	paramRest2
	paramFloor
)

func (f *formula) descend(direction value) {
	kept := f.mul(f.read(arrayWeights), f.param(paramKeep))
	f.write(arrayWeights, f.flush(f.fma(direction, f.param(paramStep), kept), paramTiny))
}

func (f *formula) adam() {
	g := f.read(arrayGradient)
	second := f.fma(f.mul(g, f.param(paramRest2)), g, f.mul(f.read(arraySecond), f.param(paramBeta2)))
	second = f.atLeast(second, f.param(paramFloor))
	f.write(arraySecond, second)
	inverse := f.inverseRoot(second)
	first := f.flush(f.fma(g, f.param(paramRest1), f.mul(f.read(arrayFirst), f.param(paramBeta1))), paramTiny)
	f.write(arrayFirst, first)
	f.descend(f.mul(first, inverse))
}

func (f *formula) momentum() {
	velocity := f.flush(f.fma(f.read(arrayFirst), f.param(paramBeta1), f.read(arrayGradient)), paramTiny)
	f.write(arrayFirst, velocity)
	f.descend(velocity)
}
