// Package bench times fixed training and inference workloads through the public API.
// The scripts beside it time whole commands and the peers, for docs/figures.md.
package bench
