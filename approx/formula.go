package approx

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica/internal/approximate/formula"
)

// Formula is a real function of some variables, with one or more outputs. It is immutable.
type Formula struct {
	text     string
	parsed   *formula.Formula
	program  *formula.Program
	declared bool // the caller named the variables
}

// Parse reads a formula such as "sin(x)*exp(-y^2)", or "u = r*cos(t); v = r*sin(t)" for several outputs.
//
// It knows + - * / ^, pi and e, and the functions abs, min, max, pow, sqrt, exp, log, log2, log10, erf,
// sin, cos, tan, sec, csc, cot, their hyperbolic forms such as sinh, and the inverses such as asin and
// asinh. A number means itself, and not the nearest float64. The text may have 10,000 characters and
// 200 open brackets.
//
// If variables are given, they are the formula's inputs in that order, and any other name is an error.
// Otherwise the inputs are the names that it uses, in alphabetical order.
func Parse(text string, variables ...string) (*Formula, error) {
	if len(variables) == 0 {
		variables = nil
	}
	parsed, err := formula.Parse(text, variables)
	if err != nil {
		return nil, err
	}
	return &Formula{text, parsed, formula.Compile(parsed.Outputs, parsed.Variables), variables != nil}, nil
}

// String returns the text that the formula was read from.
func (f *Formula) String() string { return f.text }

// Variables returns the names of the inputs.
func (f *Formula) Variables() []string {
	names := make([]string, len(f.parsed.Variables))
	for i, variable := range f.parsed.Variables {
		names[i] = variable.Name
	}
	return names
}

// Outputs returns the names of the outputs. Those that the text does not name are y0, y1, …
func (f *Formula) Outputs() []string {
	names := slices.Clone(f.parsed.Names)
	for i, name := range names {
		if name == "" {
			names[i] = "y" + strconv.Itoa(i)
		}
	}
	return names
}

// Eval returns the outputs for a value of each variable, in plain float64. An output that is
// undefined there is NaN.
func (f *Formula) Eval(x ...float64) ([]float64, error) {
	if len(x) != len(f.parsed.Variables) {
		return nil, fmt.Errorf("the formula has %d variables, not %d", len(f.parsed.Variables), len(x))
	}
	y := f.program.Evaluator()(x)
	for i, v := range y {
		if math.IsInf(v, 0) {
			y[i] = math.NaN()
		}
	}
	return y, nil
}
