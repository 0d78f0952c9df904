// Package kernel is plica's dense arithmetic, in generated assembly for AVX-512, AVX2 with FMA, and
// NEON. Each routine has a plain Go reference, which runs on other machines and under the purego tag.
//
// A matrix is a slice with its rows a stride apart. Any size and alignment will do. No routine
// allocates, or touches an element outside its matrices; a slice that is too short is a panic.
// The output of an elementwise routine may be one of its inputs, but nothing may overlap otherwise.
//
// A product sums in order of the inner index, with one rounding for each term in assembly and up to
// two in Go. So on one machine its result does not depend on how the work is cut up.
package kernel

//go:generate go run ./gen
