// Package distance bounds the distance between a model and a formula on a box, by branch and bound on
// Taylor models, and finds where a formula is undefined.
package distance
