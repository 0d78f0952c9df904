package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
)

// sampleModel has the shape of the model that the plan will make, with every weight that training could give it.
func (p *plan) sampleModel() (*plica.Model, error) {
	random := rand.New(rand.NewPCG(0, 0))
	net, err := p.newNet(setting{}, random)
	if err != nil {
		return nil, err
	}
	for _, embedding := range net.Embeddings {
		for i := range embedding {
			embedding[i] = random.Float64()
		}
	}
	for k, l := range net.Layers {
		weights := make([]float64, len(l.B())*l.A().Cols())
		for i := range weights {
			lo, hi := -1.0, 1.0
			if net.Signs != nil {
				lo, hi = net.Signs[k][i].Ends()
			}
			lo, hi = max(lo, -1), min(hi, 1)
			weights[i] = (lo + (hi-lo)*random.Float64()) / math.Sqrt(float64(l.A().Cols()))
		}
		if net.Layers[k], err = layer.FromDense(l.A().Cols(), weights, l.B(), l.Funcs()...); err != nil {
			return nil, err
		}
	}
	return p.assemble(1, slices.Repeat([]learn.Net{net}, p.members())...)
}
