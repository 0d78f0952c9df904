package main

func (f *formula) axpy()       { f.write(0, f.fma(f.read(1), f.param(0), f.read(0))) }
func (f *formula) product()    { f.write(0, f.mul(f.read(1), f.read(2))) }
func (f *formula) addProduct() { f.write(0, f.fma(f.read(1), f.read(2), f.read(0))) }

func (f *formula) ramp() {
	line := f.fma(f.read(1), f.param(0), f.param(1))
	f.write(0, f.atMost(f.atLeast(line, f.param(2)), f.param(3)))
}

// flush keeps state that decays from becoming denormal, which is many times slower.
func (f *formula) flush(a value) value {
	return f.ifLess(f.abs(a), f.param(paramTiny), f.num(0), a)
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
	paramBeta2
	paramFloor
	paramOwn // the first of two that each routine has for itself
)

func (f *formula) descend(direction, step value) {
	kept := f.mul(f.read(arrayWeights), f.param(paramKeep))
	f.write(arrayWeights, f.flush(f.fma(direction, step, kept)))
}

// adam takes its root from an estimate, several times faster than a root and a division. The step
// of Newton's method that refines it is a factor, which the rate is part of.
func (f *formula) adam() {
	g := f.read(arrayGradient)
	second := f.atLeast(f.fma(g, g, f.mul(f.read(arraySecond), f.param(paramBeta2))), f.param(paramFloor))
	f.write(arraySecond, second)
	first := f.flush(f.fma(f.read(arrayFirst), f.param(paramBeta1), g))
	f.write(arrayFirst, first)
	inverse := f.roughInverseRoot(second)
	direction := f.mul(first, inverse)
	square := f.mul(f.mul(second, inverse), inverse)
	f.descend(direction, f.fma(square, f.param(paramOwn), f.param(paramOwn+1)))
}

func (f *formula) momentum() {
	velocity := f.flush(f.fma(f.read(arrayFirst), f.param(paramBeta1), f.read(arrayGradient)))
	f.write(arrayFirst, velocity)
	f.descend(velocity, f.param(paramStep))
}
