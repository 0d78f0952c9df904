// Package contract holds only tests: those that keep what a release has promised, and the order of imports.
//
// testdata records the exported names, the flags and the JSON fields. A line that is gone or changed
// is a break. After adding to any of them, run
//
//	go test ./internal/testkit/contract -update
package contract
