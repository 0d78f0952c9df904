package train

// This file keeps outputs within their ranges, by a last layer of clip units in the user's units.

import (
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

func (p *plan) checkLimits(d *demand) error {
	name := p.outputNames()[d.output]
	if len(p.schema.Classes) > 2 {
		return fmt.Errorf("a range can be built in for one of two classes, and %q is one of %d", name, len(p.schema.Classes))
	}
	if p.Task == Classify && p.From != nil && !endsInSoftmax(p.From) {
		return option.Errorf("a range of %q needs the model in Options.From to end in an affine layer and a softmax", name)
	}
	if p.schema.Link != plica.LinkNone && (d.min >= 1 || d.max <= 0) {
		return fmt.Errorf("%q is a probability, so it cannot stay from %v to %v", name, d.min, d.max)
	}
	if _, err := p.clipOf(d); err != nil {
		return fmt.Errorf("the range of %q, from %v to %v, is too narrow for float32", name, d.min, d.max)
	}
	if p.schema.Link == plica.LinkNone && p.rowsOutside(d.output, d.min, d.max) == len(p.rows) {
		return errorf(p.table, "no row has %q from %v to %v, which is to be its range", name, d.min, d.max)
	}
	return nil
}

func endsInSoftmax(model *plica.Model) bool {
	g := graph.Of(model)
	return g.Link == graph.Softmax && len(g.After) == 0 && g.Network[len(g.Network)-1].All(op.Identity)
}

func (p *plan) rowsOutside(output int, lo, hi float64) int {
	c, _ := p.table.Column(p.targets[output])
	outside := 0
	for _, row := range p.rows {
		outside += count(c.Values[row] < lo || c.Values[row] > hi)
	}
	return outside
}

// clipOf has ends that are float32 numbers inside the range, so that the range survives every export.
// A probability is held by its logit.
func (p *plan) clipOf(d *demand) (op.Func, error) {
	lo, hi := d.min, d.max
	if p.schema.Link != plica.LinkNone {
		const room = 1e-5 // for the rounding of the logarithm here, and of the proof's exponential
		lo, hi = logit(lo)+room, logit(hi)-room
	}
	return op.New(op.Clip, singleAbove(lo), 0-singleAbove(-hi))
}

func logit(p float64) float64 {
	p = min(max(p, 0), 1)
	return math.Log(p) - math.Log1p(-p)
}

// singleAbove returns the least float32 that is at least v.
func singleAbove(v float64) float64 {
	near := float32(v)
	if float64(near) < v {
		near = math.Nextafter32(near, float32(math.Inf(1)))
	}
	return float64(near)
}

// lossLimits tells the loss where the clip will be, in the units in which the trainer works.
func (p *plan) lossLimits() []learn.Limit {
	if p.schema.Link != plica.LinkNone || !p.anyDemand((*demand).limits) {
		return nil
	}
	limits := slices.Repeat([]learn.Limit{{Lo: math.Inf(-1), Hi: math.Inf(1)}}, p.outputs())
	for _, d := range p.demands {
		lo, hi := d.min, d.max
		if p.isLog(d.output) {
			lo = max(lo, 0)
		}
		lo, hi = single(p.encodeTarget(d.output, lo)), single(p.encodeTarget(d.output, hi))
		limits[d.output] = learn.Limit{Lo: min(lo, hi), Hi: max(lo, hi)}
	}
	return limits
}

// limited returns the model of the layers. If an output has a range, a further layer does the outputs'
// scaling and then clips, so that no rounding comes after the clip.
func (p *plan) limited(layers []layer.Layer) (*plica.Model, error) {
	schema := p.schema
	if p.anyDemand((*demand).limits) {
		var err error
		if end := &layers[len(layers)-1]; p.Task == Classify {
			*end, err = asLead(*end, p.demands[0].output)
		}
		if err != nil {
			return nil, err
		}
		last, err := p.limitLayer()
		if err != nil {
			return nil, err
		}
		layers, schema.Outputs = append(layers, last), nil
		for _, name := range p.outputNames() {
			schema.Outputs = append(schema.Outputs, plica.Output{Name: name})
		}
	}
	net, err := networkOf(layers)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, schema)
}

func (p *plan) limitLayer() (layer.Layer, error) {
	funcs := make([]op.Func, p.outputs())
	for _, d := range p.demands {
		if d.limits() {
			funcs[d.output], _ = p.clipOf(d) // The plan has checked it.
		}
	}
	factors, terms := slices.Repeat([]float64{1}, len(funcs)), make([]float64, len(funcs))
	for i, out := range p.schema.Outputs {
		factors[i], terms[i] = out.Scale, out.Offset
	}
	return layer.New(layer.Diagonal(len(funcs), factors, terms, op.Func{}).A(), terms, funcs...)
}

// asLead makes the score of one of two classes its lead over the other, whose score becomes 0.
func asLead(last layer.Layer, class int) (layer.Layer, error) {
	inputs := last.A().Cols()
	a, b := make([]float64, 2*inputs), make([]float64, 2)
	for j := range inputs {
		a[class*inputs+j] = single(last.A().At(class, j) - last.A().At(1-class, j))
	}
	b[class] = single(last.B()[class] - last.B()[1-class])
	return layer.FromDense(inputs, a, b)
}

// unlimitFrom undoes [plan.limited] on the model to go on from, so that no clip stops a gradient.
func (p *plan) unlimitFrom() error {
	if p.From == nil {
		return nil
	}
	p.fromHash = p.From.Hash()
	layers, schema := layersOf(p.From.Network()), p.From.Schema()
	last := layers[len(layers)-1]
	hasRange := slices.ContainsFunc(p.From.Requirements(), func(r plica.Requirement) bool { return r.Kind == plica.OutputRange })
	if !hasRange || len(layers) < 2 || !isLimitLayer(last, schema) {
		return nil
	}
	for i := range schema.Outputs {
		schema.Outputs[i].Scale, schema.Outputs[i].Offset = last.A().At(i, i), last.B()[i]
	}
	net, err := networkOf(layers[:len(layers)-1])
	if err != nil {
		return err
	}
	model, err := plica.NewModel(net, schema)
	if err != nil {
		return err
	}
	model, _ = model.WithRequirements(p.From.Requirements()...) // It has the same columns.
	p.From, err = model.WithProvenance(p.From.Provenance())
	return err
}

func isLimitLayer(l layer.Layer, schema plica.Schema) bool {
	a := l.A()
	for i, out := range schema.Outputs {
		if kind := l.Func(i).Kind(); kind != op.Clip && kind != op.Identity || out.Offset != 0 || out.Scale != 1 {
			return false
		}
	}
	if a.Cols() != a.Rows() || l.All(op.Identity) {
		return false
	}
	for i := range a.Rows() {
		if a.At(i, i) == 0 {
			return false
		}
	}
	return a.NonZeros() == a.Rows()
}
