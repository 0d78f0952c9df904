package region

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/plica-nn/plica"
)

func randomDomain(t testing.TB, r *rand.Rand, activation string, scale func() float64, widths ...int) *Domain {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	f, err := plica.ParseActivation(activation)
	check(err)
	var layers []plica.Layer
	for k, width := range widths[1:] {
		a, b := make([][]float64, width), make([]float64, width)
		for i := range a {
			for range widths[k] {
				a[i] = append(a[i], scale()*r.NormFloat64()*math.Sqrt(2/float64(widths[k])))
			}
			b[i] = scale() * r.NormFloat64() / 4
		}
		if k == len(widths)-2 {
			f = plica.Identity
		}
		l, err := plica.NewLayer(a, b, f)
		check(err)
		layers = append(layers, l)
	}
	net, err := plica.NewNetwork(layers...)
	check(err)
	box := make(plica.Box, widths[0])
	for k := range box {
		box[k] = plica.Side{Min: -0.7, Max: 1.1}
	}
	d, err := Over(net.Model(), box)
	check(err)
	return d
}

func one() float64 { return 1 }

// Every sign rests on these bounds. The sides are random, since the bounds hold for any pattern.
func TestRowErrorsAreBounded(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 8))
		scale := []func() float64{
			one,
			func() float64 { return math.Ldexp(1, r.IntN(40)-20) },
			func() float64 { return float64(oneIf(r.IntN(30) == 0)) }, // The sparse loop takes these.
			func() float64 { return 0x1p-300 },
			func() float64 { return 0x1p+300 },
		}[seed%5]
		activation := []string{"relu", "prelu:-3", "clip:-0.3:0.7"}[seed%3]
		n := newNetwork(randomDomain(t, r, activation, scale, 1+int(seed%4), 50, 53, 49, 9, 5, 2))
		for k := 1; k < len(n.stages); k++ {
			n.load(k)
			checkRowErrors(t, &n, k)
			f := &n.frames[k]
			above := make([]bool, len(f.size))
			for unit := range above {
				above[unit] = r.IntN(2) == 0
			}
			for i, g := range n.stages[k].gates {
				f.side[i] = uint8(oneIf(above[g.unit] && (g.at <= 0 || r.IntN(2) == 0)))
			}
		}
	}
}

func checkRowErrors(t *testing.T, n *network, k int) {
	t.Helper()
	f, joint := &n.frames[k], 0.0
	for unit, bound := range f.err {
		if math.IsInf(bound, 1) {
			continue
		}
		exact, row := n.exactRow(k, unit).rationals(), f.row(make([]float64, len(n.scratch)), unit)
		total, atOnes := new(big.Rat), new(big.Rat)
		for c, v := range row {
			miss := difference(new(big.Rat).SetFloat64(v), exact[c])
			atOnes.Add(atOnes, miss)
			total.Add(total, miss.Abs(miss))
		}
		if !(nearest(total) <= bound) {
			t.Fatalf("stage %d, unit %d: the error is %v, above its bound %v", k, unit, nearest(total), bound)
		}
		joint = math.Hypot(joint, nearest(atOnes))
	}
	if joint > f.jointErr {
		t.Fatalf("stage %d: the joint error is %v, above its bound %v", k, joint, f.jointErr)
	}
}

func TestWideStagesAgreeWithThePlainLoop(t *testing.T) {
	for seed := range uint64(6) {
		activation, axes := []string{"relu", "leaky_relu:0.1", "clip:-2:0.7"}[seed%3], 1+int(seed%2)
		var patterns [2][]string
		for plain := range patterns {
			d := randomDomain(t, rand.New(rand.NewPCG(seed, 9)), activation, one, axes, 48, []int{50, 4}[axes-1], 3, 1)
			if d.stages[2].norms == nil {
				t.Fatal("the second layer is not wide")
			}
			for k := 0; k < len(d.stages) && plain == 1; k++ {
				d.stages[k].norms, d.stages[k].weights = nil, nil
			}
			patterns[plain], _ = collect(t.Context(), d, nil, (*walker).pattern)
		}
		if len(patterns[0]) < 40 || !slices.Equal(patterns[0], patterns[1]) {
			t.Errorf("seed %d: %d regions differ from the plain loop's %d", seed, len(patterns[0]), len(patterns[1]))
		}
	}
}

func TestSpectralNormIsATightBound(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 10))
	for range 20 {
		rows, cols, scale := 1+r.IntN(60), 1+r.IntN(60), math.Ldexp(1, r.IntN(80)-40)
		a := make([]float64, rows*cols)
		for i := range a {
			a[i] = scale * r.NormFloat64()
		}
		var svd mat.SVD
		svd.Factorize(mat.NewDense(rows, cols, a), mat.SVDNone)
		if got, want := spectralNorm(a, cols, 3), svd.Values(nil)[0]; !(want <= got && got <= 1.3*want) {
			t.Errorf("%d × %d: the bound is %v, and the norm %v", rows, cols, got, want)
		}
	}
}

// Exact arithmetic is a thousand times slower, so a generic network must hardly ever need it.
func TestGenericNetworksStayInFloats(t *testing.T) {
	for _, widths := range [][]int{{1, 64, 64, 64, 64, 64, 64, 64, 64, 64, 64, 1}, {2, 48, 24, 24, 1}, {3, 12, 12, 12, 1}, {4, 10, 10, 1}, {7, 7, 5, 1}} {
		w := newWalker(t.Context(), randomDomain(t, rand.New(rand.NewPCG(1, 11)), "relu", one, widths...))
		w.pause = func() bool { return false }
		regions, slow := w.visit(""), w.exactRows
		if s, ok := w.shape.(*witnesses); ok {
			slow += s.program.exacts
		}
		if regions < 100 || slow > 0 {
			t.Errorf("%v: %d regions took %d exact steps", widths, regions, slow)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	for _, widths := range [][]int{{2, 128, 128, 128, 128, 128, 128, 1}, {3, 32, 32, 32, 32, 1}, {4, 26, 26, 26, 1}, {8, 10, 10, 1}} {
		b.Run(fmt.Sprintf("%d-%dx%d-1", widths[0], widths[1], len(widths)-2), func(b *testing.B) {
			d, regions := randomDomain(b, rand.New(rand.NewPCG(1, 12)), "relu", one, widths...), int64(0)
			for b.Loop() {
				tally, err := d.Count(b.Context(), nil)
				if err != nil {
					b.Fatal(err)
				}
				regions += tally.Regions
			}
			b.ReportMetric(float64(regions)/b.Elapsed().Seconds(), "regions/s")
		})
	}
}
