package region

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
)

// withoutBiases returns the network of a domain on another box, with its first few layers' biases zero.
func withoutBiases(t *testing.T, d *Domain, layers int, side plica.Side) *Domain {
	t.Helper()
	all := d.model.Network().Layers()
	for k, l := range all[:layers] {
		a := make([][]float64, l.Outputs())
		for i := range a {
			for j := range l.Inputs() {
				a[i] = append(a[i], l.Weight(i, j))
			}
		}
		all[k], _ = plica.NewLayer(a, make([]float64, len(a)), l.Activation(0))
	}
	net, _ := plica.NewNetwork(all...)
	d, err := Over(net.Model(), slices.Repeat(plica.Box{side}, len(d.axes)))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

var coneSides = []plica.Side{{Min: -0.7, Max: 1.1}, {Max: 1}, {Min: math.Inf(-1), Max: math.Inf(1)}, {Max: math.Inf(1)}}

func TestConesStayInFloats(t *testing.T) {
	for _, widths := range [][]int{{2, 24, 24, 1}, {3, 16, 16, 1}, {5, 6, 4, 1}} {
		for _, side := range coneSides {
			for _, layers := range []int{0, 2} {
				w := newWalker(t.Context(), withoutBiases(t, randomDomain(t, rand.New(rand.NewPCG(1, 16)), "relu", one, widths...), layers, side))
				w.pause = func() bool { return false }
				regions, slow := w.visit(""), w.exactRows
				if s, ok := w.shape.(*witnesses); ok {
					slow = s.program.exacts
				}
				if int64(slow) > regions/4 {
					t.Errorf("%v on %v, %d layers without biases: %d regions took %d exact steps", widths, side, layers, regions, slow)
				}
			}
		}
	}
}

// The forms are combinations of the rows with one weight near zero, and the rows are nearly dependent.
func TestConeExcludesOnlyWhatIsTrue(t *testing.T) {
	proved := 0
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 18))
		n := 2 + r.IntN(3)
		var c cone
		c.reset(n)
		program, form, row := lp.Program{Dimension: n}, make([]float64, n), make([]float64, n)
		for i := range n {
			apart, weight := math.Ldexp(1, -r.IntN(2)*r.IntN(56)), -r.Float64()
			if i == 0 {
				weight = math.Ldexp(r.NormFloat64(), -r.IntN(60))
			}
			for j := range row {
				row[j] += apart * r.NormFloat64()
			}
			for j, size := 0, oneNorm(row); j < n; j++ {
				row[j] /= size
				form[j] += weight * row[j]
			}
			c.add(row, 1, 0)
			program.Constraints = append(program.Constraints, lp.Constraint{Form: linear(row)})
		}
		if c.excludes(form, 1, oneNorm(form), 0) {
			proved++
			program.Constraints = append(program.Constraints, lp.Constraint{Form: linear(form), Strict: true})
			if point, _ := program.Inside(t.Context()); point != nil {
				t.Fatalf("seed %d: the form is positive at %v", seed, point)
			}
		}
	}
	if proved < 40 {
		t.Errorf("only %d forms were excluded", proved)
	}
}

func linear(slopes []float64) []*big.Rat { return lp.Rationals(append([]float64{0}, slopes...)) }
