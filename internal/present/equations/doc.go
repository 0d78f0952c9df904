// Package equations writes out what a model computes, as plain text or as LaTeX.
//
// Hidden unit j of layer k is hk_j. Where a model has such steps, u is an encoded input, z an output
// before its scaling, and s a score before the link.
package equations
