// Package packed lays a network's weights out for the kernels, and runs it forward.
//
// Many rows go through as a tile that has a line for each unit and a column for each row. Vectors
// then run along the rows, so that every width, sparse layers and mixed activations fill them.
// A single row has its vectors along the units instead, and so has a tile in wide layers of ReLUs,
// where each row then skips the units that are off. Both orders give the same numbers.
package packed
