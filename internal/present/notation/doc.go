// Package notation is the one grammar for the boxes and rows that people type.
//
//	box   = { sides }
//	sides = "all" | number | NAME "=" number | NAME "=" LEVEL { "," LEVEL }
//	number = VALUE | LO ":" HI [ ",missing" ] | "missing"
//
// VALUE, LO and HI are decimals or constant formulas, such as 2*pi.
package notation
