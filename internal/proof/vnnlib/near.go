package vnnlib

import (
	"math"
	"slices"
)

// HoldsNear is [Property.Holds] for inputs that stand for a point which may be no float64, such as
// one that is pinned to 0.1. An atom on the inputs alone need only hold within one float of them.
func (p *Property) HoldsNear(inputs, outputs []float64) bool {
	favoured := slices.Clone(inputs)
	fails := func(a *Atom) bool {
		if !a.OnInputs() {
			return !a.holds(inputs, outputs)
		}
		for _, t := range a.Terms {
			toward := math.Copysign(math.MaxFloat64, float64(t.Weight.Sign()))
			favoured[t.Index] = math.Nextafter(inputs[t.Index], toward)
		}
		return !a.holds(favoured, nil)
	}
	return p.anyCase(fails)
}

// anyCase reports whether some case has no atom that fails. It asks once of each atom.
func (p *Property) anyCase(fails func(*Atom) bool) bool {
	known := map[*Atom]bool{}
	failsOnce := func(a *Atom) bool {
		if _, found := known[a]; !found {
			known[a] = fails(a)
		}
		return known[a]
	}
	return slices.ContainsFunc(p.Cases, func(atoms []*Atom) bool { return !slices.ContainsFunc(atoms, failsOnce) })
}
