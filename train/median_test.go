package train

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMedianAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 400; n++ {
		values, distinct := make([]float64, n), 1+random.IntN(2*n)
		for i := range values {
			values[i] = float64(random.IntN(distinct))
		}
		sorted := slices.Sorted(slices.Values(values))
		want := (sorted[(n-1)/2] + sorted[n/2]) / 2
		for _, order := range [][]float64{values, sorted} {
			if got := median(order); got != want {
				t.Fatalf("the median of %d values is %v, want %v", n, got, want)
			}
		}
	}
}
