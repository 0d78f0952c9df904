package explore

import (
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/train"
)

func (s *site) startRun(settings trainSettings) (id string) {
	s.t.Helper()
	return must(s.train(s.t.Context(), settings))(s.t).Run
}

// trained returns the last frame of a run.
func (s *site) trained(settings trainSettings) progress {
	s.t.Helper()
	return must(s.advance(s.t.Context(), advanceRequest{Run: s.startRun(settings), Epoch: mostEpochs}))(s.t)
}

func (s *site) waveSettings() trainSettings {
	return trainSettings{Table: s.example("wave").Table, Target: "y", Inputs: []string{"x"}, Hidden: []int{6}, Activation: "relu", Optimizer: "adamw", Epochs: 12, Holdout: 0.25, Seed: 3}
}

func TestSteppedTrainingMatchesOneFit(t *testing.T) {
	s := serve(t)
	settings := s.waveSettings()
	id, last := s.startRun(settings), progress{}
	for epoch := 1.0; epoch <= 12; epoch++ {
		if last = must(s.advance(t.Context(), advanceRequest{Run: id, Epoch: epoch}))(t); last.Epoch != epoch || (last.Stop != "") != (epoch == 12) {
			t.Fatalf("asked for epoch %v, it gives %+v", epoch, last)
		}
	}
	planned := must(s.plan(settings))(t)
	if whole := must(train.Fit(t.Context(), planned.data.Table, planned.options))(t); must(s.models.get(last.Model))(t).Hash() != whole.Model.Hash() {
		t.Error("the steps and one whole fit give different models")
	}
	v := must(s.view(t.Context(), viewRequest{subject: subject{Model: modelRef{ID: last.Model}, Table: last.Table}}))(t)
	if len(v.Parts) != 2 || v.Parts[0].Score.Rows != 30 || v.Parts[1].Score.Rows != 10 {
		t.Errorf("the parts are %+v, want 30 training and 10 held-out rows", v.Parts)
	}
}

func TestOtherTrainingsEndNoneAndForgetNothing(t *testing.T) {
	s := serve(t)
	settings := s.waveSettings()
	mine := s.startRun(settings)
	first := must(s.advance(t.Context(), advanceRequest{Run: mine, Epoch: 1}))(t)
	for range 50 {
		other := s.startRun(settings)
		for epoch := range keptFrames {
			must(s.advance(t.Context(), advanceRequest{Run: other, Epoch: float64(1 + epoch)}))(t)
		}
	}
	must(s.view(t.Context(), viewRequest{subject: subject{Model: modelRef{ID: first.Model}, Table: first.Table}}))(t)
	must(s.advance(t.Context(), advanceRequest{Run: mine, Epoch: 2}))(t)

	must(s.endRun(t.Context(), runRef{mine}))(t)
	if message := s.post("advance", advanceRequest{Run: mine, Epoch: 3}, nil); !strings.Contains(message, "has ended") {
		t.Errorf("a run that was ended says %q", message)
	}
}

func TestGoingOnHoldsOutOnlyRowsThatWereNeverSeen(t *testing.T) {
	s := serve(t)
	heldOutOf := func(p progress) []float64 {
		parts := must(s.tables.get(p.Table))(t).parts
		if last := parts[len(parts)-1]; last.name == heldOut {
			return last.Columns[0].Values
		}
		return nil
	}
	settings := s.waveSettings()
	first := s.trained(settings)
	settings.From, settings.Seed, settings.Holdout = &modelRef{ID: first.Model, Edits: map[int]float64{0: 1}}, 99, 0.5
	if before, after := heldOutOf(first), heldOutOf(s.trained(settings)); len(before) != 10 || !slices.Equal(before, after) {
		t.Errorf("the held-out rows were %v, and now are %v", before, after)
	}
	settings.Table = s.example("wave").Table
	if held := heldOutOf(s.trained(settings)); held != nil {
		t.Errorf("of a table that the model may have seen, %v are called held out", held)
	}
}

func TestTheRecipeMeetsItsRequirementsAndItsBudget(t *testing.T) {
	s := serve(t)
	settings := trainSettings{
		Table: s.example("line").Table, Target: "y", Inputs: []string{"x"}, Recipe: true, Trends: [][2]string{{"x", "sideways"}},
	}
	if message := s.post("fit", settings, nil); !strings.Contains(message, "sideways") {
		t.Errorf("an unknown trend says %q", message)
	}
	settings.Table, settings.Trends, settings.Most, settings.Flash = s.example("wave").Table, [][2]string{{"x", "decreasing"}}, new(0.5), 200
	p := must(s.fitWhole(t.Context(), settings))(t)
	v := must(s.view(t.Context(), viewRequest{subject: subject{Model: modelRef{ID: p.Model}}}))(t)
	if r := v.Model.Requirements; len(r) != 2 || r[0].Verdict != "proved" || r[1].Verdict != "proved" || v.Model.HeldOut == nil {
		t.Errorf("the requirements are %+v, and the score %v", r, v.Model.HeldOut)
	}
	if notes := strings.Join(p.Notes, " "); !strings.Contains(notes, "Without its requirements") || strings.Contains(notes, "Options.") {
		t.Errorf("the notes are %q", notes)
	}
	const want = "fit wave.csv --target y --decreasing x --output-range -inf:0.5 --flash 200 --seed 0 -o model.json"
	if made := strings.Join(v.Commands[0].Command, " "); made != want {
		t.Errorf("the command is %q", made)
	}
}
