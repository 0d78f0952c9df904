package browser

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/explore/example"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/modelfile"
)

func TestPage(t *testing.T) {
	shared := startBrowser(t)
	// Loading the page takes longer than most of these, so they share it, and each opens what it needs.
	page := shared.open(t, explore.Start{})
	for _, test := range []struct {
		name string
		run  func(*tab)
	}{
		{"raster", checkRaster}, {"keyboard", useKeyboard}, {"bad file", dropBadFile}, {"table to ONNX", tableToONNX}, {"slider", moveSlider},
		{"formula", approximateFormula}, {"proofs", proveOnPage}, {"pan", panManyPolygons}, {"names stay text", dropMarkup},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(page.under(t)) })
	}
	t.Run("report", func(t *testing.T) {
		b := shared.visit(t, reportURL(t, explore.Start{Model: exploretest.Example(t, "seven"), ModelFile: markup + ".json"}))
		b.pointAt(0.5, 0.5)
		b.untilText("readout", " of 7")
		b.untilText("panel-report", "proved")
		if title := eval[string](b, `document.title`); title != markup+".json" {
			t.Errorf("the title is %q", title)
		}
		if fetched := eval[[]string](b, `performance.getEntriesByType("resource").map((e) => e.name).filter((name) => !name.startsWith("data:"))`); len(fetched) > 0 {
			t.Errorf("the report fetches %q", fetched)
		}
	})
}

func reportURL(t testing.TB, start explore.Start) string {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, must(explore.Report(t.Context(), start, explore.ReportOptions{ProofTime: exploretest.Patience}))(t), 0o600); err != nil {
		t.Fatal(err)
	}
	return "file://" + path
}

// numbersIn returns what a pattern's groups match in an element's text.
func (b *tab) numbersIn(id, pattern string) (numbers []float64) {
	b.Helper()
	text := strings.ReplaceAll(b.text(id), "−", "-")
	match := regexp.MustCompile(strings.ReplaceAll(pattern, "#", `(-?\d+(?:\.\d+)?(?:e-?\d+)?)`)).FindStringSubmatch(text)
	if match == nil {
		b.Fatalf("%q does not match %q", text, pattern)
	}
	for _, group := range match[1:] {
		numbers = append(numbers, must(strconv.ParseFloat(group, 64))(b))
	}
	return numbers
}

func tableToONNX(b *tab) {
	csv := "across;up;height\n"
	for i := range 400 {
		x, y := float64(i%20)/10-1, float64(i/20)/10-1
		csv += strings.ReplaceAll(fmt.Sprintf("%.1f;%.1f;%.2f\n", x, y, math.Abs(x)+y*y), ".", ",")
	}
	b.click("tab-open", "example-random") // The table would go beside a model that it suits.
	b.drop("bowl.csv", csv)
	b.untilText("train-status", "Epoch 1 of")
	b.click("train-step")
	b.untilText("train-status", "Epoch 2 of 600, paused")
	before := b.number("held-score")
	b.click("train-play")
	b.until(`/Epoch \d\d/.test($("train-status").textContent)`)
	b.click("train-play")
	b.untilText("train-play", "Resume")
	b.click("train-restart")
	b.train(15)
	if after := b.number("held-score"); after >= before/2 || b.number("score") <= 0 || b.number("region-count") < 20 {
		b.Errorf("the held-out error went from %v to %v, and the figures read %q", before, after, b.text("figures"))
	}

	b.pointAt(0.7, 0.4)
	b.untilText("readout", "height = ")
	shown := b.numbersIn("readout", `At across = #, up = # it is #\.`)
	if lit, active := eval[int](b, `$("diagram").querySelectorAll("circle.on").length`), strings.Count(b.text("pattern"), "1"); lit != active || lit == 0 {
		b.Errorf("%d units are lit for the pattern %s", lit, b.text("pattern"))
	}

	b.click("tab-export")
	path := b.download("save-model-onnx", "model.onnx")
	model := must(modelfile.Load(path, nil))(b)
	// The page shows four digits of each number.
	if got := modeltest.Predict(b, model, shown[0], shown[1])[0]; math.Abs(got-shown[2]) > 1e-3 {
		b.Errorf("the ONNX gives %v where the page shows %v", got, shown)
	}
	b.drop("again.onnx", string(must(os.ReadFile(path))(b)))
	b.untilText("title", "again.onnx")
	b.untilText("subtitle", "400 rows")
}

