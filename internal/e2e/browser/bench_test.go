package browser

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/explore/example"
)

func openLaptop(b *testing.B, start explore.Start) *tab {
	blank := startBrowser(b)
	blank.do(chromedp.EmulateViewport(1360, 860))
	return blank.open(b, start)
}

// pageSeconds is the processor time of the page's own thread, which a busy machine does not stretch.
func pageSeconds(page *tab) float64 {
	metrics := must(chromedp.Call(page.ctx, performance.GetMetrics, cdp.Empty{}))(page).Metrics
	return metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })].Value
}

// reportTimes runs a step that times itself in the page, and reports milliseconds for each of its frames.
func reportTimes(b *testing.B, page *tab, frames float64, step func(i int) float64) {
	must(chromedp.Call(page.ctx, performance.Enable, performance.EnableParams{}))(b)
	var times []float64
	before := pageSeconds(page)
	for b.Loop() {
		times = append(times, step(len(times))/frames)
	}
	b.ReportMetric(1000*(pageSeconds(page)-before)/frames/float64(len(times)), "page-cpu-ms")
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0], "least-ms")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*9/10], "p90-ms")
}

// BenchmarkSlider times a 2-16-16-1 network from a slider's event, through the server, to the canvas's new pixels.
func BenchmarkSlider(b *testing.B) {
	page := openLaptop(b, explore.Start{})
	page.click("tab-weights")
	page.untilText("subtitle", "2-16-16-1")
	reportTimes(b, page, 1, func(i int) float64 {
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

// BenchmarkPan times the frames of a drag over at least 20,000 polygons. A 60 Hz screen allows no less than 16.7 ms.
func BenchmarkPan(b *testing.B) {
	model := must(example.Random(1, 100, 100, 100))(b)
	for _, mode := range []string{"map", "surface"} {
		b.Run(mode, func(b *testing.B) {
			page := openLaptop(b, explore.Start{Model: model, ModelFile: "large.json"})
			regions := page.number("region-count")
			if regions < 20_000 {
				b.Fatalf("there are only %v polygons", regions)
			}
			page.click("mode-" + mode)
			x, y := page.placeIn("plot", 0.5, 0.5)
			page.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, x, y, chromedp.ButtonLeft))
			const frames = 30
			reportTimes(b, page, frames, func(int) float64 {
				return eval[float64](page, `(async () => {
					const began = performance.now();
					for (let i = 1; i <= %[3]d; i++) {
						$("plot").dispatchEvent(new PointerEvent("pointermove", {pointerId: 1, buttons: 1, clientX: %[1]v + i, clientY: %[2]v}));
						await new Promise(requestAnimationFrame);
					}
					return performance.now() - began;
				})()`, x, y, frames)
			})
			if mode == "map" {
				page.untilText("zoom", "Use as ranges") // It has moved.
			}
			b.ReportMetric(regions, "regions")
		})
	}
}
