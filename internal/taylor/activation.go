package taylor

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/activation"
	"github.com/plica-nn/plica/internal/exact"
)

var (
	relu = Activation(activation.ReLU.Func())
	// Abs is |z|.
	Abs = Activation(activation.LeakyReLU.Func().WithParam(-1))
)

// Activation returns an activation as a Function.
func Activation(f activation.Func) Function {
	switch f.Kind() {
	case activation.Tanh:
		return Tanh
	case activation.Sigmoid:
		return Function{expand: logisticSeries}
	case activation.Sin:
		return Sin
	case activation.Cos:
		return Cos
	case activation.Exp:
		return Exp
	case activation.Square:
		return WholePower(2)
	}
	kinks := f.Kinks()
	return Function{pieces: f.Pieces(), expand: func(z exact.Interval, n int) series {
		s := series{f.Enclose(z)}
		if n == 1 {
			return s
		}
		if slices.ContainsFunc(kinks, z.Contains) {
			s[1], s[2] = f.EncloseSlope(z), f.EncloseCurvature(z).Scale(0.5)
			for k := 3; k < n; k++ {
				s[k] = exact.Entire()
			}
			return s
		}
		smooth := smoothSeries(f, z, n)
		smooth[0] = s[0]
		return smooth
	}}
}

// smoothSeries expands an activation away from its kinks. The first coefficient may be left out.
func smoothSeries(f activation.Func, z exact.Interval, n int) series {
	p, _ := f.Params()
	one := exact.Point(1)
	identity := series{z, one}
	switch kind := f.Kind(); {
	case kind == activation.Softplus:
		return logisticSeries(z, n-1).integral(exact.Interval{}, n)
	case kind == activation.SiLU:
		return identity.mul(logisticSeries(z, n), n)
	case kind == activation.Swish:
		gate := logisticSeries(z.Scale(p), n)
		gate.stretch(exact.Point(p), n)
		return identity.mul(gate, n)
	case kind == activation.GELU:
		root := exact.Near(math.Sqrt2 / 2)
		gate := erfSeries(z.Mul(root), n)
		gate.stretch(root, n)
		gate[0] = gate[0].Shift(1)
		return identity.mul(gate.scale(exact.Point(0.5), n), n)
	case kind == activation.GELUTanh:
		inner := series{z.PowInt(3), z.Square().Scale(3), z.Scale(3), one}.scale(exact.Point(activation.GELUCubic), 4)
		inner[0], inner[1] = inner[0].Add(z), inner[1].Shift(1)
		inner = inner.scale(exact.Near(2*activation.GELUScale), 4)
		return identity.mul(logisticSeries(inner[0], n).compose(inner, n), n)
	case kind == activation.ELU && z.Hi < 0:
		return expSeries(z, n).scale(exact.Point(p), n)
	case kind == activation.SELU && z.Hi < 0:
		return expSeries(z, n).scale(exact.Point(activation.SELUAlpha).Scale(activation.SELUScale), n)
	}
	// What is left is at most quadratic.
	return series{1: f.EncloseSlope(z), 2: f.EncloseCurvature(z).Scale(0.5)}
}

// logisticSeries uses σ(z) = (1 + tanh(z/2))/2.
func logisticSeries(z exact.Interval, n int) series {
	half := exact.Point(0.5)
	s := Tanh.expand(z.Scale(0.5), n)
	s.stretch(half, n)
	s[0] = s[0].Shift(1)
	return s.scale(half, n)
}
