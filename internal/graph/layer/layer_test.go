package layer

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/op"
)

func TestStorageDoesNotChangeTheMatrix(t *testing.T) {
	random, sparseCases := rand.New(rand.NewPCG(1, 2)), 0
	const cases = 200
	for range cases {
		rows, cols, density := 1+random.IntN(24), 1+random.IntN(24), random.Float64()/2
		values, x, want := make([]float64, rows*cols), make([]float64, cols), make([]float64, rows)
		for j := range x {
			x[j] = float64(random.IntN(9) - 4)
		}
		var entries []Entry
		nonZeros := 0
		for k := range values {
			if random.Float64() < density {
				values[k] = -float64(random.IntN(9) - 4) // Some are −0.
				entries = append(entries, Entry{k / cols, k % cols, values[k]})
			}
			if want[k/cols] += values[k] * x[k%cols]; values[k] != 0 {
				nonZeros++
			}
		}
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		fromDense, errDense := FromDense(cols, slices.Clone(values), make([]float64, rows))
		l, err := FromEntries(cols, entries, make([]float64, rows))
		if errDense != nil || err != nil || !reflect.DeepEqual(l, fromDense) {
			t.Fatalf("equal matrices are stored differently (%v, %v):\n%v\n%v", errDense, err, fromDense, l)
		}
		if l.A().IsSparse() {
			sparseCases++
		}
		viaRows, all := make([]float64, len(values)), l.A().Values()
		for i := range rows {
			for j, v := range l.A().Row(i) {
				if viaRows[i*cols+j] = v; v == 0 {
					t.Fatalf("row %d yields a zero", i)
				}
			}
		}
		for k, v := range values {
			if bits := math.Float64bits; bits(l.A().At(k/cols, k%cols)) != bits(v) || bits(all[k]) != bits(v) || viaRows[k] != v {
				t.Fatalf("entry %d of %v is not %v", k, l.A(), v)
			}
		}
		z := make([]float64, rows)
		if l.Preactivate(z, x); !slices.Equal(z, want) || l.NonZeros() != nonZeros {
			t.Fatalf("Ax = %v with %d non-zeros, want %v with %d", z, l.NonZeros(), want, nonZeros)
		}
	}
	if sparseCases < cases/10 || sparseCases > cases*9/10 {
		t.Errorf("%d of %d cases were sparse, so one storage is hardly tested", sparseCases, cases)
	}
}

func TestUnitsKeepTheirActivations(t *testing.T) {
	relu, identity, prelu := op.ReLU.Func(), op.Func{}, op.PReLU.Func()
	funcs := []op.Func{relu, relu, identity, prelu, prelu.WithParam(0.5), relu}
	l, err := FromEntries(1, nil, make([]float64, 6), funcs...)
	if err != nil {
		t.Fatal(err)
	}
	if len(l.Runs()) != 5 || l.Runs()[0] != (Run{0, 2, relu}) || !slices.Equal(l.Funcs(), funcs) {
		t.Errorf("the runs are %v", l.Runs())
	}
	for i, f := range funcs {
		if l.Func(i) != f {
			t.Errorf("unit %d has %s, want %s", i, l.Func(i), f)
		}
	}
	z := slices.Repeat([]float64{-4}, 6)
	if l.Activate(z, z); !slices.Equal(z, []float64{0, 0, -4, -1, -2, 0}) {
		t.Errorf("−4 activates to %v", z)
	}
	if got := l.Describe(); got != "3 relu, 1 identity, 2 prelu" {
		t.Errorf("the layer is described as %q", got)
	}
	if l.All(op.ReLU) || !l.Affine().All(op.Identity) {
		t.Error("All is wrong about the layer or its affine part")
	}
}

func TestBadLayersAreRefused(t *testing.T) {
	errorOf := func(_ Layer, err error) error { return err }
	one, two, relu := []float64{1}, []float64{1, 2}, op.ReLU.Func()
	for want, err := range map[string]error{
		"at least one unit":                errorOf(FromDense(1, nil, nil)),
		"A is 0 × 0":                       errorOf(New(Matrix{}, nil)),
		"at most 1048576 units and inputs": errorOf(FromEntries(MaxWidth+1, nil, one)),
		"A is 1 × 3 but has 2 entries":     errorOf(FromDense(3, two, one)),
		"A[1][0] is NaN":                   errorOf(FromDense(1, []float64{0, math.NaN()}, two)),
		"A[0][1] is -Inf":                  errorOf(FromEntries(2, []Entry{{0, 1, math.Inf(-1)}}, one)),
		"b[1] is +Inf":                     errorOf(FromDense(1, two, []float64{0, math.Inf(1)})),
		"A[-1][0] is outside A":            errorOf(FromEntries(1, []Entry{{-1, 0, 1}}, one)),
		"A[0][0] is given twice":           errorOf(FromEntries(1, []Entry{{0, 0, 0}, {0, 0, 1}}, one)),
		"3 activations for 2 units":        errorOf(FromDense(1, two, two, relu, relu, relu)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}
