// Package op defines each activation function once. A file named after an activation holds all its
// rules, as a [family]: spelling, value, slope, pieces, enclosure, relaxation, Taylor series, float32
// rounding error and traits.
//
// Other packages ask a [Func], and keep no list of kinds, except for one table in the vector kernels
// and one in each reader and writer. Where a rule is absent, a bound that needs it is unbounded.
package op
