package emit

import (
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"strings"
	"text/template"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/proof/rounding"
)

// Footprint is the memory that the C's data takes, in bytes. Its code and call frames come on top.
type Footprint struct{ Flash, Stack int }

func checkCNames(options Options) error {
	switch err := checkName(options.Name); {
	case err != nil:
		return err
	case reservedInC.MatchString(options.Name):
		return fmt.Errorf("the name %q belongs to C or its library", options.Name)
	case !plainHeader.MatchString(options.Header):
		return fmt.Errorf("C cannot include a header named %q", options.Header)
	}
	return nil
}

// C returns the source and the header of the model's float32 function.
func C(model *plica.Model, options Options) (source, header []byte, err error) {
	if err := checkCNames(options); err != nil {
		return nil, nil, err
	}
	analysis, err := rounding.New(model)
	if err != nil {
		return nil, nil, err
	}
	p := newProgram(model, options)
	p.nameConstants(upperSnake, "h", "inputs", "outputs", "classes", "outside box", "missing", "unknown level",
		"flash bytes", "stack bytes", "jacobian stack bytes")
	if options.SelfTest {
		if p.Samples, err = samples(model, analysis); err != nil {
			return nil, nil, err
		}
	}
	funcs := template.FuncMap{"upper": func() string { return upperSnake(words(p.Name)) }, "string": cString, "footprint": p.footprint, "shortest": shortest}
	return p.renderPair("c", func(name string) ([]byte, error) { return render(name, p, cNumber, funcs) })
}

// renderPair stamps a source and its header with the header's checksum. Two files cannot be replaced in
// one step, and with another export's places and scales the source would give wrong answers silently.
func (p *program) renderPair(prefix string, render func(name string) ([]byte, error)) (source, header []byte, err error) {
	unstamped, err := render(prefix + "_header.tmpl")
	if err != nil {
		return nil, nil, err
	}
	p.Stamp = fmt.Sprintf("0x%08xUL", crc32.ChecksumIEEE(unstamped))
	header, err = render(prefix + "_header.tmpl")
	if err != nil {
		return nil, nil, err
	}
	source, err = render(prefix + "_source.tmpl")
	return source, header, err
}

// FootprintOf returns what the header of a model's C states. It leaves out a self-test.
func FootprintOf(model *plica.Model) Footprint { return newProgram(model, Options{}).footprint() }

func (p *program) footprint() Footprint {
	words := 0
	for _, s := range p.Layers {
		words += len(s.Weights) + len(s.Biases) + len(s.Starts) + len(s.Firsts) + len(s.Columns)
		for _, group := range s.Activations {
			words += len(group.Units) * (1 + len(group.Params))
		}
	}
	for table, length := range map[string]int{
		"levels": len(p.Inputs), "fills": len(p.Inputs), "flags": len(p.Inputs),
		"box": 2 * len(p.Inputs), "input scaling": 2 * len(p.Inputs), "output scaling": 2 * len(p.Outputs),
	} {
		if p.Uses[table] {
			words += length
		}
	}
	f := Footprint{Flash: 4 * words, Stack: 4 * (p.Buffers[0].Size + p.Buffers[1].Size)}
	for _, class := range p.Classes {
		f.Flash += len(class) + 1 + 4 // with its pointer, on a 32-bit target
	}
	return f
}

// cNumber returns the shortest literal that a compiler reads as the float32 nearest to v. Only a
// box's or a clip's end can be beyond float32, and FLT_MAX serves as well there.
func cNumber(v float64) string {
	switch {
	case v >= math.MaxFloat32:
		return "FLT_MAX"
	case v <= -math.MaxFloat32:
		return "-FLT_MAX"
	}
	text := strconv.FormatFloat(float64(float32(v)), 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + "f"
}

func shortest(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }
