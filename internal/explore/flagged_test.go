package explore

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

func TestAModelWithFlagsForMissingNumbers(t *testing.T) {
	// The output is a + b + c, and 100 more if c is missing.
	model := must(plica.ReadJSON(strings.NewReader(`{"version": 2, "inputs": [
		{"name": "a", "range": [0, 4], "fill": 1, "flagged": true}, {"name": "b", "range": [0, 4]},
		{"name": "c", "range": [0, 4], "fill": 3, "flagged": true}], "outputs": [{"name": "y"}],
		"layers": [{"A": [[1, 0, 1, 1, 100]], "b": [0], "activation": "relu"}, {"A": [[1]], "b": [0]}]}`)))(t)
	s := serve(t)
	var o opened
	s.post("upload?name=rows.csv", "a,b,c,y\n,0,1,2\n0,0,,103\n1,2,1,4\n2,1,1,4\n3,3,1,7\n", &o)
	shown := subject{Model: modelRef{ID: s.keepModel(&heldModel{Model: model})}, Table: o.Table.ID, Target: "y"}

	v := must(s.view(t.Context(), viewRequest{subject: shown}))(t)
	if len(v.Notes) > 0 || v.Parts[0].Score.Loss != 0 || v.Regions.Maps[2] != 3 {
		t.Errorf("the view has the notes %q, the score %+v and the formulas %v", v.Notes, v.Parts[0].Score, v.Regions.Maps)
	}
	for file, want := range map[string]string{"regions.svg": "c = 3", "report.html": "importmap"} {
		var d download
		if message := s.post("export", exportRequest{subject: shown, File: file}, &d); !strings.Contains(string(d.Data), want) {
			t.Errorf("%s lacks %q: %s", file, want, message)
		}
	}

	p := must(s.prove(t.Context(), proofRequest{subject: shown, Claim: "range", Whole: true, Seconds: 60}))(t)
	if !strings.Contains(p.Statement, "y ≤ 111") || len(p.Remarks) > 0 || p.Witnesses[1].Cells[2] != "(missing)" {
		t.Errorf("the proof says %q, with the remarks %q", p.Statement, p.Remarks)
	}

	shown.Slice = v.Slice
	shown.Slice.Through = []int{}
	if rows := must(s.view(t.Context(), viewRequest{subject: shown}))(t).Slice.Through; fmt.Sprint(rows) != "[3 4 5]" {
		t.Errorf("the plane goes through the rows %v", rows)
	}
}
