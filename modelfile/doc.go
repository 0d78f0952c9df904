// Package modelfile loads and saves models. A file's extension chooses its format:
//
//	.json         read, written  plica's own, which keeps every bit
//	.onnx         read, written  with side files when read
//	.safetensors  read, written  the state dict of a chain of linear layers
//	.nnet         read
//	.c            written        with its .h
//	.go           written
//
// A file that is read may be gzipped, as in net.onnx.gz.
// [Load] and [Save] work on files, and [Decode] and [Encode] on bytes.
// What is no multilayer perceptron is refused, never approximated.
package modelfile
