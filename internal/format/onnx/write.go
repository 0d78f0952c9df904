package onnx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
	"github.com/plica-nn/plica/internal/format/floats"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// These are old enough for any runtime in use, and new enough for a Softmax on one axis.
const (
	writtenIR    = 7
	writtenOpset = 13
)

// MaxSize is the most bytes that a protocol buffer can have.
const MaxSize = math.MaxInt32

// Write returns a file whose graph maps float32 rows, [N, inputs], to [N, outputs]. A category is
// the index of its level. With clamp, the graph holds each number to the model's box.
func Write(model *plica.Model, clamp bool) ([]byte, error) {
	schema, net := model.Schema(), model.Network()
	if size := 4 * int64(net.Parameters()); size > MaxSize-1<<26 {
		return nil, fmt.Errorf("its matrices take %d bytes when dense, and an ONNX file holds 2 GiB", size)
	}
	w := &writer{}
	g := graph.Of(model)
	x := w.expand("input", g, schema.Inputs, clamp)
	for _, step := range g.Steps {
		x = w.step(x, step)
	}
	if operator, ok := linkOperators[g.Link]; ok {
		w.stage = "decode"
		x = w.node(operator, x)
	}
	if end := guard(schema.Inputs); end != nil {
		w.nodeInto(unguarded, "Identity", []string{x})
		w.graph = append(w.graph, end...)
	} else {
		w.nodeInto("output", "Identity", []string{x})
	}
	if w.err != nil {
		return nil, w.err
	}
	body := w.graph.text(2, "plica").bytes(11, rowsPort("input", len(schema.Inputs))).bytes(12, rowsPort("output", len(schema.Outputs)))
	return message(nil).integer(1, writtenIR).text(2, "plica").
		bytes(14, message(nil).text(1, columnmeta.Key).text(2, columnmeta.Encode(model))).
		bytes(7, body).bytes(8, message(nil).text(1, "").integer(2, writtenOpset)), nil
}

func rowsPort(name string, width int) message {
	axes := message(nil).bytes(1, message(nil).text(2, "N")).bytes(1, message(nil).integer(1, int64(width)))
	return message(nil).text(1, name).bytes(2, message(nil).bytes(1, message(nil).integer(1, int64(typeFloat32)).bytes(2, axes)))
}

// writer builds a GraphProto, and keeps the first error.
type writer struct {
	graph message
	stage string
	names int
	err   error
}

func (w *writer) name(what string) string {
	w.names++
	return fmt.Sprintf("%s/%s_%d", w.stage, what, w.names)
}

func (w *writer) nodeInto(output, op string, inputs []string, attributes ...message) string {
	var n message
	for _, input := range inputs {
		n = n.text(1, input)
	}
	n = n.text(2, output).text(3, output).text(4, op)
	for _, a := range attributes {
		n = n.bytes(5, a)
	}
	w.graph = w.graph.bytes(1, n)
	return output
}

func (w *writer) node(op string, inputs ...string) string { return w.nodeInto(w.name(op), op, inputs) }

func integerAttribute(name string, value int64) message {
	return message(nil).text(1, name).integer(3, value).integer(20, attributeInteger)
}

func (w *writer) columns(x, indices string) string {
	return w.nodeInto(w.name("Gather"), "Gather", []string{x, indices}, integerAttribute("axis", 1))
}

func (w *writer) toFloat(x string) string {
	return w.nodeInto(w.name("Cast"), "Cast", []string{x}, integerAttribute("to", int64(typeFloat32)))
}

func (w *writer) nodeWithAlpha(op string, alpha float64, x string) string {
	narrow, err := floats.Narrow(alpha)
	w.fail(err)
	return w.nodeInto(w.name(op), op, []string{x}, message(nil).text(1, "alpha").float(2, narrow).integer(20, attributeFloat))
}

func (w *writer) fail(err error) {
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("%s: %w", w.stage, err)
	}
}

func (w *writer) initializer(what string, dtype dataType, raw []byte, sizes ...int) string {
	var t message
	for _, size := range sizes {
		t = t.integer(1, int64(size))
	}
	name := w.name(what)
	w.graph = w.graph.bytes(5, t.integer(2, int64(dtype)).text(8, name).bytes(9, raw))
	return name
}

func (w *writer) floats(what string, values []float64, sizes ...int) string {
	raw, err := floats.Append32(make([]byte, 0, 4*len(values)), values...)
	w.fail(err)
	return w.initializer(what, typeFloat32, raw, sizes...)
}

func (w *writer) scalar(v float64) string { return w.floats("constant", []float64{v}) }

