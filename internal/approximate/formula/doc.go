// Package formula reads formulas as a mathematician writes them, and evaluates and encloses them.
//
// A formula means a real function: 0.1 is a tenth and pi is π, not the nearest float64.
package formula
