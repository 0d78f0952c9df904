package cli_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/cli"
)

// wideTable is synthetic. Only its last input matters.
func wideTable(inputs int) io.Reader {
	var text strings.Builder
	for j := range inputs {
		fmt.Fprintf(&text, "c%d,", j)
	}
	text.WriteString("y\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		last := 0.0
		for range inputs {
			last = random.Float64()
			fmt.Fprintf(&text, "%.4f,", last)
		}
		fmt.Fprintf(&text, "%.4f\n", last*last)
	}
	return strings.NewReader(text.String())
}

func TestAFitTakesOneScreenAndShowsTheColumnsThatMatter(t *testing.T) {
	for _, test := range []struct {
		data, flags, shows string
		stdin              io.Reader
	}{
		{"../../examples/pump.csv", "--target power_w --increasing rpm --output-range 0:6000 --flash 1KB --fixed 16", "\nfluid ", nil},
		{"-", "--target y --hidden 8", "\nc59 ", wideTable(60)},
		{"-", "--target y --increasing c59 --flash 2KB", "\nc59 ", wideTable(60)},
	} {
		var screen strings.Builder
		args := []string{"fit", test.data, "--epochs", "40", "-o", filepath.Join(t.TempDir(), "m.json")}
		status := cli.Main(append(args, strings.Fields(test.flags)...), test.stdin, &screen, &screen)
		if text := screen.String(); status != 0 || strings.Count(text, "\n") > 24 || !strings.Contains(text, test.shows) {
			t.Errorf("fit %s ended with status %d, and printed:\n%s", test.flags, status, text)
		}
	}
}
