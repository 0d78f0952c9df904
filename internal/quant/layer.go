package quant

import (
	"math"

	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// draft is one unit while it is designed.
type draft struct {
	Unit
	meaning
	value code
	// f equals the model's activation on the unit's range, and is nearer to what the integers do beyond it.
	f op.Func
}

func (d *designer) designLayer(k int, arguments []affine) (err error) {
	var scores []code
	if k == d.last {
		if scores, err = d.designScores(arguments); err != nil {
			return err
		}
	}
	step := d.chain[k]
	l := Layer{Inputs: step.A().Cols(), Bits: d.bitsFor(arguments)}
	codes, meanings := make([]code, len(arguments)), make([]meaning, len(arguments))
	biases, funcs := make([]float64, len(arguments)), make([]op.Func, len(arguments))
	var entries []layer.Entry
	for i, a := range arguments {
		f, span := step.Func(i), d.ranges[k][i]
		if d.isConstant(k, i) { // It needs no weights, and passes on no error.
			f, span = op.Func{}, f.Enclose(span)
			a, biases[i] = affine{base: span}, span.Lo
		} else {
			biases[i] = step.B()[i]
			for j, weight := range step.A().Row(i) {
				entries = append(entries, layer.Entry{Row: i, Col: j, Value: weight})
			}
		}
		var u draft
		switch same, isCopy := a.sameInteger(); {
		case f.Jumps():
			u = stepUnit(l, a, f, d.room(k, i))
		case !isHold(f):
			u = tableUnit(l, a, f, d.tableOf(k, i))
		case scores != nil:
			u = heldUnit(l, a, f, span, scores[i])
		case isCopy && f.Enclose(interval.Entire()).Encloses(same.span().Hull(span)):
			u = copyUnit(l, a, same)
		default:
			u = heldUnit(l, a, f, span, a.stretched(covering(f.Enclose(d.room(k, i))), f, l))
		}
		if i > 0 && f.Kind() == op.Clip && f == step.Func(i-1) && readSameInput(a, arguments[i-1]) {
			u.value.role = laterRamp
		}
		u.real = span
		l.Units = append(l.Units, u.Unit)
		codes[i], meanings[i], funcs[i] = u.value, u.meaning, u.f
	}
	equal, err := layer.FromEntries(l.Inputs, entries, biases, funcs...)
	d.Layers, d.codes = append(d.Layers, l), codes
	d.steps, d.meanings = append(d.steps, equal), append(d.meanings, meanings)
	return err
}

// bitsFor keeps 16 bits in a layer most of whose units have one weight, such as a layer of ramps.
// Eight would save little there, and move every ramp.
func (d *designer) bitsFor(arguments []affine) int {
	single := 0
	for _, a := range arguments {
		if len(a.terms) == 1 {
			single++
		}
	}
	if 2*single > len(arguments) {
		return 16
	}
	return d.Bits
}

func readSameInput(a, b affine) bool {
	return len(a.terms) == 1 && len(b.terms) == 1 && a.terms[0].column == b.terms[0].column
}

// summed returns a unit that computes its argument in a code.
func summed(l Layer, a affine, argument code, activate activation) draft {
	unit, shift := a.fit(argument, l)
	u := draft{Unit: unit, meaning: meaning{argument: argument, activate: activate}}
	u.deviate(a, unit, shift, l.Drop())
	return u
}

// heldUnit is a unit whose activation is done by holding its integer between the ends of its code.
func heldUnit(l Layer, a affine, f op.Func, span interval.Interval, value code) draft {
	u := summed(l, a, value, held)
	ends := value.span().Hull(f.Enclose(span))
	ends = f.Enclose(interval.Interval{Lo: interval.NextDown(ends.Lo), Hi: interval.NextUp(ends.Hi)})
	u.f, _ = op.New(op.Clip, ends.Lo, ends.Hi) // The ends differ, since f is not constant beside its values.
	u.value = value
	return u
}

// copyUnit passes its input's integer on, with no error.
func copyUnit(l Layer, a affine, value code) draft {
	u := draft{meaning: relabel(a, value), value: value}
	const shift = 6
	for _, t := range a.terms {
		u.Unit = Unit{Columns: []int32{t.column}, Weights: []int16{1 << (shift + l.Drop())}, Shift: shift}
	}
	return u
}

// stepUnit is a Heaviside unit. A sum of 1 or more is shifted up to Top.
func stepUnit(l Layer, a affine, f op.Func, room interval.Interval) draft {
	finest := code{step: powerBelow(room.Width()) / (1 << 32)}
	unit, shift := a.fit(finest, l)
	unit.Shift = storedShift(math.MinInt8)
	sumStep := math.Ldexp(finest.step, -shift)
	u := draft{Unit: unit, f: f, value: covering(interval.Interval{Hi: 1})}
	u.meaning = meaning{argument: code{origin: -sumStep / 2, step: sumStep}, activate: stepped}
	u.err = u.value.at(Top).Shift(-1).Mag()
	u.deviate(a, unit, 0, l.Drop())
	return u
}

func tableUnit(l Layer, a affine, f op.Func, t *sharedTable) draft {
	u := summed(l, a, t.argument, lookedUp)
	u.Table, u.value, u.f = t.number, t.value, f
	u.err, u.endErr = t.err, t.endErr
	return u
}
