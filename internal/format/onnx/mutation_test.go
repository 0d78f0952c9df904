package onnx

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// A fuzzer seldom finds a shape or an attribute that is well formed and wrong, so this puts them in.
func TestWrongShapesAndAttributesDoNotPanic(t *testing.T) {
	graphs := []string{aroundGraph + "in x N,2,2; float K 2,1,2 1 2 3 4; float B 2 0 1; y = Conv x K B group=2 strides=1 dilations=1"}
	for _, c := range denseLayers {
		graphs = append(graphs, aroundGraph+c.graph)
	}
	for _, c := range categories {
		graphs = append(graphs, firstColumn+c.graph)
	}
	numbers := strings.Fields("0 1 2 3 -1 -9 N 1,1 0,2 2,0 2,1,1 1e30 nan 0.5")
	random := rand.New(rand.NewPCG(20, 6))
	for range 3000 {
		lines := strings.Split(graphs[random.IntN(len(graphs))], ";")
		k := random.IntN(len(lines))
		words := strings.Fields(lines[k])
		if len(words) < 3 {
			continue
		}
		at, number := 2+random.IntN(len(words)-2), numbers[random.IntN(len(numbers))]
		switch name, _, isAttribute := strings.Cut(words[at], "="); {
		case isAttribute:
			words[at] = name + "=" + number
		case words[1] == "=":
			words[at] = strings.Fields("x W E a k Q fill _ 0 2")[random.IntN(10)]
		case at == 2 && strings.Contains(number, "0"):
			words = append(words[:2], number) // A tensor with no elements.
		default:
			words[at] = number
		}
		lines[k] = strings.Join(words, " ")
		text := strings.Join(lines, ";")
		func() {
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%s: %v", text, cause)
				}
			}()
			readsOrRefuses(t, sketch(21, text))
		}()
	}
}
