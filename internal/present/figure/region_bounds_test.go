package figure

import "testing"

func TestBoundsAxisSuitsTheCount(t *testing.T) {
	for width, labels := range map[int][]string{3: {"4", "6", "8"}, 500: {"1e2", "1e4"}} {
		f, err := RegionBounds(2, width, 1, 0)
		if err != nil {
			t.Fatal(err)
		}
		wantTexts(t, f, labels...)
	}
}
