package prove

import (
	"fmt"
	"math"

	"github.com/plica-nn/plica"
)

// recordable returns the least box around one that a model can record as its own. What a simplified
// model does not record, it would answer wrongly and in silence.
func recordable(inputs []plica.Input, box plica.Box) (plica.Box, error) {
	widened := make(plica.Box, len(box))
	for i, side := range box {
		if math.IsInf(side.Min, 0) != math.IsInf(side.Max, 0) {
			return nil, fmt.Errorf("the box gives %q one infinite end, and a model records two ends or none", inputs[i].Name)
		}
		if side.Missing == plica.AlwaysMissing {
			side.Missing = plica.MaybeMissing
		}
		widened[i] = side
	}
	return widened, nil
}

// schemaOn returns a schema that has the box's ranges, and refuses the levels and the missing
// numbers that the box leaves out.
func schemaOn(schema plica.Schema, box plica.Box) plica.Schema {
	for i, side := range box {
		in := &schema.Inputs[i]
		if in.Levels != nil {
			*in = in.Accepting(side)
			continue
		}
		in.HasFill = in.HasFill && !in.LeavesOutMissing(side)
		in.Min, in.Max, in.HasRange = side.Min, side.Max, !math.IsInf(side.Min, 0)
	}
	return schema
}
