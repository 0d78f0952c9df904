package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

const (
	mostHeaderBytes = 16 << 20
	mostColumns     = 100_000
	mostRowBytes    = 32 << 20
)

// header says where each cell is.
type header struct {
	fields         []field
	rows, rowBytes int
	byColumn       bool // Fortran's order
}

type field struct {
	name         string // "" in a matrix
	kind         byte   // NumPy's letter, such as f or U
	offset, size int    // in a row, in bytes
	order        binary.ByteOrder
}

func readHeader(r io.Reader) (*header, error) {
	text, err := readHeaderText(r)
	if err != nil {
		return nil, err
	}
	parsed, err := parseLiteral(text)
	if err != nil {
		return nil, err
	}
	items, _ := parsed.([]any)
	if len(items) != 6 {
		return nil, errLiteral
	}
	entries := map[string]any{}
	for pair := range slices.Chunk(items, 2) {
		key, _ := pair[0].(string)
		entries[key] = pair[1]
	}
	byColumn, hasOrder := entries["fortran_order"].(bool)
	shape, hasShape := listOf[int](entries["shape"])
	if !hasOrder || !hasShape {
		return nil, errLiteral
	}
	h := &header{byColumn: byColumn && len(shape) == 2}
	switch descr := entries["descr"].(type) {
	case string:
		err = h.addMatrix(descr, shape)
	case []any:
		err = h.addFields(descr, shape)
	default:
		err = errLiteral
	}
	if err != nil {
		return nil, err
	}
	if h.rowBytes == 0 || h.fields == nil {
		return nil, errors.New("the array has no columns")
	}
	h.rows = shape[0]
	if h.rows > math.MaxInt/h.rowBytes {
		return nil, errLiteral
	}
	return h, nil
}

func readHeaderText(r io.Reader) (string, error) {
	start, err := readBytes(r, len(Magic)+2)
	if err != nil {
		return "", err
	}
	version := start[len(Magic)]
	if string(start[:len(Magic)]) != Magic || version < 1 || version > 3 {
		return "", errors.New("it is not a .npy file of version 1, 2 or 3")
	}
	lengthBytes := 4
	if version == 1 {
		lengthBytes = 2
	}
	digits, err := readBytes(r, lengthBytes)
	if err != nil {
		return "", err
	}
	length := binary.LittleEndian.Uint32(append(digits, 0, 0))
	if length > mostHeaderBytes {
		return "", fmt.Errorf("its header is longer than the limit of %d MiB", mostHeaderBytes>>20)
	}
	text, err := readBytes(r, int(length))
	if err == nil && version < 3 {
		text, err = charmap.ISO8859_1.NewDecoder().Bytes(text)
	}
	return string(text), err
}

func listOf[T any](value any) (list []T, ok bool) {
	items, ok := value.([]any)
	for _, item := range items {
		typed, isTyped := item.(T)
		list, ok = append(list, typed), ok && isTyped
	}
	return list, ok
}

func (h *header) addMatrix(descr string, shape []int) error {
	if len(shape) != 1 && len(shape) != 2 {
		return fmt.Errorf("the array has %d axes, and a table has one or two", len(shape))
	}
	columns := 1
	if len(shape) == 2 {
		columns = shape[1]
	}
	for range columns {
		if err := h.add("", descr); err != nil {
			return err
		}
	}
	return nil
}

func (h *header) addFields(descr []any, shape []int) error {
	if len(shape) != 1 {
		return fmt.Errorf("the array has %d axes, and one with named fields must have one", len(shape))
	}
	for i, item := range descr {
		pair, ok := listOf[string](item)
		if !ok || len(pair) != 2 {
			return fmt.Errorf("field %d is not a name with one number or text in each row", i+1)
		}
		if err := h.add(pair[0], pair[1]); err != nil {
			return fmt.Errorf("column %q: %w", pair[0], err)
		}
	}
	return nil
}

var numberTypes = strings.Fields("f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1")

// add appends a column of a type such as <f8.
func (h *header) add(name, descr string) error {
	unknown := fmt.Errorf("the type %q is not read; save float64, float32, integers, bool or text, and no objects", descr)
	if len(descr) < 3 || !strings.ContainsAny(descr[:1], "<>|") {
		return unknown
	}
	count, err := strconv.ParseUint(descr[2:], 10, 28)
	f := field{name: name, kind: descr[1], offset: h.rowBytes, size: int(count), order: binary.LittleEndian}
	isPadding := f.kind == 'V' && name == ""
	if err != nil || !f.isText() && !isPadding && !slices.Contains(numberTypes, descr[1:]) {
		return unknown
	}
	if descr[0] == '>' {
		f.order = binary.BigEndian
	}
	if f.kind == 'U' {
		f.size *= 4
	}
	h.rowBytes += f.size
	if h.rowBytes > mostRowBytes || len(h.fields) == mostColumns || f.size == 0 && name == "" {
		return fmt.Errorf("a row must have from 1 to %d columns, and at most %d MiB", mostColumns, mostRowBytes>>20)
	}
	if !isPadding {
		h.fields = append(h.fields, f)
	}
	return nil
}

func (f *field) isText() bool { return f.kind == 'S' || f.kind == 'U' }
