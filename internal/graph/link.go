package graph

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// Link turns scores into probabilities.
type Link uint8

// The links.
const (
	NoLink Link = iota
	Sigmoid
	Softmax
	LogSoftmax
)

// LinkNames spells each link as a model file does.
var LinkNames = []string{"none", "sigmoid", "softmax", "log_softmax"}

func (l Link) String() string {
	if int(l) >= len(LinkNames) {
		return fmt.Sprintf("Link(%d)", l)
	}
	return LinkNames[l]
}

// Gain returns the greatest 1-norm of an output's gradient by the scores.
func (l Link) Gain() float64 {
	return [...]float64{NoLink: 1, Sigmoid: 0.25, Softmax: 0.5, LogSoftmax: 2}[l]
}

// applyLink replaces one row of scores by its image under the link.
func applyLink[T float32 | float64](link Link, row []T) {
	switch link {
	case NoLink:
	case Sigmoid:
		sigmoid := op.Sigmoid.Func()
		for i, v := range row {
			row[i] = T(sigmoid.Value(float64(v)))
		}
	case Softmax:
		top, sum := slices.Max(row), T(0)
		for i, v := range row {
			row[i] = T(math.Exp(float64(v - top)))
			sum += row[i]
		}
		for i := range row {
			row[i] /= sum
		}
	case LogSoftmax:
		top, sum := slices.Max(row), 0.0
		for _, v := range row {
			sum += math.Exp(float64(v - top))
		}
		logSum := T(math.Log(sum))
		for i, v := range row {
			row[i] = v - top - logSum
		}
	}
}
