package plica_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

func TestBoxAround(t *testing.T) {
	model, err := plica.ReadJSON(strings.NewReader(`{"version": 2, "inputs": [{"name": "plain"}, {"name": "filled", "fill": 9},
		{"name": "flagged", "fill": 9, "flagged": true}, {"name": "kind", "levels": ["a", "b"]}],
		"layers": [{"A": [[1, 1, 1, 1, 1, 1]], "b": [0]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	none := math.NaN()
	box, err := model.BoxAround([][]float64{{2, 1, 1, 1}, {-1, none, none, none}})
	want := plica.Box{{Min: -1, Max: 2}, {Min: 1, Max: 9}, {Min: 1, Max: 1, Missing: plica.MaybeMissing}, {Levels: []int{plica.MissingLevel, 1}}}
	if err != nil || !reflect.DeepEqual(box, want) {
		t.Errorf("got %+v, %v; want %+v", box, err, want)
	}
	for _, rows := range [][][]float64{nil, {{1}}, {{none, 1, 1, 1}}} {
		if _, err := model.BoxAround(rows); err == nil {
			t.Errorf("%v has a box", rows)
		}
	}
}
