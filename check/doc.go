// Package check replays the certificates that plica's proofs write, so that a proof need not rest on the
// search that found it. It reads the model and the property by itself, imports only the standard library,
// searches for nothing, and calculates in integers.
//
// A claim is put as cases that must not happen, each of which is some linear inequalities. A proof cuts
// the box into cells, and shows every case impossible in each. docs/certificates.md has the format, and
// says why the rules are sound.
//
// To review the package, read its files in this order: ball.go (arithmetic), model.go and network.go (the
// function), property.go and claim.go (the cases), rules.go (the mathematics), and replay.go and
// certificate.go (the file). Only requirements need structure.go.
package check
