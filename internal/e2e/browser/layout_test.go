package browser

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

var screenshots = flag.String("screenshots", "", "save a picture of every view in this `folder`")

// misfits lists what is wider than its place, and controls that a screen reader could not name.
const misfits = `[
	...[document.documentElement, ...document.querySelectorAll("header, aside, main, .card, .result, button")].filter((e) => e.scrollWidth > e.clientWidth + 1),
	...[...document.querySelectorAll("input, select, button")].filter((e) => e.checkVisibility() && !e.labels.length && !e.ariaLabel && !(e.matches("button") && e.textContent)),
].map((e) => e.cloneNode().outerHTML)`

// inspect checks the view at the narrow widths, and photographs it if that is asked for.
func (b *tab) inspect(name string) {
	b.Helper()
	b.until(`true`)
	// A phone, a laptop at 200%, and a tablet.
	for _, size := range [][2]int64{{390, 844}, {640, 360}, {800, 1100}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		if found := eval[[]string](b, misfits); len(found) > 0 {
			b.Errorf("in the view %q at %d px, these overflow or have no label: %q", name, size[0], found)
		}
	}
	if *screenshots == "" {
		return
	}
	b.must(os.MkdirAll(*screenshots, 0o750))
	for _, size := range [][2]int64{{1280, 800}, {390, 844}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		for range 2 {
			theme := eval[string](b, `($("theme").click(), document.documentElement.dataset.theme)`)
			eval[bool](b, `(document.querySelector("main").scrollTo(0, 0), new Promise((done) => requestAnimationFrame(() => done(true))))`)
			if size[0] > 1000 {
				b.pointAt(0.62, 0.42)
			}
			file := filepath.Join(*screenshots, fmt.Sprintf("%s-%s-%d.png", name, theme, size[0]))
			b.must(os.WriteFile(file, perform(b, chromedp.FullScreenshot(100)), 0o600))
		}
	}
}

func TestLayout(t *testing.T) {
	shared, epochs := startBrowser(t), 3
	if *screenshots != "" {
		epochs = 600
	}
	shared.do(chromedp.EmulateViewport(800, 1100))

	t.Run("examples", func(t *testing.T) {
		b := shared.open(t, explore.Start{})
		b.inspect("open")
		b.click("mode-surface")
		b.inspect("surface")
		b.click("mode-map", "example-spirals")
		b.train(epochs)
		b.inspect("classes")
		b.click("tab-export")
		b.inspect("export")
		b.click("tab-open", "example-wave")
		b.untilText("title", "wave.csv")
		b.train(min(epochs, 30))
		b.inspect("overfit")
		b.click("tab-approximate", "approximate")
		b.untilText("approximation", "proved")
		b.inspect("approximate")
		b.enter("formula", "x*y")
		b.untilText("title", "x*y")
		b.click("color-error")
		b.inspect("approximate-plane")
		b.openLesson(3)
		b.inspect("weights")
		b.openLesson(2)
		b.inspect("neuron")
		b.click("tab-lessons")
		b.inspect("lessons")
	})
	t.Run("table", func(t *testing.T) {
		b := shared.open(t, explore.Start{Table: exploretest.PumpTable(t), TableFile: "pump.csv", Target: "power_w"})
		b.train(min(epochs, 30))
		b.inspect("table")
		b.click("tab-prove", "cover-slice", "prove-range")
		b.untilText("proof", "highest")
		b.inspect("range")
		b.click("prove-decreasing")
		b.untilText("proof", "refuted")
		b.inspect("refuted")
		b.enter("across", "rows")
		b.untilText("ranges", "Plane through rows")
		b.inspect("through-rows")
		b.click("tab-train", "train-by-recipe")
		b.enter("train-trend-0", "increasing")
		b.enter("train-flash", "600")
		b.click("train-play")
		b.untilText("train-outcome", "proved")
		b.inspect("recipe")
	})
	t.Run("report", func(t *testing.T) {
		model, rows := exploretest.FluidClassifier(t)
		shared.visit(t, reportURL(t, explore.Start{Model: model, ModelFile: "fluid.json", Table: rows, TableFile: "pump.csv"})).inspect("report")
	})
}
