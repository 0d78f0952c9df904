// Package option lets a library's message name an option, so that a front end can spell it its own way.
//
// A message calls an option by its field, as Options.Tolerance or LoadOptions.Activation, and
// suggests a value as Options.Method=fit. That holds for notes and warnings too.
package option

import (
	"fmt"
	"regexp"
	"strings"
)

// Error is an error that an option caused, or that one would mend.
type Error struct {
	// Option is the field that the message names first, such as "Tolerance".
	Option string
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Errorf is [fmt.Errorf], and returns an [*Error] if the message names an option.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	for _, match := range mention.FindAllStringSubmatch(err.Error(), -1) {
		if field := match[1]; field != "" {
			return &Error{Option: field, Err: err}
		}
	}
	return err
}

// mention also matches quoted text, which is the user's, so as to pass over it.
var mention = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\b[A-Za-z]*Options\.([A-Z]\w*)(=?)`)

// Respell replaces each option in a message with what spell returns for its field. A value then
// follows after a space.
func Respell(message string, spell func(field string) string) string {
	return mention.ReplaceAllStringFunc(message, func(text string) string {
		match := mention.FindStringSubmatch(text)
		if match[1] == "" {
			return text
		}
		return spell(match[1]) + strings.Replace(match[2], "=", " ", 1)
	})
}
