// Package packed lays a network's weights out for the kernels, and runs it forward.
//
// Many rows go through as a tile that has a line for each unit and a column for each row. Vectors
// then run along the rows, so that every width, sparse layers and mixed activations fill them.
// A single row has its vectors along the units instead. Both orders give the same bits.
package packed
