package taylor

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

var (
	relu = Activation(op.ReLU.Func())
	// Abs is |z|.
	Abs = Activation(op.LeakyReLU.Func().WithParam(-1))
)

// Activation returns an activation as a Function.
func Activation(f op.Func) Function {
	switch f.Kind() {
	case op.Tanh:
		return Tanh
	case op.Sigmoid:
		return Function{expand: logisticSeries}
	case op.Sin:
		return Sin
	case op.Cos:
		return Cos
	case op.Exp:
		return Exp
	case op.Square:
		return WholePower(2)
	}
	kinks := f.Kinks()
	return Function{pieces: f.Pieces(), expand: func(z interval.Interval, n int) series {
		s := series{f.Enclose(z)}
		if n == 1 {
			return s
		}
		if slices.ContainsFunc(kinks, z.Contains) {
			s[1], s[2] = f.EncloseSlope(z), f.EncloseCurvature(z).Scale(0.5)
			for k := 3; k < n; k++ {
				s[k] = interval.Entire()
			}
			return s
		}
		smooth := smoothSeries(f, z, n)
		smooth[0] = s[0]
		return smooth
	}}
}

// smoothSeries expands an activation away from its kinks. The first coefficient may be left out.
func smoothSeries(f op.Func, z interval.Interval, n int) series {
	p, _ := f.Params()
	one := interval.Point(1)
	identity := series{z, one}
	switch kind := f.Kind(); {
	case kind == op.Softplus:
		return logisticSeries(z, n-1).integral(interval.Interval{}, n)
	case kind == op.SiLU:
		return identity.mul(logisticSeries(z, n), n)
	case kind == op.Swish:
		gate := logisticSeries(z.Scale(p), n)
		gate.stretch(interval.Point(p), n)
		return identity.mul(gate, n)
	case kind == op.GELU:
		root := interval.Near(math.Sqrt2 / 2)
		gate := erfSeries(z.Mul(root), n)
		gate.stretch(root, n)
		gate[0] = gate[0].Shift(1)
		return identity.mul(gate.scale(interval.Point(0.5), n), n)
	case kind == op.GELUTanh:
		inner := series{z.PowInt(3), z.Square().Scale(3), z.Scale(3), one}.scale(interval.Point(op.GELUCubic), 4)
		inner[0], inner[1] = inner[0].Add(z), inner[1].Shift(1)
		inner = inner.scale(interval.Near(2*op.GELUScale), 4)
		return identity.mul(logisticSeries(inner[0], n).compose(inner, n), n)
	case kind == op.ELU && z.Hi < 0:
		return expSeries(z, n).scale(interval.Point(p), n)
	case kind == op.SELU && z.Hi < 0:
		return expSeries(z, n).scale(interval.Point(op.SELUAlpha).Scale(op.SELUScale), n)
	}
	// What is left is at most quadratic.
	return series{1: f.EncloseSlope(z), 2: f.EncloseCurvature(z).Scale(0.5)}
}

// logisticSeries uses σ(z) = (1 + tanh(z/2))/2.
func logisticSeries(z interval.Interval, n int) series {
	half := interval.Point(0.5)
	s := Tanh.expand(z.Scale(0.5), n)
	s.stretch(half, n)
	s[0] = s[0].Shift(1)
	return s.scale(half, n)
}
