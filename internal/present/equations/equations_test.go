package equations_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"github.com/google/go-cmp/cmp"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/present/equations"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func written(m *plica.Model, options equations.Options) string {
	return strings.Join(slices.Collect(equations.Lines(m, options)), "\n")
}

// evaluate runs plain equations from top to bottom, as a reader with a calculator would.
func evaluate(text string, known map[string]any) {
	for _, kind := range op.Kinds() {
		known[kind.String()] = func(arguments ...float64) float64 {
			return must(op.New(kind, arguments[1:]...)).Value(arguments[0])
		}
	}
	known["log"] = math.Log
	text = regexp.MustCompile(`\[(\w+) is ("\w+")\]`).ReplaceAllString(text, "($1 == $2 ? 1.0 : 0.0)")
	for line := range strings.SplitSeq(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		left, right, _ := strings.Cut(line, " = ")
		known[left] = must(expr.Run(must(expr.Compile(right, expr.Env(known), expr.AsFloat64())), known))
	}
}

func TestEquationsComputeTheModel(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		number := func() float64 { return []float64{0, 1, -1, random.NormFloat64(), random.NormFloat64()}[random.IntN(5)] }
		hidden := plica.Activation(op.Kinds()[int(seed)%len(op.Kinds())].Func())
		net := must(plica.NewRandom([]int{4, 3, 2, 3}, hidden, seed))
		parameters := make([]float64, net.Parameters())
		for i := range parameters {
			parameters[i] = number()
		}
		schema := plica.Schema{Link: plica.Link(random.IntN(4)), Inputs: []plica.Input{
			{Name: "a", Offset: number(), Scale: number(), HasFill: random.IntN(2) == 0},
			{Name: "kind", Levels: []string{"p", "q"}},
			{Name: "b", Offset: number(), Scale: number()},
		}}
		if hidden.String() == "exp" {
			schema.Link = plica.LinkNone // The scores run to thousands, and their exponentials overflow a calculator.
		}
		for range 3 {
			schema.Outputs = append(schema.Outputs, plica.Output{Offset: number(), Scale: number()})
		}
		m, row := must(plica.NewModel(must(plica.Restore(net, parameters)), schema)), []float64{random.Float64(), 1, random.Float64()}
		text, known := written(m, equations.Options{}), map[string]any{"a": row[0], "kind": "q", "b": row[2]}
		evaluate(text, known)
		for i, want := range must(m.Predict(row)) {
			if got := known[fmt.Sprint("y", i)].(float64); !(math.Abs(got-want) <= 1e-10*max(1, math.Abs(want))) {
				t.Errorf("y%d is %v, want %v, from\n%s", i, got, want, text)
			}
		}
	}
}

func TestForms(t *testing.T) {
	m := must(plica.ReadJSON(strings.NewReader(`{
		"inputs": [{"name": "h1_0", "fill": 2}, {"name": "a\n$\\b_%", "offset": -1, "scale": 0.5}],
		"outputs": [{"name": "y0", "scale": 2}],
		"layers": [{"A": [[-1, 0.12345], [0, 0]], "b": [-1.5e-7, 0], "activation": ["clip:0:inf", "tanh"]}, {"A": [[1, -1]], "b": [1234]}]}`)))
	for options, want := range map[equations.Options]string{
		{}: `u0 = "h1_0"  # if missing, "h1_0" = 2
u1 = 0.5*("a\n$\\b_%" + 1)
h1_0 = clip(-u0 + 0.12345*u1 - 1.5e-07, 0, +Inf)
h1_1 = tanh(0)
z0 = h1_0 - h1_1 + 1234
y0 = 2*z0`,
		{LaTeX: true, Digits: 2}: `\begin{align*}
u_{0} &= \text{h1\_0} && \text{if missing, }\text{h1\_0} = 2 \\
u_{1} &= 0.5\,(\text{a \$\textbackslash{}b\_\%} + 1) \\
h_{1,0} &= \operatorname{clip}(-u_{0} + 0.12\,u_{1} - 1.5 \times 10^{-7}, 0, +\infty) \\
h_{1,1} &= \tanh(0) \\
z_{0} &= h_{1,0} - h_{1,1} + 1200 \\
y_{0} &= 2\,z_{0}
\end{align*}`,
		{ByLayer: true}: `u = encode(x)
h1 = f1(A1*u + b1)  # A1 is 2 × 2; units: 1 clip:0:inf, 1 tanh
h2 = A2*h1 + b2  # A2 is 1 × 2
y = rescale(h2)`,
	} {
		if diff := cmp.Diff(want, written(m, options)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", options, diff)
		}
	}
}

func TestLongSumsAreBrokenInLaTeX(t *testing.T) {
	m := must(plica.NewRandom([]int{100, 1}, plica.ReLU, 1)).Model()
	text := written(m, equations.Options{LaTeX: true})
	for line := range strings.SplitSeq(text, "\n") {
		if len(line) > 120 {
			t.Errorf("a line has %d bytes", len(line))
		}
	}
	if terms := strings.Count(text, "x_{"); terms != 100 {
		t.Errorf("the sum has %d terms, want 100", terms)
	}
	for range equations.Lines(m, equations.Options{LaTeX: true}) {
		break // Yielding after this would panic.
	}
}
