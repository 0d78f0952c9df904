package emit

import (
	"bytes"
	"embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Options says how source is written.
type Options struct {
	Name     string // of the function, and the prefix of every other name
	Header   string // the file name by which the C includes its header
	Package  string // of the Go
	Clamp    bool   // hold each number to the model's box
	SelfTest bool   // add a function that checks the compiled C
	Jacobian bool   // add a function that gives the derivatives
}

//go:embed *.tmpl
var templateFiles embed.FS

// program is what the templates see.
type program struct {
	Options
	plica.Schema
	Hash         string
	Stamp        string // ties C to its header
	Architecture []int
	Layers       []step
	Buffers      []buffer
	columns      []graph.Column
	Uses         map[string]bool // the functions and tables that the source needs

	InputNames, OutputNames, ClassNames []string
	LevelNames                          [][]string

	Offsets, Scales, Fills, Mins, Maxes, OutputOffsets, OutputScales []float64
	LevelCounts, Widths                                              []int
	Samples                                                          []sample
}

// buffer is one of the two arrays that the layers take turns to fill.
type buffer struct {
	Name string
	Size int
}

// step is one layer.
type step struct {
	Number, Inputs, Units int
	From, To              string
	Weights, Biases       []float64

	// A dense layer has none of these. Otherwise row i is Weights[Starts[i]:Starts[i+1]], and its
	// inputs are either consecutive from Firsts[i] or listed in Columns.
	Starts, Firsts, Columns []int

	Activations []activationGroup
}

// activationGroup is units of one kind of activation: a run with the same parameters, or a list.
type activationGroup struct {
	Kind     string
	From, To int
	Shared   []float64

	Units  []int
	Params [][]float64 // for each parameter, its value in each unit
}

func newProgram(model *plica.Model, options Options) *program {
	g, net := graph.Of(model), model.Network()
	p := &program{Options: options, Schema: model.Schema(), Hash: model.Hash(), Architecture: net.Architecture(), Uses: map[string]bool{}}
	p.Buffers = []buffer{{"even", 0}, {"odd", 0}}
	for k, width := range p.Architecture {
		p.Buffers[k%2].Size = max(p.Buffers[k%2].Size, width)
	}
	for k, l := range g.Network {
		s := newStep(l.Layer)
		s.Number, s.From, s.To = l.Number, p.Buffers[k%2].Name, p.Buffers[(k+1)%2].Name
		p.Layers, p.Uses[s.Layout()] = append(p.Layers, s), true
		for _, group := range s.Activations {
			p.Uses[group.Kind] = true
		}
	}
	p.Uses[p.Link.String()] = true
	p.columns = graph.Of(model).Columns
	p.tabulateColumns()
	p.tabulateScaling(g)
	if options.Jacobian {
		p.addJacobian()
	}
	return p
}

func (p *program) tabulateColumns() {
	need := func(what string, needed bool) { p.Uses[what] = p.Uses[what] || needed }
	for _, in := range p.Inputs {
		need("levels", in.Levels != nil)
		need("fills", in.HasFill)
		need("box", in.HasRange)
		need("flags", in.Flagged)
		if !in.HasFill {
			in.Fill = math.Inf(1) // An infinite input has no answer either.
		}
		if !in.HasRange {
			in.Min, in.Max = math.Inf(-1), math.Inf(1)
		}
		p.Fills, p.Mins, p.Maxes = append(p.Fills, in.Fill), append(p.Mins, in.Min), append(p.Maxes, in.Max)
		p.LevelCounts, p.Widths = append(p.LevelCounts, len(in.Levels)), append(p.Widths, in.Width())
	}
}

// tabulateScaling keeps one entry for each column, since levels and flags are never scaled.
func (p *program) tabulateScaling(g *graph.Graph) {
	p.Offsets, p.Scales = make([]float64, len(g.Columns)), slices.Repeat([]float64{1}, len(g.Columns))
	for _, step := range g.Before {
		for i, column := range g.Columns {
			factor, term := step.Diagonal(column.First)
			switch step.Role {
			case graph.Shift:
				p.Offsets[i] = 0 - term
			case graph.Scale:
				p.Scales[i] = factor
			}
		}
	}
	for _, step := range g.After {
		p.OutputScales, p.OutputOffsets = step.Diagonals()
	}
	p.Uses["input scaling"], p.Uses["output scaling"] = len(g.Before) > 0, len(g.After) > 0
}

// Last returns the name of the buffer that holds the network's outputs.
func (p *program) Last() string { return p.Layers[len(p.Layers)-1].To }

// Layout names the function that multiplies by the layer's matrix.
func (s step) Layout() string {
	switch {
	case s.Starts == nil:
		return "dense"
	case s.Firsts != nil:
		return "banded"
	}
	return "sparse"
}

// newStep stores a matrix in the layout that takes the least room in C.
func newStep(l layer.Layer) step {
	a := l.A()
	dense := step{Inputs: a.Cols(), Units: a.Rows(), Biases: l.B(), Activations: activationGroups(l)}
	banded, sparse := dense, dense
	banded.Starts, sparse.Starts = []int{0}, []int{0}
	for i := range a.Rows() {
		first, end := 0, 0
		for j, weight := range a.Row(i) {
			if end == 0 {
				first = j
			}
			end, sparse.Columns, sparse.Weights = j+1, append(sparse.Columns, j), append(sparse.Weights, weight)
		}
		banded.Firsts, banded.Starts = append(banded.Firsts, first), append(banded.Starts, banded.Starts[i]+end-first)
		sparse.Starts = append(sparse.Starts, len(sparse.Weights))
	}
	if len(sparse.Weights) == 0 { // C has no empty arrays.
		sparse.Columns, sparse.Weights = []int{0}, []float64{0}
	}
	inDense, inBands, inSparse := 4*int64(a.Rows())*int64(a.Cols()), 4*int64(banded.Starts[a.Rows()])+8*int64(a.Rows()), 8*int64(len(sparse.Weights))+4*int64(a.Rows())
	switch {
	case inDense <= min(inBands, inSparse):
		dense.Weights = a.Values()
		return dense
	case inSparse < inBands || banded.Starts[a.Rows()] == 0:
		return sparse
	}
	banded.Weights = make([]float64, banded.Starts[a.Rows()])
	for i := range a.Rows() {
		for j, weight := range a.Row(i) {
			banded.Weights[banded.Starts[i]+j-banded.Firsts[i]] = weight
		}
	}
	return banded
}

func params(f op.Func) []float64 {
	p, q := f.Params()
	return []float64{p, q}[:strings.Count(f.String(), ":")]
}

// activationGroups gives each run a loop, unless its kind has so many runs that a table is smaller.
func activationGroups(l layer.Layer) (groups []activationGroup) {
	const mostLoops = 4
	for _, kind := range op.Kinds() {
		runs := slices.DeleteFunc(slices.Clone(l.Runs()), func(run layer.Run) bool { return run.Func.Kind() != kind || kind == op.Identity })
		name := strings.Replace(kind.String(), "prelu", "leaky_relu", 1)
		if len(runs) <= mostLoops {
			for _, run := range runs {
				groups = append(groups, activationGroup{Kind: name, From: run.From, To: run.To, Shared: params(run.Func)})
			}
			continue
		}
		listed := activationGroup{Kind: name, Params: make([][]float64, len(params(runs[0].Func)))}
		for _, run := range runs {
			for i := run.From; i < run.To; i++ {
				listed.Units = append(listed.Units, i)
				for k, v := range params(run.Func) {
					listed.Params[k] = append(listed.Params[k], v)
				}
			}
		}
		groups = append(groups, listed)
	}
	return groups
}

// render runs one template. Numbers are spelled by the language's own function.
func render(name string, p *program, number func(float64) string, funcs template.FuncMap) ([]byte, error) {
	language, _, _ := strings.Cut(name, "_")
	t, err := template.New(name).Funcs(template.FuncMap{
		"number":   number,
		"numbers":  func(values []float64) string { return wrapped(values, number) },
		"integers": func(values []int) string { return wrapped(values, strconv.Itoa) },
		"uses": func(names ...string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return p.Uses[name] })
		},
		"remark": remark,
	}).Funcs(funcs).ParseFS(templateFiles, language+"_*.tmpl")
	if err != nil {
		return nil, err
	}
	var source bytes.Buffer
	err = t.Execute(&source, p)
	return source.Bytes(), err
}

// wrapped returns the braces of an array, with its items on lines of a readable length.
func wrapped[T any](items []T, spell func(T) string) string {
	const lineLength = 96
	var text strings.Builder
	text.WriteString("{")
	column := lineLength
	for _, item := range items {
		word := spell(item)
		if column += len(word) + 2; column > lineLength {
			text.WriteString("\n   ")
			column = len(word) + 2
		}
		text.WriteString(" " + word + ",")
	}
	return text.String() + "\n}"
}
