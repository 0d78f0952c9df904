package vnnlib

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// expression is a word, or a list if the word is empty.
type expression struct {
	word  string
	items []expression
	line  int
}

func (e expression) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", e.line, fmt.Sprintf(format, args...))
}

// head returns a list's first word and the rest of it.
func (e expression) head() (string, []expression) {
	if len(e.items) == 0 {
		return "", nil
	}
	return e.items[0].word, e.items[1:]
}

// String is short enough for a message.
func (e expression) String() string {
	if e.word != "" {
		return fmt.Sprintf("%.40q", e.word)
	}
	if head, _ := e.head(); head != "" {
		return fmt.Sprintf("%.40q", "("+head+" …)")
	}
	return "a list that starts with no word"
}

type scanner struct {
	rest string
	line int
}

// more passes over spaces and comments, and reports whether anything follows.
func (s *scanner) more() bool {
	for s.rest != "" {
		switch r, size := utf8.DecodeRuneInString(s.rest); {
		case r == ';':
			s.skipTo(func(r rune) bool { return r == '\n' || r == '\r' })
		case unicode.IsSpace(r):
			if r == '\n' || r == '\r' && !strings.HasPrefix(s.rest, "\r\n") {
				s.line++
			}
			s.rest = s.rest[size:]
		default:
			return true
		}
	}
	return false
}

func (s *scanner) skipTo(stop func(rune) bool) (skipped string) {
	end := strings.IndexFunc(s.rest, stop)
	if end < 0 {
		end = len(s.rest)
	}
	skipped, s.rest = s.rest[:end], s.rest[end:]
	return skipped
}

// word reads one, with the brackets that follow it, which may hold spaces.
func (s *scanner) word() (expression, error) {
	e, start := expression{line: s.line}, s.rest
	e.word = s.skipTo(func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("();[", r) })
	if !strings.HasPrefix(strings.TrimLeftFunc(s.rest, unicode.IsSpace), "[") {
		return e, nil
	}
	s.line += strings.Count(s.skipTo(func(r rune) bool { return strings.ContainsRune("]();", r) }), "\n")
	if !strings.HasPrefix(s.rest, "]") {
		return e, e.errorf(`this "[" is never closed`)
	}
	s.rest = s.rest[1:]
	e.word = start[:len(start)-len(s.rest)]
	return e, nil
}

// expression reads one, after more has found its start.
func (s *scanner) expression(depth int) (expression, error) {
	e := expression{line: s.line}
	switch first := s.rest[:1]; first {
	case ")":
		return e, e.errorf(`this ")" closes nothing`)
	case "|", `"`:
		quoted, rest, closed := strings.Cut(s.rest[1:], first)
		if !closed {
			return e, e.errorf("this %s is never closed", first)
		}
		if e.word = quoted; first != "|" || quoted == "" {
			e.word = first + quoted + first
		}
		s.rest, s.line = rest, s.line+strings.Count(quoted, "\n")
		return e, nil
	case "(":
	default:
		return s.word()
	}
	if depth == maxNesting {
		return e, e.errorf("the parentheses nest more than %d deep", maxNesting)
	}
	for s.rest = s.rest[1:]; s.more(); {
		if s.rest[0] == ')' {
			s.rest = s.rest[1:]
			return e, nil
		}
		item, err := s.expression(depth + 1)
		if err != nil {
			return e, err
		}
		if head, _ := item.head(); head == "assert" {
			break
		}
		e.items = append(e.items, item)
	}
	return e, e.errorf(`this "(" is never closed`)
}
