package approx

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
)

// circuit is a deep network of ReLU and identity units under construction. Level 0 is its inputs.
type circuit struct {
	levels []level
	relus  int
}

type level struct {
	entries     []plica.Entry
	biases      []float64
	activations []plica.Activation
	sizes       []float64 // bounds on the units' absolute values on the box
}

type node struct{ level, index int }

type term struct {
	node
	weight float64
}

// signal is a weighted sum of units. On the box it is within err of the function that it stands for.
// The weights are those that will be saved, and err includes their rounding.
type signal struct {
	terms []term
	bias  float64
	err   float64
}

func newCircuit(box plica.Box) *circuit {
	var inputs level
	for _, side := range box {
		lo, hi := side.Outer()
		inputs.sizes = append(inputs.sizes, max(-lo, hi))
	}
	return &circuit{levels: []level{inputs}}
}

func (n node) signal() signal { return signal{terms: []term{{n, 1}}} }

// itself returns the signal as standing for its own value.
func (s signal) itself() signal { return signal{terms: s.terms, bias: s.bias} }

func (s signal) level() (top int) {
	for _, t := range s.terms {
		top = max(top, t.level)
	}
	return top
}

// part is a signal times some number in an interval.
type part struct {
	factor interval.Interval
	signal
}

func times(factor float64, s signal) part { return part{interval.Point(factor), s} }

// sum returns some number in constant, plus the parts.
func (c *circuit) sum(constant interval.Interval, parts ...part) signal {
	var s signal
	var weights []interval.Interval
	places := map[node]int{}
	for _, p := range parts {
		constant, s.err = constant.Add(p.factor.Scale(p.bias)), interval.AddUp(s.err, interval.MulUp(p.factor.Mag(), p.err))
		for _, t := range p.terms {
			place, known := places[t.node]
			if !known {
				place, places[t.node] = len(weights), len(weights)
				weights, s.terms = append(weights, interval.Interval{}), append(s.terms, t)
			}
			weights[place] = weights[place].Add(p.factor.Scale(t.weight))
		}
	}
	var doubt float64
	for i, t := range s.terms {
		s.terms[i].weight, doubt = weights[i].MidRad()
		s.err = interval.AddUp(s.err, interval.MulUp(doubt, c.levels[t.level].sizes[t.index]))
	}
	s.bias, doubt = constant.MidRad()
	s.err = interval.AddUp(s.err, doubt)
	return s
}

// add makes a unit of sign·terms + bias, one level above the terms.
func (c *circuit) add(above int, sign float64, terms []term, bias float64, activation plica.Activation) node {
	if above+1 == len(c.levels) {
		c.levels = append(c.levels, level{})
	}
	l, size := &c.levels[above+1], math.Abs(bias)
	for _, t := range terms {
		l.entries = append(l.entries, plica.Entry{Row: len(l.biases), Col: t.index, Value: sign * t.weight})
		size = interval.AddUp(size, interval.MulUp(math.Abs(t.weight), c.levels[above].sizes[t.index]))
	}
	l.biases, l.activations, l.sizes = append(l.biases, bias), append(l.activations, activation), append(l.sizes, size)
	if activation == plica.ReLU {
		c.relus++
	}
	return node{above + 1, len(l.biases) - 1}
}

// gather returns terms on one level with the same sum as a signal's. Identity units carry the sum of
// the lower ones up, which changes no weight.
func (c *circuit) gather(s signal, top int) (terms []term) {
	for level := 0; ; level++ {
		for _, t := range s.terms {
			if t.level == level {
				terms = append(terms, t)
			}
		}
		if level == top {
			return terms
		}
		if len(terms) > 0 {
			terms = []term{{c.add(level, 1, terms, 0, plica.Identity), 1}}
		}
	}
}

// unit returns the one unit whose value is that of a signal for a function with the given values.
func (c *circuit) unit(s signal, values interval.Interval) node {
	if len(s.terms) == 1 && s.terms[0].weight == 1 && s.bias == 0 {
		return s.terms[0].node
	}
	n := c.add(s.level(), 1, c.gather(s, s.level()), s.bias, plica.Identity)
	c.limit(n, interval.AddUp(values.Mag(), s.err))
	return n
}

func (c *circuit) limit(n node, size float64) {
	c.levels[n.level].sizes[n.index] = min(c.levels[n.level].sizes[n.index], size)
}

// relu returns max(s, 0), which errs no more than s does.
func (c *circuit) relu(s signal) signal {
	n := c.add(s.level(), 1, c.gather(s, s.level()), s.bias, plica.ReLU)
	return signal{terms: []term{{n, 1}}, err: s.err}
}

// abs returns |s|, which errs no more than s does. The signal's own size must be at most size.
func (c *circuit) abs(s signal, size float64) signal {
	terms, result := c.gather(s, s.level()), signal{err: s.err}
	for _, sign := range []float64{1, -1} {
		n := c.add(s.level(), sign, terms, sign*s.bias, plica.ReLU)
		c.limit(n, size)
		result.terms = append(result.terms, term{n, 1})
	}
	return result
}

// With more folds than this, float64 could not show the gain.
const maxFolds = 26

// square returns s² within about tol, for a function that keeps clear of ±1 by more than s errs.
//
// For t from 0 to 2h, t² = |t − h|² + 2ht − h². So each fold costs two units and halves the range on
// which a square is still needed, and on the last one a line will do.
func (c *circuit) square(s signal, tol float64) (signal, error) {
	t, width := c.abs(s.itself(), 1), 1.0
	var parts []part
	var constant interval.Interval
	for ; !(width*width/8 <= tol); width /= 2 {
		if len(parts)+1 == maxFolds {
			return signal{}, errTooFine
		}
		parts, constant = append(parts, times(width, t)), constant.Shift(-width*width/4)
		t = c.abs(signal{terms: t.terms, bias: -width / 2}, width/2)
	}
	// t² − width·t runs from −width²/4 to 0.
	result := c.sum(constant.Add(interval.Interval{Lo: -width * width / 4}), append(parts, times(width, t))...)
	result.err = interval.AddUp(result.err, 2*s.err)
	return result, nil
}

// network adds the output layer. Nothing can be added after that.
func (c *circuit) network(outputs []signal) (*plica.Network, error) {
	top := len(c.levels) - 1
	for _, s := range outputs {
		c.add(top, 1, c.gather(s, top), s.bias, plica.Identity)
	}
	var layers []plica.Layer
	for k, l := range c.levels[1:] {
		next, err := plica.NewSparseLayer(len(c.levels[k].sizes), l.entries, l.biases, l.activations...)
		if err != nil {
			return nil, err
		}
		layers = append(layers, next)
	}
	return plica.NewNetwork(layers...)
}
