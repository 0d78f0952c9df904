// Package spline finds the continuous piecewise-linear function with the fewest pieces that passes
// within a tolerance of some samples, by Imai and Iri's algorithm. It works in plain floats, so its
// callers prove what they take from it.
package spline
