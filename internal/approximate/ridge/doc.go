// Package ridge fits a sum of ridge functions, which is one hidden layer, to samples in the cube
// [−1, 1]ᵈ. It aims at the least largest error from the fewest units.
package ridge
