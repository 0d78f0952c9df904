package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

func ExampleFit() {
	pump, err := table.ReadFile("../examples/pump.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	fitted, err := train.Fit(context.Background(), pump, train.Options{Targets: []string{"power_w"}, Hidden: []int{16, 16}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("R² is %.1f, and a linear model's is %.1f\n", fitted.HeldOut.Outputs[0].R2, fitted.Baseline.Outputs[0].R2)
	// Output: R² is 1.0, and a linear model's is 0.9
}
