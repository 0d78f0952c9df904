package vnnlib

import (
	"math/big"
)

// Limits, each far above the properties of VNN-COMP.
const (
	MaxBytes     = 256 << 20
	maxNesting   = 200
	maxIndex     = 1 << 20
	maxNetworks  = 64
	maxTensors   = 4096
	maxAxes      = 32
	maxCases     = 100_000
	maxCaseAtoms = 20_000_000 // in all cases together
	maxBits      = 8192       // of a numerator or a denominator
)

// Property is met by a point that meets all the atoms of any one of its cases.
type Property struct {
	Inputs, Outputs int // one more than the highest index that is declared
	Cases           [][]*Atom

	// Networks are those of version 2. Inputs that every case holds equal are then one variable, and
	// Coordinates has the variable of each element of the input tensors.
	Networks    []*Network
	Coordinates []int
}

// Variable is an input or an output. In version 1 it is X_Index or Y_Index.
type Variable struct {
	Output bool
	Index  int
}

// Term is a multiple of a variable, never by 0.
type Term struct {
	Variable
	Weight *big.Rat
}

// Atom says that Constant + Σ Terms is at least 0, or above 0 if it is Strict.
// It has at least one term, and the inputs come first.
type Atom struct {
	Constant *big.Rat
	Terms    []Term
	Strict   bool
	Serial   int // tells the atoms of a property apart
}

// OnInputs reports whether the atom names no output.
func (a *Atom) OnInputs() bool { return !a.Terms[len(a.Terms)-1].Output }

// Holds reports whether finite inputs and outputs meet the property, in exact arithmetic.
func (p *Property) Holds(inputs, outputs []float64) bool {
	return p.anyCase(func(a *Atom) bool { return !a.holds(inputs, outputs) })
}

func (a *Atom) holds(inputs, outputs []float64) bool {
	sum := new(big.Rat).Set(a.Constant)
	for _, t := range a.Terms {
		values := inputs
		if t.Output {
			values = outputs
		}
		value := new(big.Rat).SetFloat64(values[t.Index])
		if value == nil {
			return false
		}
		sum.Add(sum, value.Mul(value, t.Weight))
	}
	return sum.Sign() > 0 || sum.Sign() == 0 && !a.Strict
}
