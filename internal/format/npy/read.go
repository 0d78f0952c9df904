package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/plica-nn/plica/table"
)

var errCutShort = errors.New("the array is cut short")

// Columns yields an array's rows in one or more parts: only one if whole is set. A matrix's columns
// have no names. Text is a category, in which an empty cell is missing.
func Columns(r io.Reader, whole bool) iter.Seq2[[]table.Column, error] {
	return func(yield func([]table.Column, error) bool) {
		h, err := readHeader(r)
		if err != nil {
			yield(nil, err)
			return
		}
		const blockBytes = 256 << 10
		step := 1 + blockBytes/h.rowBytes
		if h.byColumn {
			step = h.rows
		}
		part := newPart(h)
		var block bytes.Buffer
		for from := 0; ; from += step {
			rows := min(step, h.rows-from)
			err := fill(&block, r, rows*h.rowBytes)
			if err == nil {
				err = part.add(block.Bytes(), from)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			isLast := from+rows == h.rows
			if whole && !isLast {
				continue
			}
			if !yield(part.columns, nil) || isLast {
				return
			}
			part = newPart(h)
		}
	}
}

// fill grows the buffer only as bytes arrive, since a header may claim any size.
func fill(buffer *bytes.Buffer, r io.Reader, size int) error {
	buffer.Reset()
	_, err := io.CopyN(buffer, r, int64(size))
	if errors.Is(err, io.EOF) {
		return errCutShort
	}
	return err
}

func readBytes(r io.Reader, size int) ([]byte, error) {
	var buffer bytes.Buffer
	err := fill(&buffer, r, size)
	return buffer.Bytes(), err
}

// part gathers blocks of rows.
type part struct {
	*header
	columns []table.Column
	levels  []map[string]float64 // for each column, by a cell's bytes
}

func newPart(h *header) *part {
	p := &part{header: h, columns: make([]table.Column, len(h.fields)), levels: make([]map[string]float64, len(h.fields))}
	for i, f := range h.fields {
		p.columns[i].Name = f.name
		if f.isText() {
			p.columns[i].Levels, p.levels[i] = []string{}, map[string]float64{}
		}
	}
	return p
}

func (p *part) add(block []byte, firstRow int) error {
	rows := len(block) / p.rowBytes
	for i := range p.fields {
		f, c := &p.fields[i], &p.columns[i]
		start, stride := f.offset, p.rowBytes
		if p.byColumn {
			start, stride = f.offset*rows, f.size
		}
		if c.Values == nil {
			c.Values = make([]float64, 0, rows)
		}
		for row := range rows {
			v, err := p.value(i, block[start+row*stride:][:f.size])
			if err != nil {
				return fmt.Errorf("row %d, column %d: %w", firstRow+row+1, i+1, err)
			}
			c.Values = append(c.Values, v)
		}
	}
	return nil
}

func (p *part) value(column int, cell []byte) (float64, error) {
	f, c := &p.fields[column], &p.columns[column]
	if !f.isText() {
		return f.number(cell)
	}
	if level, ok := p.levels[column][string(cell)]; ok {
		return level, nil
	}
	text, ok := f.text(cell)
	if !ok {
		return 0, errors.New("the text is not valid Unicode; bytes must be UTF-8")
	}
	level := math.NaN()
	if text != "" {
		level = float64(len(c.Levels))
		c.Levels = append(c.Levels, text)
	}
	p.levels[column][string(cell)] = level
	return level, nil
}

// errLongInteger keeps two ids or classes from becoming one.
var errLongInteger = errors.New("the integer is beyond 2^53, where float64 would round it; save the column as floats or as text")

func (f *field) number(cell []byte) (float64, error) {
	var bits uint64
	switch f.size {
	case 1:
		bits = uint64(cell[0])
	case 2:
		bits = uint64(f.order.Uint16(cell))
	case 4:
		bits = uint64(f.order.Uint32(cell))
	default:
		bits = f.order.Uint64(cell)
	}
	const most = 1 << 53
	spare := 64 - 8*f.size
	switch signed := int64(bits<<spare) >> spare; {
	case f.kind == 'f' && f.size == 8:
		return math.Float64frombits(bits), nil
	case f.kind == 'f':
		return float64(math.Float32frombits(uint32(bits))), nil
	case f.kind == 'i' && -most <= signed && signed <= most:
		return float64(signed), nil
	case f.kind != 'i' && bits <= most:
		return float64(bits), nil
	}
	return 0, errLongInteger
}

// text drops the zeros that fill a cell up.
func (f *field) text(cell []byte) (text string, ok bool) {
	if f.kind == 'S' {
		return string(bytes.TrimRight(cell, "\x00")), utf8.Valid(cell)
	}
	var runes []rune
	for at := 0; at < len(cell); at += 4 {
		r := rune(f.order.Uint32(cell[at:]))
		if !utf8.ValidRune(r) {
			return "", false
		}
		runes = append(runes, r)
	}
	return strings.TrimRight(string(runes), "\x00"), true
}
