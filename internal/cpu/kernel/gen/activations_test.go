package main

import (
	"testing"

	"github.com/plica-nn/plica/internal/op"
)

func TestEveryKindHasAVectorForm(t *testing.T) {
	for _, kind := range op.Kinds() {
		if _, listed := activations[kind]; !listed {
			t.Errorf("the table in activations.go lacks %v", kind)
		}
	}
}
