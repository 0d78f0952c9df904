package vnnlib

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const declarations = "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)\n"

// randomTerm returns a term and its value at a point of whole numbers.
func randomTerm(random *rand.Rand, at [3]float64, depth int) (string, float64) {
	k, factor := random.IntN(3), float64(random.IntN(5)-2)
	if depth == 0 {
		if random.IntN(3) == 0 {
			return fmt.Sprint(factor), factor
		}
		return []string{"X_0", "X_1", "Y_0"}[k], at[k]
	}
	a, x := randomTerm(random, at, random.IntN(depth))
	b, y := randomTerm(random, at, random.IntN(depth))
	form := random.IntN(6)
	text := []string{"(+ %[1]s %[2]s)", "(- %[1]s %[2]s 1)", "(- %[1]s)", "(* %[3]v %[1]s)", "(* %[1]s %[3]v 2)", "(/ %[1]s -0.5)"}[form]
	return fmt.Sprintf(text, a, b, factor), []float64{x + y, x - y - 1, -x, factor * x, 2 * factor * x, -2 * x}[form]
}

// randomCondition returns a condition and whether the point meets it.
func randomCondition(random *rand.Rand, at [3]float64, depth int) (string, bool) {
	if depth == 0 {
		a, x := randomTerm(random, at, random.IntN(3))
		b, y := randomTerm(random, at, random.IntN(3))
		form := random.IntN(8)
		text := []string{"(<= %s %s)", "(>= %s %s)", "(< %s %s)", "(> %s %s)", "(= %s %s)", "(< -1 %s %s)", "true%.0s%.0s", "false%.0s%.0s"}[form]
		return fmt.Sprintf(text, a, b), []bool{x <= y, x >= y, x < y, x > y, x == y, -1 < x && x < y, true, false}[form]
	}
	a, p := randomCondition(random, at, depth-1)
	b, q := randomCondition(random, at, random.IntN(depth))
	form := random.IntN(4)
	text := []string{"(and %s %s)", "(or %s %s)", "(=> %s %s)", "(not %s%.0s)"}[form]
	return fmt.Sprintf(text, a, b), []bool{p && q, p || q, !p || q, !p}[form]
}

func TestCasesMeanWhatTheTextSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		at := [3]float64{float64(random.IntN(3) - 1), float64(random.IntN(3) - 1), float64(random.IntN(3))}
		first, p := randomCondition(random, at, random.IntN(5))
		second, q := randomCondition(random, at, random.IntN(3))
		text := fmt.Sprintf("%s(assert %s)\n(assert %s)", declarations, first, second)
		property, err := Read(strings.NewReader(text))
		if err != nil || property.Holds(at[:2], at[2:]) != (p && q) {
			t.Fatalf("%s\nat %v: want %v (error: %v)", text, at, p && q, err)
		}
	}
}

func TestNumbersAreTheirDecimals(t *testing.T) {
	// The float64 nearest a tenth is above it. A leading zero does not mean octal.
	for condition, want := range map[string]bool{"(<= X_0 0.1)": false, "(> X_0 1e-1)": true, "(= X_1 010)": true, "(= X_1 +10.)": true} {
		p, err := Read(strings.NewReader(declarations + "(assert " + condition + ")"))
		if err != nil || p.Holds([]float64{0.1, 10}, []float64{0}) != want {
			t.Errorf("%s: want %v (error: %v)", condition, want, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	plain := "; température\n(set-logic QF_LRA)\n(declare-fun |X_0| () Real)\n(assert (<= X_0 1)) ; last\n(check-sat)"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{plain, "\ufeff" + plain, wide, strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"), strings.ReplaceAll(plain, "é", "\xe9")} {
		if p, err := Read(strings.NewReader(text)); err != nil || !p.Holds([]float64{1}, nil) || p.Holds([]float64{2}, nil) {
			t.Errorf("%q: got %+v, %v", text, p, err)
		}
	}
}

var malformed = map[string]string{
	"":                                  "there is no (assert",
	"(assert (<= X_0 1)\n(assert true)": `line 2: this "(" is never closed`,
	"\n(assert true))":                  `line 3: this ")" closes nothing`,
	"(assert (<= X_2 1))":               `line 2: "X_2" is not declared`,
	"(assert (<= (* X_0 X_1) 1))":       "line 2: this is not linear",
	"(assert (<= (/ X_0 0) 1))":         "line 2: this divides by 0",
	"(assert (<= X_0 0,5))":             `line 2: "0,5" is neither`,
	"(assert (<= X_0 1e999))":           "too large for float64",
	"(assert (<= (abs X_0) 1))":         `"(abs …)" is not a term`,
	"(assert (xor true true))":          "is not a condition",
	"(assert (<= X_0))":                 "compares two terms",
	"(declare-const X_0 Real)":          "declared twice",
	"(declare-const speed Real)":        "neither an input",
	"(declare-const X_2 Int)":           "expected a declaration",
	"(declare-const X_9999999 Real)":    "is above",
	"(declare-network f)":               "cannot be mixed",
	strings.Repeat("(", 300):            "nest more than 200",

	strings.Repeat("(assert (or (<= X_0 1) (<= X_1 1)))", 20):    "more than 100000 cases",
	"(assert (<= X_0 (* " + strings.Repeat("1e300 ", 20) + ")))": "more than 8192 bits",
}

func TestErrorsNameTheLineAndCause(t *testing.T) {
	for text, want := range malformed {
		if _, err := Read(strings.NewReader(declarations + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range malformed {
		f.Add(declarations + text)
	}
	f.Add(declarations + "(assert (or (and (<= 0 X_0 1) (not (= Y_0 (- X_1)))) (=> (> (* 2 Y_0) (/ 1 3)) false)))")
	for text := range malformedTwo {
		f.Add(twoNetworks + text)
	}
	f.Add(twoNetworks + "(assert (and (== A[0,1] B[0]) (< B[0] A[0,1]) (!= Y[0] (+ H Z[0,0]))))")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Read(strings.NewReader(text))
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "line ") && !strings.Contains(message, "no (assert") {
				t.Fatalf("the error names no line: %v", err)
			}
			return
		}
		for _, atoms := range p.Cases {
			for _, a := range atoms {
				for _, term := range a.Terms {
					if declared := map[bool]int{false: p.Inputs, true: p.Outputs}[term.Output]; term.Weight.Sign() == 0 || term.Index >= declared {
						t.Fatalf("a term is %+v, of %d declared", term, declared)
					}
				}
			}
		}
	})
}
