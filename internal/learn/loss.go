package learn

import (
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/op"
)

// LossKind says how an output is compared with its target.
type LossKind uint8

// The losses. Each but Softmax is a mean over the outputs.
const (
	Squared  LossKind = iota // r²
	Absolute                 // |r|
	Huber                    // r²/2 up to Delta, and linear beyond it
	Logistic                 // the cross-entropy of sigmoid(output) against a target from 0 to 1
	Softmax                  // the cross-entropy of softmax(outputs) against a class
)

// Loss is what training lowers, as a weighted mean over the rows.
type Loss struct {
	Kind  LossKind
	Delta float64
	// Logs is empty, or has an entry for each output.
	Logs []Log
	// Limits is empty, or has an entry for each output.
	Limits []Limit
	// Smoothing is empty, or the share of every row's target that goes to each class, whatever the row's
	// own is. It keeps logits from growing without end where the rows all agree. [Loss.Of] leaves it out.
	Smoothing []float64
}

// Limit says that an output will be clipped. Past an end it then costs nothing more, if its target is at
// that end or beyond. With any other target the loss goes on, since a clip would leave no slope back.
type Limit struct{ Lo, Hi float64 }

// Log describes an output that predicts a positive target on a log scale. The zero Log is any other.
//
// The target is stored as log(y)/Spread. The loss is a weighted sum of the gamma and
// Poisson deviances: the first minds relative errors, the second large values, and both are least where
// the prediction is the mean of y, which the squared error of the logarithm is not.
type Log struct {
	Spread, Gamma, Poisson float64
}

func (l Log) at(output, target float64) (loss, slope float64) {
	const far = 3 // Beyond so many e-folds the loss goes on straight, so that one row cannot wreck a step.
	r := l.Spread * (output - target)
	near := min(max(r, -far), far)
	ratio, size := math.Exp(near), l.Poisson*math.Exp(l.Spread*target)
	slope = l.Gamma*(1-1/ratio) + size*(ratio-1)
	loss = l.Gamma*(1/ratio+near-1) + size*(ratio-near-1) + slope*(r-near)
	return 2 * loss / (l.Spread * l.Spread), 2 * slope / l.Spread
}

// A slope below this becomes zero, before it can turn denormal on its way back and slow everything down.
const negligible = 1e-18

// ends is the lines of a tile's outputs, and of the slopes by them.
type ends[T kernel.Float] struct{ post, delta []T }

// compare sets the tile's loss and the slopes by its outputs, each multiplied by share.
func (e *Engine[T]) compare(t *tile[T], share float64) {
	last, outputs := ends[T]{t.outputs(), t.slopes()}, e.layers[len(e.layers)-1].units
	weights := t.line(t.lines, e.data.Targets)[:t.rows]
	if t.rows < t.width {
		clear(last.delta[:outputs*t.width])
	}
	if e.loss.Kind == Softmax {
		t.loss = share * crossEntropy(t, last, outputs, weights, T(share))
		t.loss += share * smooth(t, last, e.loss.Smoothing, weights, T(share))
		return
	}
	share /= float64(outputs)
	sum := 0.0
	for i := range outputs {
		y, target, delta := t.line(last.post, i), t.line(t.lines, i), t.line(last.delta, i)
		isSquared := e.loss.Kind == Squared && !e.loss.isLog(i) && e.loss.Limits == nil
		for r, weight := range weights {
			loss, slope := float64(y[r]-target[r]), 0.0
			if isSquared {
				loss, slope = loss*loss, 2*loss
			} else {
				loss, slope = e.loss.at(i, float64(y[r]), float64(target[r]))
			}
			sum, delta[r] = sum+float64(weight)*loss, weight*T(share*slope)
		}
	}
	t.loss = share * sum
}

func (l *Loss) isLog(output int) bool { return output < len(l.Logs) && l.Logs[output].Spread > 0 }

// Of returns the loss of one row, before its weight.
func (l *Loss) Of(outputs []float64, targets []float32) float64 {
	sum := 0.0
	if l.Kind == Softmax {
		top := slices.Max(outputs)
		for _, y := range outputs {
			sum += math.Exp(y - top)
		}
		return math.Log(sum) + top - outputs[int(targets[0])]
	}
	for i, y := range outputs {
		loss, _ := l.at(i, y, float64(targets[i]))
		sum += loss
	}
	return sum / float64(len(outputs))
}

func (l *Loss) at(output int, y, target float64) (loss, slope float64) {
	if l.Limits != nil {
		if limit := l.Limits[output]; min(y, target) >= limit.Hi || max(y, target) <= limit.Lo {
			loss, _ = l.unlimited(output, min(max(y, limit.Lo), limit.Hi), target)
			return loss, 0
		}
	}
	return l.unlimited(output, y, target)
}

func (l *Loss) unlimited(output int, y, target float64) (loss, slope float64) {
	switch r := y - target; {
	case l.isLog(output):
		return l.Logs[output].at(y, target)
	case l.Kind == Squared:
		return r * r, 2 * r
	case l.Kind == Logistic:
		if slope = op.Sigmoid.Func().Value(y) - target; math.Abs(slope) < negligible {
			slope = 0
		}
		return op.Softplus.Func().Value(y) - target*y, slope
	case r == 0:
		return 0, 0
	case l.Kind == Absolute:
		return math.Abs(r), math.Copysign(1, r)
	case math.Abs(r) <= l.Delta:
		return r * r / 2, r
	default:
		return l.Delta * (math.Abs(r) - l.Delta/2), math.Copysign(l.Delta, r)
	}
}

func crossEntropy[T kernel.Float](t *tile[T], last ends[T], classes int, weights []T, share T) float64 {
	top, total := t.line(t.spare, 0), t.line(t.spare, 1)
	copy(top, last.post)
	for i := 1; i < classes; i++ {
		for r, v := range t.line(last.post, i) {
			top[r] = max(top[r], v)
		}
	}
	p := last.delta[:classes*t.width]
	copy(p, last.post)
	for i := range classes {
		kernel.Axpy(t.line(p, i), -1, top)
	}
	kernel.Ramp(p, p, 1, 0, T(math.Log(negligible)), 0)
	kernel.Activate(p, p, op.Exp.Func())
	clear(total)
	for i := range classes {
		kernel.Axpy(total, 1, t.line(p, i))
	}
	sum := 0.0
	for r, weight := range weights {
		at := int(t.lines[r])*t.width + r
		sum += float64(weight) * (math.Log(float64(total[r])) + float64(top[r]-last.post[at]))
		p[at] -= total[r]
		total[r] = weight * share / total[r]
	}
	clear(total[t.rows:])
	for i := range classes {
		kernel.Mul(t.line(p, i), t.line(p, i), total)
	}
	return sum
}

// smooth moves the targets of [crossEntropy], and returns what that adds to its sum.
func smooth[T kernel.Float](t *tile[T], last ends[T], smoothing []float64, weights []T, share T) float64 {
	sum := 0.0
	for class, moved := range smoothing {
		for r, weight := range weights {
			own, other := int(t.lines[r])*t.width+r, class*t.width+r
			part := weight * T(moved)
			sum += float64(part * (last.post[own] - last.post[other]))
			last.delta[own] += share * part
			last.delta[other] -= share * part
		}
	}
	return sum
}
