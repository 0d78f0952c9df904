package onnx

import (
	"errors"
	"fmt"
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

var errTruncated = errors.New("the file is cut short, or is not ONNX")

// A decoded item takes more room than its bytes, so a file may hold only so many of them.
const (
	maxItems   = 1 << 21
	maxNesting = 16
)

// field is one field of a protocol buffer message.
type field struct {
	number protowire.Number
	kind   protowire.Type
	bits   uint64 // a scalar's value
	data   []byte // a view of the file: a string's or message's contents, or a scalar's own bytes
}

// decoder keeps the first error, after which its sequences are empty.
type decoder struct {
	err            error
	items, nesting int
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// keep counts n small items towards the limit.
func (d *decoder) keep(n int) {
	if d.items += n; d.items > maxItems {
		d.fail(fmt.Errorf("the file has too many nodes, names and attributes: the limit is %d items", maxItems))
	}
}

func (d *decoder) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 && d.err == nil {
			number, kind, n := protowire.ConsumeTag(message)
			if n < 0 {
				d.fail(errTruncated)
				return
			}
			f, rest := field{number: number, kind: kind}, message[n:]
			switch kind {
			case protowire.VarintType:
				f.bits, n = protowire.ConsumeVarint(rest)
			case protowire.Fixed32Type:
				var bits uint32
				bits, n = protowire.ConsumeFixed32(rest)
				f.bits = uint64(bits)
			case protowire.Fixed64Type:
				f.bits, n = protowire.ConsumeFixed64(rest)
			case protowire.BytesType:
				f.data, n = protowire.ConsumeBytes(rest)
			default:
				n = -1
			}
			if n < 0 {
				d.fail(errTruncated)
				return
			}
			if kind != protowire.BytesType {
				f.data = rest[:n]
			}
			f.data = f.data[:len(f.data):len(f.data)] // Appending must not write to the file's bytes.
			if message = rest[n:]; !yield(f) {
				return
			}
		}
	}
}

func (d *decoder) text(f field) string {
	d.keep(1)
	return string(f.data)
}

// integers appends a repeated field, packed or not.
func (d *decoder) integers(list []int64, f field) []int64 {
	for data := f.data; len(data) > 0 && d.err == nil; {
		v, n := protowire.ConsumeVarint(data)
		if n < 0 {
			d.fail(errTruncated)
			break
		}
		d.keep(1)
		list, data = append(list, int64(v)), data[n:]
	}
	return list
}

// floats appends a repeated float32 field, packed or not.
func (d *decoder) floats(list []float64, f field) []float64 {
	for data := f.data; len(data) > 0 && d.err == nil; data = data[4:] {
		bits, n := protowire.ConsumeFixed32(data)
		if n < 0 {
			d.fail(errTruncated)
			break
		}
		d.keep(1)
		list = append(list, float64(math.Float32frombits(bits)))
	}
	return list
}

// message builds a protocol buffer message.
type message []byte

func (m message) integer(number protowire.Number, v int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), uint64(v))
}

func (m message) float(number protowire.Number, v float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, number, protowire.Fixed32Type), math.Float32bits(v))
}

func (m message) bytes(number protowire.Number, data []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), data)
}

func (m message) text(number protowire.Number, text string) message {
	return m.bytes(number, []byte(text))
}
