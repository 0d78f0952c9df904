// Package region finds the linear regions of a piecewise-linear model, exactly.
//
// A region is a full-dimensional cell on which each unit keeps to one linear piece of its
// activation, so that the model is affine there. A unit that sits on a joint throughout a cell
// splits nothing: it takes the piece on the left, or 1 if it is a Heaviside unit. Regions are
// taken before the model's link.
//
// [Over] restricts a model to a box, and [Through] to a line or a plane. The resulting [Domain]
// counts or streams its regions. [Locate] finds the region of one row.
//
// Which regions there are, their patterns and which walls bound them is exact: floats decide a
// sign only where a bound on their error allows it, and integers decide the rest. The coordinates
// and coefficients that describe a region are rounded; see [Options.Precise].
package region
