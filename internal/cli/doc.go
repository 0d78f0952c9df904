// Package cli is the plica command: a file for each subcommand, and a few for what they share.
package cli
