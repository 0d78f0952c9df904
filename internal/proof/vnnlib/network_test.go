package vnnlib

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const twoNetworks = `(vnnlib-version <2.0>)
(declare-network f (declare-input A real [2, 2]) (declare-hidden H Real [] "relu") (declare-output Y real[1]))
(declare-network g (equal-to f) (declare-input B float32 [1]) (declare-output Z float32 [1,1]))
`

// The same random conditions as in version 1, now and then with two inputs held equal.
func TestVersionTwoMeansWhatTheTextSays(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	spell := strings.NewReplacer("X_0", "A[1, 0]", "X_1", "B [0]", "Y_0", "Z[0,0]", "(= ", "(== ")
	for range 2000 {
		at := [3]float64{float64(random.IntN(3) - 1), float64(random.IntN(3) - 1), float64(random.IntN(3))}
		extra, q := "(!= X_0 Y_0)", at[0] != at[2]
		if random.IntN(2) == 0 {
			at[1], extra, q = at[0], "(= X_0 X_1)", true
		}
		condition, p := randomCondition(random, at, random.IntN(4))
		text := twoNetworks + spell.Replace(fmt.Sprintf("(assert %s)\n(assert %s)", condition, extra))
		property, err := Read(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		inputs, first, second := make([]float64, property.Inputs), property.Coordinates[2], property.Coordinates[4]
		inputs[first], inputs[second] = at[0], at[1]
		possible := first != second || at[0] == at[1]
		if got := possible && property.Holds(inputs, []float64{9, 9, at[2]}); got != (p && q) {
			t.Fatalf("%s\nat %v: got %v", text, at, got)
		}
	}
}

func TestOnlyInputsThatAreAlwaysEqualAreJoined(t *testing.T) {
	for text, want := range map[string][]int{
		"(and (== B[0] A[0,1]) (== A[1,1] B[0]))":                      {0, 1, 2, 1, 1},
		"(and (<= B[0] A[0,0]) (or (> H 0) (< H 0)) (<= A[0,0] B[0]))": {0, 1, 2, 3, 0},
		"(or (== B[0] A[0,0]) (> H 0))":                                {0, 1, 2, 3, 4},
		"(or (and (== B[0] A[0,0]) (== B[0] A[0,0])) (> H 0))":         {0, 1, 2, 3, 4},
		"(== B[0] (+ A[0,0] 1))":                                       {0, 1, 2, 3, 4},
	} {
		p, err := Read(strings.NewReader(twoNetworks + "(assert " + text + ")"))
		if err != nil || !slices.Equal(p.Coordinates, want) {
			t.Errorf("%s: got %+v, %v; want %v", text, p, err, want)
		}
	}
}

func network(items string) string { return "(declare-network h " + items + ")" }

const ports = "(declare-input U real [1]) (declare-output V real [1])"

var malformedTwo = map[string]string{
	"(vnnlib-version <3.0>)":                  "line 4: plica reads (vnnlib-version <2.0>)",
	"(assert (<= A[0] 1))":                    "whose shape is [2,2]: the first is A[0,0]",
	"(assert (<= A 1))":                       "no element of A",
	"(assert (<= A[0,-1] 1))":                 "no element of A",
	"(assert (<= A[0,2] 1))":                  "lies outside the shape [2,2]",
	"(assert (<= A[0,\n0] C[0]))":             `line 5: "C" is not declared`,
	"(assert (<= A[0,0 1))":                   `"[" is never closed`,
	"(assert (!= H 1 2))":                     "!= compares two terms",
	"(assert (<= (* H H) 1))":                 "not linear",
	"(declare-const X_0 Real)":                "cannot be mixed",
	"(declare-network f)":                     "declared twice",
	network(""):                               "needs a (declare-input",
	network("(equal-to k)" + ports):           "declared above",
	network(ports + "(equal-to f)"):           "straight after its name",
	network("(declare-input A real [1])"):     "A is declared twice",
	network("(declare-input U int32 [1])"):    `the type "int32"`,
	network("(declare-input U real)"):         "a name, a type and a shape",
	network("(declare-input U real [1 4])"):   "a name, a type and a shape",
	network("(declare-input U real [0])"):     "axis of size 0",
	network("(declare-input U real [1] in)"):  "double quotes",
	network(ports + "(declare-state S real)"): "expected (declare-input",

	network("(declare-input U real [4294967296,4294967296])"): "more than 1048576 inputs",
	network(ports + "(declare-hidden K real [1])"):            "needs its name in the ONNX graph",
	network(ports + `(declare-output W real [1] "w")`):        "or none has",
}

func TestErrorsOfVersionTwo(t *testing.T) {
	for text, want := range malformedTwo {
		if _, err := Read(strings.NewReader(twoNetworks + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
