package figure

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

func TestDiagramShowsWeightsBiasesAndValues(t *testing.T) {
	m, err := plica.ReadJSON(strings.NewReader(`{
		"inputs": [{"name": "<t>", "scale": 2}, {"name": "fluid", "levels": ["oil"]}], "link": "sigmoid",
		"layers": [{"A": [[-1.5, 0], [2, 1e308]], "b": [0.3, 0], "activation": ["relu", "swish:1e300"]}, {"A": [[4, -5]], "b": [-7]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	plain := Diagram(m, DiagramOptions{})
	wantTexts(t, plain, "<t>", "fluid=oil", "y0", "−1.5", "1e308", "−5", "1 relu", "The inputs are scaled first.", "The outputs then pass through sigmoid.")
	if texts := svgTexts(t, plain); slices.Contains(texts, "0.3") || slices.Contains(texts, "0") {
		t.Errorf("without biases the diagram has a bias or a zero weight: %q", texts)
	}
	traced := Diagram(m, DiagramOptions{Biases: true, Values: [][]float64{{8, 0}, {0.125, math.Inf(1)}, {math.NaN()}}, Outputs: []float64{0.25}})
	wantTexts(t, traced, "0.3", "−7", "8", "0.125", "y0 = 0.25")
	for _, format := range []Format{PNG, PDF} {
		if err := traced.Write(io.Discard, format); err != nil {
			t.Error(err)
		}
	}
}

func TestDiagramSummarisesLargeNetworks(t *testing.T) {
	net, err := plica.NewIdentity(1000, 50)
	if err != nil {
		t.Fatal(err)
	}
	f := Diagram(net.Model(), DiagramOptions{Biases: true})
	wantTexts(t, f, "x3", "x996", "y999", "2000 relu", "layer 4", "42 more", "layer 47", "layer 50")
	if f.Width > 2.7*PanelWidth || f.Height > 2.2*PanelHeight {
		t.Errorf("the diagram is %v by %v points", f.Width, f.Height)
	}
}

func TestActivationsHaveAPanelEach(t *testing.T) {
	wantTexts(t, Activations([]op.Func{op.Exp.Func(), op.Heaviside.Func()}), "exp", "heaviside")
}
