package plica

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/op"
)

// Link turns a model's scores into probabilities.
type Link uint8

// The links. LinkSigmoid acts on each output alone.
const (
	LinkNone Link = iota
	LinkSigmoid
	LinkSoftmax
	LinkLogSoftmax
)

var linkNames = []string{"none", "sigmoid", "softmax", "log_softmax"}

// String returns the link's name in a model file.
func (l Link) String() string {
	if int(l) >= len(linkNames) {
		return fmt.Sprintf("Link(%d)", l)
	}
	return linkNames[l]
}

// applyLink replaces one row of scores by its image under the link.
func applyLink[T float32 | float64](link Link, row []T) {
	switch link {
	case LinkNone:
	case LinkSigmoid:
		sigmoid := op.Sigmoid.Func()
		for i, v := range row {
			row[i] = T(sigmoid.Value(float64(v)))
		}
	case LinkSoftmax:
		top, sum := slices.Max(row), T(0)
		for i, v := range row {
			row[i] = T(math.Exp(float64(v - top)))
			sum += row[i]
		}
		for i := range row {
			row[i] /= sum
		}
	case LinkLogSoftmax:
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
