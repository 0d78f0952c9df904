package contract

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The table in the architecture page is the rule: a package imports only those above it.
func TestImportsRunOneWay(t *testing.T) {
	page, err := os.ReadFile("../../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/.]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		order = append(order, strings.TrimSuffix(module+"/"+row[1], "/."))
	}
	var present []string
	for _, p := range load(t, packages.NeedImports, "./...") {
		present = append(present, p.PkgPath)
		at := slices.Index(order, p.PkgPath)
		if at < 0 {
			t.Errorf("docs/architecture.md does not list %s", p.PkgPath)
			continue
		}
		for path := range p.Imports {
			if slices.Index(order, path) > at {
				t.Errorf("%s imports %s, which stands below it", p.PkgPath, path)
			}
		}
	}
	for _, path := range without(order, present) {
		t.Errorf("docs/architecture.md lists %s, which does not exist", path)
	}
}

func TestRootLinksNoThirdParty(t *testing.T) {
	packages.Visit(load(t, packages.NeedImports|packages.NeedDeps|packages.NeedModule, "."), nil, func(p *packages.Package) {
		if p.Module != nil && p.Module.Path != module && !strings.HasPrefix(p.Module.Path, "golang.org/x/") {
			t.Errorf("the root package links %s", p.PkgPath)
		}
	})
}
