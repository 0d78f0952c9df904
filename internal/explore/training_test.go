package explore

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/plica-nn/plica/train"
)

func (s *site) startRun(ctx context.Context, settings trainSettings) (id string) {
	s.t.Helper()
	response := must(http.DefaultClient.Do(s.request(ctx, "train", settings)))(s.t)
	s.t.Cleanup(func() { _ = response.Body.Close() })
	var answer struct{ Run, Error string }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil || answer.Error != "" {
		s.t.Fatal(err, answer.Error)
	}
	return answer.Run
}

func (s *site) waveSettings() trainSettings {
	return trainSettings{Table: s.example("wave").Table, Target: "y", Inputs: []string{"x"}, Hidden: []int{6}, Activation: "relu", Optimizer: "adamw", Epochs: 12, Holdout: 0.25, Seed: 3}
}

func TestSteppedTrainingMatchesOneFit(t *testing.T) {
	s := serve(t, Start{})
	settings := s.waveSettings()
	id, last := s.startRun(t.Context(), settings), progress{}
	for epoch := 1.0; epoch <= 12; epoch++ {
		if last = must(s.advance(t.Context(), advanceRequest{Run: id, Epoch: epoch}))(t); last.Epoch != epoch || (last.Stop != "") != (epoch == 12) {
			t.Fatalf("asked for epoch %v, it gives %+v", epoch, last)
		}
	}
	data := must(s.tables.get(settings.Table))(t)
	options, _, err := s.plan(settings, data)
	if err != nil {
		t.Fatal(err)
	}
	if whole := must(train.Fit(t.Context(), data.Table, options))(t); must(s.models.get(last.Model))(t).Hash() != whole.Model.Hash() {
		t.Error("the steps and one whole fit give different models")
	}
	v := must(s.view(t.Context(), viewRequest{subject: subject{Model: modelRef{ID: last.Model}, Table: last.Table}}))(t)
	if len(v.Parts) != 2 || v.Parts[0].Score.Rows != 30 || v.Parts[1].Score.Rows != 10 {
		t.Errorf("the parts are %+v, want 30 training and 10 held-out rows", v.Parts)
	}
}

func TestTrainingEndsWhenDroppedOrReplaced(t *testing.T) {
	s := serve(t, Start{})
	ctx, drop := context.WithCancel(t.Context())
	dropped := s.startRun(ctx, s.waveSettings())
	must(s.advance(t.Context(), advanceRequest{Run: dropped, Epoch: 1}))(t)
	drop()
	eventually(t, "the dropped run ends", func() bool { return s.runs.find(dropped) == nil })

	oldest := s.startRun(t.Context(), s.waveSettings())
	for range mostRuns {
		s.startRun(t.Context(), s.waveSettings())
	}
	if message := s.post("advance", advanceRequest{Run: oldest, Epoch: 1}, nil); !strings.Contains(message, "has ended") {
		t.Errorf("the oldest of too many runs says %q", message)
	}
}
