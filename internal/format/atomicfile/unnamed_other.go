//go:build !linux

package atomicfile

import (
	"errors"
	"os"
)

// Only Linux can create a file first and name it later.

func createUnnamed(string) *os.File { return nil }

func link(*os.File, string) error { return errors.ErrUnsupported }
