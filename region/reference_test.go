package region_test

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/internal/op"
)

// reference is the plain enumeration: it tries each piece of each unit in rationals, and asks an
// exact linear program whether the cell has an interior. The model must have no scaling.
type reference struct {
	layers  []plica.Layer
	regions map[string]referenceRegion
}

type referenceRegion struct {
	cell    lp.Program
	sides   int // the first constraints are the box's
	outputs [][]*big.Rat
}

func rat(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// affine returns constant + weight·f.
func affine(constant, weight float64, f []*big.Rat) []*big.Rat {
	g := lp.ZeroForm(len(f) - 1)
	for c := range g {
		g[c].Mul(rat(weight), f[c])
	}
	g[0].Add(g[0], rat(constant))
	return g
}

func bruteForce(net *plica.Network, box plica.Box) map[string]referenceRegion {
	r := reference{net.Layers(), map[string]referenceRegion{}}
	start := referenceRegion{cell: lp.Program{Dimension: len(box)}}
	var inputs [][]*big.Rat
	for i, side := range box {
		x := lp.ZeroForm(len(box))
		x[i+1].SetInt64(1)
		inputs, start.cell = append(inputs, x), between(start.cell, x, side.Min, side.Max)
	}
	start.sides = len(start.cell.Constraints)
	r.walk(start, "", 0, inputs)
	return r.regions
}

func between(cell lp.Program, f []*big.Rat, lo, hi float64) lp.Program {
	cell.Constraints = slices.Clone(cell.Constraints)
	if !math.IsInf(lo, 0) {
		cell.Constraints = append(cell.Constraints, lp.Constraint{Form: affine(-lo, 1, f), Strict: true})
	}
	if !math.IsInf(hi, 0) {
		cell.Constraints = append(cell.Constraints, lp.Constraint{Form: affine(hi, -1, f), Strict: true})
	}
	return cell
}

func hasInterior(cell lp.Program) bool {
	point, _ := cell.Inside(context.Background())
	return point != nil
}

func (r *reference) walk(at referenceRegion, pattern string, k int, inputs [][]*big.Rat) {
	if k == len(r.layers) {
		at.outputs = inputs
		r.regions[pattern] = at
		return
	}
	l, unit := r.layers[k], len(at.outputs)
	if unit == l.Outputs() {
		inputs, at.outputs = at.outputs, nil
		r.walk(at, pattern, k+1, inputs)
		return
	}
	z := affine(l.Bias(unit), 0, inputs[0])
	for j, weight := range l.Row(unit) {
		for c, v := range affine(0, weight, inputs[j]) {
			z[c].Add(z[c], v)
		}
	}
	f := op.Func(l.Activation(unit))
	for digit, piece := range f.Pieces() {
		next := at
		if !slices.ContainsFunc(z[1:], func(v *big.Rat) bool { return v.Sign() != 0 }) {
			if digit != pieceAt(f, z[0]) {
				continue
			}
		} else if next.cell = between(at.cell, z, piece.From, piece.To); !hasInterior(next.cell) {
			continue
		}
		next.outputs = append(slices.Clone(at.outputs), affine(piece.Intercept, piece.Slope, z))
		if len(f.Pieces()) == 1 {
			r.walk(next, pattern, k, inputs)
		} else {
			r.walk(next, pattern+string(rune('0'+digit)), k, inputs)
		}
	}
}

func pieceAt(f op.Func, z *big.Rat) (digit int) {
	for _, piece := range f.Pieces()[1:] {
		if order := z.Cmp(rat(piece.From)); order > 0 || order == 0 && f.Kind() == op.Heaviside {
			digit++
		}
	}
	return digit
}

// walls counts the facets that are not the box's, by dropping each constraint that the rest imply.
func (r referenceRegion) walls() int {
	kept := slices.Clone(r.cell.Constraints)
	for i := len(kept) - 1; i >= r.sides; i-- {
		beyond := slices.Clone(kept)
		beyond[i].Form = affine(0, -1, kept[i].Form)
		if !hasInterior(lp.Program{Dimension: r.cell.Dimension, Constraints: beyond}) {
			kept = slices.Delete(kept, i, i+1)
		}
	}
	return len(kept) - r.sides
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(spellings ...string) (all []plica.Activation) {
	for _, spelling := range spellings {
		all = append(all, must(plica.ParseActivation(spelling)))
	}
	return all
}

var (
	reluOnly = parse("relu")
	mixed    = parse("relu", "relu", "leaky_relu:0.1", "prelu:-1", "clip:-1:1", "clip:0:inf", "heaviside", "identity")
)

// family makes weights and biases of one kind.
type family struct {
	name         string
	weight, bias func(*rand.Rand) float64
}

func integer(r *rand.Rand) float64 { return float64(r.IntN(5) - 2) }

var families = []family{
	{"generic", (*rand.Rand).NormFloat64, (*rand.Rand).NormFloat64},
	{"integer", integer, integer},
	{"no biases", (*rand.Rand).NormFloat64, func(*rand.Rand) float64 { return 0 }},
	{"an ulp from integer", func(r *rand.Rand) float64 { return integer(r) * (1 + integer(r)*0x1p-52) }, integer},
	{"slivers", func(r *rand.Rand) float64 { return []float64{1, -1, 0x1p-80, -0x1p-90, 0}[r.IntN(5)] }, integer},
}

// extreme weights overflow and underflow when they are multiplied.
var extreme = family{"extreme", func(r *rand.Rand) float64 { return math.Ldexp(integer(r), 500*int(integer(r))) }, integer}

func (f family) network(r *rand.Rand, activations []plica.Activation, widths ...int) *plica.Network {
	var layers []plica.Layer
	for k, width := range widths[1:] {
		a, b, units := make([][]float64, width), make([]float64, width), make([]plica.Activation, width)
		for i := range a {
			for range widths[k] {
				a[i] = append(a[i], f.weight(r))
			}
			if b[i] = f.bias(r); k < len(widths)-2 {
				units[i] = activations[r.IntN(len(activations))]
			}
		}
		layers = append(layers, must(plica.NewLayer(a, b, units...)))
	}
	return must(plica.NewNetwork(layers...))
}

func cube(d int, lo, hi float64) plica.Box { return slices.Repeat(plica.Box{{Min: lo, Max: hi}}, d) }

func everywhere(d int) plica.Box { return cube(d, math.Inf(-1), math.Inf(1)) }

// rounds shortens a property test under emulation.
func rounds(full int) int {
	if testing.Short() {
		return max(1, full/4)
	}
	return full
}

func near(a, b, tolerance float64) bool {
	return a == b || math.Abs(a-b) <= tolerance*max(1, math.Abs(a), math.Abs(b))
}
