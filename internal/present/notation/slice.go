package notation

import (
	"math"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
)

// TypicalRow returns the values at which a slice holds the inputs that do not vary. A category takes
// the first level that it accepts. A number takes its fill, or else the middle of its range, or else
// the value that reaches the network as 0.
func TypicalRow(model *plica.Model) (row []float64) {
	columns := graph.Of(model).Columns
	for i, in := range model.Schema().Inputs {
		value := columns[i].Centre
		accepted := in.Accepted()
		middle := in.Min/2 + in.Max/2
		switch {
		case accepted != nil:
			value = float64(accepted[0])
		case in.HasFill:
			value = in.Fill
		case in.HasRange && !math.IsInf(middle, 0):
			value = middle
		}
		row = append(row, value)
	}
	return row
}

// Pins says at which value a box holds each input that it does not let vary.
func Pins(inputs []plica.Input, box plica.Box) (pins []string) {
	for i, in := range inputs {
		switch side := box[i]; {
		case len(side.Levels) == 1:
			pins = append(pins, in.Name+" = "+LevelName(in, side.Levels[0]))
		case in.Levels == nil && side.Min == side.Max:
			pins = append(pins, in.Name+" = "+FormatNumbers(side))
		}
	}
	return pins
}
