package explore

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/plica-nn/plica"
)

func openLaptop(b *testing.B, start Start) *tab {
	blank := startBrowser(b)
	blank.do(chromedp.EmulateViewport(1360, 860))
	return blank.open(b, start)
}

// reportTimes runs a step that times itself in the page, in milliseconds.
func reportTimes(b *testing.B, step func(i int) float64) {
	var times []float64
	for b.Loop() {
		times = append(times, step(len(times)))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0], "least-ms")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*9/10], "p90-ms")
}

// BenchmarkSlider times a 2-16-16-1 network from a slider's event, through the server, to the canvas's new pixels.
func BenchmarkSlider(b *testing.B) {
	page := openLaptop(b, Start{})
	page.click("tab-weights")
	page.untilText("subtitle", "2-16-16-1")
	reportTimes(b, func(i int) float64 {
		return eval[float64](page, `new Promise((done) => requestAnimationFrame(() => setTimeout(() => {
			const began = performance.now();
			new MutationObserver((_, watch) => {
				watch.disconnect();
				createImageBitmap($("picture")).then(() => done(performance.now() - began));
			}).observe($("figures"), {childList: true});
			Object.assign($("weight-0"), {value: %d / 20 - 1}).dispatchEvent(new Event("input"));
		})))`, i%40)
	})
	b.ReportMetric(page.number("region-count"), "regions")
}

// BenchmarkPan times the drawing of one frame of a drag, with all of at least 20,000 polygons in view.
func BenchmarkPan(b *testing.B) {
	model := must(onSquare.model(plica.NewRandom([]int{2, 100, 100, 100, 1}, plica.ReLU, 1)))(b)
	for _, mode := range []string{"map", "surface"} {
		b.Run(mode, func(b *testing.B) {
			page := openLaptop(b, Start{Model: model, ModelFile: "large.json"})
			regions := page.number("region-count")
			if regions < 20_000 {
				b.Fatalf("there are only %v polygons", regions)
			}
			page.click("mode-" + mode)
			x, y := page.placeIn("plot", 0.5, 0.5)
			page.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft))
			reportTimes(b, func(i int) float64 {
				return eval[float64](page, `new Promise((done) => {
					let began = 0;
					requestAnimationFrame(() => (began = performance.now()));
					$("plot").dispatchEvent(new PointerEvent("pointermove", {pointerId: 1, buttons: 1, clientX: %v, clientY: %v}));
					requestAnimationFrame(() => createImageBitmap($("picture")).then(() => done(performance.now() - began)));
				})`, x+float64(1+i%20), y)
			})
			if mode == "map" {
				page.untilText("zoom", "Use as ranges") // It has moved.
			}
			b.ReportMetric(regions, "regions")
		})
	}
}
