package contract

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/plica-nn/plica"

var update = flag.Bool("update", false, "add what is new to the records")

// checkRecord fails if a recorded line is gone. Updating only ever adds lines.
func checkRecord(t *testing.T, path string, lines []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range without(recorded, lines) {
		t.Errorf("%s promises this, and it is gone or changed: %s", path, line)
	}
	added := without(lines, recorded)
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(recorded, added...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("%s lacks these; if they are meant to stay for good, run with -update:\n%s", path, strings.Join(added, "\n"))
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
