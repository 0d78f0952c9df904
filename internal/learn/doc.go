// Package learn does a trainer's arithmetic on the CPU: losses, gradients and optimiser steps.
//
// A batch goes through in two phases. First each tile of rows runs forward and backward through all
// layers. Then each block of units sums its gradient over the tiles, and takes its step while that
// is in cache. Threads share the tiles and then the blocks, and no sum's order depends on them.
//
// A layer has its vectors along the rows. In float32, a wide one goes by rows instead if it can then
// skip the zeros of ReLUs, categories and ramps. Float64 never does, and is the reference for that.
package learn
