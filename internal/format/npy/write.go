package npy

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Rows is a structured array: in each row some texts, and then some numbers. It is held in memory,
// since the header has the number of rows and the length of each column's longest text.
type Rows struct {
	Names []string

	count   int
	widths  []int // of the texts, in characters
	texts   []string
	numbers []float64
}

// Add appends a row, which has a cell for each name and as many texts as the other rows.
func (r *Rows) Add(texts []string, numbers []float64) {
	if r.widths == nil {
		r.widths = make([]int, len(texts))
	}
	for i, text := range texts {
		r.widths[i] = max(r.widths[i], utf8.RuneCountInString(text), 1)
	}
	r.texts = append(r.texts, texts...)
	r.numbers = append(r.numbers, numbers...)
	r.count++
}

// Write writes the file.
func (r *Rows) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.Write(r.header()) // Flush reports a failure.
	texts, numbers := len(r.widths), len(r.Names)-len(r.widths)
	var line []byte
	for row := range r.count {
		line = line[:0]
		for i, text := range r.texts[row*texts:][:texts] {
			end := len(line) + 4*r.widths[i]
			for _, c := range text {
				line = binary.LittleEndian.AppendUint32(line, uint32(c))
			}
			line = append(line, make([]byte, end-len(line))...)
		}
		for _, v := range r.numbers[row*numbers:][:numbers] {
			line = binary.LittleEndian.AppendUint64(line, math.Float64bits(v))
		}
		_, _ = out.Write(line)
	}
	return out.Flush()
}

func (r *Rows) header() []byte {
	fields := make([]string, len(r.Names))
	for i, name := range r.Names {
		descr := "<f8"
		if i < len(r.widths) {
			descr = "<U" + strconv.Itoa(r.widths[i])
		}
		fields[i] = fmt.Sprintf("(%+q, '%s')", name, descr) // Go's escapes are Python's too.
	}
	text := fmt.Sprintf("{'descr': [%s], 'fortran_order': False, 'shape': (%d,)}", strings.Join(fields, ", "), r.count)
	const start, alignment = len(Magic) + 6, 64
	text += strings.Repeat(" ", alignment-1-(start+len(text))%alignment) + "\n"
	header := binary.LittleEndian.AppendUint32([]byte(Magic+"\x02\x00"), uint32(len(text)))
	return append(header, text...)
}
