package jsonwalk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Walker reads one document from the top down.
type Walker struct {
	data    []byte
	decoder *json.Decoder
	path    []string
	start   int64 // where the latest value begins
	raw     json.RawMessage
}

// Fields maps each key that an object may have to the function that reads its value.
type Fields map[string]func() error

// New returns a walker over data, or an error with the place at which data is not JSON.
func New(data []byte) (*Walker, error) {
	w := &Walker{data: data, decoder: json.NewDecoder(bytes.NewReader(data))}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("the file is empty")
	}
	var syntax *json.SyntaxError
	if !json.Valid(data) && errors.As(json.Unmarshal(data, new(struct{})), &syntax) {
		w.start = max(0, syntax.Offset-1)
		if errors.Is(w.decoder.Decode(&w.raw), io.ErrUnexpectedEOF) {
			return nil, w.Errorf("the file ends too early; it may have been cut short")
		}
		return nil, w.Errorf("this is not valid JSON: %w", syntax)
	}
	if !utf8.Valid(data) { // The decoder would put U+FFFD in a name without a word.
		for {
			r, size := utf8.DecodeRune(data[w.start:])
			if r == utf8.RuneError && size == 1 {
				return nil, w.Errorf("the file is not UTF-8; save it in that encoding")
			}
			w.start += int64(size)
		}
	}
	return w, nil
}

// Errorf returns an error about the latest value.
func (w *Walker) Errorf(format string, args ...any) error {
	before := w.data[:w.start]
	column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
	place := fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte{'\n'})+1, column)
	if len(w.path) > 0 {
		place += " (" + strings.TrimPrefix(strings.Join(w.path, ""), ".") + ")"
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

// Peek returns the first byte of the next value.
func (w *Walker) Peek() byte {
	rest := bytes.TrimLeft(w.data[w.decoder.InputOffset():], " \t\r\n,:")
	w.start = int64(len(w.data) - len(rest))
	return rest[0] // The document is valid, and callers ask only where a value follows.
}

// inside reads the members of an object or a list, and leaves errors pointing at its start.
func (w *Walker) inside(open byte, want string, member func(i int) error) error {
	if w.Peek() != open {
		return w.Errorf("expected %s", want)
	}
	start := w.start
	if _, err := w.decoder.Token(); err != nil {
		return err
	}
	for i := 0; w.decoder.More(); i++ {
		if err := member(i); err != nil {
			return err
		}
	}
	_, err := w.decoder.Token()
	w.start = start
	return err
}

func (w *Walker) below(step string, read func() error) error {
	w.path = append(w.path, step)
	err := read()
	w.path = w.path[:len(w.path)-1]
	return err
}

// Object reads an object whose keys are all among the fields.
func (w *Walker) Object(fields Fields) error {
	var seen []string
	return w.inside('{', "an object, in braces", func(int) error {
		w.Peek()
		token, err := w.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		switch {
		case fields[key] == nil:
			return w.Errorf("unknown key %q; the keys here are %s", key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		case slices.Contains(seen, key):
			return w.Errorf("the key %q stands twice", key)
		}
		seen = append(seen, key)
		return w.below("."+key, fields[key])
	})
}

// List reads a list, and calls item to read each member.
func (w *Walker) List(item func() error) error {
	return w.inside('[', "a list, in brackets", func(i int) error { return w.below("["+strconv.Itoa(i)+"]", item) })
}

// Text reads a string.
func (w *Walker) Text(into *string) error {
	if w.Peek() != '"' {
		return w.Errorf("expected text, in quotes")
	}
	return w.decoder.Decode(into)
}

// Truth reads true or false.
func (w *Walker) Truth(into *bool) error {
	if first := w.Peek(); first != 't' && first != 'f' {
		return w.Errorf("expected true or false")
	}
	return w.decoder.Decode(into)
}

// Struct reads a value by package json's own rules, but for unknown keys, which are an error.
func (w *Walker) Struct(into any) error {
	w.Peek()
	if err := w.decoder.Decode(&w.raw); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(w.raw))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return w.Errorf("%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// Texts reads a list of strings.
func (w *Walker) Texts(into *[]string) error {
	return w.List(func() error {
		*into = append(*into, "")
		return w.Text(&(*into)[len(*into)-1])
	})
}

// Number reads a finite number.
func (w *Walker) Number(into *float64) error {
	w.Peek()
	if err := w.decoder.Decode(&w.raw); err != nil {
		return err
	}
	var err error
	*into, err = w.parse(w.raw)
	return err
}

// Numbers appends a list of finite numbers to a slice. It is many times faster than List.
func (w *Walker) Numbers(into *[]float64) error {
	if w.Peek() != '[' {
		return w.Errorf("expected a list of numbers, in brackets")
	}
	if err := w.decoder.Decode(&w.raw); err != nil {
		return err
	}
	start, members := w.start, w.raw[1:len(w.raw)-1]
	if len(bytes.TrimSpace(members)) == 0 {
		return nil
	}
	next := start + 1
	for text := range bytes.SplitSeq(members, []byte{','}) {
		w.start = next + int64(len(text)-len(bytes.TrimLeft(text, " \t\r\n")))
		v, err := w.parse(bytes.TrimSpace(text))
		if err != nil {
			return err
		}
		*into, next = append(*into, v), next+int64(len(text))+1
	}
	w.start = start
	return nil
}

func (w *Walker) parse(text []byte) (float64, error) {
	v, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, w.Errorf("the number %.30s is too large for float64", text)
	}
	if err != nil {
		return 0, w.Errorf("expected a number, not %.30s", text)
	}
	return v, nil
}
