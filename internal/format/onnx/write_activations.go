package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// activate applies one kind of activation, whose parameters may differ from unit to unit.
func (w *writer) activate(z string, funcs []op.Func) string {
	p := mapped(funcs, func(f op.Func) float64 { p, _ := f.Params(); return p })
	q := mapped(funcs, func(f op.Func) float64 { _, q := f.Params(); return q })
	shared := !slices.ContainsFunc(funcs, func(f op.Func) bool { return f != funcs[0] })
	halfOfOnePlus := func(gate string) string {
		return w.node("Mul", w.node("Mul", z, w.node("Add", gate, w.scalar(1))), w.scalar(0.5))
	}
	switch kind := funcs[0].Kind(); kind {
	case op.LeakyReLU, op.PReLU:
		if shared && kind == op.LeakyReLU {
			return w.nodeWithAlpha("LeakyRelu", p[0], z)
		}
		return w.node("PRelu", z, w.vector("slope", p))
	case op.Clip:
		if shared {
			return w.node("Clip", z, w.scalar(p[0]), w.scalar(q[0]))
		}
		return w.node("Min", w.node("Max", z, w.vector("min", p)), w.vector("max", q))
	case op.ELU:
		if shared {
			return w.nodeWithAlpha("Elu", p[0], z)
		}
		positive := w.node("Greater", z, w.scalar(0))
		return w.node("Where", positive, z, w.node("Mul", w.node("Elu", z), w.vector("alpha", p)))
	case op.Heaviside:
		return w.toFloat(w.node("GreaterOrEqual", z, w.scalar(0)))
	case op.GELU:
		return halfOfOnePlus(w.node("Erf", w.node("Div", z, w.scalar(math.Sqrt2))))
	case op.GELUTanh:
		cubic := w.node("Add", z, w.node("Mul", w.node("Mul", z, w.node("Mul", z, z)), w.scalar(op.GELUCubic)))
		return halfOfOnePlus(w.node("Tanh", w.node("Mul", cubic, w.scalar(op.GELUScale))))
	case op.SiLU:
		return w.node("Mul", z, w.node("Sigmoid", z))
	case op.Swish:
		return w.node("Mul", z, w.node("Sigmoid", w.node("Mul", z, w.vector("beta", p))))
	case op.SELU:
		return w.node("Selu", z)
	case op.Hardswish:
		return w.node("Mul", z, w.nodeWithAlpha("HardSigmoid", 1.0/6, z))
	case op.Mish: // The operator of that name came with opset 18.
		return w.node("Mul", z, w.node("Tanh", w.node("Softplus", z)))
	case op.Square:
		return w.node("Mul", z, z)
	default:
		for operator, plain := range plainActivations {
			if plain == kind {
				return w.node(operator, z)
			}
		}
		w.fail(fmt.Errorf("ONNX has no operator for %v", kind))
		return z
	}
}
