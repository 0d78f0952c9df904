package wording

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Name quotes a name that would otherwise break a table or steer a terminal.
func Name(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

// Names lists the first and last few names.
func Names(names []string) string {
	const mostShown = 12
	mark := fmt.Sprintf("(%d more)", len(names)-mostShown+1)
	var shown []string
	for _, name := range WithoutMiddle(names, mostShown, mark) {
		if strings.Contains(name, ",") {
			shown = append(shown, strconv.Quote(name))
		} else {
			shown = append(shown, Name(name))
		}
	}
	return strings.Join(shown, ", ")
}

// WithoutMiddle shortens a list to the given length, with a mark where its middle was.
func WithoutMiddle[T any](list []T, most int, mark T) []T {
	if len(list) <= most {
		return list
	}
	head := most / 2
	return append(append(list[:head:head], mark), list[len(list)-(most-head-1):]...)
}
