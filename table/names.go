package table

import (
	"fmt"

	"github.com/plica-nn/plica/internal/match"
)

// Cells and names are spelled by the rules of package match, under these short names.

func tidy(text string) string { return match.Tidy(text) }

func fold(text string) string { return match.Fold(text) }

func isBlank(r rune) bool { return match.IsBlank(r) }

func quote(text string) string { return match.Quote(text) }

func list(texts []string) string { return match.List(texts) }

// nameIndex finds a column by its name.
type nameIndex struct {
	*match.Index
	names []string
}

func newNameIndex(names []string) *nameIndex { return &nameIndex{match.Names(names), names} }

// matches returns the columns that the name may mean.
func (x *nameIndex) matches(name string) []int { return x.Candidates(name) }

func (x *nameIndex) find(name string) (int, error) {
	if x.Candidates(name) == nil {
		return 0, fmt.Errorf("there is no column %q; the columns are %s", name, list(x.names))
	}
	column, err := x.Find("column", name)
	if err != nil {
		return 0, fmt.Errorf("%w; rename one of them", err)
	}
	return column, nil
}

// expand splits "a,b" into two names, unless a column is called that.
func (x *nameIndex) expand(names []string) (expanded []string) {
	for _, name := range names {
		expanded = append(expanded, x.Split(name)...)
	}
	return expanded
}

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
