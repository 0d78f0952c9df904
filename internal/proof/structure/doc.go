// Package structure proves what follows from the signs and sizes of a model's weights alone: the range
// of an output, its slope by an input, and its curvature.
//
// Each answer takes a pass or two over the weights, with no search. It holds for every row: any real
// numbers, any levels and any missing values. All arithmetic rounds outward, and so keeps every sign.
package structure
