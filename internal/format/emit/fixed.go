package emit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/quant"
)

// fixedProgram is what the templates of the integer C see.
type fixedProgram struct {
	*program
	Code    *quant.Program
	Storage *quant.Storage
	Bounds  []float64 // by output
	Trends  []plica.Requirement

	In, Out []conversion
	Rows    [][]int // of the self-test: the inputs, and then the outputs
}

// conversion is a scale with the names of its macros.
type conversion struct {
	quant.Scale
	ZeroName, StepName, Macro string
}

// FixedC returns the source and the header of a program of integers. The header states the bounds on its
// outputs' errors, and the first of its trends.
func FixedC(code *quant.Program, bounds []float64, trends []plica.Requirement, options Options) (source, header []byte, err error) {
	if err := checkCNames(options); err != nil {
		return nil, nil, err
	}
	model := code.Model
	const mostTrends = 32
	p := &fixedProgram{Code: code, Storage: code.Storage(), Bounds: bounds, Trends: trends[:min(len(trends), mostTrends)]}
	p.program = &program{
		Options: options, Schema: model.Schema(), Hash: model.Hash(),
		Architecture: model.Network().Architecture(), columns: graph.Of(model).Columns,
	}
	p.nameConstants(upperSnake, "h", "inputs", "outputs", "classes", "outside box", "missing", "unknown level",
		"flash bytes", "stack bytes", "none", "nearest", "rom", "read")
	p.nameConversions()
	if options.SelfTest {
		p.Rows = selfTestRows(code)
	}
	return p.renderPair("fixed", p.render)
}

func (p *fixedProgram) render(name string) ([]byte, error) {
	t, err := template.New(name).Funcs(template.FuncMap{
		"upper":    func() string { return upperSnake(words(p.Name)) },
		"remark":   remark,
		"comment":  inComment,
		"shortest": shortest,
		"double":   cDouble,
		"integers": func(values []int) string { return wrapped(values, strconv.Itoa) },
		"type":     cType,
		"read":     p.read,
		"buffer":   func(k int) string { return []string{"even", "odd"}[k%2] },
		"next":     func(k int) int { return k + 1 },
	}).ParseFS(templateFiles, "fixed_*.tmpl")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = t.Execute(&text, p)
	return text.Bytes(), err
}

// nameConversions names the macros after their input or output. A name that is taken gets an underscore more.
func (p *fixedProgram) nameConversions() {
	taken := map[string]bool{}
	for _, name := range slices.Concat(p.InputNames, p.OutputNames, p.ClassNames, slices.Concat(p.LevelNames...)) {
		taken[name] = true
	}
	free := func(name string) string {
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		return name
	}
	convert := func(scale quant.Scale, constant, verb string) conversion {
		return conversion{scale, free(constant + "_ZERO"), free(constant + "_STEP"), free(constant + verb)}
	}
	for i, in := range p.Code.Inputs {
		p.In = append(p.In, convert(in.Scale, p.InputNames[i], "_ENCODE"))
	}
	for i, out := range p.Code.Outputs {
		p.Out = append(p.Out, convert(out, p.OutputNames[i], "_DECODE"))
	}
}

// Kernels returns one layer for each way in which a sum is taken.
func (p *fixedProgram) Kernels() (kernels []quant.StoredLayer) {
	for _, l := range p.Storage.Layers {
		if !slices.ContainsFunc(kernels, func(other quant.StoredLayer) bool { return p.Kernel(other) == p.Kernel(l) }) {
			kernels = append(kernels, l)
		}
	}
	return kernels
}

// Kernel names the function that takes a layer's sums.
func (p *fixedProgram) Kernel(l quant.StoredLayer) string {
	if l.Columns != nil {
		return fmt.Sprintf("%s_gather%d_%d", p.Name, l.Bits, l.Columns.Bits)
	}
	return fmt.Sprintf("%s_dot%d", p.Name, l.Bits)
}

// Has16 reports whether any layer's weights have 16 bits.
func (p *fixedProgram) Has16() bool {
	return slices.ContainsFunc(p.Code.Layers, func(l quant.Layer) bool { return l.Bits == 16 })
}

// LinkIs reports whether the program ends in the link of that name.
func (p *fixedProgram) LinkIs(name string) bool { return p.Code.Link.Kind.String() == name }

// read returns the expression for an item of an array in flash. The suffix is a layer's number, or "".
func (p *fixedProgram) read(a *quant.Array, suffix any, index string) string {
	return fmt.Sprintf("%s_READ(%s, %s_%s%v + %s)", upperSnake(words(p.Name)), cType(a), p.Name, a.Name, suffix, index)
}

func cType(a *quant.Array) string {
	if a.Signed {
		return fmt.Sprintf("int%d_t", a.Bits)
	}
	return fmt.Sprintf("uint%d_t", a.Bits)
}

// cDouble returns a constant that is exactly v, as a macro needs it.
func cDouble(v float64) string {
	text := shortest(v)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	if v < 0 {
		return "(" + text + ")"
	}
	return text
}

// inComment is [remark] without the quotes around it.
func inComment(text string) string {
	quoted := strings.ReplaceAll(remark(text), `\"`, `"`)
	return quoted[1 : len(quoted)-1]
}

// selfTestRows has the box's two corners, rows inside it, a row beyond it, and one in which all that can be
// missing is. Each is followed by the outputs that it must give.
func selfTestRows(code *quant.Program) (rows [][]int) {
	const count = 8
	random := rand.New(rand.NewPCG(1, 1))
	inputs := code.Model.Schema().Inputs
	for r := range count {
		row := make([]int16, len(code.Inputs)+len(code.Outputs))
		for i, in := range code.Inputs {
			switch {
			case r == 0:
				row[i] = in.Min
			case r == 1:
				row[i] = in.Max
			case r == count-2 && !in.Category:
				row[i] = []int16{-math.MaxInt16, math.MaxInt16}[i%2]
			case r == count-1 && (in.Category || in.Fill != quant.Missing):
				row[i] = quant.Missing
			default:
				row[i] = int16(int(in.Min) + random.IntN(int(in.Max)-int(in.Min)+1))
			}
			if accepted := inputs[i].Accepted(); accepted != nil {
				row[i] = int16(accepted[r%len(accepted)])
			}
		}
		code.Run(row[len(code.Inputs):], row)
		rows = append(rows, make([]int, len(row)))
		for i, q := range row {
			rows[r][i] = int(q)
		}
	}
	return rows
}
