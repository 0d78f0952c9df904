// Command plica fits multilayer perceptrons, builds them, and proves what they compute.
package main

import (
	"os"

	"github.com/plica-nn/plica/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
