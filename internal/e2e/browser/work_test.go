package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

// onPages runs each test on a page and a server of its own.
func onPages(t *testing.T, tests map[string]func(*tab)) {
	shared := startBrowser(t)
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(shared.open(t, explore.Start{})) })
	}
}

func TestWorkIsKept(t *testing.T) {
	onPages(t, map[string]func(*tab){
		"reload": reloadKeepsWork, "finished": finishedRunStays, "tables": tablesGoBesideTheModel, "refusals": refusalsChangeNothing,
		"focus": focusIsKept, "refit": refutationOffersAFit,
	})
}

func (b *tab) reload() {
	b.Helper()
	eval[bool](b, `delete document.body.dataset.ready`)
	b.do(chromedp.Reload())
	b.until(`document.body.dataset.ready`)
}

// stepTo trains the hills a little, and returns the figures.
func (b *tab) stepTo(epoch int) string {
	b.Helper()
	b.click("tab-open", "example-hills")
	for reached := 1; reached < epoch; reached++ {
		b.untilText("train-status", fmt.Sprintf("Epoch %d of", reached))
		b.click("train-step")
	}
	b.untilText("train-status", fmt.Sprintf("Epoch %d of", epoch))
	return b.text("figures")
}

// ignoreRefusals forgets what the browser logs of requests that were refused.
func (b *tab) ignoreRefusals() {
	b.Helper()
	for _, fault := range b.takeFaults() {
		if !strings.Contains(fault, "400") {
			b.Errorf("the console has %q", fault)
		}
	}
}

func reloadKeepsWork(b *tab) {
	figures := b.stepTo(3)
	b.click("theme")
	theme := b.text("theme")
	b.reload()
	b.untilText("figures", figures)
	b.untilText("theme", theme)
	b.click("train-step")
	b.untilText("train-status", "Epoch 4 of")

	b.click("tab-weights")
	b.enter("weight-0-value", "0.625")
	b.untilText("title", "edited")
	b.until(`$("weight-0").value === "0.625"`)
	b.reload()
	b.until(`$("weight-0-value")?.value === "0.625"`)
	b.click("back", "tab-train")
	b.untilText("train-status", "Epoch 4 of")
}

func finishedRunStays(b *tab) {
	b.click("example-hills")
	b.train(4)
	figures := b.text("figures")
	b.click("train-step", "train-play")
	b.untilText("train-status", "Epoch 4 of 4, finished")
	b.click("train-restart")
	b.untilText("train-status", "Epoch 1 of 4")
	b.click("back")
	b.untilText("figures", figures)
}

func tablesGoBesideTheModel(b *tab) {
	b.stepTo(2)
	b.click("tab-weights")
	b.enter("weight-0-value", "0.625")
	b.untilText("title", "edited")
	b.drop("test.csv", "x,y,height\n0,0,0\n1,0,0.7\n0,1,0.4\n")
	b.untilText("subtitle", "3 rows")
	b.until(`$("weight-0-value").value === "0.625"`)

	b.drop("other.csv", "p,q\n"+strings.Repeat("1,2\n2,3\n3,5\n", 9))
	b.untilText("title", "other.csv")
	b.click("back")
	b.untilText("title", "edited")
}

func refusalsChangeNothing(b *tab) {
	figures := b.stepTo(3)
	for name, c := range map[string][2]string{
		"list.txt":  {"milk\neggs\nbread\n", "no table"},
		"mail.txt":  {"Hi Ann,\nsee you at 5, ok?\nBest,\nBob,\n", "mail.txt"},
		"photo.png": {"\x89PNG\r\n\x1a\n", "it is an image"},
	} {
		b.drop(name, c[0])
		b.untilText("message", c[1])
	}
	b.click("tab-train")
	b.enter("train-rate", "0,5")
	b.until(`$("train-rate").title.includes("such as 0.5")`)
	b.enter("train-least", "1e99")
	b.enter("train-most", "0")
	b.until(`!$("message").hidden && $("train-most").value === ""`)
	if got := b.text("figures"); got != figures {
		b.Errorf("the figures were %q, and are %q", figures, got)
	}
	b.click("train-step")
	b.untilText("train-status", "Epoch 4 of")
	b.ignoreRefusals()
}

func TestAHeldKeyStartsFewRuns(t *testing.T) {
	runs := watchRuns(t)
	b := startBrowser(t).visit(t, runs.url)
	figures := b.stepTo(2)
	b.press("train-seed", strings.Repeat(kb.ArrowUp, 40))
	b.until(`$("train-seed").value === "41" && $("train-status").textContent.startsWith("Epoch 1 ")`)
	exploretest.Eventually(b, "only the first and the last run are left", func() bool { return runs.live() == 2 })
	b.click("back")
	b.untilText("figures", figures)
	b.until(`$("train-seed").value === "1"`)
}

func focusIsKept(b *tab) {
	b.drop("cut.json", "{")
	b.until(`$("dismiss")`)
	for _, ids := range [][]string{
		{"dismiss"}, {"example-hills"}, {"tab-approximate", "approximate"}, {"zoom-in", "adopt-window"}, {"tab-lessons", "lesson-1", "lesson-close"},
	} {
		for _, id := range ids {
			b.until(`$(%q)?.checkVisibility()`, id)
			b.press(id, kb.Enter)
		}
		b.until(`!$(%q)?.checkVisibility()`, ids[len(ids)-1])
		b.until(`document.activeElement !== document.body && document.activeElement.checkVisibility()`)
	}
	b.ignoreRefusals()
}

func refutationOffersAFit(b *tab) {
	b.click("example-hills")
	b.train(5)
	b.click("tab-prove", "prove-decreasing")
	b.untilText("proof", "refuted")
	b.click("refit")
	b.untilText("train-status", "Epoch 5 of 5, finished")
	b.untilText("train-outcome", "provedheight never rises as x rises")
	b.click("tab-export")
	b.download("save-requirements-cert", "requirements.cert")
	b.download("save-model_fixed-c", "model_fixed.c")
	b.untilText("export-notes", "never rises as x rises holds exactly")
}
