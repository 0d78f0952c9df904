package kernel

import (
	"math"
	"unsafe"

	"github.com/plica-nn/plica/internal/op"
)

// each runs an elementwise routine over the length of c, and reports whether there is such a routine.
func each[T Float](routine uintptr, c, a, b []T, p, q T) bool {
	if len(a) < len(c) || len(b) < len(c) {
		panic("kernel: an input is shorter than the output")
	}
	if routine == 0 {
		return false
	}
	in := &args{c: address(c), a: address(a), b: address(b), n: len(c) * sizeOf[T]()}
	*paramsOf[T](in) = [8]T{p, q}
	call(routine, in)
	return true
}

func paramsOf[T Float](a *args) *[8]T { return (*[8]T)(unsafe.Pointer(&a.params)) }

// Activate sets y to f(z), within a few units in the last place of max(|y|, |z|, 1).
// In float32, sin and cos keep to that for |z| up to 10⁶.
func Activate[T Float](y, z []T, f op.Func) {
	p, q := f.Params()
	switch {
	case f.Kind() == op.Identity:
		if address(y) != address(z) {
			copy(y, z[:len(y)])
		}
	case !each(routinesFor[T]().activate[f.Kind()], y, z, z, T(p), T(q)):
		for i := range y {
			y[i] = T(f.Value(float64(z[i])))
		}
	}
}

// MulSlope multiplies g by f′(z).
func MulSlope[T Float](g, z []T, f op.Func) {
	p, q := f.Params()
	if f.Kind() != op.Identity && !each(routinesFor[T]().slope[f.Kind()], g, z, z, T(p), T(q)) {
		for i := range g {
			g[i] *= T(f.Slope(float64(z[i])))
		}
	}
}

// ParamSlope sets y to the derivative of f(z) by the parameter of a learnable f. It overwrites spare.
func ParamSlope[T Float](y, z, spare []T, f op.Func) {
	inf := T(math.Inf(1))
	switch f.Kind() {
	case op.PReLU:
		Ramp(y, z, 1, 0, -inf, 0)
	case op.Swish:
		beta, _ := f.Params()
		Ramp(spare[:len(y)], z, T(beta), 0, -inf, inf)
		Mul(y, z, z)
		MulSlope(y, spare, op.Sigmoid.Func())
	default:
		for i := range y {
			y[i] = T(f.ParamSlope(float64(z[i])))
		}
	}
}

// Axpy adds alpha·x to y.
func Axpy[T Float](y []T, alpha T, x []T) {
	if !each(routinesFor[T]().axpy, y, x, x, alpha, 0) {
		axpyReference(y, alpha, x)
	}
}

func axpyReference[T Float](y []T, alpha T, x []T) {
	for i, v := range x[:len(y)] {
		y[i] += alpha * v
	}
}

// Mul sets c to a·b, element by element.
func Mul[T Float](c, a, b []T) {
	if !each(routinesFor[T]().mul, c, a, b, 0, 0) {
		for i := range c {
			c[i] = a[i] * b[i]
		}
	}
}

// MulAdd adds a·b to c, element by element.
func MulAdd[T Float](c, a, b []T) {
	if !each(routinesFor[T]().mulAdd, c, a, b, 0, 0) {
		for i := range c {
			c[i] += a[i] * b[i]
		}
	}
}

// Ramp sets y to slope·x + intercept, held between lo and hi.
func Ramp[T Float](y, x []T, slope, intercept, lo, hi T) {
	x = x[:len(y)]
	if routine := routinesFor[T]().ramp; routine != 0 {
		a := &args{c: address(y), a: address(x), n: len(y) * sizeOf[T]()}
		*paramsOf[T](a) = [8]T{slope, intercept, lo, hi}
		call(routine, a)
		return
	}
	for i, v := range x {
		y[i] = min(max(slope*v+intercept, lo), hi)
	}
}
