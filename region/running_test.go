package region

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
)

// walk visits the whole of a domain on one walker.
func walk(t *testing.T, d *Domain, each func(*walker)) (w *walker, regions int64) {
	w = newWalker(t.Context(), d)
	w.pause = func() bool { return false }
	w.region = func() { each(w) }
	return w, w.visit("")
}

func unscaled() float64 { return 1 }

// The plain reference decides every gate at a point of the region, and sums every unit afresh.
func TestManyGatesAgreeWithThePlainSum(t *testing.T) {
	for _, c := range []struct {
		activation string
		widths     []int
	}{{"relu", []int{1, 600, 2}}, {"clip", []int{1, 520, 3, 1}}, {"leaky_relu", []int{1, 520, 1}}, {"heaviside", []int{1, 600, 1}}} {
		r := rand.New(rand.NewPCG(3, 4))
		d := randomDomain(t, r, c.activation, unscaled, c.widths...)
		patterns, length := map[string]bool{}, 0.0
		w, regions := walk(t, d, func(w *walker) {
			region := w.describe(false)
			patterns[region.Pattern] = true
			length += region.Size
			if r.IntN(40) > 0 {
				return
			}
			plain := newNetwork(d)
			copy(plain.frames[1].side, w.frames[1].side)
			plain.load(1)
			plain.settle(1)
			for i, got := range w.frames[2].exact {
				for c, want := range plain.exactRow(2, i).rationals() {
					if got.rationals()[c].Cmp(want) != 0 {
						t.Fatalf("at %v, coefficient %d of unit %d is %v, want %v", region.Inside, c, i, got.rationals()[c], want)
					}
				}
			}
			first := d.stages[1].layer
			z := make([]float64, len(first.B()))
			first.Preactivate(z, region.Inside)
			for unit, pieces := range d.stages[1].pieces {
				if piece := pieces[w.frames[1].piece[unit]]; z[unit] < piece.From || z[unit] > piece.To {
					t.Fatalf("at %v, unit %d is at %v, which is not on %+v", region.Inside, unit, z[unit], piece)
				}
			}
			if !slices.Equal(plain.frames[1].piece, w.frames[1].piece) {
				t.Fatalf("at %v the pieces are not those of the sides", region.Inside)
			}
		})
		if w.summed == nil || int64(len(patterns)) != regions || length < 1.8-1e-9 || length > 1.8+1e-9 {
			t.Errorf("%+v: %d regions have %d patterns and the length %v", c, regions, len(patterns), length)
		}
	}
}

func TestWorkOnALineGrowsLikeItsUnits(t *testing.T) {
	const units = 8000
	d := randomDomain(t, rand.New(rand.NewPCG(5, 6)), "relu", unscaled, 1, units, 1)
	w, regions := walk(t, d, func(*walker) {})
	inside := int64(0)
	for unit, bias := range d.stages[1].layer.B() {
		if kink := -bias / d.stages[1].layer.A().At(unit, 0); -0.7 < kink && kink < 1.1 {
			inside++
		}
	}
	if regions != inside+1 || w.sifted > 100*units || w.summands > 20*units {
		t.Errorf("%d regions for %d kinks took %d looks at a gate and %d summands", regions, inside, w.sifted, w.summands)
	}
}

// A walker that is paused at every chance visits each node from the top.
func TestPausesCostLittle(t *testing.T) {
	for _, widths := range [][]int{{1, 3000, 1}, {2, 300, 1}, {1, 600, 4, 1}} {
		d := randomDomain(t, rand.New(rand.NewPCG(7, 8)), "relu", unscaled, widths...)
		plain := newWalker(t.Context(), d)
		plain.pause = func() bool { return false }
		want := plain.visit("")

		w, nodes, asked, got := newWalker(t.Context(), d), []string{""}, 0, int64(0)
		w.pause = func() bool { asked++; return asked%50 == 0 }
		w.push = func(node string, _ float64) { nodes = append(nodes, node) }
		for len(nodes) > 0 {
			last := len(nodes) - 1
			node := nodes[last]
			nodes = nodes[:last]
			got += w.visit(node)
			slices.Reverse(nodes[last:])
		}
		if got != want || len(widths) == 3 && w.sifted > 2*plain.sifted {
			t.Errorf("%v: %d regions took %d looks at a gate; without pauses %d took %d", widths, got, w.sifted, want, plain.sifted)
		}
	}
}

// Lines in general position make one region, one more for each line, and one more for each crossing.
func TestManyLinesInThePlane(t *testing.T) {
	const lines = 300
	d := randomDomain(t, rand.New(rand.NewPCG(9, 10)), "relu", unscaled, 2, lines, 1)
	all := plica.Side{Min: math.Inf(-1), Max: math.Inf(1)}
	d, err := Over(d.model, plica.Box{all, all})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := d.Count(t.Context(), nil); err != nil || got.Regions != 1+lines+lines*(lines-1)/2 {
		t.Errorf("got %+v, %v", got, err)
	}
}
