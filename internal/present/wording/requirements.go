package wording

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
)

// Requirement says a requirement in words, with names that are safe to print.
func Requirement(r plica.Requirement) string {
	r.Output, r.Inputs = Name(r.Output), slices.Clone(r.Inputs)
	for i, name := range r.Inputs {
		r.Inputs[i] = Name(name)
	}
	return r.String()
}

var needsNoQuotes = regexp.MustCompile(`^[\w.,:/@%+-][\w.,:/@%+=-]*$`)

// CommandLine returns the line for a POSIX shell that runs plica with the given arguments.
func CommandLine(arguments []string) string {
	words := []string{"plica"}
	for _, word := range arguments {
		if !needsNoQuotes.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Refit returns the arguments of the fit that builds requirements on one output into a model like the
// given one. Its provenance may be nil, and DATA and MODEL stand for the files.
func Refit(schema plica.Schema, provenance *plica.Provenance, requirements []plica.Requirement) []string {
	words := []string{"fit", "DATA"}
	if schema.Classes != nil {
		words = append(words, "--target", schema.Target, "--task", "classify")
	} else {
		for _, out := range schema.Outputs {
			words = append(words, "--target", out.Name)
		}
	}
	for _, name := range []string{"group", "time", "weight", "hidden", "activation", "flash", "fixed"} {
		if provenance != nil && provenance.Settings[name] != "" {
			words = append(words, "--"+name, provenance.Settings[name])
		}
	}
	for _, r := range requirements {
		words = append(words, RequirementFlags(r)...)
	}
	if len(schema.Outputs) > 1 {
		words = append(words, "--of", requirements[0].Output)
	}
	return append(words, "-o", "MODEL")
}

// RequirementFlags returns the flags of fit that ask for a requirement.
func RequirementFlags(r plica.Requirement) (words []string) {
	switch r.Kind {
	case plica.OutputRange:
		return []string{"--output-range", end(r.Min) + ":" + end(r.Max)}
	case plica.MaxSlope:
		return []string{"--max-slope", fmt.Sprintf("%s=%v", r.Inputs[0], r.Max)}
	}
	for _, name := range r.Inputs {
		words = append(words, "--"+string(r.Kind), name)
	}
	return words
}

func end(v float64) string {
	if math.IsInf(v, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(v), "+"))
	}
	return fmt.Sprint(v)
}
