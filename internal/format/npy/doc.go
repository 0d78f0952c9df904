// Package npy reads and writes NumPy's .npy files as tables: a matrix, or a structured array with a
// field for each column. Numbers keep their bits and texts their spelling, so a program can pass rows
// to plica with nothing to work out.
package npy

// Magic is how a file begins.
const Magic = "\x93NUMPY"
