package prove_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func ExampleRange() {
	// 2·relu(0.25 − x) − relu(2x − 1)
	model, _ := plica.ReadJSON(strings.NewReader(`{"layers": [
		{"A": [[-1], [2]], "b": [0.25, -1], "activation": "relu"}, {"A": [[2, -1]], "b": [0]}]}`))
	r, _ := prove.Range(context.Background(), model, plica.Box{{Min: -1, Max: 1}}, nil)
	y := r.Outputs[0]
	fmt.Println(y.Min.Attained, y.Min.At, y.Max.Attained, y.Max.At, r.Complete)
	// Output: -1 [1] 2.5 [-1] true
}

func ExampleVerify() {
	abs, _ := plica.ReadJSON(strings.NewReader(`{"layers": [
		{"A": [[1], [-1]], "b": [0, 0], "activation": "relu"}, {"A": [[1, 1]], "b": [0]}]}`))
	// A property describes what must not happen.
	property, _ := prove.ReadProperty(strings.NewReader(`
		(declare-const X_0 Real) (declare-const Y_0 Real)
		(assert (<= -2 X_0 1)) (assert (>= Y_0 2))`))
	r, _ := prove.Verify(context.Background(), abs, property, nil)
	fmt.Println(r.Verdict, r.Counterexample.Row, r.Counterexample.Outputs)
	// Output: refuted [-2] [2]
}
