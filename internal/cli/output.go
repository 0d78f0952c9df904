package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
)

// printf writes a result to standard output. Main reports a failure.
func (a *app) printf(format string, args ...any) {
	_, err := fmt.Fprintf(a.stdout, format, args...)
	a.writeErr = cmp.Or(a.writeErr, err)
}

// printTable writes rows with their columns lined up.
func (a *app) printTable(rows [][]string) { a.printf("%s", aligned(rows)) }

var trailingSpaces = regexp.MustCompile(` +\n`)

func aligned(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // A Builder never fails.
	}
	_ = w.Flush()
	return trailingSpaces.ReplaceAllString(text.String(), "\n")
}

// report prints result as JSON under --json, and otherwise calls text.
func (a *app) report(result any, text func()) error {
	if !a.json {
		text()
		return nil
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// say writes a line to standard error, where a failure has nowhere to be reported.
// It turns the options that a library's message names into flags.
func (a *app) say(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, wording.WithFlags(fmt.Sprintf(format, args...)))
}

// note is say for what --quiet hides.
func (a *app) note(format string, args ...any) {
	if !a.quiet {
		a.say(format, args...)
	}
}

func (a *app) warn(format string, args ...any) { a.say("warning: "+format, args...) }

// wrote keeps a file that a command writes beside its result, for Main to name at the end.
func (a *app) wrote(path string) { a.written = append(a.written, path) }

type number = numeral.JSON

// progress is a bar on standard error. It shows only on a terminal, and only once a run proves long.
type progress struct {
	app   *app
	began time.Time
	bar   *progressbar.ProgressBar
}

const progressSteps = 1000

func (a *app) progress() *progress {
	if file, ok := a.stderr.(*os.File); !ok || a.quiet || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &progress{app: a, began: time.Now()}
}

// update shows the share of the work that is done, from 0 to 1. Calls must not overlap.
func (p *progress) update(done float64, format string, args ...any) {
	if p == nil || time.Since(p.began) < 200*time.Millisecond {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(progressSteps, progressbar.OptionSetWriter(p.app.stderr),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	p.bar.Describe(fmt.Sprintf(format, args...))
	_ = p.bar.Set(min(int(done*progressSteps), progressSteps-1))
}

// clear takes the bar off the screen. A later update brings it back.
func (p *progress) clear() {
	if p != nil && p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
