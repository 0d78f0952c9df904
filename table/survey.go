package table

import (
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// finding is what the survey has seen of one column.
type finding struct {
	numbers, texts bool
	numberReader
	words     []string       // marks such as "na"
	spellings map[string]int // how often each number stands, while they are few
}

// mostVersions is the most numbers that a column of version numbers is taken to have.
const mostVersions = 20

func (f *finding) see(cell []byte, g *gaps) {
	if f.texts {
		return
	}
	if len(f.spellings) <= mostVersions {
		f.spellings[string(cell)]++
	}
	if _, plain := parseDecimal(cell, f.mark); plain {
		f.numbers = true
		return
	}
	text := string(cell)
	switch g.kind(text) {
	case notGap:
		number := readNumber(text)
		f.numbers, f.texts = f.numbers || number.isNumber(), !number.isNumber()
		f.learn(text, number)
	case wordGap:
		if !slices.Contains(f.words, fold(text)) {
			f.words = append(f.words, fold(text))
		}
	}
}

// twins returns two texts for one number, such as 1.1 and 1.10 or 1 and 01, if each stands
// several times in a column of few numbers.
func (f *finding) twins() (text, padded string) {
	if len(f.spellings) > mostVersions {
		return "", ""
	}
	for _, text := range slices.Sorted(maps.Keys(f.spellings)) {
		_, minor, _ := strings.Cut(text, ".")
		padded := "0" + text
		if strings.Trim(minor, "0") != "" {
			padded = text + "0"
		}
		if text != "" && f.spellings[text] > 1 && f.spellings[padded] > 1 {
			return text, padded
		}
	}
	return "", ""
}

// surveyRows looks through the buffered rows. A fault is reported when it is read.
func (r *reader) surveyRows() []finding {
	findings := make([]finding, len(r.layout.names))
	for i := range findings {
		findings[i].spellings = map[string]int{}
	}
	rows := r.rowReader(r.in.sample(r.in.separator))
	for next, err := rows.next(); err == nil; next, err = rows.next() {
		if next.isRemark && next.closes {
			continue
		}
		label := -1
		if next.isLabelled {
			label = totalLabel(next.cells)
		}
		r.surveyed++
		for position, cell := range next.cells[:min(len(next.cells), len(findings))] {
			// A row of totals may have any text, and must not turn numbers into categories.
			if !next.isLabelled || position != label && r.gaps.classify(string(cell)) != textCell {
				findings[position].see(cell, r.gaps)
			}
		}
	}
	return findings
}

// survey finds each column's type and decimal mark. Columns that are not read have a say in the
// mark, so that choosing columns does not change their values.
func (r *reader) survey() {
	findings := r.surveyRows()
	r.numeric = make([]bool, len(findings))
	for position, f := range findings {
		r.numeric[position] = f.numbers && !f.texts
		for _, word := range f.words {
			r.amongNumbers[word] = r.amongNumbers[word] || r.numeric[position]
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
		text, padded := f.twins()
		if text != "" && c.role == anyType && !c.bySpelling {
			r.warn("column %q: read %s and %s as one number; if they are labels, give Options.Categorical=%[1]q",
				c.header, text, padded)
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
