// Package numeral reads the numbers that people type, and writes numbers and bounds for them.
package numeral
