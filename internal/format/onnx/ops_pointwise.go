package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// pointwiseOperators returns the operators that work on each element alone.
func pointwiseOperators() map[string]operator {
	ops := map[string]operator{
		"Add":   pairwise(func(c *call, a, b term) (term, error) { return c.add(a, b), nil }),
		"Sub":   pairwise(func(c *call, a, b term) (term, error) { return c.subtract(a, b), nil }),
		"Mul":   pairwise((*call).multiply),
		"Div":   pairwise(quotient),
		"Mod":   pairwise(remainder),
		"Swish": unary(func(c *call, z term) (term, error) { return c.swish(z, c.float("alpha", 1)) }),
		"Pow":   pairwise((*call).power),
		"Sum":   variadic(func(c *call, a, b term) (term, error) { return c.add(a, b), nil }),
		"Mean":  {1, mean},
		"Max":   variadic((*call).larger),
		"Min":   variadic((*call).smaller),
		"Neg":   unary(func(_ *call, z term) (term, error) { return z.times(-1), nil }),
		"Log":   unary((*call).log),
		"Exp":   unary(func(c *call, z term) (term, error) { return c.exp(z), nil }),
		"Tanh":  unary(func(c *call, z term) (term, error) { return c.tanh(z), nil }),
		"Abs":   unary(func(c *call, z term) (term, error) { return c.hinge(z, -1, 1) }),
		"Erf":   unary(erf),
		"Sign":  unary(sign),
		"Gelu":  unary(gelu),
		"Selu":  unary(selu),
		"Celu":  unary(celu),
		"Clip":  {1, clip},

		"Reciprocal":  unary(func(c *call, z term) (term, error) { return c.divide(constant(1), z) }),
		"LeakyRelu":   unary(func(c *call, z term) (term, error) { return c.apply(op.LeakyReLU, z, c.float("alpha", 0.01)) }),
		"Elu":         unary(func(c *call, z term) (term, error) { return c.apply(op.ELU, z, c.float("alpha", 1)) }),
		"PRelu":       {2, prelu},
		"HardSigmoid": unary(hardSigmoid),

		"Greater":        comparison(func(c *call, a, b term) term { return c.exceeds(a, b, true) }),
		"GreaterOrEqual": comparison(func(c *call, a, b term) term { return c.exceeds(a, b, false) }),
		"Less":           comparison(func(c *call, a, b term) term { return c.exceeds(b, a, true) }),
		"LessOrEqual":    comparison(func(c *call, a, b term) term { return c.exceeds(b, a, false) }),
		"Equal":          {2, equal},
		"Not":            unary(func(_ *call, z term) (term, error) { return not(z), nil }),
		"IsNaN": {1, func(c *call) (*tensor, error) {
			return c.combine(typeBool, func(x []term) (term, error) { return c.isNaN(x[0]) }, c.args[0])
		}},
		"Where":  {3, where},
		"OneHot": {3, oneHot},

		"Cast":               {1, func(c *call) (*tensor, error) { return c.cast(dataType(c.integer("to", 0))) }},
		"CastLike":           {2, func(c *call) (*tensor, error) { return c.cast(c.args[1].dtype) }},
		"Identity":           {1, func(c *call) (*tensor, error) { return c.args[0], nil }},
		"Dropout":            {1, dropout},
		"BatchNormalization": {5, batchNormalization},
	}
	for name, kind := range plainActivations {
		if _, special := ops[name]; !special {
			ops[name] = unary(func(c *call, z term) (term, error) { return c.apply(kind, z) })
		}
	}
	for name, f := range map[string]func(float64) float64{"Sqrt": math.Sqrt, "Floor": math.Floor, "Ceil": math.Ceil} {
		ops[name] = unary(func(_ *call, z term) (term, error) {
			if name == "Sqrt" && sumsSquares(z) {
				return term{}, errNormalises
			}
			if !z.isConstant() {
				return term{}, errOnlyConstants
			}
			return constant(f(z.post)), nil
		})
	}
	return ops
}

// plainActivations are the operators that are an activation with no parameter.
var plainActivations = map[string]op.Kind{
	"Relu": op.ReLU, "Sigmoid": op.Sigmoid, "Tanh": op.Tanh, "Softplus": op.Softplus,
	"HardSwish": op.Hardswish, "Sin": op.Sin, "Cos": op.Cos, "Exp": op.Exp, "Mish": op.Mish,
}

var (
	errUsesBatchSize = errors.New("it computes with the size of the batch")
	errOnlyConstants = errors.New("it is no activation that plica has, and is read only on constants")
)

