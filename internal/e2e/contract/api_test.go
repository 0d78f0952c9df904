package contract

import (
	"fmt"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var publicPackages = []string{".", "./table", "./train", "./modelfile", "./region", "./prove", "./approx", "./fixed", "./check"}

func load(t *testing.T, mode packages.LoadMode, patterns ...string) []*packages.Package {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: mode | packages.NeedName, Dir: "../../.."}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load %s: %v", patterns, err)
	}
	return loaded
}

func TestExportedNames(t *testing.T) {
	foreign := regexp.MustCompile(`\S*(/internal/|\.(org|com)/)\S*`)
	var lines []string
	for _, p := range load(t, packages.NeedTypes, publicPackages...) {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(object)...)
			}
		}
	}
	for _, line := range lines {
		if name := foreign.FindString(line); name != "" {
			t.Errorf("%s shows %s, which is not ours to keep", line, name)
		}
	}
	checkRecord(t, "testdata/api.txt", lines)
}

// describe gives a line for the object, and one for each of its exported fields and methods.
func describe(object types.Object) []string {
	name := object.Pkg().Name() + "." + object.Name()
	if constant, ok := object.(*types.Const); ok {
		return []string{fmt.Sprintf("%s %s = %s", name, spell(object.Type()), constant.Val().ExactString())}
	}
	if _, ok := object.(*types.TypeName); !ok {
		return []string{name + " " + spell(object.Type())}
	}
	head := name + " is " + spell(object.Type().Underlying())
	fields, isStruct := object.Type().Underlying().(*types.Struct)
	if isStruct {
		head = name + " is struct"
	}
	lines := []string{head}
	for i := 0; isStruct && i < fields.NumFields(); i++ {
		if field := fields.Field(i); field.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s", name, field.Name(), spell(field.Type())))
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if f := method.Obj(); f.Exported() {
			lines = append(lines, fmt.Sprintf("%s.%s %s", name, f.Name(), spell(f.Type())))
		}
	}
	return lines
}

// spell leaves out the names of a function's parameters, which no caller depends on.
func spell(t types.Type) string {
	f, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, func(p *types.Package) string {
			if strings.HasPrefix(p.Path(), module) && !strings.Contains(p.Path(), "/internal/") {
				return p.Name()
			}
			return p.Path()
		})
	}
	list := func(tuple *types.Tuple) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		return strings.Join(parts, ", ")
	}
	text := "func"
	for parameter := range f.TypeParams().TypeParams() {
		text += fmt.Sprintf("[%s %s]", parameter.Obj().Name(), spell(parameter.Constraint()))
	}
	if text += "(" + list(f.Params()); f.Variadic() {
		text += "..."
	}
	return text + ") (" + list(f.Results()) + ")"
}
