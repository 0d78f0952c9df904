package tablefile

import (
	"context"
	"strings"
)

// converted is the CSV that another format is turned into, a few records at a time.
type converted struct {
	ctx context.Context
	// more appends the next records, and returns io.EOF after the last.
	more  func(text []byte) ([]byte, error)
	place func(record int) string
	exact []rounding // for each column, if any is narrower than float64

	text []byte
	used int
	err  error
}

func (c *converted) Read(p []byte) (int, error) {
	for c.used == len(c.text) {
		if c.err == nil {
			c.err = c.ctx.Err()
		}
		if c.err != nil {
			return 0, c.err
		}
		c.text, c.used = c.text[:0], 0
		c.err = guard(func() (err error) {
			c.text, err = c.more(c.text)
			return err
		})
	}
	n := copy(p, c.text[c.used:])
	c.used += n
	return n, nil
}

// Place has package table speak of the rows of the original.
func (c *converted) Place(record int) string { return c.place(record) }

// Exact has package table turn a narrow float's short decimal back into its value.
func (c *converted) Exact(column int) func(float64) float64 {
	if column >= len(c.exact) {
		return nil
	}
	return c.exact[column]
}

func appendText(text []byte, cell string) []byte {
	if cell == "" {
		return text
	}
	return append(append(append(text, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}
