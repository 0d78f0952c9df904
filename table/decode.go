package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// otherFormats are the first bytes of files that get mistaken for CSV.
var otherFormats = []struct{ magic, what string }{
	{"PK\x03\x04", "a zip archive or a workbook"},
	{"PAR1\x15", "a Parquet file"},
	{"\xd0\xcf\x11\xe0", "an old .xls workbook or one with a password; save it as .xlsx or CSV"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
	{"\xfd7zXZ", "compressed with xz; unpack it first"},
	{"BZh91AY", "compressed with bzip2; unpack it first"},
	{"\x93NUMPY", "a NumPy array"},
	{"ARROW1", "an Arrow or Feather file; save it as Parquet or CSV"},
	{"%PDF-", "a PDF"},
	{"{\"", "JSON"},
	{"{\n", "JSON"},
	{"[{", "JSON"},
}

// decode returns the input as UTF-8, unpacked if it is gzipped.
func decode(r io.Reader, encoding string) (io.Reader, error) {
	const readSize = 64 << 10
	var fallback transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("the encoding %q is unknown; names such as windows-1252, latin1, "+
				"shift_jis and utf-16le work", encoding)
		}
		if named != unicode.UTF8 { // Its decoder would hide bad bytes.
			fallback = named.NewDecoder()
		}
	}
	buffered := bufio.NewReaderSize(r, readSize)
	if head, err := peek(buffered); err != nil {
		return nil, err
	} else if bytes.HasPrefix(head, []byte("\x1f\x8b")) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, gzipError(err)
		}
		buffered = bufio.NewReaderSize(gzipReader{unpacked}, readSize)
	}
	head, err := peek(buffered)
	if err != nil {
		return nil, err
	}
	for _, format := range otherFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return nil, errors.New("it is not CSV or TSV, but " + format.what)
		}
	}
	return transform.NewReader(buffered, unicode.BOMOverride(fallback)), nil
}

func peek(r *bufio.Reader) ([]byte, error) {
	head, err := r.Peek(8)
	if isEnd(err) {
		err = nil
	}
	return head, err
}

// gzipReader names the cause in errors such as "unexpected EOF".
type gzipReader struct{ *gzip.Reader }

func (r gzipReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !isEnd(err) {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error { return fmt.Errorf("the gzip data is damaged or cut short: %w", err) }
