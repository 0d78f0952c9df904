package bound

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestRoughIntervalsHoldEachCornerAndStayClose(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 500 {
		g := randomGraph(random, 2, linearKinds)
		x := []float64{random.NormFloat64(), random.NormFloat64()}
		reach := []float64{0, 1e-9, 1, math.Inf(1)}[trial%4]
		domain := Domain{Lo: x, Hi: []float64{x[0] + reach, x[1]}}
		rough, plain := g.RoughIntervals(domain)[0], g.Intervals(domain)[0]
		_, values := rationalTrace(g, x)
		if value, _ := values[g.outputs[0]].Float64(); value < rough.Lo || value > rough.Hi {
			t.Fatalf("UNSOUND: %v does not hold %v", rough, value)
		}
		if room := 1e-6 * (1 + plain.Mag()); rough.Lo > plain.Lo || rough.Hi < plain.Hi || rough.Width() > plain.Width()+room {
			t.Fatalf("the rough interval is %v, and the plain one %v", rough, plain)
		}
	}
}
