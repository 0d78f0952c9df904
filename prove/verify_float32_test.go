package prove_test

import (
	"strings"
	"testing"

	"github.com/plica-nn/plica/prove"
)

func TestFloat32IsJudgedByTheOutputsWhenAnInputIsPinnedToADecimal(t *testing.T) {
	model := parse(`{"layers": [{"A": [[1, 1]], "b": [0]}]}`)
	// The sum is 0.8, and in float32 it is 0.800000011920929.
	for condition, want := range map[string]bool{"(>= Y_0 0.5)": true, "(<= Y_0 0.800000001)": false} {
		property := must(prove.ReadProperty(strings.NewReader(`
			(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)
			(assert (>= X_0 0.1)) (assert (<= X_0 0.1)) (assert (>= X_1 0.7)) (assert (<= X_1 0.7))
			(assert ` + condition + `)`)))
		r := must(prove.Verify(t.Context(), model, property, nil))
		if r.Verdict != prove.Refuted || r.Float32 != want {
			t.Errorf("%s is %v, and in float32 %v", condition, r.Verdict, r.Float32)
		}
	}
}
