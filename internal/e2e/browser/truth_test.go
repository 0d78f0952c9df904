package browser

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

func TestWhatIsShownIsTrue(t *testing.T) {
	onPages(t, map[string]func(*tab){
		"old card": oldCardGoes, "digits": digitsAreKept, "flags": flagsStayOnTheirOutput, "zoom": proofFollowsTheZoom,
		"3D": surfaceLeavesOutRows, "sample": sampledScoreSaysSo, "reading": readingIsForOneFile,
	})
}

func oldCardGoes(b *tab) {
	b.click("tab-approximate", "approximate")
	b.untilText("approximation", "proved")
	eval[bool](b, `Object.assign($("formula"), {value: "x*"}).dispatchEvent(new Event("input", {bubbles: true}))`)
	b.until(`!$("approximation").textContent.includes("proved")`)
	for _, c := range [][2]string{{"sinx", "formula-problem"}, {"log(x - 1)", "approximate-problem"}} {
		b.enter("formula", c[0])
		b.until(`$(%q).textContent && !$("approximation").textContent.includes("proved")`, c[1])
	}
	b.ignoreRefusals()
}

func digitsAreKept(b *tab) {
	b.drop("clock.json", exploretest.Clock)
	b.untilText("title", "clock.json")
	b.pointAt(0.5, 0.5)
	b.untilText("readout", "At t")
	formula, at := b.numbersIn("readout", `y0 = #·t -.#`), b.numbersIn("readout", `At t = #, b = # it is #\.`)
	if got := formula[0]*at[0] - formula[1]; math.Abs(got-at[2]) > 0.01 {
		b.Errorf("the formula gives %v in %q", got, b.text("readout"))
	}

	b.enter("pin-3-value", "abc")
	b.until(`$("pin-3-value").title.includes("from 0 to 1")`)
	b.click("tab-prove")
	b.enter("prove-input", "9")
	b.click("prove-increasing")
	b.untilText("proof", "refuted")
	ends := b.numbersIn("proof", `(?s)at last.=.#, t.=.#,.*at last.=.#,`)
	rows := eval[[]string](b, `[...$("proof").querySelectorAll(".actions button[value]")].map((copy) => copy.value)`)
	if ends[0] >= ends[2] || len(rows) != 2 || rows[0] == rows[1] || strings.Count(rows[0], "--at") != 10 {
		b.Errorf("the rows differ from %v to %v, and are copied as %q", ends[0], ends[2], rows)
	}
}

func flagsStayOnTheirOutput(b *tab) {
	b.drop("two.json", `{"layers": [{"A": [[1, 1], [1, -1]], "b": [0, 0]}]}`)
	b.untilText("title", "two.json")
	b.enter("output", "1")
	b.untilText("legend", "y1")
	unmarked := eval[string](b, `$("picture").toDataURL()`)
	b.click("tab-prove", "prove-range")
	b.untilText("proof", "highest")
	b.until(`$("output").value === "0"`)
	b.enter("output", "1")
	b.until(`$("picture").toDataURL() === %q`, unmarked)
}

func proofFollowsTheZoom(b *tab) {
	b.drop("line.json", `{"inputs": [{"name": "x", "range": [-3, 3]}], "layers": [{"A": [[1]], "b": [0]}]}`)
	b.untilText("title", "line.json")
	b.click("zoom-in")
	b.untilText("zoom", "Use as ranges")
	b.click("tab-prove", "cover-slice", "prove-range")
	b.untilText("proof", "highest 2")
	b.click("usual-ranges")
	b.until(`$("side-0-hi").value === "3" && $("usual-ranges").hidden && $("proof").textContent === ""`)
}

func surfaceLeavesOutRows(b *tab) {
	b.drop("sum.json", `{"inputs": [{"name": "a", "range": [0, 1]}, {"name": "b", "range": [0, 1]}], "layers": [{"A": [[1, 1]], "b": [0]}]}`)
	b.untilText("title", "sum.json")
	b.click("mode-surface")
	bare := eval[string](b, `$("picture").toDataURL()`)
	b.drop("beyond.csv", "a,b,y0\n1.1,0.5,1\n0.5,-0.1,1\n")
	b.untilText("subtitle", "2 rows")
	b.until(`$("picture").toDataURL() === %q`, bare)
}

func sampledScoreSaysSo(b *tab) {
	b.drop("line.json", `{"inputs": [{"name": "x", "range": [0, 1]}], "layers": [{"A": [[1]], "b": [0]}]}`)
	b.untilText("title", "line.json")
	b.drop("long.csv", "x,y0\n"+strings.Repeat("0,1\n0.5,1.5\n1,2\n", 2000))
	b.untilText("subtitle", "6,000 rows")
	b.untilText("figures", "Sum of squares5000of 5,000 rows")
}

func readingIsForOneFile(b *tab) {
	var rows strings.Builder
	for i := range 200 {
		fmt.Fprintf(&rows, "%d.5,%d.25\n", i*7%31, i*3%17)
	}
	b.drop("stray.csv", "a,y\n"+rows.String()+"oops,1\n2,err\n")
	b.untilText("message", "“Missing marks”")
	if message := b.text("message"); strings.Contains(message, "--") {
		b.Errorf("the message names a flag: %q", message)
	}
	b.enter("read-missing", "oops, err")
	b.click("read-again")
	b.untilText("title", "stray.csv")
	b.until(`$("read-missing").value === ""`)
	b.ignoreRefusals()
}
