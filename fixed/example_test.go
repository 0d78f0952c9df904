package fixed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
)

func Example() {
	layer, _ := plica.NewLayer([][]float64{{100}}, []float64{-310}, plica.ReLU)
	net, _ := plica.NewNetwork(layer)
	model, _ := plica.NewModel(net, plica.Schema{
		Inputs:  []plica.Input{{Name: "volts", Min: 3, Max: 4.1, HasRange: true}},
		Outputs: []plica.Output{{Name: "charge"}},
	})

	program, err := fixed.Compile(context.Background(), model, nil)
	if err != nil {
		log.Fatal(err)
	}
	in, out := []int16{program.Inputs[0].Encode(3.7)}, []int16{0}
	if err := program.Run(out, in); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", program.Outputs[0].Decode(out[0]))
	fmt.Println("within 0.01 everywhere:", program.Errors[0] <= 0.01)
	fmt.Println(program.Trends[0])
	// Output:
	// 60.00
	// within 0.01 everywhere: true
	// charge never falls as volts rises
}
