// Package interval computes with real numbers through float64 intervals that are sure to hold them.
//
// Everything is built from + − × ÷ √ and fused multiply-add, which IEEE 754 rounds correctly, and from
// series with bounded remainders. No result of package math's elementary functions is trusted, and
// nothing allocates. Each product is converted with float64(), which stops Go from fusing it with a
// sum, so all architectures give the same bits.
package interval
