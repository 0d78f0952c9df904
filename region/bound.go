package region

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// census is what a bound needs to know of a layer.
type census struct {
	gates  int
	sloped int  // the units that can pass on a change
	relu   bool // every gate is a ReLU's
}

// MaxRegions bounds the regions of any ReLU network with the given number of inputs and hidden
// widths. For one hidden layer of n units it is Zaslavsky's Σ C(n, j) over j ≤ inputs, which planes
// in general position reach. For more it is the bound of Serra, Tjandraatmadja and Ramalingam.
//
// There may be up to 4,096 inputs, and 1,000 layers of up to 2²⁰ units.
func MaxRegions(inputs int, hidden ...int) (*big.Int, error) {
	const mostLayers = 1000
	if inputs < 0 || inputs > maxAxes {
		return nil, fmt.Errorf("the number of inputs must be from 0 to %d, not %d", maxAxes, inputs)
	}
	if len(hidden) > mostLayers {
		return nil, fmt.Errorf("there may be at most %d hidden layers, not %d", mostLayers, len(hidden))
	}
	layers := make([]census, len(hidden))
	for k, width := range hidden {
		if width < 0 || width > layer.MaxWidth {
			return nil, fmt.Errorf("a width must be from 0 to %d, not %d", layer.MaxWidth, width)
		}
		layers[k] = census{width, width, true}
	}
	return bound(inputs, layers), nil
}

// MaxRegions bounds the regions of any network of this architecture, with these activations, over
// all of a space with this many axes. It extends the function [MaxRegions] to other activations.
func (d *Domain) MaxRegions() *big.Int {
	var layers []census
	for _, s := range d.stages[1 : d.gated+1] {
		c := census{gates: len(s.gates), relu: true}
		for _, run := range s.layer.Runs() {
			kind := run.Func.Kind()
			c.sloped += (run.To - run.From) * oneIf(!run.Func.Jumps())
			c.relu = c.relu && (kind == op.ReLU || kind == op.Identity)
		}
		layers = append(layers, c)
	}
	return bound(len(d.axes), layers)
}

// bound follows the rank of the map so far. In a cell of rank r, n gates make at most Σ C(n, j) cells
// over j ≤ r. At most C(n, j) of them have j ReLUs off, which leaves a rank of at most sloped − j.
func bound(inputs int, layers []census) *big.Int {
	// Telling the ranks apart takes their number squared in products. Past this many it stops, and
	// the bound is looser.
	budget := 1 << 19
	cells := make([]big.Int, inputs+1) // by rank
	cells[inputs].SetInt64(1)
	var term big.Int
	for k, c := range layers {
		top := min(len(cells)-1, c.gates)
		choose, upTo := make([]big.Int, top+1), make([]big.Int, top+1)
		choose[0].SetInt64(1)
		upTo[0].SetInt64(1)
		for j := 1; j <= top; j++ {
			choose[j].Quo(term.Mul(&choose[j-1], big.NewInt(int64(c.gates-j+1))), big.NewInt(int64(j)))
			upTo[j].Add(&upTo[j-1], &choose[j])
		}
		next := make([]big.Int, min(len(cells)-1, c.sloped)+1)
		for r := len(cells) - 1; r >= 0; r-- {
			if cells[r].Sign() == 0 {
				continue
			}
			rank, off := min(r, c.sloped), min(r, c.gates)
			if !c.relu || k == len(layers)-1 || budget <= 0 {
				rank = len(next) - 1
			} else {
				for ; c.sloped-off < rank; off-- {
					next[c.sloped-off].Add(&next[c.sloped-off], term.Mul(&cells[r], &choose[off]))
					budget--
				}
			}
			next[rank].Add(&next[rank], term.Mul(&cells[r], &upTo[off]))
		}
		cells = next
	}
	total := new(big.Int)
	for r := range cells {
		total.Add(total, &cells[r])
	}
	return total
}

// Estimate guesses the number of regions from up to the given number of random descents, or as many
// as end before ctx does. It is Knuth's estimate of the size of a tree: right on average, but more
// often too low than too high. If no descent ends, it rests on how far the first one got.
func (d *Domain) Estimate(ctx context.Context, descents int) float64 {
	w, random := newWalker(ctx, d), rand.New(rand.NewPCG(1, 2))
	depth := 0
	w.pause, w.push = func() bool { return ctx.Err() != nil }, func(string, float64) {}
	w.choose = func() uint8 { depth++; return uint8(random.Uint32() & 1) }
	mean := 0.0
	for done := 1; done <= descents && !math.IsInf(mean, 0); done++ {
		depth = 0
		found := w.visit("")
		if found == 0 && done == 1 {
			return math.Ldexp(1, depth)
		} else if found == 0 {
			break
		}
		mean += (math.Ldexp(float64(found), depth) - mean) / float64(done)
	}
	return mean
}
