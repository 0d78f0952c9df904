//go:build !race

package plica_test

const raceDetector = false
