package plica_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
)

const withProvenance = `{"layers": [{"A": [[1], [2]], "b": [0, 0]}], "provenance": {
	"rows": 9, "data": "ab", "seed": 18446744073709551615, "settings": {"epochs": "3"},
	"scores": [{"split": "later", "rows": 4, "output": "y0", "measures": {"rmse": 0.5}}],
	"intervals": {"split": "later", "rows": 4, "coverage": [0.5, 0.8],
		"outputs": [{"within": [1, 2]}, {"relative": true, "within": [0.25, 0.5]}]}}}`

func modelWithProvenance(t *testing.T) *plica.Model {
	t.Helper()
	model, err := plica.ReadJSON(strings.NewReader(withProvenance))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestProvenanceTravelsInEveryFormat(t *testing.T) {
	model := modelWithProvenance(t)
	if p := model.Provenance(); p.Seed != math.MaxUint64 || p.Scores[0].Measures["rmse"] != 0.5 {
		t.Fatalf("the provenance is %+v", p)
	}
	for _, name := range []string{"m.json", "m.onnx", "m.safetensors"} {
		path := filepath.Join(t.TempDir(), name)
		if err := modelfile.Save(path, model, nil); err != nil {
			t.Fatal(err)
		}
		back, err := modelfile.Load(path, nil)
		if err != nil || !reflect.DeepEqual(back.Provenance(), model.Provenance()) || back.Hash() != model.Hash() {
			t.Errorf("%s gives %+v, %v", name, back, err)
		}
	}
	text, _ := model.MarshalJSON()
	var back plica.Model
	if err := json.Unmarshal(text, &back); err != nil || back.Hash() != model.Hash() || !bytes.Contains(text, []byte(`"version": 2`)) {
		t.Errorf("%v in %s", err, text)
	}
}

func TestANewModelLeavesTheProvenanceBehind(t *testing.T) {
	model := modelWithProvenance(t)
	mean, _, err := plica.Mean(model, model)
	if err != nil || mean.Provenance() != nil {
		t.Errorf("the mean has the provenance %v, %v", mean.Provenance(), err)
	}
	model.Provenance().Intervals.Outputs[0].Within[0] = 7
	if model.Provenance().Intervals.Outputs[0].Within[0] != 1 {
		t.Error("a copy of the provenance changed the model")
	}
}

func TestMargins(t *testing.T) {
	model := modelWithProvenance(t)
	margins, err := model.Margins(0.6)
	if err != nil {
		t.Fatal(err)
	}
	if low, high := margins[0].Around(10); low != 8 || high != 12 {
		t.Errorf("the interval is %v to %v", low, high)
	}
	if low, high := margins[1].Around(10); low != 10*math.Exp(-0.5) || high != 10*math.Exp(0.5) {
		t.Errorf("the relative interval is %v to %v", low, high)
	}
	if _, err := model.Margins(0.9); !strings.Contains(fmt.Sprint(err), "up to 80%") {
		t.Errorf("more coverage than the rows give: %v", err)
	}
}

func TestBadProvenances(t *testing.T) {
	for _, c := range [][3]string{
		{`"data"`, `"path"`, `(provenance): unknown field "path"`},
		{`[0.5, 0.8]`, `[]`, "must rise"},
		{`[1, 2]}`, `[1]}`, "needs 2 errors"},
		{`{"within": [1, 2]}, `, ``, "intervals for 1 outputs"},
	} {
		_, err := plica.ReadJSON(strings.NewReader(strings.Replace(withProvenance, c[0], c[1], 1)))
		if !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
}
