package region_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/region"
)

// threeLines is relu(x) + relu(y) + relu(x + y − 1).
func threeLines() *plica.Model {
	hidden, _ := plica.NewLayer([][]float64{{1, 0}, {0, 1}, {1, 1}}, []float64{0, 0, -1}, plica.ReLU)
	sum, _ := plica.NewLayer([][]float64{{1, 1, 1}}, []float64{0})
	net, _ := plica.NewNetwork(hidden, sum)
	return net.Model()
}

func Example() {
	domain, err := region.Over(threeLines(), plica.Box{{Min: -2, Max: 2}, {Min: -2, Max: 2}})
	if err != nil {
		log.Fatal(err)
	}
	for r, err := range domain.Regions(context.Background(), &region.Options{Precise: true}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Pattern, "has slopes", r.Map[0].Slopes, "and area", r.Size)
	}
	// Unordered output:
	// 000 has slopes [0 0] and area 4
	// 010 has slopes [0 1] and area 3.5
	// 011 has slopes [1 2] and area 0.5
	// 100 has slopes [1 0] and area 3.5
	// 101 has slopes [2 1] and area 0.5
	// 110 has slopes [1 1] and area 0.5
	// 111 has slopes [2 2] and area 3.5
}

func ExampleDomain_Pieces() {
	line, err := region.Through(threeLines(), [][]float64{{-1, -1}, {1, 1}})
	if err != nil {
		log.Fatal(err)
	}
	pieces, err := line.Pieces(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, piece := range pieces {
		fmt.Println("from", piece.From, "to", piece.To, "the slope is", piece.Map[0].Slopes[0])
	}
	// Output:
	// from 0 to 0.5 the slope is 0
	// from 0.5 to 0.75 the slope is 4
	// from 0.75 to 1 the slope is 8
}

func ExampleLocate() {
	place, err := region.Locate(threeLines(), []float64{3, 0.25})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("pattern %s, %+v, %v from a wall\n", place.Pattern, place.Map[0], place.Distance)
	// Output: pattern 111, {Slopes:[2 2] Offset:-1}, 0.25 from a wall
}
