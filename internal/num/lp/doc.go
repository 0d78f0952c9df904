// Package lp solves the small linear programs under proofs.
//
// [Solver] works in float64, and trusts nothing that its simplex method finds: each bound is
// derived again from the multipliers, with the rounding errors added. [Program] works in integers,
// for the ties that floats cannot settle.
//
// An affine form is a slice f that means f[0] + f[1]·x₀ + f[2]·x₁ + ….
package lp
