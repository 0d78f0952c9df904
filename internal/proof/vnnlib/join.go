package vnnlib

import (
	"math/big"
	"slices"
)

// joinInputs makes one variable of the inputs that every case holds equal, as two networks that are
// compared have them. A search could never confirm such equations from rounded bounds.
func (p *Property) joinInputs() {
	leaders := p.equalInputs()
	p.Coordinates = make([]int, p.Inputs)
	p.Inputs = 0
	for i, leader := range leaders {
		if leader == i {
			p.Coordinates[i] = p.Inputs
			p.Inputs++
		} else {
			p.Coordinates[i] = p.Coordinates[leader]
		}
	}
	if p.Inputs == len(leaders) {
		return
	}
	renamed := map[*Atom]bool{}
	for _, atoms := range p.Cases {
		for _, a := range atoms {
			if !renamed[a] {
				renamed[a] = true
				a.rename(p.Coordinates)
			}
		}
	}
	isConstant := func(a *Atom) bool { return len(a.Terms) == 0 }
	isFalse := func(a *Atom) bool { return isConstant(a) && !a.holds(nil, nil) }
	p.Cases = slices.DeleteFunc(p.Cases, func(atoms []*Atom) bool { return slices.ContainsFunc(atoms, isFalse) })
	for i, atoms := range p.Cases {
		p.Cases[i] = slices.DeleteFunc(slices.Clone(atoms), isConstant)
	}
}

// equalInputs returns, for each input, the first one that always equals it.
func (p *Property) equalInputs() []int {
	cases := map[[2]int]int{} // how many of the first cases all say that one input is at least another
	for k, atoms := range p.Cases {
		for _, a := range atoms {
			if pair, ok := a.order(); ok && cases[pair] == k {
				cases[pair]++
			}
		}
	}
	leaders := make([]int, p.Inputs)
	for i := range leaders {
		leaders[i] = i
	}
	find := func(i int) int {
		for leaders[i] != i {
			leaders[i] = leaders[leaders[i]]
			i = leaders[i]
		}
		return i
	}
	for pair, count := range cases {
		if count == len(p.Cases) && cases[[2]int{pair[1], pair[0]}] == count {
			a, b := find(pair[0]), find(pair[1])
			leaders[max(a, b)] = min(a, b)
		}
	}
	for i := range leaders {
		leaders[i] = find(i)
	}
	return leaders
}

// order returns the greater and the lesser of two inputs, if the atom only compares them.
func (a *Atom) order() (pair [2]int, ok bool) {
	if !a.OnInputs() || !a.Compares() {
		return pair, false
	}
	if a.Terms[0].Weight.Sign() < 0 {
		return [2]int{a.Terms[1].Index, a.Terms[0].Index}, true
	}
	return [2]int{a.Terms[0].Index, a.Terms[1].Index}, true
}

// Compares reports whether the atom says no more than that one variable is above another, or at least it.
func (a *Atom) Compares() bool {
	return len(a.Terms) == 2 && a.Constant.Sign() == 0 && new(big.Rat).Add(a.Terms[0].Weight, a.Terms[1].Weight).Sign() == 0
}

func (a *Atom) rename(coordinates []int) {
	terms := slices.Clone(a.Terms)
	for i, t := range terms {
		if !t.Output {
			terms[i].Index = coordinates[t.Index]
		}
	}
	a.Terms = sum(linear{zero, terms}).terms
}
