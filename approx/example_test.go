package approx_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/table"
)

func ExampleBuild() {
	f, err := approx.Parse("sin(x)")
	if err != nil {
		log.Fatal(err)
	}
	r, err := approx.Build(context.Background(), f, plica.Box{{Min: 0, Max: 2 * math.Pi}}, approx.Options{Tolerance: 1e-3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d ReLU units, error %.1e\n", r.Units, r.Bound)
	// Output: 39 ReLU units, error 9.2e-04
}

func ExampleFunc() {
	// The slope of the Bessel function J₀ is never above 0.6 in size.
	r, err := approx.Func(context.Background(), math.J0, 0.6, 0, 10, approx.Options{Tolerance: 0.01})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Model.Network().Depth(), r.Bound <= 0.01)
	// Output: 2 true
}

func ExampleTable() {
	// A synthetic calibration.
	t, err := table.Read(strings.NewReader("volts,celsius\n0,0\n1,10.1\n2,20\n3,22\n4,24\n"), nil)
	if err != nil {
		log.Fatal(err)
	}
	r, err := approx.Table(context.Background(), t, "volts", "celsius", approx.Options{Tolerance: 0.2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Units, "pieces")
	// Output: 2 pieces
}

func ExampleCertify() {
	net, err := plica.NewSquare(3)
	if err != nil {
		log.Fatal(err)
	}
	f, err := approx.Parse("x^2")
	if err != nil {
		log.Fatal(err)
	}
	c, err := approx.Certify(context.Background(), net.Model(), f, plica.Box{{Min: 0, Max: 1}}, &approx.CertifyOptions{Gap: 1e-9})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("from %.6f to %.6f\n", c.Attained, c.Proved)
	// Output: from 0.003906 to 0.003906
}
