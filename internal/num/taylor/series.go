package taylor

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// Series holds the Taylor coefficients f⁽ᵏ⁾(z)/k! for every z in an interval. A coefficient is
// unbounded if Taylor's theorem does not hold to its order there.
type Series [MaxDegree + 2]interval.Interval

// expansion returns at least the first n coefficients of a function.
type expansion func(z interval.Interval, n int) Series

// The elementary functions.
var (
	Exp   = Function{expand: expSeries}
	Log   = Function{expand: logSeries}
	Sqrt  = Function{expand: powerSeries(interval.Point(0.5), interval.Sqrt)}
	Sin   = Function{expand: waveSeries(interval.Sin, interval.Cos, -1)}
	Cos   = Function{expand: waveSeries(interval.Cos, minusSin, -1)}
	Tan   = Function{expand: tangentSeries(interval.Tan, 1)}
	Sinh  = Function{expand: waveSeries(interval.Sinh, interval.Cosh, 1)}
	Cosh  = Function{expand: waveSeries(interval.Cosh, interval.Sinh, 1)}
	Tanh  = Function{expand: tangentSeries(interval.Tanh, -1)}
	Asin  = Function{expand: arcSeries(interval.Asin, 1, 1, -1, -0.5)}
	Acos  = Function{expand: arcSeries(interval.Acos, -1, 1, -1, -0.5)}
	Atan  = Function{expand: arcSeries(interval.Atan, 1, 1, 1, -1)}
	Asinh = Function{expand: arcSeries(interval.Asinh, 1, 1, 1, -0.5)}
	Acosh = Function{expand: arcSeries(interval.Acosh, 1, -1, 1, -0.5)}
	Atanh = Function{expand: arcSeries(interval.Atanh, 1, 1, -1, -1)}
	Erf   = Function{expand: erfSeries}
)

func minusSin(z interval.Interval) interval.Interval { return interval.Sin(z).Neg() }

// WholePower returns zᵖ.
func WholePower(p int) Function {
	return Function{expand: func(z interval.Interval, n int) (s Series) {
		binomial := interval.Point(1)
		for k := 0; k < n && !binomial.IsZero(); k++ {
			s[k] = z.PowInt(p - k).Mul(binomial)
			binomial = over(binomial.Scale(float64(p-k)), k+1)
		}
		return s
	}}
}

// Power returns zᵖ for z ≥ 0.
func Power(p interval.Interval) Function {
	return Function{expand: powerSeries(p, func(z interval.Interval) interval.Interval { return interval.Pow(z, p) })}
}

func over(x interval.Interval, k int) interval.Interval {
	if k&(k-1) == 0 {
		return x.Scale(1 / float64(k))
	}
	return x.Div(interval.Point(float64(k)))
}

// Stretch turns the series of f(z) into that of f(factor·t).
func (s *Series) Stretch(factor interval.Interval, n int) {
	power := factor
	for k := 1; k < n; k++ {
		s[k], power = s[k].Mul(power), power.Mul(factor)
	}
}

// Integral returns the series that starts with value and whose derivative is s.
func (s Series) Integral(value interval.Interval, n int) Series {
	result := Series{value}
	for k := 1; k < n; k++ {
		result[k] = over(s[k-1], k)
	}
	return result
}

// Scale returns the series of factor·f(z).
func (s Series) Scale(factor interval.Interval, n int) Series {
	for k := range n {
		s[k] = s[k].Mul(factor)
	}
	return s
}

// Mul returns the series of a product.
func (s Series) Mul(t Series, n int) (product Series) {
	for i := range n {
		for j := 0; i+j < n && !s[i].IsZero(); j++ {
			product[i+j] = product[i+j].Add(s[i].Mul(t[j]))
		}
	}
	return product
}

// Compose returns the series of f(g(z)), where s is that of f at g(z).
func (s Series) Compose(g Series, n int) Series {
	g[0] = interval.Interval{}
	sum := Series{s[n-1]}
	for k := n - 2; k >= 0; k-- {
		sum = sum.Mul(g, n)
		sum[0] = s[k]
	}
	return sum
}

func expSeries(z interval.Interval, n int) Series {
	s := Series{interval.Exp(z)}
	for k := 1; k < n; k++ {
		s[k] = over(s[k-1], k)
	}
	return s
}

var inverse = WholePower(-1)

func logSeries(z interval.Interval, n int) Series {
	return inverse.expand(z, n-1).Integral(interval.Log(z), n)
}

func powerSeries(p interval.Interval, value func(interval.Interval) interval.Interval) expansion {
	return func(z interval.Interval, n int) Series {
		s, binomial := Series{value(z)}, interval.Point(1)
		power := s[0]
		for k := 1; k < n; k++ {
			if z.Lo > 0 {
				power = power.Div(z)
			} else {
				power = interval.Pow(z, p.Shift(float64(-k)))
			}
			binomial = over(binomial.Mul(p.Shift(float64(1-k))), k)
			s[k] = power.Mul(binomial)
		}
		return s
	}
}

// waveSeries expands a solution of y″ = sign·y.
func waveSeries(value, slope func(interval.Interval) interval.Interval, sign float64) expansion {
	return func(z interval.Interval, n int) Series {
		s := Series{value(z)}
		if n > 1 {
			s[1] = slope(z)
		}
		for k := 2; k < n; k++ {
			s[k] = over(s[k-2].Scale(sign), k*(k-1))
		}
		return s
	}
}

// tangentSeries expands a solution of y′ = 1 + sign·y².
func tangentSeries(value func(interval.Interval) interval.Interval, sign float64) expansion {
	return func(z interval.Interval, n int) Series {
		s := Series{value(z)}
		s[1] = s[0].Square().Scale(sign).Shift(1)
		for k := 1; k+1 < n; k++ {
			var square interval.Interval
			for i := 0; 2*i < k; i++ {
				square = square.Add(s[i].Mul(s[k-i]))
			}
			square = square.Add(square)
			if k%2 == 0 {
				square = square.Add(s[k/2].Square())
			}
			if s[k+1] = over(square, k+1); sign < 0 {
				s[k+1] = s[k+1].Neg()
			}
		}
		return s
	}
}

// arcSeries expands a function whose derivative is sign·qᵖ, where q = a + b·z² and p is −1 or −½.
func arcSeries(value func(interval.Interval) interval.Interval, sign, a, b, p float64) expansion {
	return func(z interval.Interval, n int) Series {
		q := z.Square().Scale(b).Shift(a)
		slope := Series{q.Inv().Scale(sign)}
		if p != -1 {
			slope[0] = interval.Sqrt(q).Inv().Scale(sign)
		}
		for k := 1; k < n-1; k++ { // from q·y′ = p·q′·y
			sum := slope[k-1].Mul(z).Scale(2 * b * (p - float64(k-1)))
			if k > 1 {
				sum = sum.Add(slope[k-2].Scale(b * (2*p - float64(k-2))))
			}
			slope[k] = over(sum.Div(q), k)
		}
		return slope.Integral(value(z), n)
	}
}

func erfSeries(z interval.Interval, n int) Series {
	slope := Series{interval.Exp(z.Square().Neg()).Mul(interval.Near(2 / math.SqrtPi))}
	for k := 1; k < n-1; k++ { // from y′ = −2z·y
		sum := slope[k-1].Mul(z)
		if k > 1 {
			sum = sum.Add(slope[k-2])
		}
		slope[k] = over(sum.Scale(-2), k)
	}
	return slope.Integral(interval.Erf(z), n)
}
