package plica

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/plica-nn/plica/internal/graph/layer"
)

// formatVersion is the newest version. It rises with any change that an earlier release could not read.
const formatVersion = 2

// fileVersion is the oldest version that can hold the model, so that a model which uses nothing
// new keeps its bytes and its hash, and earlier releases still open it.
func (m *Model) fileVersion() int {
	if m.provenance != nil || m.requirements != nil {
		return 2
	}
	for _, in := range m.schema.Inputs {
		if in.Missing != nil || in.Flagged || in.Refused != nil || in.Required {
			return 2
		}
	}
	version := 1
	for _, l := range m.Network().Layers() {
		for _, run := range layer.Layer(l).Runs() {
			version = max(version, run.Func.Kind().FileVersion())
		}
	}
	return version
}

// WriteJSON writes the model file, from which [ReadJSON] restores every bit.
func (m *Model) WriteJSON(w io.Writer) error {
	out := fileWriter{bufio.NewWriter(w)}
	s := m.schema
	out.printf("{\n  \"format\": \"plica\",\n  \"version\": %d,\n  \"inputs\": ", m.fileVersion())
	out.lines(len(s.Inputs), "  ", func(i int) { out.input(s.Inputs[i]) })
	out.printf(",\n  \"outputs\": ")
	out.lines(len(s.Outputs), "  ", func(i int) {
		out.column(s.Outputs[i].Name, s.Outputs[i].Offset, s.Outputs[i].Scale)
		out.printf("}")
	})
	if s.Link != LinkNone {
		out.printf(",\n  \"link\": %q", s.Link)
	}
	if s.Classes != nil {
		out.printf(",\n  \"target\": %s,\n  \"classes\": %s", quoted(s.Target), quoted(s.Classes))
	}
	if m.requirements != nil {
		out.printf(",\n  \"requirements\": ")
		out.lines(len(m.requirements), "  ", func(i int) {
			text, _ := json.Marshal(m.requirements[i]) // WithRequirements has checked its numbers.
			out.printf("%s", text)
		})
	}
	if m.provenance != nil {
		text, _ := json.Marshal(m.provenance) // WithProvenance has checked that it marshals.
		out.printf(",\n  \"provenance\": %s", text)
	}
	out.printf(",\n  \"layers\": ")
	out.lines(len(m.net.layers), "  ", func(k int) { out.layer(layer.Layer(m.net.layers[k])) })
	out.printf("\n}\n")
	return out.w.Flush()
}

// MarshalJSON returns the model file, so that a model can be part of another JSON document.
func (m *Model) MarshalJSON() ([]byte, error) {
	if m.net == nil {
		return nil, errors.New("there is no model")
	}
	var text bytes.Buffer
	err := m.WriteJSON(&text)
	return text.Bytes(), err
}

// Hash identifies the model, whatever format it came from: the SHA-256 of its model file, in hexadecimal.
func (m *Model) Hash() string {
	if known := m.hash.Load(); known != nil {
		return *known
	}
	h := sha256.New()
	_ = m.WriteJSON(h) // A hash never fails to write.
	text := hex.EncodeToString(h.Sum(nil))
	m.hash.Store(&text)
	return text
}

// fileWriter lays a model file out for people, with a line for each row of a matrix.
// Its bufio.Writer keeps the first error for Flush.
type fileWriter struct{ w *bufio.Writer }

func (f fileWriter) printf(format string, args ...any) { _, _ = fmt.Fprintf(f.w, format, args...) }

func quoted[T string | []string](text T) []byte {
	data, _ := json.Marshal(text) // Strings always marshal.
	return data
}

func (f fileWriter) lines(n int, indent string, item func(i int)) {
	separator := "["
	for i := range n {
		f.printf("%s\n%s  ", separator, indent)
		item(i)
		separator = ","
	}
	if n == 0 {
		f.printf("[")
	}
	f.printf("\n%s]", indent)
}

func (f fileWriter) numbers(values ...float64) {
	text := append(f.w.AvailableBuffer(), '[')
	for i, v := range values {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = strconv.AppendFloat(text, v, 'g', -1, 64)
	}
	_, _ = f.w.Write(append(text, ']'))
}

func (f fileWriter) column(name string, offset, scale float64) {
	f.printf(`{"name": %s`, quoted(name))
	if offset != 0 || math.Signbit(offset) || scale != 1 {
		f.printf(`, "offset": %v, "scale": %v`, offset, scale)
	}
}

func (f fileWriter) input(in Input) {
	f.column(in.Name, in.Offset, in.Scale)
	if in.Levels != nil {
		f.printf(`, "levels": %s`, quoted(in.Levels))
	}
	if in.Refused != nil {
		f.printf(`, "refused": %s`, quoted(in.Refused))
	}
	if in.Required {
		f.printf(`, "required": true`)
	}
	if in.HasFill {
		f.printf(`, "fill": %v`, in.Fill)
	}
	if in.Flagged {
		f.printf(`, "flagged": true`)
	}
	if in.Missing != nil {
		f.printf(`, "missing": %s`, quoted(in.Missing))
	}
	if in.HasRange {
		f.printf(`, "range": [%v, %v]`, in.Min, in.Max)
	}
	f.printf("}")
}

func (f fileWriter) layer(l layer.Layer) {
	const indent = "      "
	if a := l.A(); a.IsSparse() {
		f.printf("{\n%s\"inputs\": %d,\n%[1]s\"sparse\": ", indent, a.Cols())
		f.lines(a.Rows(), indent, func(i int) { f.sparseRow(a.Stored(i)) })
	} else {
		f.printf("{\n%s\"A\": ", indent)
		f.lines(a.Rows(), indent, func(i int) {
			_, row := a.Stored(i)
			f.numbers(row...)
		})
	}
	f.printf(",\n%s\"b\": ", indent)
	f.numbers(l.B()...)
	if runs := l.Runs(); len(runs) > 1 {
		spellings := make([]string, len(l.B()))
		for i, unit := range l.Funcs() {
			spellings[i] = unit.String()
		}
		f.printf(",\n%s\"activation\": %s", indent, quoted(spellings))
	} else if Activation(runs[0].Func) != (Activation{}) {
		f.printf(",\n%s\"activation\": %q", indent, runs[0].Func)
	}
	f.printf("\n    }")
}

func (f fileWriter) sparseRow(columns []int32, values []float64) {
	f.printf("[")
	for k, column := range columns {
		if k > 0 {
			f.printf(", ")
		}
		f.printf("[%d, %v]", column, values[k])
	}
	f.printf("]")
}
