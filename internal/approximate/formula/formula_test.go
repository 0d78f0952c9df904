package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
)

func mustParse(t *testing.T, text string, variables ...string) (*Formula, *Program) {
	t.Helper()
	f, err := Parse(text, variables)
	if err != nil {
		t.Fatal(err)
	}
	return f, Compile(f.Outputs, f.Variables)
}

func TestReadsAsAMathematicianDoes(t *testing.T) {
	const x = 0.75
	for text, want := range map[string]float64{
		"-x^2": -x * x, "2^3^2": 512, "2**-x": math.Pow(2, -x), "1-x-1": -x, "6/x/2": 3 / x, "+x*-2": -2 * x,
		"pow(x, 3)": x * x * x, "x^-2": 1 / (x * x), "x^x": math.Pow(x, x), "e^x": math.Exp(x), "(-x)^3": -x * x * x, "x^(1/3)": math.Cbrt(x),
		"min(1, x, 2)": x, "max(x, .5e1)": 5, "abs(-x)": x, "ln(x)": math.Log(x), "log2(x)": math.Log2(x), "log10(x)": math.Log10(x),
		"2 × π − x² ÷ 3": 2*math.Pi - x*x/3, "f(x) = arctan(x)": math.Atan(x), "\n x +\t1;": x + 1, "010": 10,
		"sin(x)": math.Sin(x), "cos(x)": math.Cos(x), "tan(x)": math.Tan(x), "asin(x)": math.Asin(x), "acos(x)": math.Acos(x),
		"sinh(x)": math.Sinh(x), "cosh(x)": math.Cosh(x), "tanh(x)": math.Tanh(x), "asinh(x)": math.Asinh(x), "acosh(x+1)": math.Acosh(x + 1),
		"atanh(x)": math.Atanh(x), "erf(x)": math.Erf(x), "sqrt(x)": math.Sqrt(x), "exp(x)": math.Exp(x),
		"sec(x)": 1 / math.Cos(x), "csc(x)": 1 / math.Sin(x), "cot(x)": 1 / math.Tan(x), "sech(x)": 1 / math.Cosh(x), "csch(x)": 1 / math.Sinh(x),
		"coth(x)": 1 / math.Tanh(x), "asec(sec(x))": x, "acsc(csc(x))": x, "arccot(cot(x))": x, "asech(sech(x))": x, "acsch(csch(x))": x, "acoth(coth(x))": x,
	} {
		_, p := mustParse(t, text, "x")
		values, trouble := p.Enclose([]interval.Interval{interval.Point(x)})
		for _, got := range []float64{p.Evaluator()([]float64{x})[0], values[0].Lo, values[0].Hi} {
			if !(math.Abs(got-want) <= 1e-13*math.Abs(want)) || trouble.Kind != Sound {
				t.Errorf("%q is %v with trouble %v, want %v", text, got, trouble.Kind, want)
			}
		}
	}
}

func TestNamesAndOrder(t *testing.T) {
	f, p := mustParse(t, "u = t*r; sin(t*r)")
	if !slices.Equal(f.Names, []string{"u", ""}) || f.Variables[0].Name != "r" || f.Variables[1].Name != "t" {
		t.Errorf("outputs %q, variables %s and %s", f.Names, f.Variables[0].Name, f.Variables[1].Name)
	}
	if f.Outputs[1].A != f.Outputs[0] || len(p.steps) != 2 {
		t.Error("t*r is not shared")
	}
	if _, p = mustParse(t, "e+1", "unused", "e"); p.Uses(0) || p.Evaluator()([]float64{0, 5})[0] != 6 {
		t.Error("a variable named e does not hide the constant")
	}
}

