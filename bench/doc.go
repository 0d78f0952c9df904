// Package bench times fixed training and inference workloads through the public API.
// compare.py prints them beside JAX and onnxruntime.
package bench
