package plica_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plica-nn/plica"
)

func ExampleConcatenate() {
	tent, _, err := plica.NewSpline([]plica.Knot{{X: 0, Y: 0}, {X: 0.5, Y: 1}, {X: 1, Y: 0}})
	if err != nil {
		log.Fatal(err)
	}
	twice, exact, err := plica.Concatenate(tent, tent)
	if err != nil {
		log.Fatal(err)
	}
	knots, err := plica.Knots(context.Background(), twice, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(twice.Architecture(), twice.Weights(), exact)
	fmt.Println(knots)
	// Output:
	// [1 2 2 1] 10 true
	// [{0 0} {0.25 1} {0.5 0} {0.75 1} {1 0}]
}

func ExampleParallel() {
	and, err := plica.NewGate("and", 2)
	if err != nil {
		log.Fatal(err)
	}
	xor, err := plica.NewGate("xor", 2)
	if err != nil {
		log.Fatal(err)
	}
	halfAdder, err := plica.Parallel(and, xor)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(halfAdder.Eval([]float64{0, 1}))
	fmt.Println(halfAdder.Eval([]float64{1, 1}))
	// Output:
	// [0 1] <nil>
	// [1 0] <nil>
}
