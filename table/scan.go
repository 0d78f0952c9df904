package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	bufferSize     = 256 << 10
	mostRowBytes   = 32 << 20
	mostColumns    = 100_000
	spaceSeparator = ' '  // any run of spaces and tabs
	noSeparator    = '\n' // one column, whose cells may hold commas
)

// scanner splits text into records as RFC 4180 does, and more kindly: any line end counts, spaces
// may stand around a quoted cell, and a quote that does not enclose a whole cell is a character.
type scanner struct {
	src  io.Reader // nil if buf is only a sample, whose last record may be cut off
	buf  []byte
	pos  int
	done bool // buf holds the end of the input

	separator byte
	ends      [256]bool // the bytes that end an unquoted cell
	origin    origin
	nextLine  int
	plainFrom int // where in buf splitPlain is next worth trying

	// The last record. Its cells last until the next one is scanned.
	cells     [][]byte
	line      int
	size      int // in bytes, without the line end
	unescaped []byte
}

var errNeedMore = errors.New("the record goes on past the buffer")

func newScanner(src io.Reader, from origin) *scanner {
	s := &scanner{src: src, buf: make([]byte, 0, bufferSize), origin: from, nextLine: 1}
	s.setSeparator(noSeparator)
	return s
}

func (s *scanner) setSeparator(separator byte) {
	s.separator, s.ends = separator, [256]bool{'\n': true, '\r': true, '\t': separator == spaceSeparator}
	s.ends[separator] = true
}

// sample returns a scanner of what s has buffered, which leaves s where it is.
func (s *scanner) sample(separator byte) *scanner {
	ahead := &scanner{buf: s.buf, pos: s.pos, done: s.done, origin: s.origin, nextLine: s.nextLine}
	ahead.setSeparator(separator)
	return ahead
}

// bufferLines reads ahead by a full buffer, and by more if that holds fewer than so many lines.
func (s *scanner) bufferLines(lines int) error {
	for !s.done && len(s.buf)-s.pos < mostRowBytes {
		if err := s.fill(); err != nil {
			return err
		}
		if countLines(s.buf) >= lines {
			break
		}
	}
	return nil
}

func (s *scanner) fill() error {
	rest := s.buf[s.pos:]
	if len(rest) == cap(s.buf) {
		s.buf = make([]byte, 0, 2*len(rest))
	}
	s.buf, s.pos, s.plainFrom = append(s.buf[:0], rest...), 0, 0
	for len(s.buf) < cap(s.buf) && !s.done {
		// io.ReadFull would not tell a cut-off gzip stream from the end of the input.
		n, err := s.src.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf, s.done = s.buf[:len(s.buf)+n], errors.Is(err, io.EOF)
		if err != nil && !s.done {
			return s.origin.wrap(err)
		}
	}
	return nil
}

// scan reads the next record, or returns io.EOF. An empty line is a record of one empty cell.
func (s *scanner) scan() error {
	if s.splitPlain() {
		return nil
	}
	for {
		if s.done && s.pos == len(s.buf) {
			return io.EOF
		}
		switch err := s.split(s.buf[s.pos:]); {
		case err == nil:
			return nil
		case !errors.Is(err, errNeedMore):
			return fmt.Errorf("%s: %w", s.origin.at(s.nextLine), err)
		case s.src == nil:
			return io.EOF
		case len(s.buf)-s.pos >= mostRowBytes:
			return fmt.Errorf("%s: the row is longer than %d MiB; is a closing quote missing?",
				s.origin.at(s.nextLine), mostRowBytes>>20)
		}
		if err := s.fill(); err != nil {
			return err
		}
	}
}

// restIsBlank is true if nothing but empty rows is left in the buffer.
func (s *scanner) restIsBlank() bool {
	const mostBytes = 1 << 16 // Looking further would make many empty rows slow.
	rest := s.buf[s.pos:]
	if len(rest) > mostBytes {
		return false
	}
	return !slices.ContainsFunc(rest, func(c byte) bool { return c > ' ' && c != s.separator })
}

