package check_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"go/build"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
	"github.com/plica-nn/plica/prove"
)

// nothing is relu(s) − ½·relu(2s) with s = x0 + x1, which is 0. Its ReLUs are the units 4 and 5.
const nothing = `{"layers": [{"A": [[1, 1], [2, 2]], "b": [0, 0], "activation": "relu"}, {"A": [[1, -0.5]], "b": [0]}]}`

func reaches(limit float64) []byte {
	const declared = "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)"
	return fmt.Appendf(nil, "%s (assert (<= -1 X_0 1)) (assert (<= -1 X_1 1)) (assert (>= Y_0 %v))", declared, limit)
}

func expect(t *testing.T, what string, want error, c certificate, files check.Files) {
	t.Helper()
	if _, err := c.check(files); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// byHand is the example of docs/certificates.md, with the leaves that are given.
func byHand(off, on []byte) certificate {
	steps := slices.Concat(step('<', list(at(4, 0))), sized(off), on)
	return certificate{check.Claim{Kind: "property"}, slices.Concat(list(at(0)), sized(steps))}
}

func leaf(first, second float64) []byte {
	const atom = 7
	return step('b', list(at(atom, -1)), list(at(4, first), at(5, second)), list())
}

func TestAProofByHand(t *testing.T) {
	files := check.Files{Model: []byte(nothing), Property: reaches(0.25)}
	off, on := leaf(0, 0), leaf(1, -0.5)
	expect(t, "the whole proof", nil, byHand(off, on), files)
	expect(t, "no first leaf", check.ErrNotProved, byHand(nil, on), files)
	expect(t, "no second leaf", check.ErrNotProved, byHand(off, nil), files)
	expect(t, "the leaves swapped", check.ErrNotProved, byHand(on, off), files)
	expect(t, "a multiplier of the wrong sign", check.ErrNotProved, byHand(off, leaf(1, 0.5)), files)
	expect(t, "no proof", check.ErrNotProved, certificate{claim: check.Claim{Kind: "property"}}, files)
	expect(t, "a number that is none", check.ErrDamaged, byHand(off, leaf(1, math.NaN())), files)

	negativeCut := slices.Concat(step('c', list(at(0, 1))), step('b', list(), list(), list(at(0, -1))))
	expect(t, "a cut turned round", check.ErrNotProved, byHand(off, negativeCut), files)

	// There is no tolerance: 0 is reached, and the least number above it is not.
	files.Property = reaches(0)
	expect(t, "a tie", check.ErrNotProved, byHand(off, on), files)
	files.Property = reaches(5e-324)
	expect(t, "next to a tie", nil, byHand(off, on), files)
}

func random(seed uint64, widths ...int) *plica.Model {
	return must(plica.NewRandom(widths, must(plica.ParseActivation("relu")), seed)).Model()
}

func cube(inputs int) plica.Box { return slices.Repeat(plica.Box{{Min: -1, Max: 1}}, inputs) }

func TestARangeHoldsOnlyAsItIsClaimed(t *testing.T) {
	for _, inputs := range []int{3, 30} { // one for each strategy
		model := random(1, inputs, 8, 6, 1)
		var extent prove.Extent
		c := made(t, func(o *prove.Options) (*prove.RangeResult, error) {
			r, err := prove.Range(t.Context(), model, cube(inputs), o)
			extent = r.Outputs[0]
			return r, err
		})
		said := must(c.check(filesOf(model)))
		if want := fmt.Sprintf(`"y0" is from %v to %v`, extent.Min.Proved, extent.Max.Proved); said[0][0] != want {
			t.Errorf("it says %q, want %q", said[0][0], want)
		}
		expect(t, "another model", check.ErrNotProved, c, filesOf(random(2, inputs, 8, 6, 1)))
		expect(t, "a model of another shape", check.ErrNotProved, c, filesOf(random(1, inputs+1, 8, 6, 1)))
		for what, change := range map[string]func(*check.Claim){
			"a lower maximum":  func(c *check.Claim) { c.Ranges[0].Max = math.Nextafter(extent.Max.Attained, math.Inf(-1)) },
			"a higher minimum": func(c *check.Claim) { c.Ranges[0].Min = math.Nextafter(extent.Min.Attained, math.Inf(1)) },
			"another output":   func(c *check.Claim) { c.Ranges[0].Output = 1 },
			"a wider box":      func(c *check.Claim) { c.Box = slices.Repeat([]check.Side{{Min: -1.5, Max: 1.5}}, inputs) },
		} {
			changed := c
			changed.claim.Ranges = slices.Clone(c.claim.Ranges)
			change(&changed.claim)
			expect(t, what, check.ErrNotProved, changed, filesOf(model))
		}
	}
}

func TestLevelsAndMissingValuesHaveToBeCovered(t *testing.T) {
	// The output is high at the level c, where the level is missing, and where x is missing.
	model := parse(`{"inputs": [{"name": "x", "fill": 9}, {"name": "kind", "levels": ["a", "b", "c"]}],
		"layers": [{"A": [[1, -3, -4, 5]], "b": [3], "activation": "relu"}, {"A": [[1]], "b": [0]}]}`)
	c := made(t, func(o *prove.Options) (*prove.RangeResult, error) {
		return prove.Range(t.Context(), model, plica.Box{{Max: 1}, {Levels: []int{0, 1}}}, o)
	})
	expect(t, "as it was made", nil, c, filesOf(model))
	for what, box := range map[string][]check.Side{
		"one more level":   {{Max: 1}, {Levels: []string{"a", "b", "c"}}},
		"a missing level":  {{Max: 1}, {Levels: []string{"a", "b"}, Missing: true}},
		"a missing number": {{Max: 1, Missing: true}, {Levels: []string{"a", "b"}}},
	} {
		c.claim.Box = box
		expect(t, what, check.ErrNotProved, c, filesOf(model))
	}
}

func TestAConditionCannotBeDropped(t *testing.T) {
	model := parse(`{"layers": [{"A": [[1, 1]], "b": [0], "activation": "relu"}, {"A": [[1]], "b": [0]}]}`)
	c := made(t, func(o *prove.Options) (*prove.RangeResult, error) {
		o.Where = []string{"x0 + x1 <= 0.5"}
		return prove.Range(t.Context(), model, cube(2), o)
	})
	if said := must(c.check(filesOf(model))); !slices.Contains(said[0], `  1/2 - 1*"x0" - 1*"x1" >= 0`) {
		t.Errorf("the condition is not in %q", said)
	}
	c.claim.Where = nil
	expect(t, "without it", check.ErrNotProved, c, filesOf(model))
}

func TestADifferenceHoldsOnlyAsItIsClaimed(t *testing.T) {
	model, other := random(1, 2, 5, 1), random(2, 2, 4, 1)
	var attained float64
	c := made(t, func(o *prove.Options) (*prove.DiffResult, error) {
		r, err := prove.Diff(t.Context(), model, other, cube(2), o)
		attained = r.Difference.Attained
		return r, err
	})
	expect(t, "as it was made", nil, c, filesOf(model, other))
	expect(t, "another model", check.ErrNotProved, c, filesOf(model, random(3, 2, 4, 1)))
	c.claim.Limit = math.Nextafter(attained, 0)
	expect(t, "a lower limit", check.ErrNotProved, c, filesOf(model, other))
}

func TestRequirementsAreReadFromTheWeights(t *testing.T) {
	// The output rises with x0, by at most 2 a unit, and is convex in it. It is at least 0.
	files := check.Files{Model: []byte(`{"layers": [{"A": [[1, -1], [0.5, 1]], "b": [0, 1], "activation": "relu"}, {"A": [[1, 2]], "b": [0]}]}`)}
	first, second := []int{0}, []int{1}
	for _, c := range []struct {
		check.Requirement
		want error
	}{
		{check.Requirement{Kind: "increasing", Inputs: first}, nil},
		{check.Requirement{Kind: "decreasing", Inputs: first}, check.ErrNotProved},
		{check.Requirement{Kind: "increasing", Inputs: second}, check.ErrNotProved},
		{check.Requirement{Kind: "slope", Inputs: first, Max: new(2.0)}, nil},
		{check.Requirement{Kind: "slope", Inputs: first, Max: new(math.Nextafter(2, 0))}, check.ErrNotProved},
		{check.Requirement{Kind: "convex", Inputs: []int{0, 1}}, nil},
		{check.Requirement{Kind: "concave", Inputs: first}, check.ErrNotProved},
		{check.Requirement{Kind: "range", Min: new(0.0)}, nil},
		{check.Requirement{Kind: "range", Min: new(1e-300)}, check.ErrNotProved},
		{check.Requirement{Kind: "range", Max: new(1e300)}, check.ErrNotProved},
	} {
		claim := check.Claim{Kind: "requirements", Requirements: []check.Requirement{c.Requirement}}
		expect(t, fmt.Sprintf("%+v", c.Requirement), c.want, certificate{claim: claim}, files)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	whole := byHand(leaf(0, 0), leaf(1, -0.5)).file()
	flipped := slices.Clone(whole)
	flipped[len(flipped)-6] ^= 1
	claim := sized([]byte(`{"kind": "property"}`))
	files := map[string][]byte{
		"text":              []byte("unsat\n"),
		"another signature": zipped([]byte("plica certificate 2\n")),
		"no claim":          zipped([]byte(signature)),
		"a wrong checksum":  flipped,
		"an unknown key":    zipped(slices.Concat([]byte(signature), sized([]byte(`{"trusted": true}`)), sized())),
		"a vast claim":      zipped(binary.AppendUvarint([]byte(signature), 1<<40)),
		"a bomb":            zipped(slices.Concat([]byte(signature), claim, sized(bytes.Repeat([]byte{'i'}, 48<<20)))),
	}
	for length := range len(whole) {
		files[fmt.Sprint("cut at ", length)] = whole[:length]
	}
	for what, file := range files {
		if _, err := check.Read(bytes.NewReader(file)); !errors.Is(err, check.ErrDamaged) {
			t.Errorf("%s: got %v", what, err)
		}
	}

	var nested []byte
	for range 100 {
		nested = slices.Concat(step('<', list(at(4, 1))), sized(nested))
	}
	nested = append(nested, leaf(1, -0.5)...) // With a second fault, either thread might find its own first.
	expect(t, "deep nesting", check.ErrDamaged, byHand(leaf(0, 0), nested), check.Files{Model: []byte(nothing), Property: reaches(0.25)})
}

func TestSmoothModelsAreRefusedBeforeTheSearch(t *testing.T) {
	model := parse(`{"layers": [{"A": [[1]], "b": [0], "activation": "tanh"}, {"A": [[1]], "b": [0]}]}`)
	_, err := prove.Range(t.Context(), model, cube(1), &prove.Options{Certificate: filepath.Join(t.TempDir(), "proof.cert")})
	if err == nil || !strings.Contains(err.Error(), "smooth activation tanh") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheStandardLibraryIsImported(t *testing.T) {
	own := reflect.TypeFor[check.Claim]().PkgPath()
	for _, folder := range []string{".", "../cmd/plica-check"} {
		for _, path := range must(build.ImportDir(folder, 0)).Imports {
			if strings.Contains(path, ".") && path != own {
				t.Errorf("%s imports %s", folder, path)
			}
		}
	}
}

// FuzzFalseClaims starts from proofs of true claims, and offers whatever becomes of them for false ones.
func FuzzFalseClaims(f *testing.F) {
	type falsehood struct {
		claim check.Claim
		files check.Files
	}
	f.Add(byHand(leaf(0, 0), leaf(1, -0.5)).proof)
	falsehoods := []falsehood{{check.Claim{Kind: "property"}, check.Files{Model: []byte(nothing), Property: reaches(0)}}}
	for _, inputs := range []int{2, 26} {
		model := random(4, inputs, 4, 3, 1)
		var attained float64
		c := made(f, func(o *prove.Options) (*prove.RangeResult, error) {
			r, err := prove.Range(f.Context(), model, cube(inputs), o)
			attained = r.Outputs[0].Max.Attained
			return r, err
		})
		f.Add(c.proof)
		c.claim.Ranges[0].Max = math.Nextafter(attained, math.Inf(-1))
		falsehoods = append(falsehoods, falsehood{c.claim, filesOf(model)})
	}
	f.Fuzz(func(t *testing.T, proof []byte) {
		for _, c := range falsehoods {
			if said, err := (certificate{c.claim, proof}).check(c.files); err == nil {
				t.Errorf("UNSOUND: it accepted %q", said)
			}
		}
	})
}

// FuzzFiles holds that no model, property or claim makes the checker panic.
func FuzzFiles(f *testing.F) {
	f.Add([]byte(nothing), reaches(0.25), []byte(`{"kind": "property"}`))
	f.Add([]byte(nothing), []byte(nothing), []byte(`{"kind": "difference", "box": [{"max": 1}, {"max": 1}], "reads": [0, 1], "partners": [0]}`))
	f.Add([]byte(nothing), []byte(nil), []byte(`{"kind": "requirements", "requirements": [{"kind": "convex", "inputs": [0]}]}`))
	f.Add([]byte(nothing), []byte(nil), []byte(`{"kind": "range", "box": [{"max": 1}, {}], "where": ["(+ X_0 Y_0)"], "ranges": [{"max": 1}]}`))
	proof := sized(byHand(leaf(0, 0), leaf(1, -0.5)).proof)
	f.Fuzz(func(t *testing.T, model, second, claim []byte) {
		file := zipped(slices.Concat([]byte(signature), sized(claim), proof))
		if said, err := checkFile(file, check.Files{Model: model, Other: nilUnless(second, '{'), Property: second}); err == nil && said == nil {
			t.Error("it accepted a certificate, and said nothing")
		}
	})
}

func nilUnless(data []byte, first byte) []byte {
	if len(data) == 0 || data[0] != first {
		return nil
	}
	return data
}
