package learn

import (
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Average follows parameters over time. While the rate is high they circle a minimum, and their
// mean lies much nearer to it. The zero Average has seen nothing.
type Average struct{ Params []float32 }

// Add moves the average a share of the way to the parameters.
func (a *Average) Add(params []float32, share float64) {
	if a.Params == nil {
		a.Params = slices.Clone(params)
		return
	}
	stretch(a.Params, a.Params, float32(1-share))
	kernel.Axpy(a.Params, float32(share), params)
}
