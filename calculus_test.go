package plica_test

import (
	"math"
	"math/big"
	"math/bits"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
)

// chainable returns three networks, each of which can feed the next.
func (g generator) chainable() (f, h, k *plica.Network) {
	a, b := g.width(), g.width()
	return g.anyDepth(g.width(), a), g.anyDepth(a, b), g.anyDepth(b, g.width())
}

func (g generator) point(net *plica.Network) vector { return rats(g.numbers(net.Inputs())...) }

func TestChainLaws(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		g.mixed = true
		f, h, k := g.chainable()
		chain, x := must(plica.Chain(f, h, k)), g.point(f)
		wantExactly(t, "the chain", realise(chain, x), realise(k, realise(h, realise(f, x))))
		wantCount(t, "L", chain.Depth(), f.Depth()+h.Depth()+k.Depth())
		wantCount(t, "M", chain.Weights(), f.Weights()+h.Weights()+k.Weights())
		wantSame(t, "grouped left", chain, must(plica.Chain(must(plica.Chain(f, h)), k)))
		wantSame(t, "grouped right", chain, must(plica.Chain(f, must(plica.Chain(h, k)))))
	})
}

func TestConcatenationLaws(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		g.mixed, g.dyadic = true, true
		f, h, k := g.chainable()
		fused, exact, err := plica.Concatenate(f, h, k)
		if err != nil || !exact {
			t.Fatalf("small dyadic weights gave exact = %v and the error %v", exact, err)
		}
		x := g.point(f)
		wantExactly(t, "the concatenation", realise(fused, x), realise(k, realise(h, realise(f, x))))
		wantCount(t, "L", fused.Depth(), f.Depth()+h.Depth()+k.Depth()-2)
		wantSame(t, "grouped left", fused, mustRounding(plica.Concatenate(mustRounding(plica.Concatenate(f, h)), k)))
		wantSame(t, "grouped right", fused, mustRounding(plica.Concatenate(f, mustRounding(plica.Concatenate(h, k)))))
	})
}

func TestConcatenationSaysWhenItRounded(t *testing.T) {
	forSeeds(t, 60, func(t *testing.T, g generator) {
		f := g.network(g.width(), 1+g.IntN(2), 1)
		g.dyadic = g.IntN(2) == 0
		h := g.network(f.Outputs(), 1, 1)
		fused, exact, err := plica.Concatenate(f, h)
		x := g.point(f)
		got, want := realise(must(fused, err), x), realise(h, realise(f, x))
		if wantNear(t, "the concatenation", floatsOf(got), floatsOf(want)); exact {
			wantExactly(t, "a concatenation that claims to be exact", got, want)
		}
	})
	for _, c := range []struct {
		inner, outer, bias float64
		exact              bool
	}{
		{0.1, 0.5, 0, true}, {0.1, 3, 0, false}, {1, 1, 0x1p-52, true}, {1, 1, 0x1p-53, false}, {0x1p-60, 1, 1, false},
		{0x1p-537, 0x1p-537, 0, true}, {0x1p-600, 0x1p-600, 0, false}, {0x1.00000001p-500, 0x1.00000001p-520, 0, false},
	} {
		inner := must(plica.NewAffine([][]float64{{c.inner}}, []float64{c.inner}))
		if _, exact, err := plica.Concatenate(inner, must(plica.NewAffine([][]float64{{c.outer}}, []float64{c.bias}))); err != nil || exact != c.exact {
			t.Errorf("%+v gave exact = %v and the error %v", c, exact, err)
		}
	}
}

func TestSparseConcatenationLaws(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		f, h, k := g.chainable()
		joined, x := must(plica.SparseConcatenate(f, h)), g.point(f)
		wantExactly(t, "the concatenation", realise(joined, x), realise(h, realise(f, x)))
		wantCount(t, "L", joined.Depth(), f.Depth()+h.Depth())
		wantAtMost(t, "M", joined.Weights(), 2*f.Weights()+2*h.Weights())
		wantOnlyReLU(t, joined)
		wantSame(t, "through the identity", joined, mustRounding(plica.Concatenate(f, must(plica.NewIdentity(f.Outputs(), 2)), h)))
		wantSame(t, "grouped", must(plica.SparseConcatenate(joined, k)), must(plica.SparseConcatenate(f, must(plica.SparseConcatenate(h, k)))))
		wantSame(t, "all at once", must(plica.SparseConcatenate(joined, k)), must(plica.SparseConcatenate(f, h, k)))
	})
}

