package onnx

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
)

// unguarded is the value that a written graph has before its guard.
const unguarded = "answer"

// guard returns the end of a graph that makes NaN of each row with a level that the model refuses.
// It returns nil if no level is refused.
func guard(inputs []plica.Input) message {
	w := &writer{stage: "refuse"}
	refusals := ""
	for column, in := range inputs {
		if in.Accepted() == nil {
			continue
		}
		refusal := w.refusal(column, in)
		if refusals != "" {
			refusal = w.node("Add", refusals, refusal)
		}
		refusals = refusal
	}
	if refusals == "" {
		return nil
	}
	isRefused := w.node("Greater", refusals, w.scalar(0))
	w.nodeInto("output", "Where", []string{isRefused, w.scalar(math.NaN()), unguarded})
	return w.graph
}

// refusal returns a column that is 1 where a category has no answer, and 0 elsewhere.
func (w *writer) refusal(column int, in plica.Input) string {
	ifUnknown := valueIf(in.Required, 1, 0)
	levels := make([]float64, len(in.Levels))
	for level := range levels {
		levels[level] = float64(level)
	}
	changes := slices.Repeat([]float64{1 - ifUnknown}, len(levels))
	for _, level := range in.Accepted() {
		if level != plica.MissingLevel {
			changes[level] = 0 - ifUnknown
		}
	}
	source := w.initializer("source", typeInt32, binary.LittleEndian.AppendUint32(nil, uint32(column)), 1)
	oneHot := w.toFloat(w.node("Equal", w.columns("input", source), w.vector("level", levels)))
	return w.node("Gemm", oneHot, w.floats("change", changes, len(changes), 1), w.scalar(ifUnknown))
}

// dropGuard takes the guard off a graph, if it is the very one that the file's metadata calls for.
// The model then refuses the same rows itself. Any other ending is read as the rest of a graph is.
func (f *file) dropGuard() {
	schema, err := columnmeta.Decode(f.metadata[columnmeta.Key])
	if err != nil {
		return
	}
	var d decoder
	want := d.graph(guard(schema.Inputs))
	first := len(f.graph.nodes) - len(want.nodes)
	if len(want.nodes) == 0 || first < 0 {
		return
	}
	for _, n := range want.nodes {
		n.index += first
	}
	if !reflect.DeepEqual(f.graph.nodes[first:], want.nodes) {
		return
	}
	for name, constant := range want.initializers {
		if !reflect.DeepEqual(f.graph.initializers[name], constant) {
			return
		}
	}
	last := &node{index: first, op: "Identity", inputs: []string{unguarded}, outputs: []string{"output"}}
	f.graph.nodes = append(f.graph.nodes[:first], last)
}
