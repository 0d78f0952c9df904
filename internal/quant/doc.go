// Package quant turns a model into a program of integers.
//
// A value is a uint16 q that stands for origin + step·q, with an origin and a step of its own that come
// from its proved range on the model's box. A unit adds its weighted inputs in an int32, shifts the sum
// and holds it between 0 and a top. That alone is an identity, a ReLU or a clip. Any other activation
// then interpolates in a table.
//
// The design is only a choice. What is proved of a program is proved afterward, from its integers:
// that nothing overflows, which trends it has, and through package rounding how far it is from the model.
// Package emit writes the same operations as C, so a change to run.go must be made there too.
package quant
