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
	paramRest1
	paramBeta2
	paramRest2
	paramFloor
)

func (f *formula) descend(direction value) {
	kept := f.mul(f.read(arrayWeights), f.param(paramKeep))
	f.write(arrayWeights, f.flush(f.fma(direction, f.param(paramStep), kept)))
}

func (f *formula) adam() {
	g := f.read(arrayGradient)
	second := f.fma(f.mul(g, f.param(paramRest2)), g, f.mul(f.read(arraySecond), f.param(paramBeta2)))
	second = f.atLeast(second, f.param(paramFloor))
	f.write(arraySecond, second)
	inverse := f.inverseRoot(second)
	first := f.flush(f.fma(g, f.param(paramRest1), f.mul(f.read(arrayFirst), f.param(paramBeta1))))
	f.write(arrayFirst, first)
	f.descend(f.mul(first, inverse))
}

func (f *formula) momentum() {
	velocity := f.flush(f.fma(f.read(arrayFirst), f.param(paramBeta1), f.read(arrayGradient)))
	f.write(arrayFirst, velocity)
	f.descend(velocity)
}
