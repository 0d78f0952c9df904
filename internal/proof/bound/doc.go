// Package bound proves bounds on a network's values and slopes over a cell of its inputs, and
// chooses where to split the cell when they are too loose.
//
// A question is first written as a [Graph]. A [Bounder] then works on one [Cell] at a time, in
// floats with every rounding error added. It rewrites the graph in terms of the inputs and of the
// few units that are still open on the cell, so a deep cell costs little whatever the network's
// size. What floats cannot settle goes to [Cell.Regions], which is exact.
package bound
