// Package notation is the one grammar for the boxes and rows that people type.
//
//	box   = { sides }
//	sides = "all" | TABLE | number | NAME "=" number | NAME "=" LEVEL { "," LEVEL }
//	number = VALUE | LO ":" HI [ ",missing" ] | "missing"
//
// VALUE, LO and HI are decimals or constant formulas, such as 2*pi. TABLE is a file name such as
// rows.csv, and gives each input that is not named the values that it has there.
package notation
