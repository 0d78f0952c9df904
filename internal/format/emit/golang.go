package emit

import (
	"fmt"
	"go/format"
	"go/token"
	"math"
	"strings"
	"text/template"

	"github.com/plica-nn/plica"
)

// Go returns a file that computes the model in float64, with the operations of [plica.Model.Predict].
func Go(model *plica.Model, options Options) ([]byte, error) {
	if err := checkName(options.Name); err != nil {
		return nil, err
	}
	if !token.IsIdentifier(options.Package) || options.Package == "_" {
		return nil, fmt.Errorf("a Go package cannot be named %q", options.Package)
	}
	p := newProgram(model, options)
	p.nameConstants(camel, "", "inputs", "outputs", "classes", "check", "classify", "status", "outside box", "missing", "unknown level")
	public := GoName(p.Name)
	private := strings.ToLower(public[:1]) + public[1:]
	source, err := render("go_source.tmpl", p, goNumber, template.FuncMap{
		"public":  func() string { return public },
		"private": func(name string) string { return private + camel(words(name)) },
	})
	if err != nil {
		return nil, err
	}
	return format.Source(source)
}

// GoName returns the exported form of a name.
func GoName(name string) string { return camel(words(name)) }

// goNumber keeps arrays constant: an end that is infinite is written as the largest number.
func goNumber(v float64) string {
	switch {
	case math.IsInf(v, 1):
		return "math.MaxFloat64"
	case math.IsInf(v, -1):
		return "-math.MaxFloat64"
	}
	return shortest(v)
}