// arithmetic is combine for an operator that computes with its inputs' values.
func (c *call) arithmetic(dtype dataType, f func([]term) (term, error), args ...*tensor) (*tensor, error) {
	if slices.Contains(args, nil) {
		return nil, errors.New("one of its inputs is left out")
	}
	// Sizes are multiplied and divided on the way to a Reshape. Anything else would leak the stand-in.
	guard := args[0].dtype.isInteger() && c.node.op != "Mul" && c.node.op != "Div"
	return c.combine(dtype, func(x []term) (term, error) {
		if guard && slices.ContainsFunc(x, func(t term) bool { return t.isConstant() && countsRows(t.post) }) {
			return term{}, errUsesBatchSize
		}
		return f(x)
	}, args...)
}

func unary(f func(*call, term) (term, error)) operator {
	return operator{1, func(c *call) (*tensor, error) {
		return c.arithmetic(c.args[0].dtype, func(x []term) (term, error) { return f(c, x[0]) }, c.args[0])
	}}
}

func pairwise(f func(*call, term, term) (term, error)) operator {
	return operator{2, func(c *call) (*tensor, error) {
		a, b := c.args[0], c.args[1]
		// Before opset 7, an attribute could line the second input up with an inner axis.
		if axis := c.integer("axis", -1); c.integer("broadcast", 0) == 1 && axis >= 0 && axis+len(b.shape) < len(a.shape) {
			b = b.reshaped(slices.Concat(b.shape, slices.Repeat(shape{1}, len(a.shape)-axis-len(b.shape))))
		}
		return c.arithmetic(a.dtype, func(x []term) (term, error) { return f(c, x[0], x[1]) }, a, b)
	}}
}

func variadic(f func(*call, term, term) (term, error)) operator {
	return operator{1, func(c *call) (result *tensor, err error) {
		result = c.args[0]
		for i := 1; i < len(c.args) && err == nil; i++ {
			result, err = c.arithmetic(result.dtype, func(x []term) (term, error) { return f(c, x[0], x[1]) }, result, c.args[i])
		}
		return result, err
	}}
}

func comparison(f func(*call, term, term) term) operator {
	return operator{2, func(c *call) (*tensor, error) {
		return c.arithmetic(typeBool, func(x []term) (term, error) { return f(c, x[0], x[1]), nil }, c.args[:2]...)
	}}
}

func mean(c *call) (*tensor, error) {
	sum, err := variadic(func(c *call, a, b term) (term, error) { return c.add(a, b), nil }).run(c)
	if err != nil {
		return nil, err
	}
	return c.combine(sum.dtype, func(x []term) (term, error) { return x[0].over(float64(len(c.args))), nil }, sum)
}

func quotient(c *call, a, b term) (term, error) {
	y, err := c.divide(a, b)
	switch {
	case err != nil || !c.args[0].dtype.isInteger():
		return y, err
	case !y.isConstant():
		return term{}, errors.New("it divides integers that depend on the input")
	case y.post != math.Trunc(y.post) && (countsRows(a.post) || countsRows(b.post)):
		return term{}, errUsesBatchSize
	}
	return constant(math.Trunc(y.post)), nil
}

func remainder(c *call, a, b term) (term, error) {
	if !a.isConstant() || !b.isConstant() {
		return term{}, errOnlyConstants
	}
	r := math.Mod(a.post, b.post)
	if c.integer("fmod", 0) == 0 && r*b.post < 0 {
		r += b.post
	}
	return constant(r), nil
}

func (c *call) swish(z term, beta float64) (term, error) {
	if beta != 1 {
		return c.apply(op.Swish, z, beta)
	}
	return c.apply(op.SiLU, z)
}

func equal(c *call) (*tensor, error) {
	a, b := c.args[0], c.args[1]
	if a.texts != nil {
		a, b = b, a
	}
	if b.texts == nil {
		return c.combine(typeBool, func(x []term) (term, error) { return c.equal(x[0], x[1]) }, a, b)
	}
	return c.combine(typeBool, func(x []term) (term, error) { return c.level(x[0], b.texts[int(x[1].post)]) }, a, b.places())
}

func erf(c *call, z term) (term, error) {
	if z.isConstant() {
		return constant(math.Erf(z.post)), nil
	}
	return c.term(expr{kind: exprErf, a: z}), nil
}

func sign(c *call, z term) (term, error) {
	step := op.Heaviside.Func()
	return c.subtract(c.applyFunc(step, z), c.applyFunc(step, z.times(-1))), nil
}

func gelu(c *call, z term) (term, error) {
	switch form := c.text("approximate", "none"); form {
	case "none":
		return c.apply(op.GELU, z)
	case "tanh":
		return c.apply(op.GELUTanh, z)
	default:
		return term{}, fmt.Errorf("approximate is %q, not none or tanh", form)
	}
}

func selu(c *call, z term) (term, error) {
	alpha, gamma := c.float("alpha", float32(op.SELUAlpha)), c.float("gamma", float32(op.SELUScale))
	if c.near(alpha, op.SELUAlpha) && c.near(gamma, op.SELUScale) {
		return c.apply(op.SELU, z)
	}
	y, err := c.apply(op.ELU, z, alpha)
	return y.times(gamma), err
}

