package plica

import "github.com/plica-nn/plica/internal/graph"

// Link turns a model's scores into probabilities.
type Link uint8

// The links. LinkSigmoid acts on each output alone.
const (
	LinkNone       = Link(graph.NoLink)
	LinkSigmoid    = Link(graph.Sigmoid)
	LinkSoftmax    = Link(graph.Softmax)
	LinkLogSoftmax = Link(graph.LogSoftmax)
)

// String returns the link's name in a model file.
func (l Link) String() string { return graph.Link(l).String() }
