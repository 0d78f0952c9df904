package plica_test

import (
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/plica-nn/plica"
)

func ExampleCompile() {
	model, err := plica.ReadJSON(strings.NewReader(`{
		"inputs": [{"name": "rpm", "scale": 0.5, "fill": 100}, {"name": "fluid", "levels": ["oil", "water"]}],
		"layers": [{"A": [[1, 20, 0]], "b": [-40], "activation": "relu"}]}`))
	if err != nil {
		log.Fatal(err)
	}
	evaluator, err := plica.Compile[float32](model, 1)
	if err != nil {
		log.Fatal(err)
	}
	const oil, water = 0, 1
	missing := float32(math.NaN())
	out := make([]float32, 3)
	if err := evaluator.Predict(out, []float32{300, oil, 300, water, missing, water}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out)
	// Output: [130 110 10]
}