func celu(c *call, z term) (term, error) {
	alpha := c.float("alpha", 1)
	if !(alpha > 0) {
		return term{}, fmt.Errorf("alpha is %v, and must be above 0", alpha)
	}
	y, err := c.apply(op.ELU, z.over(alpha))
	return y.times(alpha), err
}

func prelu(c *call) (*tensor, error) {
	z, slope := c.args[0], c.args[1]
	if !slope.isConstant() {
		return nil, errors.New("its slope depends on the input")
	}
	if c.opset < 7 && len(slope.shape) == 1 { // It ran along the channels.
		slope = slope.alongChannels(len(z.shape))
	}
	return c.arithmetic(z.dtype, func(x []term) (term, error) { return c.apply(op.PReLU, x[0], x[1].post) }, z, slope)
}

// alongChannels lines a vector up with axis 1 of a tensor of the given rank.
func (t *tensor) alongChannels(rank int) *tensor {
	return t.reshaped(slices.Concat(t.shape, slices.Repeat(shape{1}, max(0, rank-2))))
}

func hardSigmoid(c *call, z term) (term, error) {
	return c.clip(z.times(c.float("alpha", 0.2)).plus(c.float("beta", 0.5)), 0, 1)
}

func clip(c *call) (*tensor, error) {
	lo, hi := c.arg(1), c.arg(2)
	if lo == nil {
		lo = scalar(c.float("min", -math.MaxFloat32))
	}
	if hi == nil {
		hi = scalar(c.float("max", math.MaxFloat32))
	}
	if !lo.isConstant() || !hi.isConstant() {
		return nil, errors.New("its ends depend on the input")
	}
	return c.arithmetic(c.args[0].dtype, func(x []term) (term, error) { return c.clip(x[0], x[1].post, x[2].post) }, c.args[0], lo, hi)
}

// cast rounds a constant as the graph says. A value that depends on the input stays a real number.
func (c *call) cast(to dataType) (*tensor, error) {
	t := c.args[0]
	format, toFloat := floatFormats[to]
	switch {
	case to == t.dtype:
		return t, nil
	case !t.isConstant() && t.terms[0].is(exprArgMax):
		if to == typeBool && !slices.Equal(t.terms[0].core.group.classes(), indexLabels(2)) {
			return nil, errors.New("it merges the classes into true and false")
		}
	case t.dtype == typeString || to.size() == 0:
		return nil, fmt.Errorf("it casts from type %d to type %d, and one of them is no number that plica reads", t.dtype, to)
	case t.isConstant() && t.dtype.isFloat() && toFloat:
		return c.view(t, t.shape, to, func(i int) float64 { return format.Round(t.number(i)) })
	case t.isConstant():
		return c.combine(to, func(x []term) (term, error) {
			switch v := x[0].post; {
			case toFloat && countsRows(v):
				return term{}, errUsesBatchSize
			case toFloat:
				return constant(format.Round(v)), nil
			case to == typeBool:
				return truth(v != 0), nil
			default:
				return constant(math.Trunc(v)), nil
			}
		}, t)
	case t.dtype == typeBool:
		return c.combine(to, func(x []term) (term, error) { return c.indicator(x[0]), nil }, t)
	case !toFloat && (t.dtype.isFloat() || to != typeInt64):
		return c.combine(to, func(x []term) (term, error) { return c.whole(x[0], to) }, t)
	}
	cast := t.reshaped(t.shape)
	cast.dtype = to
	return cast, nil
}

var errTraining = errors.New("it is in training mode: call eval() on the model before you export it")

func dropout(c *call) (*tensor, error) {
	if training := c.arg(2); training != nil && (training.shape.count() != 1 || training.at(0) != constant(0)) {
		return nil, errTraining
	}
	return c.args[0], nil
}

func batchNormalization(c *call) (*tensor, error) {
	if c.integer("training_mode", 0) != 0 || len(c.node.outputs) > 1 && c.node.outputs[1] != "" {
		return nil, errTraining
	}
	args := slices.Clone(c.args[:5])
	for i, t := range args[1:] {
		if err := t.checkFinite(); err != nil {
			return nil, err
		}
		if len(t.shape) == 1 {
			args[i+1] = t.alongChannels(len(args[0].shape))
		}
	}
	epsilon := c.float("epsilon", 1e-5)
	return c.combine(args[0].dtype, func(x []term) (term, error) {
		scale, shift, mean, variance := x[1].post, x[2].post, x[3].post, x[4].post
		return x[0].plus(-mean).times(scale / math.Sqrt(variance+epsilon)).plus(shift), nil
	}, args...)
}
