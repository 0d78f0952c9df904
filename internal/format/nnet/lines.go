package nnet

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
)

// reader takes a file a line at a time.
type reader struct {
	rest []byte
	line int
}

func (r *reader) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", max(r.line, 1), fmt.Sprintf(format, args...))
}

// next returns the next line that is neither blank nor a comment, or nil.
func (r *reader) next() []byte {
	for len(r.rest) > 0 {
		var line []byte
		line, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		r.line++
		line, _, _ = bytes.Cut(line, []byte("//"))
		if line = bytes.Trim(line, ", \t"); len(line) > 0 {
			return line
		}
	}
	return nil
}

// anyCount lets a line have any number of values.
const anyCount = -1

// numbers appends the next line, which must have count numbers.
func (r *reader) numbers(values []float64, count int, what string) ([]float64, error) {
	line := r.next()
	if line == nil {
		return nil, r.errorf("the file is cut short: it ends before %s", what)
	}
	if found := bytes.Count(line, []byte(",")) + 1; found != count && count != anyCount {
		return nil, r.wrongCount(what, count, found)
	}
	for cell := range bytes.SplitSeq(line, []byte(",")) {
		v, err := strconv.ParseFloat(string(bytes.TrimSpace(cell)), 64)
		if err != nil || math.IsNaN(v) {
			return nil, r.errorf("%.40q is not a number, in %s", cell, what)
		}
		values = append(values, v)
	}
	return values, nil
}

func (r *reader) wrongCount(what string, count, found int) error {
	return r.errorf("expected %s, which is %d values between commas, and found %d", what, count, found)
}
