// Package safetensors reads and writes the state dict of a chain of linear layers.
package safetensors
