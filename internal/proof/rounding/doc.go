// Package rounding bounds how far the float32 C that package emit writes can be from the real-valued
// function of its model.
//
// The bound covers converting real inputs to float32, rounding each weight, and every operation from
// the scaling to the link, whether or not the compiler fuses a product with a sum or the processor
// flushes subnormal numbers to zero. It assumes IEEE 754 rounding to nearest, with float expressions
// evaluated in float. A missing number is covered if its fill lies in the box.
package rounding
