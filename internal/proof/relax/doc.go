// Package relax bounds a graph's outputs from above by Lagrangian duality, many bounds at a time.
//
// Give each unit y = f(z), where z = b + Σ w·source, any multiplier λ, and let a be the sum of λ·w
// over the units that read a node. Then an objective Σ c·z is at most
//
//	Σ λ·b  +  Σ max (a·f(z) − (λ − c)·z)  +  Σ max a·features(x),
//
// where each unit's maximum is over its range, and each input's over its own side of the box. The
// last is exact, since a feature is a piecewise linear function of one input. A split only narrows a
// range. The slopes α and the split multipliers β of the literature are ways to choose λ.
//
// A [Solver] searches for λ in float32 on the vector kernels, and nothing depends on that search
// being right: [Solver.Prove] evaluates the sum in float64, with every rounding error added.
package relax
