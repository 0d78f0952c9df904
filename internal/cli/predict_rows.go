package cli

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/format/npy"
)

// rowFormat is how rows of texts and numbers are written.
type rowFormat struct {
	separator byte
	json, npy bool
	verbatim  bool // no guard against formulas
}

// rowFormatOf returns the format that the extension of path names, and whether it is gzipped.
func rowFormatOf(path string) (format rowFormat, zipped bool, err error) {
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	switch filepath.Ext(name) {
	case ".csv", ".txt", "":
		format = rowFormat{separator: ','}
	case ".tsv":
		format = rowFormat{separator: '\t'}
	case ".json":
		format = rowFormat{separator: ',', json: true}
	case ".npy":
		format = rowFormat{npy: true}
	default:
		err = fmt.Errorf("cannot write %s: the extension must be .csv, .tsv, .json or .npy, or one of them with .gz", path)
	}
	return format, zipped, err
}

// writeRowFile writes a file whole or not at all, in the format that its extension names.
func writeRowFile(path string, verbatim bool, write func(io.Writer, rowFormat) error) error {
	format, zipped, err := rowFormatOf(path)
	if err != nil {
		return err
	}
	format.verbatim = verbatim
	return atomicfile.Write(path, func(w io.Writer) error {
		if !zipped {
			return write(w, format)
		}
		packer := gzip.NewWriter(w)
		if err := write(packer, format); err != nil {
			return err
		}
		return packer.Close()
	})
}

// rowWriter streams CSV or one JSON object, or gathers an array. Nothing is written before the first
// flush, so that an early error leaves no stray header.
type rowWriter struct {
	rowFormat
	w       io.Writer
	pending []byte
	rows    int
	array   npy.Rows
}

func newRowWriter(w io.Writer, format rowFormat, header []string) *rowWriter {
	r := &rowWriter{rowFormat: format, w: w}
	switch {
	case r.npy:
		r.array.Names = header
	case r.json:
		r.pending = append(r.pending, "{\n  \"columns\": "...)
		r.addCells(header, nil)
		r.pending = append(r.pending, ",\n  \"rows\": ["...)
	default:
		r.addCells(header, nil)
	}
	return r
}

func (r *rowWriter) add(texts []string, numbers []float64) {
	if r.npy {
		r.array.Add(texts, numbers)
		return
	}
	if r.json {
		if r.rows > 0 {
			r.pending = append(r.pending, ',')
		}
		r.pending = append(r.pending, "\n    "...)
	}
	r.addCells(texts, numbers)
	r.rows++
}

func (r *rowWriter) addCells(texts []string, numbers []float64) {
	line, end := r.pending, byte('\n')
	if r.json {
		line, end = append(line, '['), ']'
	}
	for _, text := range texts {
		line = append(r.appendText(line, text), r.separator)
	}
	for _, v := range numbers {
		line = append(r.appendNumber(line, v), r.separator)
	}
	line[len(line)-1] = end
	r.pending = line
}

func (r *rowWriter) appendText(line []byte, text string) []byte {
	if r.json {
		quoted, _ := json.Marshal(text) // A string never fails.
		return append(line, quoted...)
	}
	if !r.verbatim && runsAsFormula(text) {
		text = "'" + text
	}
	// A spreadsheet may split at any of these, and run what follows.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(line, text...)
}

// harmlessSigned matches labels such as -1, +2.5e3, -5 % and -, which a spreadsheet does not run.
var harmlessSigned = regexp.MustCompile(`^[-+]+$|^[-+][\d.,]+([eE][-+]?\d+)? ?%?$`)

func runsAsFormula(text string) bool {
	text = strings.TrimSpace(text)
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune("=+-@＝＋－＠", first) && !harmlessSigned.MatchString(text)
}

// appendNumber writes the fewest digits that give the same float64 back.
func (r *rowWriter) appendNumber(line []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v) && !r.json:
		return append(line, "nan"...)
	case math.IsNaN(v) || math.IsInf(v, 0):
		text, _ := number(v).MarshalJSON() // It holds every value.
		if !r.json {
			text = text[1 : len(text)-1]
		}
		return append(line, text...)
	case size >= 1e21 || size < 1e-6 && size != 0:
		return strconv.AppendFloat(line, v, 'e', -1, 64)
	}
	return strconv.AppendFloat(line, v, 'f', -1, 64)
}

func (r *rowWriter) flush() error {
	_, err := r.w.Write(r.pending)
	r.pending = r.pending[:0]
	return err
}

// finish ends a JSON object with the fields of summary.
func (r *rowWriter) finish(summary any) error {
	if r.npy {
		return r.array.Write(r.w)
	}
	if r.json {
		fields, err := json.MarshalIndent(summary, "", "  ")
		if err != nil {
			return err
		}
		r.pending = fmt.Appendf(r.pending, "\n  ],%s\n", fields[1:])
	}
	return r.flush()
}
