package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var mishRules = family{
	name:         "mish",
	formula:      "z·tanh(softplus(z))",
	since:        2,
	value:        func(_ Func, z float64) float64 { return z * mishGate(z) },
	slope:        mishSlope,
	enclose:      mishShapes.enclose,
	bends:        mishShapes.bends,
	series:       narrowed(mishShapes.enclose, mishSeries),
	float32Error: accuracy{ofValue: 11}.bound,
	traits:       straightens,
}

var mishShapes = gatedShapes(mishGateJet,
	[]float64{-1.1924312145154952},
	[]float64{-2.256376396360793, 1.4905711794854284},
	[]float64{-3.2673378465204044, -0.08793443131491421, 2.114842563020877})

// MishSaturation is where Mish's gate is within 2·exp(−40) of 1, which is under a last place of a float64.
const MishSaturation = 20

// mishGate uses tanh(log(1 + e)) = n/(n + 2), where e = exp z and n = e·(e + 2). Nothing in it cancels.
func mishGate(z float64) float64 {
	e := math.Exp(min(z, MishSaturation))
	n := float64(e * (e + 2))
	return n / (n + 2)
}

func mishSlope(_ Func, z float64) float64 {
	z = min(z, MishSaturation+2) // The slope comes as near to 1 a little later.
	e := math.Exp(z)
	n := e * (e + 2)
	return (n + z*(4*e*(1+e)/(n+2))) / (n + 2)
}

// mishGateJet uses g′ = (1 − g²)·σ and g″ = g′·(1 − σ − 2gσ). It works from exp(−|z|), which cannot overflow.
func mishGateJet(z interval.Interval) jet {
	var gate, rest, sigma interval.Interval // rest is 1 − gate
	if z.Hi <= 0 {
		e := interval.Exp(z)
		n := e.Mul(e.Shift(2))
		gate, rest = n.Div(n.Shift(2)), interval.Point(2).Div(n.Shift(2))
		sigma = e.Div(e.Shift(1))
	} else {
		w := interval.Exp(z.Neg())
		twiceSquare := w.Square().Scale(2)
		rest = twiceSquare.Div(twiceSquare.Add(w.Scale(2)).Shift(1))
		gate = rest.Neg().Shift(1)
		sigma = w.Shift(1).Inv()
	}
	slope := rest.Mul(gate.Shift(1)).Mul(sigma)
	turning := sigma.Mul(gate.Scale(2).Shift(1)).Neg().Shift(1)
	return jet{gate, slope, slope.Mul(turning)}
}

func mishSeries(f Func, z interval.Interval, n int) taylor.Series {
	inner := softplusSeries(f, z, n)
	return gatedSeries(z, taylor.Tanh.Expand(inner[0], n).Compose(inner, n), n)
}
