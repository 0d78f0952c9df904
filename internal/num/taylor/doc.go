// Package taylor encloses functions of several variables by Taylor models: a polynomial on a cell,
// and a bound on all that it leaves out, rounding included.
//
// Plain intervals overestimate in proportion to a cell's width. Taylor models do so in proportion to
// a power of it, and let two nearly equal functions cancel.
package taylor
