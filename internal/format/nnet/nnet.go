package nnet

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

// The units in which a file can be read.
const (
	Physical = "physical" // before the file's means and ranges are applied
	Scaled   = "scaled"   // those of the network itself
)

// Read returns the ReLU network in a file. Its inputs are clipped to their least and greatest values,
// which also become its box. With no units it is in the physical ones, and its origin says so.
func Read(data []byte, units string) (*plica.Model, error) {
	if !slices.Contains([]string{"", Physical, Scaled}, units) {
		return nil, option.Errorf("LoadOptions.NnetUnits is %s or %s, not %q", Physical, Scaled, units)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	r := &reader{rest: bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))}
	widths, err := r.widths()
	if err != nil {
		return nil, err
	}
	s, err := r.scaling(widths[0])
	if err != nil {
		return nil, err
	}
	layers, err := r.layers(widths)
	if err != nil {
		return nil, err
	}
	var origin plica.Origin
	switch {
	case units == Scaled:
		s = s.scaled()
	case units == "" && s.rescales():
		origin.PhysicalBox, origin.ScaledBox = s.box(), s.scaled().box()
	case units == "":
		origin.PhysicalBox = s.box()
	}
	model, err := s.around(layers)
	if err != nil {
		return nil, err
	}
	return model.WithOrigin(origin), nil
}

func (r *reader) layers(widths []int) (layers []plica.Layer, _ error) {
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
	return layers, nil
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
