package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/cli"
)

// savedSearch is a question about the synthetic models in testdata/searches. The first release
// answered it in one run, and also left NAME.checkpoint.json (cut short), NAME.shard0.json (printed)
// and NAME.shard1.json (a checkpoint, cut short if the search outlasts its opening).
// Never make those files anew: they stand for what users have on disk.
type savedSearch struct {
	Name, Command string
	Answer        any
}

func TestSearchesOfTheFirstReleaseResumeAndMerge(t *testing.T) {
	text, err := os.ReadFile("testdata/searches/answers.json")
	if err != nil {
		t.Fatal(err)
	}
	var searches []savedSearch
	if err := json.Unmarshal(text, &searches); err != nil {
		t.Fatal(err)
	}
	for _, s := range searches {
		t.Run(s.Name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("testdata/searches")); err != nil {
				t.Fatal(err)
			}
			checkpoint, first, second := s.Name+".checkpoint.json", s.Name+".shard0.json", s.Name+".shard1.json"

			runIn(t, dir, 3, "merge "+checkpoint)
			checkSameAnswer(t, "resumed", runIn(t, dir, 0, s.Command+" --checkpoint "+checkpoint), s.Answer)

			runIn(t, dir, 0, s.Command+" --shard 1/2 --checkpoint "+second)
			checkSameAnswer(t, "merged", runIn(t, dir, 0, "merge "+first+" "+second), s.Answer)
		})
	}
}

// runIn runs a command whose files are in dir, and returns the JSON that it prints.
func runIn(t *testing.T, dir string, wantStatus int, command string) (answer any) {
	t.Helper()
	args := strings.Fields(command + " --json")
	for i, arg := range args {
		if strings.HasSuffix(arg, ".json") || strings.HasSuffix(arg, ".vnnlib") {
			args[i] = filepath.Join(dir, arg)
		}
	}
	var stdout, stderr bytes.Buffer
	if status := cli.Main(args, strings.NewReader(""), &stdout, &stderr); status != wantStatus {
		t.Fatalf("%s: exit status %d, want %d\n%s", command, status, wantStatus, &stderr)
	}
	if err := json.Unmarshal(stdout.Bytes(), &answer); err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return answer
}

// checkSameAnswer checks that got has all that want has. Two enclosures of an extreme, which each
// hold the true one, have to meet, and got's has to be about as narrow.
func checkSameAnswer(t *testing.T, place string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key := range want {
			if key != "proved" && key != "attained" {
				checkSameAnswer(t, place+"."+key, got[key], want[key])
			}
		}
		if want["attained"] == nil {
			return
		}
		const widestGap = 2e-4 // the widest that a question asks for
		lo, hi := enclosure(t, got)
		wantLo, wantHi := enclosure(t, want)
		if lo > wantHi || hi < wantLo || hi-lo > widestGap*max(1, math.Abs(hi)) {
			t.Errorf("%s is in [%v, %v], want [%v, %v]", place, lo, hi, wantLo, wantHi)
		}
	case []any:
		got, _ := got.([]any)
		if len(got) != len(want) {
			t.Fatalf("%s has %d entries, want %d", place, len(got), len(want))
		}
		for i := range want {
			checkSameAnswer(t, fmt.Sprintf("%s[%d]", place, i), got[i], want[i])
		}
	default:
		if got != want {
			t.Errorf("%s is %v, want %v", place, got, want)
		}
	}
}

func enclosure(t *testing.T, bound map[string]any) (lo, hi float64) {
	t.Helper()
	proved, hasProved := bound["proved"].(float64)
	attained, hasAttained := bound["attained"].(float64)
	if !hasProved || !hasAttained {
		t.Fatalf("%v is no bound", bound)
	}
	return min(proved, attained), max(proved, attained)
}
