package nnet

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// Read returns the ReLU network in a file, in the units that the file's means and ranges define.
// The inputs' least and greatest values become the model's box.
func Read(data []byte) (*plica.Model, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	r := &reader{rest: bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))}
	widths, err := r.widths()
	if err != nil {
		return nil, err
	}
	schema, err := r.schema(widths[0], widths[len(widths)-1])
	if err != nil {
		return nil, err
	}
	var layers []plica.Layer
	for k := 1; k < len(widths); k++ {
		f := op.ReLU
		if k == len(widths)-1 {
			f = op.Identity
		}
		l, err := r.layer(k, widths[k-1], widths[k], f)
		if err != nil {
			return nil, err
		}
		layers = append(layers, plica.Layer(l))
	}
	if r.next() != nil {
		return nil, r.errorf("the file goes on after the last of its %d layers", len(layers))
	}
	net, err := plica.NewNetwork(layers...)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, schema)
}

type reader struct {
	rest []byte
	line int
}

func (r *reader) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", max(r.line, 1), fmt.Sprintf(format, args...))
}

// next returns the next line that is neither blank nor a comment, or nil.
func (r *reader) next() []byte {
	for len(r.rest) > 0 {
		var line []byte
		line, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		r.line++
		line, _, _ = bytes.Cut(line, []byte("//"))
		if line = bytes.Trim(line, ", \t"); len(line) > 0 {
			return line
		}
	}
	return nil
}

// numbers appends the next line, which must have count numbers.
func (r *reader) numbers(values []float64, count int, what string) ([]float64, error) {
	line := r.next()
	if line == nil {
		return nil, r.errorf("the file is cut short: it ends before %s", what)
	}
	if found := bytes.Count(line, []byte(",")) + 1; found != count {
		return nil, r.errorf("expected %s, which is %d values between commas, and found %d", what, count, found)
	}
	for cell := range bytes.SplitSeq(line, []byte(",")) {
		v, err := strconv.ParseFloat(string(bytes.TrimSpace(cell)), 64)
		if err != nil || math.IsNaN(v) {
			return nil, r.errorf("%.40q is not a number, in %s", cell, what)
		}
		values = append(values, v)
	}
	return values, nil
}

func (r *reader) sizes(count int, what string) ([]int, error) {
	values, err := r.numbers(nil, count, what)
	sizes := make([]int, len(values))
	for i, v := range values {
		if v < 1 || v > layer.MaxWidth || v != math.Trunc(v) {
			return nil, r.errorf("%v is not a whole number from 1 to %d, in %s", v, layer.MaxWidth, what)
		}
		sizes[i] = int(v)
	}
	return sizes, err
}

func (r *reader) widths() ([]int, error) {
	header, err := r.sizes(4, "the header (layers, inputs, outputs, widest layer)")
	if err != nil {
		return nil, err
	}
	depth, inputs, outputs := header[0], header[1], header[2]
	widths, err := r.sizes(depth+1, "the layers' sizes")
	if err != nil {
		return nil, err
	}
	if widths[0] != inputs || widths[depth] != outputs {
		return nil, r.errorf("the sizes run from %d to %d, but the header says %d inputs and %d outputs", widths[0], widths[depth], inputs, outputs)
	}
	_, err = r.numbers(nil, 1, "the unused flag")
	return widths, err
}

func (r *reader) schema(inputs, outputs int) (schema plica.Schema, err error) {
	var lines [4][]float64
	for i, what := range []string{"the inputs' least values", "the inputs' greatest values", "the means", "the ranges"} {
		count := inputs + i/2 // One more mean and range serve all outputs.
		if lines[i], err = r.numbers(nil, count, what); err != nil {
			return schema, err
		}
	}
	least, greatest, means, ranges := lines[0], lines[1], lines[2], lines[3]
	for _, v := range ranges {
		if v == 0 || math.IsInf(v, 0) {
			return schema, r.errorf("a range cannot be %v", v)
		}
	}
	for i := range inputs {
		bounded := max(-least[i], greatest[i]) < 1e38 // Converters write float32's largest number for "no end".
		schema.Inputs = append(schema.Inputs, plica.Input{Offset: means[i], Scale: 1 / ranges[i], Min: least[i], Max: greatest[i], HasRange: bounded})
	}
	for range outputs {
		schema.Outputs = append(schema.Outputs, plica.Output{Offset: means[inputs], Scale: ranges[inputs]})
	}
	return schema, nil
}

func (r *reader) layer(k, inputs, units int, f op.Kind) (layer.Layer, error) {
	a, err := r.weights(units, inputs, fmt.Sprintf("a row of layer %d's weights", k))
	if err != nil {
		return layer.Layer{}, err
	}
	b, err := r.weights(units, 1, fmt.Sprintf("a bias of layer %d", k))
	if err != nil {
		return layer.Layer{}, err
	}
	return layer.FromDense(inputs, a, b, f.Func())
}

func (r *reader) weights(lines, width int, what string) (values []float64, err error) {
	for range lines {
		if values, err = r.numbers(values, width, what); err != nil {
			return nil, err
		}
		for _, v := range values[len(values)-width:] {
			if math.IsInf(v, 0) {
				return nil, r.errorf("%s has %v, but weights must be finite", what, v)
			}
		}
	}
	return values, nil
}
