package train_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

func TestTargetsAndInputsPairByName(t *testing.T) {
	model, err := plica.ReadJSON(strings.NewReader(
		`{"outputs": [{"name": "p"}, {"name": "q"}], "layers": [{"A": [[1, 0], [0, 10]], "b": [0, 0]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	read := func(header string) *table.Table {
		rows, err := table.Read(strings.NewReader(header+"\n1,2,10,2\n3,5,30,5\n4,1,40,1\n7,9,70,9\n"), nil)
		if err != nil {
			t.Fatal(err)
		}
		return rows
	}
	score, err := train.Evaluate(t.Context(), model, read("x1,x0,q,p"), "q", "p")
	if err != nil || score.Outputs[0].Name != "p" || score.Outputs[0].RMSE != 0 || score.Outputs[1].RMSE != 0 {
		t.Errorf("the score is %+v, %v", score, err)
	}
	fit := func(header string, targets ...string) (*train.Result, error) {
		return train.Fit(t.Context(), read(header), train.Options{From: model, Targets: targets, Epochs: 1})
	}
	r, err := fit("x1,x0,q,p", "q", "p")
	if err != nil || !slices.Equal(r.Model.Schema().OutputNames(), []string{"p", "q"}) {
		t.Errorf("going on from the model gave %+v, %v", r, err)
	}
	for want, c := range map[string][]string{
		`"q" is the model's output 2, but target 1`: {"x1,x0,q,r", "q", "r"},
		`there is no column "x0"`:                   {"x1,x2,q,p", "p", "q"},
		`the model reads the column "x0"`:           {"x1,x0,q,p", "x0", "q"},
	} {
		if _, err := fit(c[0], c[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", c, err, want)
		}
	}
}
