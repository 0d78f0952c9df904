// Package certificate writes the proofs that package check replays. Nothing here is trusted: a fault
// gives a file that does not check.
//
// A search visits its cells in any order, on many threads and in many runs. Each visit adds an [Entry]
// to a [Journal]. [Journal.Prove] then lays them out as a tree, without the cells that the final bounds
// do not need, and [Write] packs that.
package certificate
