// Package op defines each activation function once: its spelling, value, slope,
// linear pieces and enclosure.
package op
