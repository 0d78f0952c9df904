package explore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

func (s *site) holding(m *heldModel) subject { return subject{Model: modelRef{ID: s.keepModel(m)}} }

func modelOf(t testing.TB, text string) *plica.Model {
	return must(plica.ReadJSON(strings.NewReader(text)))(t)
}

func TestAHeldValueStaysInItsRange(t *testing.T) {
	s := serve(t)
	shown := s.holding(&heldModel{Model: modelOf(t, exploretest.Clock)})
	shown.Slice = must(s.view(t.Context(), viewRequest{subject: shown}))(t).Slice
	shown.Slice.Sides[3].Lo = "0.75"
	if sides := must(s.view(t.Context(), viewRequest{subject: shown}))(t).Slice.Sides; sides[2].Pin != 3000 || sides[3].Pin != 0.75 {
		t.Errorf("the sides are %v", sides)
	}
}

func TestATrendInAHeldInputIsRefused(t *testing.T) {
	s := serve(t)
	request := proofRequest{subject: s.holding(&heldModel{Model: modelOf(t, exploretest.Clock)}), Claim: "increasing", Input: 9, Seconds: 60}
	if message := s.post("prove", request, nil); !strings.Contains(message, `"last"`) {
		t.Errorf("it says %q", message)
	}
}

func TestAStoppedSearchHasNoLowest(t *testing.T) {
	s := serve(t)
	hard := randomOf(t, plica.ReLU, 1, plica.Schema{}, 30, 80, 80, 80, 1)
	p := must(s.prove(t.Context(), proofRequest{subject: s.holding(&heldModel{Model: hard}), Claim: "range", Whole: true, Seconds: 1}))(t)
	if p.Witnesses[0].Label != "lowest so far" || p.Witnesses[1].Label != "highest so far" {
		t.Errorf("the witnesses are %+v", p.Witnesses)
	}
}

func TestNoListedCommandReplacesItsSource(t *testing.T) {
	s := serve(t)
	wave := s.waveSettings()
	for _, file := range []string{"model.onnx", "folder/Model.json"} {
		shown := s.holding(&heldModel{Model: exploretest.Example(t, "ten"), file: file})
		wave.From = &shown.Model
		for _, ref := range []modelRef{shown.Model, {ID: s.trained(wave).Model}} {
			for _, r := range must(s.view(t.Context(), viewRequest{subject: subject{Model: ref}}))(t).Commands {
				if output := r.Command[slices.Index(r.Command, "-o")+1]; strings.HasSuffix(strings.ToLower(file), "/"+output) || file == output {
					t.Errorf("%q replaces %s", r.Command, file)
				}
			}
		}
	}
}

func TestADownloadHasTheBoundOfItsFormat(t *testing.T) {
	s := serve(t)
	built := func(text string) subject {
		request := approximateRequest{typedFormula: typedFormula{text, map[string]side{"x": {Lo: "0", Hi: "10"}}}, Tolerance: 0.01, Activation: "relu"}
		return subject{Model: modelRef{ID: must(s.approximate(t.Context(), request))(t).Model}}
	}
	steep, gentle := built("exp(x)"), built("sin(x)")
	for _, c := range []struct {
		request exportRequest
		want    string
	}{
		{exportRequest{subject: steep, File: "model.c"}, "below what float32 allows"},
		{exportRequest{subject: steep, File: "model.onnx"}, "below what float32 allows"},
		{exportRequest{subject: steep, File: "model.json"}, "[]"},
		{exportRequest{subject: gentle, File: "model.c"}, "Rounding included, it is proved to be within 0.00"},
		{exportRequest{subject: s.example("ten"), File: "model.c"}, "float32 C is proved to be within"},
		{exportRequest{subject: s.example("ten"), File: "model.h", Fixed: 16}, "integer C is proved to be within"},
	} {
		var d download
		if said := s.post("export", c.request, &d) + fmt.Sprint(d.Notes); !strings.Contains(said, c.want) {
			t.Errorf("%s says %q, want %q", c.request.File, said, c.want)
		}
	}
}
