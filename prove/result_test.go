package prove_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/plica-nn/plica/prove"
)

func TestVerdictMarshalsAsItsName(t *testing.T) {
	verdicts := []prove.Verdict{prove.Unknown, prove.Proved, prove.Refuted}
	text, err := json.Marshal(verdicts)
	if err != nil || string(text) != `["unknown","proved","refuted"]` {
		t.Fatalf("got %s, %v", text, err)
	}
	var read []prove.Verdict
	if err := json.Unmarshal(text, &read); err != nil || !slices.Equal(read, verdicts) {
		t.Errorf("read %v, %v", read, err)
	}
	if err := json.Unmarshal([]byte(`["likely"]`), &read); err == nil {
		t.Error("an unknown word was read")
	}
}
