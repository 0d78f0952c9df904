package notation

import (
	"math"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
)

func TestATypicalRowIsOneThatTheModelAnswers(t *testing.T) {
	inputs := []plica.Input{
		{Name: "fluid", Levels: []string{"water", "oil"}, Refused: []string{"water"}},
		{Name: "temp", Min: 0, Max: 10, HasRange: true, Fill: 3, HasFill: true, Flagged: true},
		{Name: "rpm", Min: 2, Max: 4, HasRange: true},
		{Name: "load", Offset: 7},
	}
	layer, err := plica.NewSparseLayer(6, nil, []float64{0})
	if err != nil {
		t.Fatal(err)
	}
	net, err := plica.NewNetwork(layer)
	if err != nil {
		t.Fatal(err)
	}
	model, err := plica.NewModel(net, plica.Schema{Inputs: inputs})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := TypicalRow(model), []float64{1, 3, 3, 7}; !slices.Equal(got, want) {
		t.Errorf("the row is %v, want %v", got, want)
	}
	box := plica.Box{inputs[0].Pin(1), inputs[1].Pin(math.NaN()), {Min: 2, Max: 4}, inputs[3].Pin(7)}
	if got, want := Pins(inputs, box), []string{"fluid = oil", "temp = (missing)", "load = 7"}; !slices.Equal(got, want) {
		t.Errorf("the pins are %q, want %q", got, want)
	}
}
