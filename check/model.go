package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// model is plica's JSON file. An unknown key is an error, since it might change the function.
type model struct {
	Format  string
	Version int
	Inputs  []column
	Outputs []column
	Link    string
	Classes []string
	Layers  []layer

	Target, Provenance, Requirements json.RawMessage
}

// column is an input or an output. A scale of 0 stands for 1.
type column struct {
	Name          string
	Offset, Scale float64
	Fill          *float64
	Flagged       bool
	Levels        []string

	Missing, Range, Refused, Required json.RawMessage
}

type layer struct {
	A          [][]float64
	Sparse     [][][2]float64
	Inputs     int
	B          []float64
	Activation spellings
}

// spellings names one activation for a whole layer, or one for each unit.
type spellings []string

func (s *spellings) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(s))
}

const (
	byteOrderMark = "\ufeff"
	mostInputs    = 1 << 20
)

func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte(byteOrderMark))))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func readModel(data []byte) (*model, error) {
	m := new(model)
	if err := decode(data, m); err != nil {
		return nil, err
	}
	if cmp.Or(m.Format, "plica") != "plica" || m.Version > 2 || len(m.Layers) == 0 {
		return nil, errors.New("this is no plica model of version 1 or 2")
	}
	first, last := m.Layers[0], &m.Layers[len(m.Layers)-1]
	if len(first.A) > 0 {
		first.Inputs = len(first.A[0])
	}
	m.Inputs = named(m.Inputs, "x", min(first.Inputs, mostInputs), nil)
	m.Outputs = named(m.Outputs, "y", len(last.B), m.Classes)
	if len(m.Outputs) != len(last.B) || len(m.Outputs) == 0 || len(m.Inputs) == 0 {
		return nil, errors.New("its inputs and outputs do not fit its layers")
	}
	// A last layer of sigmoids is that link.
	isScaled := func(c column) bool { return c.Offset != 0 || cmp.Or(c.Scale, 1) != 1 }
	m.Link = cmp.Or(m.Link, "none")
	if m.Link == "none" && slices.Equal(last.Activation, spellings{"sigmoid"}) && !slices.ContainsFunc(m.Outputs, isScaled) {
		m.Link, last.Activation = "sigmoid", nil
	}
	if !slices.Contains([]string{"none", "sigmoid", "softmax", "log_softmax"}, m.Link) {
		return nil, fmt.Errorf("there is no link %q", m.Link)
	}
	return m, nil
}

// named fills in the columns and the names that a file leaves out.
func named(columns []column, letter string, count int, classes []string) []column {
	if len(columns) == 0 {
		columns = make([]column, max(count, 0))
	}
	for i := range columns {
		if i < len(classes) {
			columns[i].Name = cmp.Or(columns[i].Name, "p_"+classes[i])
		}
		columns[i].Name = cmp.Or(columns[i].Name, letter+strconv.Itoa(i))
	}
	return columns
}

// row returns the terms of a unit's argument, given the nodes that the layer reads.
func (l *layer) row(unit int, sources []int) ([]term, error) {
	row := []term{{constant, fromFloat(l.B[unit])}}
	switch {
	case len(l.A) == len(l.B) && l.Sparse == nil && len(l.A[unit]) == len(sources):
		for j, weight := range l.A[unit] {
			row = append(row, term{sources[j], fromFloat(weight)})
		}
	case len(l.Sparse) == len(l.B) && l.A == nil && l.Inputs == len(sources):
		for _, entry := range l.Sparse[unit] {
			if entry[0] < 0 || entry[0] >= float64(len(sources)) || entry[0] != math.Trunc(entry[0]) {
				return nil, fmt.Errorf("there is no input %v", entry[0])
			}
			row = append(row, term{sources[int(entry[0])], fromFloat(entry[1])})
		}
	default:
		return nil, errors.New("its weights do not fit its biases and its inputs")
	}
	return row, nil
}

func (l *layer) spelling(unit int) string {
	switch len(l.Activation) {
	case 0:
		return "identity"
	case 1:
		return l.Activation[0]
	case len(l.B):
		return l.Activation[unit]
	}
	return "a list of the wrong length"
}

// activation is a piecewise-linear function. Piece k runs from kink k−1 up to kink k, which it leaves out.
type activation struct {
	name               string
	kinks              []span
	slopes, intercepts []ball
	jumps              bool
}

var identity = newActivation("identity", nil, []float64{1}, []float64{0})

func newActivation(name string, kinks, slopes, intercepts []float64) *activation {
	f := &activation{name: fmt.Sprint(name, kinks, slopes), jumps: name == "heaviside"}
	for k := range slopes {
		if k > 0 && math.IsInf(kinks[k-1], 1) || k < len(kinks) && math.IsInf(kinks[k], -1) {
			continue
		}
		if len(f.slopes) > 0 {
			f.kinks = append(f.kinks, around(fromFloat(kinks[k-1])))
		}
		f.slopes, f.intercepts = append(f.slopes, fromFloat(slopes[k])), append(f.intercepts, fromFloat(intercepts[k]))
	}
	return f
}

func parseActivation(spelling string) (*activation, error) {
	words := strings.Split(strings.ToLower(strings.TrimSpace(spelling)), ":")
	name, zero := words[0], []float64{0}
	p := map[string][]float64{"leaky_relu": {0.01}, "prelu": {0.25}, "clip": {-1, 1}}[name]
	for i, word := range words[1:] {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil || len(words) != 1+len(p) {
			return nil, fmt.Errorf("%q has the wrong parameters", spelling)
		}
		p[i] = value
	}
	switch {
	case name == "identity":
		return identity, nil
	case name == "relu":
		return newActivation(name, zero, []float64{0, 1}, []float64{0, 0}), nil
	case name == "heaviside":
		return newActivation(name, zero, []float64{0, 0}, []float64{0, 1}), nil
	case name == "clip" && p[0] < p[1]:
		return newActivation(name, p, []float64{0, 1, 0}, []float64{p[0], 0, p[1]}), nil
	case len(p) == 1 && math.Abs(p[0]) <= math.MaxFloat64:
		return newActivation(name, zero, []float64{p[0], 1}, []float64{0, 0}), nil
	}
	return nil, fmt.Errorf("%q is no piecewise-linear activation", spelling)
}

// image holds the function's values on a span.
func (f *activation) image(z span) span {
	values := nothing
	for k := range f.slopes {
		if part := z.piece(f.kinks, k); !part.isEmpty() {
			values = values.hull(part.image(f.slopes[k], f.intercepts[k]))
		}
	}
	return values
}
