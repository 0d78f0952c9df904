package op

import "math"

// Constants in the definitions. SELU's two and GELUCubic mean the nearest float64, as a weight does;
// GELUScale means the real number √(2/π).
const (
	SELUScale float64 = 1.0507009873554804934193349852946
	SELUAlpha float64 = 1.6732632423543772848170429916717
	GELUCubic float64 = 0.044715
	GELUScale         = math.Sqrt2 / math.SqrtPi
)

type curve func(z float64, f Func) float64

type family struct {
	name         string
	defaults     []float64 // PyTorch's
	value, slope curve
}

var families = [...]family{
	Identity:  {"identity", nil, func(z float64, _ Func) float64 { return z }, constant(1)},
	ReLU:      {"relu", nil, func(z float64, _ Func) float64 { return max(z, 0) }, leakySlope},
	LeakyReLU: {"leaky_relu", []float64{0.01}, leaky, leakySlope},
	PReLU:     {"prelu", []float64{0.25}, leaky, leakySlope},
	Clip:      {"clip", []float64{-1, 1}, func(z float64, f Func) float64 { return min(max(z, f.p), f.q) }, clipSlope},
	Heaviside: {"heaviside", nil, plain(heaviside), constant(0)},
	Sigmoid:   {"sigmoid", nil, plain(logistic), plain(logisticSlope)},
	Tanh:      {"tanh", nil, plain(math.Tanh), func(z float64, _ Func) float64 { return 4 * logisticSlope(2*z) }},
	Softplus:  {"softplus", nil, plain(softplus), plain(logistic)},
	GELU:      {"gelu", nil, func(z float64, _ Func) float64 { return z * normalCDF(z) }, plain(geluSlope)},
	GELUTanh:  {"gelu_tanh", nil, func(z float64, _ Func) float64 { return z * logistic(geluGate(z)) }, plain(geluTanhSlope)},
	SiLU:      {"silu", nil, func(z float64, _ Func) float64 { return z * logistic(z) }, plain(siluSlope)},
	Swish: {"swish", []float64{1},
		func(z float64, f Func) float64 { return z * logistic(f.p*z) },
		func(z float64, f Func) float64 { return siluSlope(f.p * z) }},
	ELU: {"elu", []float64{1},
		func(z float64, f Func) float64 { return elu(z, f.p) },
		func(z float64, f Func) float64 { return eluSlope(z, f.p) }},
	SELU: {"selu", nil,
		func(z float64, _ Func) float64 { return SELUScale * elu(z, SELUAlpha) },
		func(z float64, _ Func) float64 { return SELUScale * eluSlope(z, SELUAlpha) }},
	Hardswish: {"hardswish", nil, plain(hardswish), plain(hardswishSlope)},
	Sin:       {"sin", nil, plain(math.Sin), plain(math.Cos)},
	Cos:       {"cos", nil, plain(math.Cos), func(z float64, _ Func) float64 { return -math.Sin(z) }},
	Exp:       {"exp", nil, plain(math.Exp), plain(math.Exp)},
	Square:    {"square", nil, func(z float64, _ Func) float64 { return z * z }, func(z float64, _ Func) float64 { return 2 * z }},
}

func plain(g func(float64) float64) curve { return func(z float64, _ Func) float64 { return g(z) } }

func constant(c float64) curve { return func(float64, Func) float64 { return c } }

func leaky(z float64, f Func) float64 {
	if z < 0 {
		return f.p * z
	}
	return z
}

func leakySlope(z float64, f Func) float64 {
	if z > 0 {
		return 1
	}
	return f.p
}

func clipSlope(z float64, f Func) float64 {
	if f.p < z && z <= f.q {
		return 1
	}
	return 0
}

func heaviside(z float64) float64 {
	switch {
	case z >= 0:
		return 1
	case z < 0:
		return 0
	}
	return z
}

func logistic(z float64) float64 {
	e := math.Exp(-math.Abs(z))
	if z < 0 {
		return e / (1 + e)
	}
	return 1 / (1 + e)
}

func logisticSlope(z float64) float64 {
	e := math.Exp(-math.Abs(z))
	return e / ((1 + e) * (1 + e))
}

func softplus(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }

func normalCDF(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func geluSlope(z float64) float64 { return normalCDF(z) + z*math.Exp(-z*z/2)*GELUScale/2 }

// geluGate is 2u in gelu_tanh(z) = z·(1 + tanh u)/2 = z·logistic(2u), which does not cancel for z < 0.
func geluGate(z float64) float64 { return 2 * GELUScale * z * (1 + GELUCubic*z*z) }

func geluTanhSlope(z float64) float64 {
	gate := geluGate(z)
	if math.IsInf(gate, 0) {
		return logistic(gate)
	}
	return logistic(gate) + z*logisticSlope(gate)*2*GELUScale*(1+3*GELUCubic*z*z)
}

func siluSlope(z float64) float64 { return logistic(z) + z*logisticSlope(z) }

func elu(z, alpha float64) float64 {
	if z > 0 {
		return z
	}
	return alpha * math.Expm1(z)
}

func eluSlope(z, alpha float64) float64 {
	if z > 0 {
		return 1
	}
	return alpha * math.Exp(z)
}

func hardswish(z float64) float64 {
	switch {
	case z <= -3:
		return 0
	case z >= 3:
		return z
	}
	return z * (z + 3) / 6
}

func hardswishSlope(z float64) float64 {
	switch {
	case z <= -3:
		return 0
	case z > 3:
		return 1
	}
	return z/3 + 0.5
}
