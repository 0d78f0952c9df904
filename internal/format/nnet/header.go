package nnet

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// sizes returns the first sizes of a line. Some writers add spare ones, which no reader uses.
func (r *reader) sizes(count int, what string) ([]int, error) {
	values, err := r.numbers(nil, anyCount, what)
	if err != nil {
		return nil, err
	}
	if len(values) < count {
		return nil, r.wrongCount(what, count, len(values))
	}
	sizes := make([]int, count)
	for i, v := range values[:count] {
		if v < 1 || v > layer.MaxWidth || v != math.Trunc(v) {
			return nil, r.errorf("%v is not a whole number from 1 to %d, in %s", v, layer.MaxWidth, what)
		}
		sizes[i] = int(v)
	}
	return sizes, nil
}

func (r *reader) widths() ([]int, error) {
	header, err := r.sizes(3, "the header (layers, inputs, outputs)")
	if err != nil {
		return nil, err
	}
	depth, inputs, outputs := header[0], header[1], header[2]
	widths, err := r.sizes(depth+1, "the layers' sizes")
	if err != nil {
		return nil, err
	}
	if widths[0] != inputs || widths[depth] != outputs {
		return nil, r.errorf("the sizes run from %d to %d, but the header says %d inputs and %d outputs",
			widths[0], widths[depth], inputs, outputs)
	}
	_, err = r.numbers(nil, 1, "the unused flag")
	return widths, err
}

// scaling reads the four lines that stand between the sizes and the weights.
func (r *reader) scaling(inputs int) (scaling, error) {
	s := unscaled(inputs)
	listed, err := r.ends(&s)
	if err != nil {
		return s, err
	}
	means, ranges, err := r.pair(inputs+1, "the means", "the ranges")
	if err != nil || means == nil {
		return s, err
	}
	// The last entry serves all outputs. Spare entries belong to inputs that the network does not
	// have. If the ends list none of those, they may as well be meant for the outputs, one each.
	varies := func(values []float64) bool { return slices.Min(values[inputs:]) != slices.Max(values[inputs:]) }
	if len(means) != listed+1 && (varies(means) || varies(ranges)) {
		return s, r.errorf("there are %d means and ranges for %d inputs, so it is not clear which serve the outputs",
			len(means), inputs)
	}
	s.means, s.outputMean = means[:inputs], means[len(means)-1]
	s.ranges, s.outputRange = ranges[:inputs], ranges[len(ranges)-1]
	for _, v := range slices.Concat(s.ranges, []float64{s.outputRange}) {
		if math.IsInf(v, 0) || math.IsInf(1/v, 0) {
			return s, r.errorf("a range cannot be %v", v)
		}
	}
	for _, v := range slices.Concat(s.means, []float64{s.outputMean}) {
		if math.IsInf(v, 0) {
			return s, r.errorf("a mean cannot be %v", v)
		}
	}
	return s, nil
}

// noEnd is a little below float32's largest number, which converters write for "no end".
const noEnd = 1e38

// ends sets the inputs' least and greatest values, and returns how many of each the file lists.
func (r *reader) ends(s *scaling) (listed int, _ error) {
	least, greatest, err := r.pair(len(s.least), "the inputs' least values", "the inputs' greatest values")
	if err != nil || least == nil {
		return 0, err
	}
	for i := range s.least {
		if least[i] > greatest[i] || least[i] >= noEnd || greatest[i] <= -noEnd {
			return 0, r.errorf("input %d cannot run from %v to %v", i, least[i], greatest[i])
		}
		if least[i] > -noEnd {
			s.least[i] = least[i]
		}
		if greatest[i] < noEnd {
			s.greatest[i] = greatest[i]
		}
	}
	return len(least), nil
}

// pair reads two lines of one length, which is at least count. It returns nil if both hold only
// zeros, which is how a writer says that it has nothing to put there.
func (r *reader) pair(count int, first, second string) (a, b []float64, err error) {
	if a, err = r.numbers(nil, anyCount, first); err != nil {
		return nil, nil, err
	}
	var short error
	if len(a) < count {
		short = r.wrongCount(first, count, len(a))
	}
	if b, err = r.numbers(nil, anyCount, second); err != nil {
		return nil, nil, err
	}
	switch {
	case !anyBut(0, a) && !anyBut(0, b):
		return nil, nil, nil
	case short != nil:
		return nil, nil, short
	case len(b) != len(a):
		return nil, nil, r.wrongCount(second, len(a), len(b))
	}
	return a, b, nil
}

func anyBut(usual float64, values []float64) bool {
	return slices.ContainsFunc(values, func(v float64) bool { return v != usual })
}