func TestParallelAndStackLaws(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		g.mixed = true
		inputs, shared := g.width(), g.IntN(2) == 0
		join := plica.Stack[*plica.Network]
		if shared {
			join = plica.Parallel
		}
		var nets []*plica.Network
		var x, want vector
		for range 3 {
			if !shared {
				inputs = g.width()
			}
			net := g.anyDepth(inputs, g.width())
			if !shared || x == nil {
				x = append(x, g.point(net)...)
			}
			nets, want = append(nets, net), append(want, realise(net, x[len(x)-inputs:])...)
		}
		all := must(join(nets...))
		wantExactly(t, "the outputs", realise(all, x), want)
		wantCount(t, "L", all.Depth(), max(nets[0].Depth(), nets[1].Depth(), nets[2].Depth()))
		weights := 0
		for _, net := range nets {
			weights += net.Weights() + (all.Depth()-net.Depth())*net.Outputs()
		}
		wantCount(t, "M", all.Weights(), weights)
		wantSame(t, "grouped left", all, must(join(must(join(nets[:2]...)), nets[2])))
		wantSame(t, "grouped right", all, must(join(nets[0], must(join(nets[1:]...)))))
	})
}

func TestRewritingKeepsTheFunction(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		g.mixed = g.IntN(2) == 0
		net, extra := g.anyDepth(g.width(), g.width()), g.IntN(3)
		padded, x := must(plica.Pad(net, net.Depth()+extra)), g.point(net)
		wantExactly(t, "the padded network", realise(padded, x), realise(net, x))
		wantCount(t, "its L", padded.Depth(), net.Depth()+extra)
		wantCount(t, "its M", padded.Weights(), net.Weights()+extra*net.Outputs())

		paired := must(plica.ReLUPairs(padded))
		wantExactly(t, "the paired network", realise(paired, x), realise(net, x))
		wantCount(t, "its L", paired.Depth(), padded.Depth())
		wantCount(t, "its identity units", hiddenUnits(paired, plica.Identity), 0)
		wantAtMost(t, "its M", paired.Weights(), 4*padded.Weights())
		if !g.mixed {
			wantOnlyReLU(t, paired)
			wantSame(t, "collapsing the padding", net, mustRounding(plica.Collapse(padded)))
			wantSame(t, "there and back", net, must(plica.Realize(must(plica.Realize(net, plica.Tanh)), plica.ReLU)))
		}

		choice := []int{g.IntN(net.Outputs()), g.IntN(net.Outputs())}
		chosen, y := must(plica.Select(net, choice...)), realise(net, x)
		wantExactly(t, "the chosen outputs", realise(chosen, x), vector{y[choice[0]], y[choice[1]]})
		wantCount(t, "their L", chosen.Depth(), net.Depth())
	})
}

func TestIdentityActivationsCollapseToOneAffineMap(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, g generator) {
		g.dyadic = true
		net := g.anyDepth(g.width(), g.width())
		linear := must(plica.Realize(net, plica.Identity))
		if !slices.Equal(must(plica.Flatten(linear)), must(plica.Flatten(net))) {
			t.Error("Realize changed the weights")
		}
		affine, x := mustRounding(plica.Collapse(linear)), g.point(net)
		wantCount(t, "L", affine.Depth(), 1)
		wantExactly(t, "the affine map", realise(affine, x), realise(linear, x))
	})
}

