// Package floats reads and writes the little-endian floating-point arrays of model files.
package floats