func moveSlider(b *tab) {
	b.click("tab-open", "example-ten")
	b.untilText("title", "Ten parameters")
	b.click("tab-weights")
	picture, squares := eval[string](b, `$("picture").toDataURL()`), b.text("squares")
	const outputBias = "weight-9"
	b.drag(outputBias, 0.56, 0.9)
	b.until(`Math.abs($("%[1]s-value").value - $(%[1]q).value) < 0.01 && $(%[1]q).value > 1`, outputBias)

	bias := must(strconv.ParseFloat(eval[string](b, `$("%s-value").value`, outputBias), 64))(b)
	ten := exploretest.Example(b, "ten")
	parameters := must(plica.Flatten(ten))(b)
	parameters[9] = bias
	model, rows, want := must(plica.Restore(ten, parameters))(b), must(example.Find("ten"))(b).Table(), 0.0
	for i, x := range rows.Columns[0].Values {
		miss := modeltest.Predict(b, model, x)[0] - rows.Columns[1].Values[i]
		want += miss * miss
	}
	if got := b.number("squares"); math.Abs(got-want) > 0.01*want || eval[string](b, `$("picture").toDataURL()`) == picture {
		b.Errorf("the sum of squares is %v, want %v and a new picture", got, want)
	}
	if charts := eval[int](b, `document.querySelectorAll("#chart-pre, #chart-post, #chart-weighted").length`); charts != 3 {
		b.Errorf("%d of the three panels are there", charts)
	}
	b.click("undo-edits")
	b.untilText("squares", squares)
}

func approximateFormula(b *tab) {
	b.click("tab-approximate")
	b.enter("formula", "sqrt(x")
	b.until(`$("formula-problem").textContent`)
	b.takeFaults() // The browser logs the refusal.
	b.enter("formula", "cos(x)")
	b.untilText("title", "cos(x)")
	const outcome = `(?s)proved.*≤.#.*with # units`
	loose := b.numbersIn("approximation", outcome)
	b.drag("aim", 0.6, 0.4)
	b.until(`$("approximation").textContent.match(/≤.([\d.]+)/)[1] <= $("aim").ariaValueText.slice(4) && $("aim").value < -2`)
	if tight := b.numbersIn("approximation", outcome); loose[0] > 0.05 || tight[0] > 0.01 || tight[1] <= loose[1] {
		b.Errorf("the bound and the units went from %v to %v", loose, tight)
	}
	b.until(`$("chart-error") && $("legend").textContent.includes("error band")`)
}

func proveOnPage(b *tab) {
	b.drop("vee.json", `{"layers": [{"A": [[1], [-1]], "b": [0, 0], "activation": "relu"}, {"A": [[2, 1]], "b": [0]}]}`)
	b.untilText("title", "vee.json")
	b.click("tab-weights")
	b.until(`$("weight-0")?.ariaLabel === "layer 1, h1_0, x0" && $("weight-5")?.ariaLabel === "layer 2, y0, h1_1"`)
	b.click("tab-prove")
	unmarked := eval[string](b, `$("picture").toDataURL()`)
	b.click("prove-range")
	b.untilText("proof", "highest 2")
	if ends := b.numbersIn("proof", `proved# ≤ y0 ≤ #`); ends[0] > 0 || ends[0] < -1e-4 || ends[1] < 2 || ends[1] > 2.0001 {
		b.Errorf("the range is %v, want 0 to 2", ends)
	}
	b.until(`$("picture").toDataURL() !== %q`, unmarked)
	b.click("prove-increasing")
	b.untilText("proof", "refuted")
	b.enter("side-0-lo", "0")
	b.until(`$("proof").textContent === ""`) // It was about another box.
	b.click("prove-increasing")
	b.untilText("proof", "provedy0 never falls as x0 rises")
}

