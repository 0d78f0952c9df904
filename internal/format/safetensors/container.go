package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/plica-nn/plica/internal/format/floats"
)

const (
	metadataEntry = "__metadata__"
	maxHeader     = 1 << 24
)

var formats = map[string]floats.Format{"F16": floats.Float16, "BF16": floats.BFloat16, "F32": floats.Float32, "F64": floats.Float64}

// tensor is an entry of the header.
type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`

	name string
	data []byte
}

// unpack checks a file's header, and returns its tensors in the order of their names.
func unpack(file []byte) (tensors []*tensor, metadata map[string]string, err error) {
	if len(file) < 9 || file[8] != '{' {
		return nil, nil, errors.New("the file is cut short, or is not safetensors")
	}
	length, rest := binary.LittleEndian.Uint64(file), file[8:]
	if length > maxHeader {
		return nil, nil, fmt.Errorf("its header declares %d bytes, and the limit is %d", length, maxHeader)
	}
	if length > uint64(len(rest)) {
		return nil, nil, fmt.Errorf("the file is cut short: its header declares %d bytes, and %d follow", length, len(rest))
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(rest[:length], &entries); err != nil {
		return nil, nil, fmt.Errorf("its header: %w", err)
	}
	data, claimed := rest[length:], int64(0)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if name == metadataEntry {
			if err := json.Unmarshal(entries[name], &metadata); err != nil {
				return nil, nil, fmt.Errorf("its metadata: %w", err)
			}
			continue
		}
		t := &tensor{name: name}
		if err := json.Unmarshal(entries[name], t); err != nil {
			return nil, nil, fmt.Errorf("the tensor %q: %w", name, err)
		}
		from, to := t.Offsets[0], t.Offsets[1]
		if from < 0 || to < from || to > int64(len(data)) {
			return nil, nil, fmt.Errorf("the file is cut short: the tensor %q lies at bytes %d to %d, and the data has %d", name, from, to, len(data))
		}
		if claimed += to - from; claimed > int64(len(data)) {
			return nil, nil, fmt.Errorf("the tensor %q shares its bytes with another", name)
		}
		t.data, tensors = data[from:to], append(tensors, t)
	}
	return tensors, metadata, nil
}

// values returns the numbers of a vector or a matrix. A transposed matrix is read by columns.
func (t *tensor) values(transposed bool) ([]float64, error) {
	format, ok := formats[t.Type]
	if !ok {
		return nil, fmt.Errorf("the tensor %q has the type %q, and plica reads F16, BF16, F32 and F64", t.name, t.Type)
	}
	bytes := float64(format.Size())
	for _, size := range t.Shape {
		bytes *= float64(max(size, 0))
	}
	if bytes != float64(len(t.data)) || bytes == 0 {
		return nil, fmt.Errorf("the tensor %q has %d bytes, which is not what its shape %v needs", t.name, len(t.data), t.Shape)
	}
	values, at := make([]float64, len(t.data)/format.Size()), format.Reader(t.data)
	for i := range values {
		v, place := at(i), i
		if v-v != 0 {
			return nil, fmt.Errorf("element %d of the tensor %q is %v, but weights must be finite", i, t.name, v)
		}
		if transposed {
			place = i%t.Shape[1]*t.Shape[0] + i/t.Shape[1]
		}
		values[place] = v
	}
	return values, nil
}

// packer builds a file of float32 tensors.
type packer struct {
	header map[string]any
	data   []byte
}

func (p *packer) add(name string, values []float64, shape ...int) (err error) {
	from := int64(len(p.data))
	if p.data, err = floats.Append32(p.data, values...); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	p.header[name] = tensor{Type: "F32", Shape: shape, Offsets: [2]int64{from, int64(len(p.data))}}
	return nil
}

func (p *packer) pack(metadata map[string]string) ([]byte, error) {
	p.header[metadataEntry] = metadata
	header, err := json.Marshal(p.header)
	for len(header)%8 != 0 { // Readers map the data, so it must be aligned.
		header = append(header, ' ')
	}
	if err == nil && len(header) > maxHeader {
		err = fmt.Errorf("its header would have %d bytes, and the limit is %d", len(header), maxHeader)
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, p.data), err
}