func TestCombinationLaws(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		g.mixed = true
		n, inputs, outputs := 1+g.IntN(7), g.width(), 1+g.IntN(3)
		nets, weights, x := make([]*plica.Network, n), g.numbers(n), rats(g.numbers(inputs)...)
		columns := make([]vector, outputs)
		for i := range nets {
			nets[i] = g.anyDepth(inputs, outputs)
			for k, y := range realise(nets[i], x) {
				columns[k] = append(columns[k], y)
			}
		}
		each := func(reduce func(vector) *big.Rat) (want vector) {
			for _, column := range columns {
				want = append(want, reduce(column))
			}
			return want
		}
		weighted := func(weights ...float64) vector {
			return each(func(column vector) *big.Rat {
				sum := rat(0)
				for i, y := range column {
					sum = plus(sum, times(y, rat(weights[i%len(weights)])))
				}
				return sum
			})
		}
		parallel, sum := must(plica.Parallel(nets...)), must(plica.Sum(nets...))
		wantExactly(t, "the sum", realise(sum, x), weighted(1))
		wantCount(t, "its L", sum.Depth(), parallel.Depth()+1)
		wantCount(t, "its M", sum.Weights(), parallel.Weights()+n*outputs)
		wantExactly(t, "the combination", realise(must(plica.Combine(weights, nets...)), x), weighted(weights...))
		mean, exact, err := plica.Mean(nets...)
		wantExactly(t, "the mean", realise(must(mean, err), x), weighted(1/float64(n)))
		if want := rat(1/float64(n)).Cmp(big.NewRat(1, int64(n))) == 0; exact != want {
			t.Errorf("the mean of %d has exact = %v", n, exact)
		}

		largest := must(plica.Max(nets...))
		wantExactly(t, "the max", realise(largest, x), each(func(v vector) *big.Rat { return slices.MaxFunc(v, (*big.Rat).Cmp) }))
		wantExactly(t, "the min", realise(must(plica.Min(nets...)), x), each(func(v vector) *big.Rat { return slices.MinFunc(v, (*big.Rat).Cmp) }))
		wantCount(t, "its L", largest.Depth(), parallel.Depth()+bits.Len(uint(n-1))+1)
		wantCount(t, "its new ReLU units", hiddenUnits(largest, plica.ReLU)-hiddenUnits(parallel, plica.ReLU), (n-1)*outputs)
		wantAtMost(t, "its new weights", largest.Weights()-parallel.Weights(), (8*n-1)*outputs)
	})
}

func TestProductLaws(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, g generator) {
		inputs, outputs, tol := g.width(), 1+g.IntN(3), math.Pow(10, -8*g.Float64())
		f, h, x := g.anyDepth(inputs, outputs), g.anyDepth(inputs, outputs), rats(g.numbers(inputs)...)
		a, b := realise(f, x), realise(h, x)
		bound := func(y vector) float64 { return 1.001 * max(slices.Max(floatsOf(y)), -slices.Min(floatsOf(y))) }
		exact, parallel := must(plica.ExactProduct(f, h)), must(plica.Parallel(f, h))
		wantCount(t, "L", exact.Depth(), parallel.Depth()+2)
		wantCount(t, "M", exact.Weights(), parallel.Weights()+6*outputs)
		near := realise(must(plica.Product(f, h, bound(a), bound(b), tol)), x)
		for k, got := range realise(exact, x) {
			wantExactly(t, "the exact product", vector{got}, vector{times(a[k], b[k])})
			if miss := minus(near[k], got); miss.Abs(miss).Cmp(rat(tol)) > 0 {
				t.Errorf("the product is off by %v, want at most %v", miss.FloatString(12), tol)
			}
		}
	})
}

func TestWeightsFormAVectorSpace(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, g generator) {
		g.mixed, g.dyadic = true, true
		f := g.anyDepth(g.width(), g.width())
		u, v, factors := must(plica.Flatten(f)), g.numbers(f.Parameters()), g.numbers(2)
		wantSame(t, "restored", f, must(plica.Restore(f, u)))
		combined, exact, err := plica.CombineWeights(factors, f, must(plica.Restore(f, v)))
		for i, got := range must(plica.Flatten(must(combined, err))) {
			if want := factors[0]*u[i] + factors[1]*v[i]; got != want || !exact {
				t.Fatalf("parameter %d is %v with exact = %v, want %v", i, got, exact, want)
			}
		}
	})
	net := must(plica.NewAffine([][]float64{{1, 2, 3}, {4, 5, 6}}, []float64{7, 8}))
	if got := must(plica.Flatten(net)); !slices.Equal(got, []float64{1, 2, 3, 4, 5, 6, 7, 8}) {
		t.Errorf("the order is %v", got)
	}
	if _, exact, _ := plica.CombineWeights([]float64{0.1}, net); exact {
		t.Error("3 × 0.1 was called exact")
	}
}

func dense(widths ...int) *plica.Network { return must(plica.NewRandom(widths, plica.ReLU, 1)) }

