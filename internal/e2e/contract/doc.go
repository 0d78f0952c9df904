// Package contract holds only tests: those that make a change to the documented surface deliberate,
// and those that keep the order of imports.
//
// testdata records the exported names, the flags and the JSON fields. After changing any of them, run
//
//	go test -C internal/e2e ./contract -update
//
// That drops a line only if CHANGELOG.md names what is gone.
package contract
