// Package graph is the one lowering of a model: what it computes, with the meaning of its numbers
// spelled out as arithmetic.
//
// A row has a value for each [Column]. The columns expand to features, the features pass through
// a list of [Step], and the [Link] comes last. Scaling is among the steps, as diagonal layers, and
// is never folded into the weights, because folding rounds. Provers, writers and equations read a
// [Graph], so all of them see the function that [EncodeRow], the layers and [DecodeRow] compute.
package graph