func TestCalculusRefusals(t *testing.T) {
	f, h := dense(3, 8, 2), dense(4, 5, 1)
	wantError(t, errorOf(plica.Chain(f, h)), "operand 1 (3-8-2) has 2 outputs, but operand 2 (4-5-1) has 4 inputs")
	wantError(t, errorOf(plica.Parallel(f, f, h)), "operand 1 (3-8-2) has 3 inputs, but operand 3 (4-5-1) has 4")
	wantError(t, errorOf(plica.Parallel(h, f)), "(4-5-1)", "(3-8-2)")
	wantError(t, errorOf(plica.Max(f, dense(3, 1))), "operand 1 (3-8-2) has 2 outputs, but operand 2 (3-1) has 1")
	wantError(t, errorOfRounding(plica.CombineWeights([]float64{1, 1}, f, h)), "(3-8-2)", "(4-5-1)", "architecture")
	wantError(t, errorOfRounding(plica.CombineWeights([]float64{1, 1}, f, must(plica.Realize(f, plica.Tanh)))), "activations")
	wantError(t, errorOfRounding(plica.Concatenate(must(plica.NewGate("or", 2)), dense(1, 1))), "operand 1 ends in an activation")
	wantError(t, errorOf(plica.Restore(f, []float64{1})), "has 50 parameters, not 1")
	wantError(t, errorOf(plica.Restore(dense(1, 1), []float64{math.NaN(), 0})), "must be finite")
	wantError(t, errorOf(plica.Combine([]float64{1}, f, f)), "1 weight for 2 operands")
	wantError(t, errorOf(plica.Combine([]float64{math.Inf(1)}, f)), "finite")
	wantError(t, errorOf(plica.Pad(f, 1)), "from 2 to")
	wantError(t, errorOf(plica.Select(f, 2)), "no output 2")
	wantError(t, errorOf(plica.Select(f)), "no output")
	wantError(t, errorOf(plica.Sum[*plica.Network]()), "no operands")
	wantError(t, errorOfRounding(plica.Mean[*plica.Model]()), "no operands")
	wantError(t, errorOf(plica.Stack(f, nil)), "operand 2: there is no network")
	wantError(t, errorOf(plica.Chain(new(plica.Model))), "there is no network")
	huge := must(plica.NewAffine([][]float64{{1e200}}, []float64{0}))
	wantError(t, errorOfRounding(plica.Concatenate(huge, huge)), "cannot fuse", "finite")
}

// allocated returns the bytes that a call allocates in all, which bounds what it holds at once.
func allocated(call func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	call()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestTooLargeIsRefusedBeforeAllocating(t *testing.T) {
	wide := dense(1, 20_000, 1)
	wantAtMost(t, "the bytes allocated", allocated(func() {
		wantError(t, errorOfRounding(plica.Concatenate(wide, wide)), "1 × 20000", "20000 × 1", "400000000 weights")
		wantError(t, errorOf(plica.Parallel(slices.Repeat([]*plica.Network{wide}, 60)...)), "1200000 units")
		wantError(t, errorOf(plica.NewRandom([]int{100_000, 100_000}, plica.ReLU, 1)), "the limit")
		wantError(t, errorOf(plica.NewIdentity(100_000, 100_000)), "the limit")
	}), 1<<20)
}

func smallNetworks(n int) []*plica.Network {
	nets := make([]*plica.Network, n)
	for i := range nets {
		nets[i] = must(plica.NewRandom([]int{4, 8, 8, 1}, plica.ReLU, uint64(i)))
	}
	return nets
}

func TestParallelOfManyStaysSparse(t *testing.T) {
	nets := smallNetworks(10_000)
	if testing.Short() {
		nets = nets[:1000]
	}
	var all *plica.Network
	wantAtMost(t, "the bytes allocated", allocated(func() { all = must(plica.Parallel(nets...)) }), 15_000*len(nets))
	wantCount(t, "M", all.Weights(), len(nets)*nets[0].Weights())
	stored := 0 // Evaluation visits what is stored.
	for _, l := range all.Layers() {
		for unit := range l.Outputs() {
			_, values := layer.Layer(l).A().Stored(unit)
			stored += len(values) + 1
		}
	}
	wantCount(t, "the number of stored weights", stored, all.Weights())
	x := []float64{0.3, -1, 2, 0.5}
	for i, y := range must(all.Eval(x)) {
		if want := must(nets[i].Eval(x))[0]; y != want {
			t.Fatalf("output %d is %v, want %v", i, y, want)
		}
	}
}

func BenchmarkParallel10000(b *testing.B) {
	nets := smallNetworks(10_000)
	b.ReportAllocs()
	for b.Loop() {
		must(plica.Parallel(nets...))
	}
}

// BenchmarkParallelPredict reports the cost of a row for each weight, which should not grow with M.
func BenchmarkParallelPredict(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		const rows = 64
		all := must(plica.Parallel(smallNetworks(n)...))
		evaluator := must(plica.Compile[float64](all.Model(), 1))
		in, out := slices.Repeat([]float64{0.3, -1, 2, 0.5}, rows), make([]float64, rows*n)
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				if err := evaluator.Predict(out, in); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows*all.Weights()), "ns/weight")
		})
	}
}
