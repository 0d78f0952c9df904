package explore

import (
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/present/figure"
)

const (
	mostDrawnUnits  = 16 // of a layer
	mostDrawnLayers = 10
)

// diagramColumn is the inputs or a layer, cut to its first units.
type diagramColumn struct {
	Layer      int      `json:"layer"` // 0 for the inputs
	Width      int      `json:"width"`
	Activation string   `json:"activation"`
	Names      []string `json:"names"`
	// Digits has each drawn unit's place in a region's pattern, or −1 if it has no joint.
	Digits []int `json:"digits"`
	// Weights has a row for each drawn unit, and is empty if the layer before is not drawn.
	Weights floats `json:"weights"`
}

func diagramOf(model *plica.Model) []diagramColumn {
	net, schema := model.Network(), model.Schema()
	inputs := diagramColumn{Width: net.Inputs()}
	for _, name := range figure.InputLabels(schema.Inputs)[:min(net.Inputs(), mostDrawnUnits)] {
		inputs.Names, inputs.Digits = append(inputs.Names, name), append(inputs.Digits, -1)
	}
	columns, digits := []diagramColumn{inputs}, 0
	for k, l := range net.Layers() {
		column := diagramColumn{Layer: k + 1, Width: l.Outputs(), Activation: strings.Join(activationsOf(l), "+")}
		before := columns[len(columns)-1]
		for unit := range l.Outputs() {
			digit := -1
			if len(op.Func(l.Activation(unit)).Pieces()) > 1 {
				digit, digits = digits, digits+1
			}
			if unit >= mostDrawnUnits {
				continue
			}
			column.Digits = append(column.Digits, digit)
			for input := 0; input < len(before.Digits) && before.Layer == k; input++ {
				column.Weights = append(column.Weights, l.Weight(unit, input))
			}
		}
		if k < mostDrawnLayers/2 || k >= net.Depth()-mostDrawnLayers/2 {
			columns = append(columns, column)
		}
	}
	outputs := &columns[len(columns)-1]
	for i := range outputs.Digits {
		name := schema.Outputs[i].Name
		if schema.Classes != nil {
			name = schema.Classes[i]
		}
		outputs.Names = append(outputs.Names, name)
	}
	return columns
}
