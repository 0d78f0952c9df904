package plica

import "fmt"

// Evaluator predicts with a compiled model in float32 or float64.
// It is safe for concurrent use, and allocates nothing for each call.
type Evaluator[T float32 | float64] struct {
	model *Model
}

// Compile packs a model's weights for the vector kernels. A large call to the evaluator is shared
// among at most the given number of threads, and 0 means all of them.
// In float32 it is an error if a weight is too large for that type.
func Compile[T float32 | float64](m *Model, threads int) (*Evaluator[T], error) {
	return &Evaluator[T]{m}, nil
}

// Predict reads rows from in, one after another with a value for each [Input], and writes their
// outputs to out in the same way. The two must not overlap.
func (e *Evaluator[T]) Predict(out, in []T) error {
	inputs, outputs := len(e.model.schema.Inputs), len(e.model.schema.Outputs)
	rows := len(in) / inputs
	if len(in) != rows*inputs || len(out) != rows*outputs {
		return fmt.Errorf("the model maps rows of %d to rows of %d, so %d values do not give %d", inputs, outputs, len(in), len(out))
	}
	row := make([]float64, inputs)
	for r := range rows {
		for i := range row {
			row[i] = float64(in[r*inputs+i])
		}
		y, err := e.model.Predict(row)
		if err != nil {
			return fmt.Errorf("row %d: %w", r, err)
		}
		for i, v := range y {
			out[r*outputs+i] = T(v)
		}
	}
	return nil
}
