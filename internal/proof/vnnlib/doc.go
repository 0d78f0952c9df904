// Package vnnlib reads VNN-LIB properties: assertions, linear in the inputs and outputs of networks,
// that together describe what must not happen. Version 1 has one network, with the variables
// X_0, X_1, … and Y_0, Y_1, …. Version 2 declares networks and their tensors.
// A number means exactly the decimal that is written.
package vnnlib