func dropBadFile(b *tab) {
	before := b.text("title") + b.text("figures")
	for name, contents := range map[string]string{"cut.json": `{"layers": [{"A": [[1]`, "noise.onnx": "\x00\x01\x02", "ragged.csv": "a,b\n1,2\n3,4,5\n6,7\n"} {
		b.drop(name, contents)
		b.until(`!$("message").hidden && $("message").textContent.includes(%q)`, name)
		if after := b.text("title") + b.text("figures"); after != before {
			b.Errorf("after %s the page shows %q, and not %q", name, after, before)
		}
	}
	b.click("tab-prove", "prove-range")
	b.untilText("proof", "proved")
	if faults := slices.DeleteFunc(b.takeFaults(), func(fault string) bool { return strings.Contains(fault, "400") }); len(faults) > 0 {
		b.Errorf("the console has more than the refusals: %q", faults)
	}
}

const markup = `<img class=planted src=x>`

func dropMarkup(b *tab) {
	csv := fmt.Sprintf("%[1]s1,%[1]s2,%[1]s3\n", markup)
	for i := range 40 {
		csv += fmt.Sprintf("%d,%s%d,%[2]s%[4]d\n", i*7%11, markup, i%3, i%2)
	}
	b.drop("marked.csv", csv)
	b.untilText("title", "marked.csv")
	b.pointAt(0.5, 0.5)
	b.click("tab-weights", "tab-export", "tab-prove", "cover-slice", "prove-range")
	b.untilText("proof", "highest")
	b.untilText("ranges", markup+"1")
	if planted := eval[int](b, `document.querySelectorAll(".planted").length`); planted > 0 {
		b.Errorf("%d names became elements", planted)
	}
}

func useKeyboard(b *tab) {
	b.press("tab-open", kb.ArrowRight+kb.ArrowRight+kb.Enter)
	b.until(`!$("panel-weights").hidden`)
	b.press("weight-0", kb.ArrowRight)
	b.untilText("title", "edited")
	b.press("plot", kb.ArrowUp)
	b.untilText("readout", "z = ")
	all := b.number("region-count")
	b.press("plot", "++")
	b.click("adopt-window")
	b.until(`$("region-count").textContent < %v`, all)
}

// panManyPolygons checks that a moving map, which is only slid, is drawn in full once it rests.
func panManyPolygons(b *tab) {
	model := must(example.Random(1, 50, 50))(b)
	b.drop("many.json", string(must(modelfile.Encode("many.json", model, nil))(b)[0].Data))
	b.untilText("title", "many.json")
	if count := b.number("region-count"); count <= 2000 {
		b.Fatalf("%v polygons are drawn in full for each frame", count)
	}
	home := eval[string](b, `$("picture").toDataURL()`)
	b.click("zoom-in")
	b.drag("plot", 0.5, 0.6)
	b.untilText("zoom", "Use as ranges")
	// Two changes of theme draw the same window afresh.
	b.until(`((before) => ($("theme").click(), $("theme").click(), before === $("picture").toDataURL()))(
		await new Promise((done) => ($("zoom-in").click(), $("zoom-out").click(), setTimeout(() => done($("picture").toDataURL()), 400))))`)
	b.click("zoom-reset")
	b.until(`$("picture").toDataURL() === %q`, home)
}

// checkRaster holds the polygon that the page picks against the model's own pattern at that point.
func checkRaster(b *tab) {
	net, sure := exploretest.Example(b, "random").Network(), 0
	for i := range 16 {
		b.pointAt(0.2+0.2*float64(i%4), 0.15+0.2*float64(i/4))
		b.until(`$("pattern") && await new Promise((done) => requestAnimationFrame(() => done(true)))`)
		at, seen := b.numbersIn("readout", `At x = #, y = #`), map[string]bool{}
		const pixel = 0.005
		for _, corner := range [][2]float64{{-pixel, -pixel}, {-pixel, pixel}, {pixel, -pixel}, {pixel, pixel}} {
			seen[exploretest.PatternAt(b, net, at[0]+corner[0], at[1]+corner[1])] = true
		}
		if len(seen) > 1 {
			continue // A wall runs through this pixel.
		}
		if sure++; !seen[strings.ReplaceAll(b.text("pattern"), " ", "")] {
			b.Errorf("at %v the page shows the pattern %s, want %v", at, b.text("pattern"), seen)
		}
	}
	if sure < 8 {
		b.Errorf("only %d points lie clear of the walls", sure)
	}
}
