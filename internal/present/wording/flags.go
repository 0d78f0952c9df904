package wording

import (
	"regexp"
	"strings"

	"github.com/plica-nn/plica/internal/option"
)

// WithFlags returns a library's message with each option spelled as the command's flag for it.
func WithFlags(message string) string { return option.Respell(message, Flag) }

// irregularFlags holds the flags that are not just their field in lower case with hyphens.
var irregularFlags = map[string]string{
	"Activations":  "activation",
	"ClassWeights": "class-weight",
	"GapShare":     "gap",
	"SelfTest":     "selftest",
	"Shards":       "shard",
	"Targets":      "target",
	"Tolerance":    "tol",
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// Flag returns the flag that sets a field of a library's options, such as --title-rows for TitleRows.
func Flag(field string) string {
	if name, ok := irregularFlags[field]; ok {
		return "--" + name
	}
	return "--" + strings.ToLower(wordStart.ReplaceAllString(field, "$1-$2"))
}