// skipLine passes over a line, whatever quotes it holds.
func (s *scanner) skipLine() error {
	s.setSeparator(noSeparator)
	for s.origin.place == nil { // Where records are counted, a cell may hold line ends.
		rest := s.buf[s.pos:]
		if at := bytes.IndexAny(rest, "\r\n"); at >= 0 && (at+1 < len(rest) || s.done) {
			s.pos, s.nextLine = s.pos+at+lineEnd(rest[at:]), s.nextLine+1
			return nil
		}
		if s.done || len(rest) >= mostRowBytes {
			return io.EOF
		}
		if err := s.fill(); err != nil {
			return err
		}
	}
	return s.scan()
}

// split takes one record off the front of text.
func (s *scanner) split(text []byte) error {
	cells, ends := s.cells[:0], &s.ends
	s.unescaped = s.unescaped[:0]
	at, lines := 0, 1
	for {
		start := at
		if at < len(text) && text[at] <= '"' { // a quote, a space or a tab
			if at = s.skipSpaces(text, at); s.separator == spaceSeparator {
				if start = at; len(cells) > 0 && (at == len(text) || ends[text[at]]) {
					break
				}
			}
			cell, end, err := s.quoted(text, at)
			if err != nil {
				return err
			}
			if end > 0 {
				if s.origin.place == nil {
					lines += countLines(cell)
				}
				cells, start, at = append(cells, cell), -1, end
			}
		}
		if start >= 0 {
			for at < len(text) && !ends[text[at]] {
				at++
			}
			cells = append(cells, text[start:at])
		}
		if at == len(text) || text[at] == '\n' || text[at] == '\r' {
			break
		}
		if len(cells) == mostColumns {
			return fmt.Errorf("the row has more than %d cells", mostColumns)
		}
		if s.separator != spaceSeparator {
			at++
		}
	}
	s.cells = cells
	if !s.done && at+1 >= len(text) { // The next byte may belong to this record.
		return errNeedMore
	}
	s.size, s.pos = at, s.pos+at+lineEnd(text[at:])
	s.line, s.nextLine = s.nextLine, s.nextLine+lines
	return nil
}

func (s *scanner) skipSpaces(text []byte, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t' && s.separator != '\t') {
		at++
	}
	return at
}

// quoted reads the quoted cell that begins at open, and returns where it ends, or 0 if there is none.
func (s *scanner) quoted(text []byte, open int) (cell []byte, end int, err error) {
	if open == len(text) || text[open] != '"' {
		return nil, 0, nil
	}
	escapes := false
	for end = open + 1; ; end, escapes = end+1, true {
		next := bytes.IndexByte(text[end:], '"')
		switch end += next + 1; {
		case next < 0 && s.done:
			return nil, 0, errors.New("a quote is opened and never closed")
		case next < 0:
			return nil, 0, errNeedMore
		}
		if end == len(text) || text[end] != '"' {
			break
		}
	}
	cell = text[open+1 : end-1]
	if s.separator != spaceSeparator {
		end = s.skipSpaces(text, end)
	}
	if end < len(text) && !s.ends[text[end]] {
		if countLines(cell) > 0 {
			return nil, 0, errors.New("a quote is opened and not closed at the end of a cell")
		}
		return nil, 0, nil
	}
	if escapes {
		from := len(s.unescaped)
		for i := 0; i < len(cell); i++ {
			if s.unescaped = append(s.unescaped, cell[i]); cell[i] == '"' {
				i++
			}
		}
		cell = s.unescaped[from:]
	}
	return cell, end, nil
}

// lineEnd returns the length of the line end that text begins with, or 0 if text is empty.
func lineEnd(text []byte) int {
	if len(text) >= 2 && text[0] == '\r' && text[1] == '\n' {
		return 2
	}
	return min(1, len(text))
}

func countLines(text []byte) (lines int) {
	for i, c := range text {
		if c == '\r' || c == '\n' && (i == 0 || text[i-1] != '\r') {
			lines++
		}
	}
	return lines
}
