package contract

import (
	"maps"
	"path"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// architectureRows returns the row of each package in the table of the architecture page.
func architectureRows(t *testing.T) map[string]int {
	name := regexp.MustCompile("(\\*\\*)?`([a-z/-]+|\\.)`")
	rows := map[string]int{}
	for row, line := range strings.Split(read(t, "../../../docs/architecture.md"), "\n") {
		if !strings.HasPrefix(line, "| ") {
			continue
		}
		for _, match := range name.FindAllStringSubmatch(line, -1) {
			folder := "internal"
			if isBold := match[1] != ""; isBold {
				folder = ""
			}
			rows[path.Join(module, folder, match[2])] = row
		}
	}
	return rows
}

func TestImportsRunOneWay(t *testing.T) {
	rows := architectureRows(t)
	absent := maps.Clone(rows)
	for _, p := range load(t, packages.NeedImports, "./...") {
		delete(absent, p.PkgPath)
		row, isListed := rows[p.PkgPath]
		if !isListed {
			t.Errorf("docs/architecture.md does not list %s", p.PkgPath)
			continue
		}
		for imported := range p.Imports {
			if rows[imported] > row {
				t.Errorf("%s imports %s, which stands below it", p.PkgPath, imported)
			}
		}
	}
	for name := range absent {
		t.Errorf("docs/architecture.md lists %s, which does not exist", name)
	}
}

func TestRootLinksNoThirdParty(t *testing.T) {
	packages.Visit(load(t, packages.NeedImports|packages.NeedDeps|packages.NeedModule, "."), nil, func(p *packages.Package) {
		if p.Module != nil && p.Module.Path != module && !strings.HasPrefix(p.Module.Path, "golang.org/x/") {
			t.Errorf("the root package links %s", p.PkgPath)
		}
	})
}

// go install refuses a module that has a replace line.
func TestTheUsersModuleIsInstallableAndLight(t *testing.T) {
	if found := regexp.MustCompile(`(?m)^replace\b|chromedp`).FindString(read(t, "../../../go.mod")); found != "" {
		t.Errorf("go.mod has %q, which belongs in internal/e2e", found)
	}
}
