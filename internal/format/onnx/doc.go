// Package onnx reads and writes multilayer perceptrons in ONNX.
//
// Reading has three stages. The decoder (wire.go, proto.go, stored.go) finds the nodes and leaves
// the weights in the file's bytes. The interpreter (interpret.go, ops_*.go) runs the graph on one
// symbolic row, so that each element of a tensor becomes a term: an expression in the row's columns.
// The algebra of terms (term.go, recognise.go) finds the activations that exporters spell out.
// Last, the outputs' terms are laid out as layers (outputs.go, lower.go, assemble.go).
package onnx