func TestOnlyShortNamesNeedNoDeclaration(t *testing.T) {
	for name, allowed := range map[string]bool{"x": true, "θ": true, "x12": true, "xy": false, "sinx": false, "pie": false, "x2y": false} {
		if err := CheckUndeclared(name); (err == nil) != allowed {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestNumbersMeanThemselves(t *testing.T) {
	for text, want := range map[string]interval.Interval{
		"0.1*10":      interval.Point(1),
		"0.1+0.2-0.3": interval.Point(0),
		"(1/3)^-2":    interval.Point(9),
		"0.1":         {Lo: interval.NextDown(0.1), Hi: 0.1},
		"pi":          interval.Pi(),
	} {
		if e, err := Constant(text); err != nil || e.Value != want {
			t.Errorf("%s is %v, %v, want %v", text, e, err, want)
		}
	}
	for text, want := range map[string]string{"1/0": "divides by zero", "exp(1000)": "too large", "1; 2": "one number", "x": "unknown name"} {
		if _, err := Constant(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

var faulty = map[string]string{
	"":            "empty",
	"x +":         "character 4 of the formula: it ends too early",
	"2x":          "an operator is missing",
	"2 sin(x)":    "an operator is missing",
	"sin x":       "write sin(x)",
	"1+ln 2x":     "write ln(x)",
	"abs x":       "write abs(x)",
	"sin^2(x)":    "write sin(x)^2",
	"x; cos² x":   "write cos(x)^2",
	"x^2(1+x)":    "an operator is missing",
	"sin(x) x":    "an operator is missing",
	"x(1+x)":      "x is not a function",
	"sin(x":       "character 4 of the formula: this bracket is never closed",
	"x)":          `unexpected ")"`,
	"x; sine(x)":  `character 4 of the formula: unknown function "sine"`,
	"x*y":         `character 3 of the formula: unknown name "y"; choose from x, pi, e`,
	"sin":         "sin is a function",
	"sin(x, 1)":   "sin takes one argument, not 2",
	"max(x)":      "two or more",
	"pow(x)":      "two arguments",
	"0,5*x":       "write decimals with a point",
	"|x|":         "abs(x)",
	"x//2":        `unexpected "/"`,
	"x % 2":       `unexpected "%"`,
	"x and x":     "unexpected",
	"0x10":        "not a decimal number",
	"1e999":       "too large",
	"a=x; a=2":    `two outputs named "a"`,
	"math.sin(x)": "by its name alone",

	strings.Repeat("(", MaxNesting+1) + "x": "more than 200 brackets",
	strings.Repeat("x+", MaxLength) + "x":   "the limit is 10000",
}

func TestErrorsNameThePlace(t *testing.T) {
	for text, want := range faulty {
		if _, err := Parse(text, []string{"x"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gave %v, want %q", text, err, want)
		}
	}
}

func TestLongestFormulas(t *testing.T) {
	const terms = MaxLength/2 - 1
	for text, want := range map[string]float64{
		strings.Repeat("x+", terms) + "x":                                          terms + 1,
		strings.Repeat("abs(", MaxNesting) + "x" + strings.Repeat(")", MaxNesting): 1,
	} {
		if _, p := mustParse(t, text); p.Evaluator()([]float64{1})[0] != want {
			t.Errorf("%.20s… is not %v", text, want)
		}
	}
}

func TestTrouble(t *testing.T) {
	for _, c := range []struct {
		text   string
		lo, hi float64
		want   TroubleKind
	}{
		{"sqrt(x)", 0, 1, Sound}, {"sqrt(x)", -1, 1, Edge}, {"sqrt(x)", -2, -1, Undefined}, {"x^1.5", -1, 1, Edge},
		{"log(x)", 0, 1, Pole}, {"1/x", -1, 1, Pole}, {"x^-0.5", 0, 1, Pole}, {"tan(x)", 1, 2, Pole}, {"atanh(x)", 0, 1, Pole},
		{"asin(x)", -1, 1, Sound}, {"acosh(x)", 0, 0.5, Undefined}, {"exp(x)", 0, 1000, Overflow}, {"1/exp(x)", 0, 1000, Sound},
		{"x^x", 0, 1, Pole}, {"x^(x+1)", 0, 1, Sound}, {"0*log(x)", 0, 1, Pole}, {"atan(1/x)", 0, 1, Pole},
	} {
		_, p := mustParse(t, c.text)
		if _, got := p.Enclose([]interval.Interval{{Lo: c.lo, Hi: c.hi}}); got.Kind != c.want {
			t.Errorf("%s from %v to %v has trouble %d, want %d", c.text, c.lo, c.hi, got.Kind, c.want)
		}
	}
}

func TestSubstituteAndExpandKeepTheValue(t *testing.T) {
	f, p := mustParse(t, "x^y; x/y; y^x*sin(y)+x")
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		x := []float64{0.1 + rng.Float64(), float64(1+rng.IntN(6)) / 2}
		expanded := []*Expr{f.Outputs[0].Expand(), f.Outputs[1].Expand(), f.Outputs[2].Expand()}
		pinned := Substitute(f.Outputs, map[*Expr]float64{f.Variables[1]: x[1]})
		for _, other := range []*Program{Compile(expanded, f.Variables), Compile(pinned, f.Variables[:1])} {
			got := other.Evaluator()(x[:other.inputs])
			for o, want := range p.Evaluator()(x) {
				if math.Abs(got[o]-want) > 1e-13 {
					t.Fatalf("output %d at %v is %v, want %v", o, x, got[o], want)
				}
			}
		}
	}
}

// Whatever is accepted has an enclosure at a point that agrees with the one on a box around it.
func FuzzParse(f *testing.F) {
	for text := range faulty {
		f.Add(text[:min(len(text), 300)])
	}
	f.Add("u = sin(x)^2/max(y, 1e-3); x^y - 2^-1074*acosh(pi)")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text, nil)
		if err != nil {
			return
		}
		p := Compile(parsed.Outputs, parsed.Variables)
		at, trouble := p.Enclose(slices.Repeat([]interval.Interval{interval.Point(0.75)}, len(parsed.Variables)))
		if trouble.Kind != Sound {
			_ = trouble.Explain("")
			return
		}
		over, _ := p.Enclose(slices.Repeat([]interval.Interval{{Lo: -0.5, Hi: 2}}, len(parsed.Variables)))
		for o := range at {
			if shared := at[o].Intersect(over[o]); !(shared.Lo <= shared.Hi) {
				t.Fatalf("%q is %v at a point, but %v around it", text, at[o], over[o])
			}
		}
	})
}
