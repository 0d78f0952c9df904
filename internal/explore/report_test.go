package explore

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/explore/example"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

func fluidClassifier(t testing.TB) Start {
	model, rows := exploretest.FluidClassifier(t)
	return Start{Model: model, ModelFile: "/home/sender/fluid.json", Table: rows, TableFile: "/home/sender/pump.csv"}
}

// answersIn returns the JSON that is built into a report.
func answersIn(t *testing.T, start Start, options ReportOptions) string {
	options.ProofTime = exploretest.Patience
	page := must(Report(t.Context(), start, options))(t)
	packed := regexp.MustCompile(`id="report">([^<]*)`).FindSubmatch(page)[1]
	reader := must(gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(packed))))(t)
	return string(must(io.ReadAll(reader))(t)) + string(page)
}

func TestAReportIsForAReviewer(t *testing.T) {
	start := fluidClassifier(t)
	answers := answersIn(t, start, ReportOptions{})
	for _, want := range []string{
		start.Model.Provenance().Data, "Held-out scores", "Came true", `"affected":"p_oil"`, `{"column":"rpm"`,
		`"verdict":"proved","statement":"p_oil never falls as power_w rises"`,
	} {
		if !strings.Contains(answers, want) {
			t.Errorf("it lacks %q", want)
		}
	}
	if first := regexp.MustCompile(`"title":"[^"]* against`).FindString(answers); !strings.Contains(first, "oil") {
		t.Errorf("the first plot is %s, and not of the class that the requirement is about", first)
	}
	if strings.Contains(answers, "sender") {
		t.Error("it names the sender's folder")
	}
	rows := regexp.MustCompile(`"(points|targets|hidden|truth|predicted)":\{"f64":"[^"]`)
	if rows.MatchString(answers) || !rows.MatchString(answersIn(t, start, ReportOptions{Rows: true})) {
		t.Error("it has to hold rows when it is asked to, and only then")
	}
}

func TestAReportOnTheWrongTableIsRefused(t *testing.T) {
	start := fluidClassifier(t)
	start.Table = must(example.Find("ten"))(t).Table()
	if _, err := Report(t.Context(), start, ReportOptions{ProofTime: exploretest.Patience}); err == nil || !strings.Contains(err.Error(), "does not suit") {
		t.Errorf("got %v", err)
	}
}
