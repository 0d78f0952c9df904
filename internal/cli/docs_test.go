package cli_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// TestDocs runs the "sh" blocks of README.md and of each page under docs/, in order, in a folder of
// the page's own that holds a copy of examples/.
//
// It runs each command that calls plica or makes a small file, and skips others, such as go build.
// A command must exit with status 0, or N if its line ends in "# exit N". The lines of a block marked
// "text output" must appear, in order, in what the "sh" block before it printed.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("the examples need a shell, and take a while")
	}
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	readme, _ := filepath.Glob("../../README.md")
	for _, path := range append(readme, pages...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if err := runPage(t, string(page)); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		})
	}
}

func TestDocsRunnerNoticesFaults(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("the examples need a shell")
	}
	const model = "cat > a.json <<'END'\n{\"layers\": [{\"A\": [[1]],\n\"b\": [0]}]}\nEND\n"
	for page, want := range map[string]string{
		"```sh\n" + model + "go build ./cmd/plica\n```\n```sh\nplica show \\\n  a.json | head -1\n```":   "",
		"```sh\nplica show absent.json # exit 2\n```\n```text output\nplica: open absent.json…\n```":     "",
		"```sh\n# A comment.\nplica show absent.json\n```":                                               "line 3",
		"```sh\nplica show absent.json | cat\n```":                                                       "status 2, want 0",
		"```sh\nplica --help # exit 1\n```":                                                              "status 0, want 1",
		"```sh\nfor f in a b; do\n  plica show $f.json\ndone\n```":                                       "line 2",
		"```sh\ncp examples/absent.csv .\n```":                                                           "line 2",
		"```sh\n" + model + "plica show a.json --json\n```\n\n```text output\n\"parameters\": 7,\n```\n": "does not print",
	} {
		if err := runPage(t, page); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("the page\n%s\ngave the error %v, want %q", page, err, want)
		}
	}
}

// fencedBlock is a block of code in a page.
type fencedBlock struct {
	kind  string
	first int // the number of its first line
	lines []string
}

func fencedBlocks(page string) []fencedBlock {
	var blocks []fencedBlock
	inside, indent := false, ""
	for i, line := range strings.Split(strings.ReplaceAll(page, "\r\n", "\n"), "\n") {
		before, kind, isFence := strings.Cut(line, "```")
		switch {
		case isFence && strings.TrimSpace(before) == "":
			if inside, indent = !inside, before; inside {
				blocks = append(blocks, fencedBlock{kind: strings.TrimSpace(kind), first: i + 2})
			}
		case inside:
			last := &blocks[len(blocks)-1]
			last.lines = append(last.lines, strings.TrimPrefix(line, indent))
		}
	}
	return blocks
}

func runPage(t *testing.T, page string) error {
	folder, printed := t.TempDir(), ""
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../../examples")); err != nil {
		return err
	}
	for _, block := range fencedBlocks(page) {
		var err error
		switch block.kind {
		case "sh":
			printed, err = runBlock(t.Context(), folder, block)
		case "text output":
			err = findOutput(printed, block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// The function stands in for plica, so that a failure inside a pipeline or a loop counts too.
// Status 141 is a pipe that head has closed.
const blockPrologue = `expect() {
	[ "$1" = "$docs_want" ] || [ "$1" = 141 ] || echo "line $docs_line: exit status $1, want $docs_want" >> "$DOCS_FAULTS"
}
plica() { command plica "$@"; set -- $?; expect "$1"; return "$1"; }
`

var (
	callsPlica   = regexp.MustCompile(`(^|[|;&(\n]|\bdo|\bthen)\s*(\w+=\S* )*plica\s`)
	makesFiles   = regexp.MustCompile(`^\s*((cat|printf|echo|cp|mv|mkdir|cd|head|tail|cut|grep|sed|awk|seq|gzip|wait)\b|\w+=\S*$)`)
	hereDocument = regexp.MustCompile(`<<-?\s*['"]?(\w+)`)
	wantedStatus = regexp.MustCompile(`(?m)#\s*exit (\d+)\s*$`)
)

func runBlock(ctx context.Context, folder string, block fencedBlock) (printed string, err error) {
	script := blockPrologue
	for at := 0; at < len(block.lines); {
		length := commandLength(ctx, block.lines[at:])
		command, want := strings.Join(block.lines[at:at+length], "\n"), ""
		if match := wantedStatus.FindStringSubmatch(command); match != nil {
			want = match[1]
		}
		header := fmt.Sprintf("docs_line=%d docs_want=%s\n", block.first+at, cmp.Or(want, "0"))
		switch {
		case strings.HasPrefix(strings.TrimSpace(command), "#"):
		case callsPlica.MatchString(command):
			script += header + command + "\n"
		case makesFiles.MatchString(command):
			script += header + command + "\nexpect $?\n"
		}
		at += length
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	faults := filepath.Join(folder, ".faults")
	shell := exec.CommandContext(ctx, "sh", "-c", script+"wait\n")
	shell.Dir, shell.Env, shell.WaitDelay = folder, append(os.Environ(), "DOCS_FAULTS="+faults), time.Second
	output, err := shell.CombinedOutput()
	if found, _ := os.ReadFile(faults); len(found) > 0 {
		return "", fmt.Errorf("%sthe block printed:\n%s", found, output)
	}
	if err != nil {
		return "", fmt.Errorf("the block at line %d: %w\n%s", block.first, err, output)
	}
	return string(output), nil
}

// commandLength returns how many lines the first command takes.
func commandLength(ctx context.Context, lines []string) int {
	terminator := ""
	for i, line := range lines {
		if match := hereDocument.FindStringSubmatch(line); match != nil && terminator == "" {
			terminator = match[1]
		} else if strings.TrimSpace(line) == terminator {
			terminator = ""
		}
		if terminator == "" && !strings.HasSuffix(line, `\`) &&
			exec.CommandContext(ctx, "sh", "-nc", strings.Join(lines[:i+1], "\n")).Run() == nil {
			return i + 1
		}
	}
	return len(lines)
}

// findOutput ignores spacing, and takes "…" in the page for any text.
func findOutput(printed string, block fencedBlock) error {
	squeeze := func(line string) string { return strings.Join(strings.Fields(line), " ") }
	rest := strings.Split(printed, "\n")
	for i, line := range block.lines {
		if line = squeeze(line); line == "" || line == "…" {
			continue
		}
		wanted := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$")
		for len(rest) > 0 && !wanted.MatchString(squeeze(rest[0])) {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return fmt.Errorf("line %d: the example does not print %q, but:\n%s", block.first+i, line, printed)
		}
		rest = rest[1:]
	}
	return nil
}
