package train

import (
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// logScale is how an output is learned as a logarithm. The zero logScale is any other output's.
type logScale struct {
	learn.Log
	limits op.Func // a clip, a little wider than the logarithms in the table
}

// chooseLogScales runs once the outputs are described, and describes anew those that get one.
func (p *plan) chooseLogScales() error {
	if p.Task != Regress || p.Loss != Squared || p.TargetScale == LinearScale || p.OutputActivation != plica.Identity {
		return nil
	}
	logs := make([]logScale, len(p.targets))
	for i, name := range p.targets {
		c, _ := p.table.Column(name)
		s := summarize(c, p.rows)
		isPossible := s.least > 0 && s.least < s.most && s.most/s.least < 1e30 && p.validatesAboveZero(name)
		switch {
		case p.TargetScale == LogScale && !isPossible:
			return errorf(p.table, "Options.TargetScale=log needs targets that are above 0, differ, and span at most "+
				"30 decades; %q runs from %v to %v", name, s.least, s.most)
		case !isPossible:
		case p.From != nil:
			if p.inheritsLog(i) {
				logs[i] = logScaleOf(s, p.schema.Outputs[i].Scale, 1)
			}
		case p.TargetScale == LogScale || p.suitsLog(c, s):
			_, spread := meanAndDeviation(logarithms(c, p.rows))
			p.schema.Outputs[i] = plica.Output{Name: p.schema.Outputs[i].Name, Scale: nearSingle(s.mean, s.mean)}
			logs[i] = logScaleOf(s, p.schema.Outputs[i].Scale, max(spread, 1e-6))
		}
		if logs[i].Spread > 0 {
			at, _ := p.index(name)
			p.logs, p.columns[at].Note = logs, "learned on a log scale (Options.TargetScale=linear undoes that)"
		}
	}
	p.holdsLogs = p.logs != nil && (p.usesRecipe() || p.From != nil && endsInHeldLogs(layersOf(p.From.Network())))
	if p.holdsLogs && p.From != nil {
		p.widenLogLimits()
	}
	return nil
}

func (p *plan) validatesAboveZero(target string) bool {
	if p.Validation == nil {
		return true
	}
	c, err := p.Validation.Column(target)
	return err != nil || !slices.ContainsFunc(c.Values, func(v float64) bool { return v <= 0 })
}

// suitsLog is whether a target spans a decade, and a log-normal law explains it clearly better than a normal one.
// A chosen architecture stays piecewise linear unless the bulk of the rows spans two decades.
func (p *plan) suitsLog(c *table.Column, s summary) bool {
	const leastGain = 0.15 // in the log likelihood of a row
	if p.Linear || p.Unscaled || len(p.rows) < fewestToHoldOut {
		return false
	}
	logs := logarithms(c, p.sample(p.rows))
	mean, deviation := meanAndDeviation(logs)
	gain := math.Log(s.deviation) - math.Log(deviation) - mean
	slices.Sort(logs)
	if bulk := logs[len(logs)*99/100] - logs[len(logs)/100]; bulk >= math.Log(100) {
		return gain > 0
	}
	return p.usesRecipe() && s.most >= 10*s.least && gain > leastGain
}

func logarithms(c *table.Column, rows []int32) []float64 {
	logs := presentNumbers(c, rows)
	for i, v := range logs {
		logs[i] = math.Log(v)
	}
	return logs
}

// logScaleOf is for an output that is unit·exp(spread·z), where the network learns z.
func logScaleOf(s summary, unit, spread float64) logScale {
	const relative, margin, leastMargin = 0.1, 0.05, 1.25
	lo, hi := math.Log(s.least/unit), math.Log(s.most/unit)
	room := max(margin*(hi-lo), math.Log(leastMargin))
	limits, _ := op.New(op.Clip, single(lo-room), single(hi+room)) // They are finite and in order.
	return logScale{learn.Log{Spread: spread, Gamma: relative, Poisson: (1 - relative) * unit / s.mean}, limits}
}

// inheritsLog is whether an output of the model to go on from is a multiple of an exp unit.
func (p *plan) inheritsLog(output int) bool {
	layers, out := p.From.Network().Layers(), p.schema.Outputs[output]
	return op.Func(layers[len(layers)-1].Activation(output)) == op.Exp.Func() && out.Offset == 0 && out.Scale > 0
}

// endsInHeldLogs is whether the last layer only takes exp of clip units, and passes other outputs on.
func endsInHeldLogs(layers []layer.Layer) bool {
	if len(layers) < 3 {
		return false
	}
	before, last := layers[len(layers)-2], layers[len(layers)-1]
	if len(before.B()) != len(last.B()) || last.NonZeros() != len(last.B()) {
		return false
	}
	for i := range last.B() {
		isHeld := before.Func(i).Kind() == op.Clip && last.Func(i) == op.Exp.Func()
		if last.A().At(i, i) != 1 || !isHeld && (before.Func(i) != op.Func{} || last.Func(i) != op.Func{}) {
			return false
		}
	}
	return true
}

// withoutLogEnds undoes [plan.endLayers], so that training sees the logarithms.
func (p *plan) withoutLogEnds(layers []layer.Layer) ([]layer.Layer, error) {
	if p.logs == nil {
		return layers, nil
	}
	funcs := layers[len(layers)-1].Funcs()
	if p.holdsLogs {
		layers = layers[:len(layers)-1]
	}
	last := &layers[len(layers)-1]
	for i := range p.logs {
		if p.logs[i].Spread == 0 {
			continue
		}
		funcs[i] = op.Func{}
	}
	var err error
	*last, err = layer.New(last.A(), last.B(), funcs...)
	return layers, err
}

// widenLogLimits keeps all that the model to go on from could predict.
func (p *plan) widenLogLimits() {
	layers := layersOf(p.From.Network())
	for i, scale := range p.logs {
		if scale.Spread > 0 {
			oldLo, oldHi := layers[len(layers)-2].Func(i).Params()
			lo, hi := scale.limits.Params()
			p.logs[i].limits, _ = op.New(op.Clip, min(lo, oldLo), max(hi, oldHi))
		}
	}
}

// encodeTarget returns what the trainer should put out for a value of a regression's target.
func (p *plan) encodeTarget(output int, v float64) float64 {
	v = p.graph.EncodeTarget(output, v)
	if p.isLog(output) {
		return math.Log(v) / p.logs[output].Spread
	}
	return v
}

func (p *plan) isLog(output int) bool { return p.logs != nil && p.logs[output].Spread > 0 }
