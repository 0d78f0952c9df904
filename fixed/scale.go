package fixed

import "github.com/plica-nn/plica/internal/quant"

// None is an input that is missing, and an output of a row that has no answer.
const None = quant.Missing

// Scale says what an input's or an output's integers stand for. A category's is its level's index.
type Scale struct {
	Name string
	// The integer q stands for Zero + Step·q, which float64 holds exactly. Step is a power of two.
	Zero, Step float64
	// Min and Max are the integers to which an input is held, or between which an output stays.
	Min, Max int16
}

// Encode returns the integer nearest to x, from −32767 to 32767. For NaN it is [None].
func (s Scale) Encode(x float64) int16 { return quant.Scale(s).Encode(x) }

// Decode returns what an integer stands for. For [None] it is NaN.
func (s Scale) Decode(q int16) float64 { return quant.Scale(s).Decode(q) }