func (w *writer) vector(what string, values []float64) string {
	return w.floats(what, values, len(values))
}

// unlessAll applies an operator to x and a vector, unless all of its values do nothing.
func (w *writer) unlessAll(neutral float64, op, x, what string, values []float64) string {
	if !slices.ContainsFunc(values, func(v float64) bool { return cmp.Compare(v, neutral) != 0 }) {
		return x
	}
	return w.node(op, x, w.vector(what, values))
}

// choose takes yes where the mask is 1, and no elsewhere.
func (w *writer) choose(mask []byte, yes, no string) string {
	return w.node("Where", w.initializer("mask", typeBool, mask, len(mask)), yes, no)
}

func mapped[T any](items []T, f func(T) float64) []float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = f(item)
	}
	return values
}

func valueIf(present bool, value, otherwise float64) float64 {
	if present {
		return value
	}
	return otherwise
}

// expand turns a row into its features.
func (w *writer) expand(raw string, g *graph.Graph, inputs []plica.Input, clamp bool) string {
	w.stage = "encode"
	x := raw
	if slices.ContainsFunc(g.Columns, func(c graph.Column) bool { return c.HasFill }) {
		fills := mapped(g.Columns, func(c graph.Column) float64 { return valueIf(c.HasFill, c.Fill, math.NaN()) })
		x = w.node("Where", w.node("IsNaN", x), w.vector("fill", fills), x)
	}
	if inf := math.Inf(1); clamp {
		x = w.unlessAll(-inf, "Max", x, "min", mapped(inputs, func(in plica.Input) float64 { return valueIf(in.HasRange, in.Min, -inf) }))
		x = w.unlessAll(inf, "Min", x, "max", mapped(inputs, func(in plica.Input) float64 { return valueIf(in.HasRange, in.Max, inf) }))
	}

	var sources []byte
	levels := slices.Repeat([]float64{math.NaN()}, len(g.Features))
	isLevel, isFlag := make([]byte, len(g.Features)), make([]byte, len(g.Features))
	for place, feature := range g.Features {
		sources = binary.LittleEndian.AppendUint32(sources, uint32(feature.Column))
		switch feature.Kind {
		case graph.IsLevel:
			levels[place], isLevel[place] = float64(feature.Level), 1
		case graph.IsMissing:
			isFlag[place] = 1
		}
	}
	hasLevels, hasFlags := slices.Contains(isLevel, 1), slices.Contains(isFlag, 1)
	if !hasLevels && !hasFlags {
		return x
	}
	indices := w.initializer("source", typeInt32, sources, len(levels))
	x, raw = w.columns(x, indices), w.columns(raw, indices)
	if hasLevels {
		x = w.choose(isLevel, w.toFloat(w.node("Equal", raw, w.vector("level", levels))), x)
	}
	if hasFlags {
		x = w.choose(isFlag, w.toFloat(w.node("IsNaN", raw)), x)
	}
	return x
}

var linkOperators = map[graph.Link]string{graph.Sigmoid: "Sigmoid", graph.Softmax: "Softmax", graph.LogSoftmax: "LogSoftmax"}

func (w *writer) step(x string, step graph.Step) string {
	switch step.Role {
	case graph.Weigh:
		w.stage = "layer" + strconv.Itoa(step.Number)
		return w.layer(x, step.Layer)
	case graph.Rescale:
		w.stage = "decode"
	}
	factors, terms := step.Diagonals()
	x = w.unlessAll(1, "Mul", x, "scale", factors)
	return w.unlessAll(0, "Add", x, "offset", terms)
}

// layer applies each kind of activation to the whole layer, and keeps it for the units that have it.
func (w *writer) layer(x string, l layer.Layer) string {
	a, funcs := l.A(), l.Funcs()
	operands := []string{x, w.floats("A", a.Values(), a.Rows(), a.Cols()), w.vector("b", l.B())}
	z := w.nodeInto(w.name("Gemm"), "Gemm", operands, integerAttribute("transB", 1))
	y, done := z, map[op.Kind]bool{op.Identity: true}
	for _, run := range l.Runs() {
		kind := run.Func.Kind()
		if done[kind] {
			continue
		}
		done[kind] = true
		mask, members := make([]byte, len(funcs)), slices.Repeat([]op.Func{run.Func}, len(funcs))
		for i, f := range funcs {
			if f.Kind() == kind {
				mask[i], members[i] = 1, f
			}
		}
		if activated := w.activate(z, members); l.All(kind) {
			y = activated
		} else {
			y = w.choose(mask, activated, y)
		}
	}
	return y
}
