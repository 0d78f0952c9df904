// Package learn does a trainer's arithmetic on the CPU: losses, gradients and optimiser steps.
//
// A batch goes through in two phases. First each tile of rows runs forward and backward through all
// layers. Then each block of units sums its gradient over the tiles, and takes its step while that
// is in cache. Threads share the tiles and then the blocks, and no sum's order depends on them.
package learn
