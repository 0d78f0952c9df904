package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/plica-nn/plica/internal/format/floats"
)

// dataType is TensorProto.DataType.
type dataType uint64

const (
	typeFloat32  dataType = 1
	typeUint8    dataType = 2
	typeInt8     dataType = 3
	typeUint16   dataType = 4
	typeInt16    dataType = 5
	typeInt32    dataType = 6
	typeInt64    dataType = 7
	typeString   dataType = 8
	typeBool     dataType = 9
	typeFloat16  dataType = 10
	typeFloat64  dataType = 11
	typeUint32   dataType = 12
	typeUint64   dataType = 13
	typeBFloat16 dataType = 16
)

var (
	floatFormats = map[dataType]floats.Format{
		typeFloat16: floats.Float16, typeBFloat16: floats.BFloat16, typeFloat32: floats.Float32, typeFloat64: floats.Float64,
	}
	integerSizes = map[dataType]int{
		typeBool: 1, typeUint8: 1, typeInt8: 1, typeUint16: 2, typeInt16: 2, typeUint32: 4, typeInt32: 4, typeUint64: 8, typeInt64: 8,
	}
)

func (t dataType) isFloat() bool {
	_, ok := floatFormats[t]
	return ok
}

func (t dataType) isInteger() bool { return integerSizes[t] > 0 }

// size is the number of bytes in an element, or 0 if the type is no number that plica knows.
func (t dataType) size() int {
	if format, ok := floatFormats[t]; ok {
		return format.Size()
	}
	return integerSizes[t]
}

const (
	maxRank     = 8
	maxElements = 1 << 30
)

// stored is a TensorProto. Its numbers stay in the file's bytes until a layer takes them.
type stored struct {
	name         string
	dtype        dataType
	sizes        []int64
	raw, varints []byte
	strings      []string
	external     bool
	place        map[string]string // of external data
}

// count returns the declared number of elements.
func (t *stored) count() (int, error) {
	if len(t.sizes) > maxRank {
		return 0, fmt.Errorf("it has %d axes, and the limit is %d", len(t.sizes), maxRank)
	}
	count, bulk := int64(1), int64(1)
	for _, size := range t.sizes {
		if size < 0 || size > maxElements/bulk {
			return 0, fmt.Errorf("its declared shape %v is absurd: the limit is %d elements", t.sizes, maxElements)
		}
		count, bulk = count*size, bulk*max(size, 1)
	}
	return int(count), nil
}

// numbers checks the data against the declared shape, and returns a reader of its elements.
func (t *stored) numbers(count int) (func(int) float64, error) {
	size := t.dtype.size()
	if size == 0 {
		return nil, fmt.Errorf("its element type (%d) is not read: plica reads floats of 16 bits or more, and integers of 8 or more", t.dtype)
	}
	for len(t.varints) > 0 && len(t.raw) <= count*size && t.dtype != typeFloat32 && t.dtype != typeFloat64 {
		v, n := protowire.ConsumeVarint(t.varints)
		if n < 0 {
			return nil, errTruncated
		}
		t.raw, t.varints = binary.LittleEndian.AppendUint64(t.raw, v)[:len(t.raw)+size], t.varints[n:]
	}
	if len(t.raw) != count*size {
		return nil, fmt.Errorf("its shape %v needs %d bytes of data, but it has %d", t.sizes, count*size, len(t.raw))
	}
	if format, ok := floatFormats[t.dtype]; ok {
		return format.Reader(t.raw), nil
	}
	signed := t.dtype == typeInt8 || t.dtype == typeInt16 || t.dtype == typeInt32 || t.dtype == typeInt64
	return func(i int) float64 {
		var word [8]byte
		copy(word[8-size:], t.raw[i*size:])
		bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*size
		if signed {
			return float64(int64(bits) >> spare)
		}
		return float64(bits >> spare)
	}, nil
}

// sideFiles reads external data from the model's folder.
type sideFiles struct {
	folder fs.FS
	sizes  map[string]int64 // of the files that were opened
	read   int64
}

// total is the size of the side files that have been used.
func (s *sideFiles) total() (sum int64) {
	for _, size := range s.sizes {
		sum += size
	}
	return sum
}

// fetch brings a tensor's external data into memory.
func (s *sideFiles) fetch(t *stored, length int64) error {
	location := t.place["location"]
	name := path.Clean(location)
	switch {
	case location == "":
		return errors.New("its data is external, but no side file is named")
	case !fs.ValidPath(name) || strings.Contains(name, `\`):
		return fmt.Errorf("its side file %q is outside the model's folder", location)
	case s.folder == nil:
		return fmt.Errorf("its data is in the side file %q, which was not given with the model", location)
	}
	var offset int64
	if text, ok := t.place["offset"]; ok {
		var err error
		if offset, err = strconv.ParseInt(text, 10, 64); err != nil || offset < 0 {
			return fmt.Errorf("its offset %q in the side file is not a count of bytes", text)
		}
	}
	if text, ok := t.place["length"]; ok && text != strconv.FormatInt(length, 10) {
		return fmt.Errorf("its shape %v needs %d bytes, but its length in the side file is %q", t.sizes, length, text)
	}
	data, err := s.section(name, offset, length)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("its side file %q is missing: keep it beside the model", location)
	}
	if err != nil {
		return fmt.Errorf("its side file %q: %w", location, err)
	}
	t.raw, t.varints, t.external = data, nil, false
	return nil
}

func (s *sideFiles) section(name string, offset, length int64) ([]byte, error) {
	info, err := fs.Stat(s.folder, name) // Opening a pipe would wait for ever.
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	if offset > info.Size()-length {
		return nil, fmt.Errorf("it is cut short: it has %d bytes, and %d are wanted from offset %d", info.Size(), length, offset)
	}
	if s.sizes == nil {
		s.sizes = map[string]int64{}
	}
	s.sizes[name] = info.Size()
	const mostReuse = 8 // Tied weights may share their bytes.
	if s.read += length; s.read > mostReuse*s.total() {
		return nil, fmt.Errorf("the tensors declare more than %d times its size", mostReuse)
	}
	file, err := s.folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	if seeker, ok := file.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, file, offset)
	}
	if err != nil {
		return nil, err
	}
	data := make([]byte, length)
	_, err = io.ReadFull(file, data)
	return data, err
}
