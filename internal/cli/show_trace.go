package cli

import (
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/notation"
)

// modelTrace is the path of one row through a model.
type modelTrace struct {
	Encoded []number          `json:"encoded"`
	Layers  []layerTrace      `json:"layers"`
	Pattern string            `json:"pattern"`
	Outputs map[string]number `json:"outputs"`
	Class   string            `json:"class,omitempty"`
}

type layerTrace struct {
	Pre  []number `json:"pre_activations"`
	Post []number `json:"activations"`
}

func asNumbers(values []float64) []number {
	numbers := make([]number, len(values))
	for i, v := range values {
		numbers[i] = number(v)
	}
	return numbers
}

// traceModel also hands the values to the diagram.
func traceModel(model *plica.Model, at []string, diagram *figure.DiagramOptions) (*modelTrace, error) {
	schema := model.Schema()
	row, err := notation.ParseRow(schema.Inputs, at)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	x, err := model.Encode(row)
	if err != nil {
		return nil, fmt.Errorf("--at: %w", err)
	}
	pre, post, err := model.Network().Trace(x)
	if err != nil {
		return nil, err
	}
	y, err := model.Predict(row)
	if err != nil {
		return nil, err
	}
	trace := &modelTrace{Encoded: asNumbers(x), Pattern: patternOf(model.Network(), pre), Outputs: map[string]number{}}
	for k := range pre {
		trace.Layers = append(trace.Layers, layerTrace{asNumbers(pre[k]), asNumbers(post[k])})
	}
	for i, out := range schema.Outputs {
		trace.Outputs[out.Name] = number(y[i])
	}
	if winner := plica.Winner(y); schema.Classes != nil && winner >= 0 {
		trace.Class = schema.Classes[winner]
	}
	diagram.Values, diagram.Outputs = append([][]float64{x}, post...), y
	return trace, nil
}

// patternOf has a digit for each piecewise-linear unit with a joint: the index of its piece from the
// left. A joint belongs to the piece on its left, but a step to the one whose value it takes.
func patternOf(net *plica.Network, pre [][]float64) string {
	var digits []byte
	for k, l := range net.Layers() {
		for _, run := range layer.Layer(l).Runs() {
			pieces := run.Func.Pieces()
			if len(pieces) < 2 {
				continue
			}
			for _, z := range pre[k][run.From:run.To] {
				digit := byte('0')
				for _, piece := range pieces[1:] {
					if z > piece.From || z == piece.From && run.Func.Jumps() {
						digit++
					}
				}
				digits = append(digits, digit)
			}
		}
	}
	return string(digits)
}

func (a *app) printTrace(model *plica.Model, trace *modelTrace, digits int) {
	format := func(v number) string { return formatDigits(float64(v), digits) }
	schema := model.Schema()
	rows := [][]string{{"input", "enters as"}}
	for i, name := range figure.InputLabels(schema.Inputs) {
		rows = append(rows, []string{displayName(name), format(trace.Encoded[i])})
	}
	a.printTable(rows)

	rows = [][]string{{"layer", "unit", "pre-activation", "activation", "value"}}
	for k, l := range model.Network().Layers() {
		for unit, pre := range trace.Layers[k].Pre {
			rows = append(rows, []string{fmt.Sprint(k + 1), fmt.Sprint(unit), format(pre), l.Activation(unit).String(), format(trace.Layers[k].Post[unit])})
		}
	}
	a.printf("\n")
	a.printTable(rows)
	if trace.Pattern != "" {
		a.printf("\nThe pattern is %s.\n", trace.Pattern)
	}

	rows = [][]string{{"output", "value"}}
	for _, out := range schema.Outputs {
		rows = append(rows, []string{displayName(out.Name), format(trace.Outputs[out.Name])})
	}
	if trace.Class != "" {
		rows = append(rows, []string{displayName(schema.Target), displayName(trace.Class)})
	}
	a.printf("\n")
	a.printTable(rows)
}
