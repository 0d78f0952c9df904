package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/cli"
)

// run returns what a command prints. It may be refuted or undecided, but not refused.
func run(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Main(args, nil, &stdout, &stderr); status == 2 {
		t.Fatalf("plica %s: %s", strings.Join(args, " "), &stderr)
	}
	return stdout.String()
}

// commands lists every command below the given one, as the shell's completion finds them.
func commands(t *testing.T, parent ...string) (all [][]string) {
	if !strings.Contains(run(t, append(parent, "--help")...), "[command]") {
		return nil
	}
	for line := range strings.Lines(run(t, append(append([]string{"__complete"}, parent...), "")...)) {
		if name, _, ok := strings.Cut(line, "\t"); ok && name != "help" && name != "completion" && name[0] != '-' {
			path := append(append([]string{}, parent...), name)
			all = append(append(all, path), commands(t, path...)...)
		}
	}
	return all
}

func TestFlags(t *testing.T) {
	flag := regexp.MustCompile(`(?m)^ {2,6}((?:-\w, )?--[a-z0-9-]+)`)
	var lines []string
	for _, path := range commands(t) {
		_, flags, _ := strings.Cut(run(t, append(path, "--help")...), "\nFlags:")
		for _, match := range flag.FindAllStringSubmatch(flags, -1) {
			lines = append(lines, strings.Join(path, " ")+" "+match[1])
		}
	}
	checkRecord(t, "testdata/flags.txt", lines)
}

func TestCommandReferenceIsCurrent(t *testing.T) {
	const path, marker = "../../../docs/commands.md", "<!-- The rest is generated: go test -C internal/e2e ./contract -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), marker)
	want := head + marker
	seen := map[string]string{} // the command that first showed each section
	for _, path := range commands(t) {
		help, _, _ := strings.Cut(run(t, append(path, "--help")...), "\nGlobal Flags:")
		sections := strings.Split(strings.TrimSpace(help), "\n\n")
		for i, section := range sections {
			heading, _, isFlags := strings.Cut(section, ":\n      --")
			if first, ok := seen[section]; ok && isFlags && heading != "Flags" {
				sections[i] = heading + ": as for " + first
			} else {
				seen[section] = strings.Join(path, " ")
			}
		}
		help = strings.Join(sections, "\n\n")
		want += fmt.Sprintf("\n%s %s\n\n```text\n%s\n```\n", strings.Repeat("#", len(path)+1), strings.Join(path, " "), help)
	}
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/commands.md differs from the commands' help; run with -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

// TestJSONFields runs testdata/calls.txt, and records the fields of each result with their types.
func TestJSONFields(t *testing.T) {
	calls, err := os.ReadFile("testdata/calls.txt")
	if err != nil {
		t.Fatal(err)
	}
	record, _ := filepath.Abs("testdata/fields.txt")
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/inputs")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	var lines []string
	for call := range strings.Lines(string(calls)) {
		args := strings.Fields(call)
		var result any
		if err := json.Unmarshal([]byte(run(t, append([]string{args[0], "--json"}, args[1:]...)...)), &result); err != nil {
			t.Fatalf("plica %s: %v", call, err)
		}
		lines = appendFields(lines, args[0]+" ", result)
	}
	checkRecord(t, record, lines)
}

func appendFields(lines []string, path string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			lines = appendFields(lines, path+"."+key, field)
		}
	case []any:
		for _, item := range value {
			lines = appendFields(lines, path+"[]", item)
		}
	case nil:
		lines = append(lines, path+" null")
	default:
		lines = append(lines, fmt.Sprintf("%s %T", path, value))
	}
	return lines
}
