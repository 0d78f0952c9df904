package contract

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/plica-nn/plica"

var update = flag.Bool("update", false, "bring the records up to date")

// changelog is found before any test changes its folder.
var changelog, _ = filepath.Abs("../../../CHANGELOG.md")

// checkRecord fails if a record differs from the lines. Updating adds what is new, and drops a line
// that is gone only if the changelog names it.
func checkRecord(t *testing.T, path string, lines []string) {
	t.Helper()
	recorded := strings.FieldsFunc(read(t, path), func(r rune) bool { return r == '\n' || r == '\r' })
	changes := read(t, changelog)
	for _, line := range without(recorded, lines) {
		if !*update || !isAnnounced(line, changes) {
			t.Errorf("%s has this, and it is gone or changed: %s\n"+
				"If users gain by that, name `%s` in CHANGELOG.md with the upgrade step, and run with -update.",
				path, line, nameIn(line))
		}
	}
	if added := without(lines, recorded); len(added) > 0 && !*update {
		t.Errorf("%s lacks these; if they are meant to stay, run with -update:\n%s", path, strings.Join(added, "\n"))
	}
	if *update && !t.Failed() {
		all := slices.Compact(slices.Sorted(slices.Values(lines)))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// recordedName finds a flag, the last part of a JSON field, or the last part of a Go name.
var recordedName = regexp.MustCompile(`(--[\w-]+)$|\.(\w+)(?:\[\])* `)

func nameIn(line string) string {
	match := recordedName.FindStringSubmatch(line)
	if match == nil {
		return line
	}
	return match[1] + match[2]
}

// isAnnounced reports whether the changelog has the line's name in a span of code.
func isAnnounced(line, changes string) bool {
	name := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(nameIn(line)) + `($|[^\w-])`)
	for i, span := range strings.Split(changes, "`") {
		if i%2 == 1 && name.MatchString(span) {
			return true
		}
	}
	return false
}

func TestABreakMustBeAnnounced(t *testing.T) {
	const changes = "- `fit --all-rows` is gone, as are `table.Options.Strict` and `r2`. Seed and --box stay."
	for line, want := range map[string]bool{
		"fit --all-rows":                     true,
		"fit --all":                          false,
		"range -b, --box":                    false,
		"table.Options.Strict bool":          true,
		"train.Options.Seed uint64":          false,
		"fit .training.outputs[].r2 float64": true,
		"fit .training.outputs[] null":       false,
	} {
		if got := isAnnounced(line, changes); got != want {
			t.Errorf("%q is announced: %v, want %v", line, got, want)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
