package op

import (
	"math"
	"slices"
)

// Piece is the function Slope·z + Intercept on the interval from From to To.
type Piece struct{ From, To, Slope, Intercept float64 }

// pieceList is an array so that bounds can ask for it without allocating. Empty pieces do not count.
type pieceList [3]Piece

func (p Piece) isEmpty() bool { return p.From >= p.To }

var unbounded = math.Inf(1)

// Pieces returns the linear pieces of f from left to right, or nil if f is not piecewise linear.
// Neighbours agree at their joint, unless f [Func.Jumps]: then it takes the right piece's value.
func (f Func) Pieces() []Piece {
	rule := f.rules().pieces
	if rule == nil {
		return nil
	}
	pieces := rule(f)
	return slices.DeleteFunc(pieces[:], Piece.isEmpty)
}

// Kinks returns the places, from left to right, where f or one of its derivatives may jump.
func (f Func) Kinks() []float64 {
	kinks := slices.Clone(f.rules().kinks)
	for _, piece := range f.Pieces() {
		if piece.To < unbounded {
			kinks = append(kinks, piece.To)
		}
	}
	return kinks
}
