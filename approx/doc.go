// Package approx builds a network that is within a tolerance of a function everywhere on a box, and
// proves it.
//
// [Build] starts from a [Formula], [Table] from measurements, and [Func] from a Go function with a
// Lipschitz constant. [Certify] bounds the distance between any model and a formula.
//
// A bound is on the real function that the model's weights define, over the whole closed box. It comes
// from Taylor models and intervals that are rounded outward, never from samples. A result does not
// depend on the number of threads, unless its context ends first.
//
// Messages call an option by the plica command's flag for it.
package approx
