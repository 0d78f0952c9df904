// Package vnnlib reads VNN-LIB 1.0 properties: SMT-LIB assertions, linear in a network's inputs
// X_0, X_1, … and outputs Y_0, Y_1, …, that together describe what must not happen.
// A number means exactly the decimal that is written.
package vnnlib
