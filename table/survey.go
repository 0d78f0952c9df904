package table

import (
	"io"
	"io/fs"
)

// survey looks through the buffered rows for each column's type and decimal mark. Columns that
// are not read have a say in the mark, so that choosing columns does not change their values.
func (r *reader) survey() {
	type finding struct {
		numbers, texts bool
		numberReader
	}
	findings := make([]finding, len(r.layout.names))
	rows := r.rowReader(r.in.sample(r.in.separator))
	for next, err := rows.next(); err == nil; next, err = rows.next() { // A fault is reported when it is read.
		r.surveyed++
		for position, cell := range next.cells {
			f := &findings[position]
			if _, plain := parseDecimal(cell, f.mark); plain {
				f.numbers = true
			} else if text := string(cell); !f.texts && r.gaps.kind(text) == notGap {
				number := readNumber(text)
				f.numbers, f.texts = f.numbers || number.isNumber(), !number.isNumber()
				f.learn(text, number)
			}
		}
	}
	marks := map[byte]bool{}
	for _, f := range findings {
		if !f.texts && f.mark != 0 {
			marks[f.mark], r.mark = true, f.mark
		}
	}
	if len(marks) > 1 {
		r.mark = 0
	}
	commas := false
	for _, c := range r.columns {
		f := findings[c.position]
		c.bySpelling = c.bySpelling || c.role == anyType && (f.texts || !f.numbers)
		if c.numbers.mark == 0 && !c.bySpelling {
			c.numbers.mark, c.numbers.proof = f.mark, f.proof
			commas = commas || f.mark == ','
		}
	}
	if commas {
		r.note("numbers have a decimal comma")
	}
}

// sizeOf returns the length of a file or of a reader that knows its own, and otherwise 0.
func sizeOf(r io.Reader) int64 {
	switch r := r.(type) {
	case interface{ Size() int64 }:
		return r.Size()
	case fs.File:
		if info, err := r.Stat(); err == nil {
			return info.Size()
		}
	}
	return 0
}

// expectRows makes room for an input of so many bytes, going by the rows that were surveyed.
// Room that stays unused is never touched, and so takes no memory.
func (r *reader) expectRows(size int64) {
	const margin, mostValues = 1.05, 1 << 28
	rows := margin * float64(size) * float64(r.surveyed) / float64(max(1, len(r.in.buf)-r.in.pos))
	for _, c := range r.columns {
		c.values.expect(int(min(rows, float64(mostValues/len(r.columns)))))
	}
}
