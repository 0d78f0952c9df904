package kernel

import (
	"math"
	"testing"
)

func TestParamSlope(t *testing.T) {
	z := []float32{-9, -2.5, -1e-3, 0, 0.25, 1, 3, 7, 40}
	for _, f := range everyActivation(t) {
		if !f.Learnable() {
			continue
		}
		y := make([]float32, len(z))
		ParamSlope(y, z, make([]float32, len(z)), f)
		for i, at := range z {
			if want := f.ParamSlope(float64(at)); !near(float64(y[i]), want, 1e-6*max(1, math.Abs(want))) {
				t.Errorf("%v at %v: got %v, want %v", f, at, y[i], want)
			}
		}
	}
}
