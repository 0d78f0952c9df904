package browser

import (
	"context"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

// tab is the explorer in a browser. A step that fails ends the test, and so does a console error.
type tab struct {
	testing.TB
	ctx         context.Context
	downloads   string
	nextMessage func() (chromedp.ConsoleMessage, error, bool)
}

// startBrowser returns a blank tab. Subtests share it through [tab.open], since a new one is slow.
func startBrowser(t testing.TB) *tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH, so the page is not tested")
	}
	if testing.Short() {
		t.Skip("a browser is slow to start")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.StartTimeout(exploretest.Patience), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Each of these would start another process.
		chromedp.Flag("disable-features", "Translate,BackForwardCache,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"))
	b := &tab{TB: t, downloads: t.TempDir()}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(func() { cancel(); release() })
	b.ctx = ctx
	b.must(chromedp.Do(ctx))
	_, err = chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	b.must(err)
	// These would report every request and element, which takes more time than the page itself.
	for _, disable := range []cdp.Command[cdp.Empty, cdp.Empty]{network.Disable, css.Disable, dom.Disable} {
		must(chromedp.Call(ctx, disable, cdp.Empty{}))(t)
	}
	var stop func()
	b.nextMessage, stop = iter.Pull2(chromedp.Console(ctx))
	t.Cleanup(stop)
	b.do(chromedp.EmulateViewport(1200, 720))
	return b
}

// takeFaults returns the console's errors since the last call. A line of its own marks their end.
func (b *tab) takeFaults() (faults []string) {
	const mark = "end of the faults"
	eval[bool](b, `(console.log(%q), true)`, mark)
	for {
		m, err, more := b.nextMessage()
		if b.must(err); !more || m.Text == mark {
			return faults
		}
		if m.Type == chromedp.ConsoleError || m.IsException() {
			faults = append(faults, m.String())
		}
	}
}

// open shows a new server's page. The server outlives the subtest, so that no request is cut short.
func (b *tab) open(t testing.TB, start explore.Start) *tab {
	return b.visit(t, exploretest.Serve(b.TB, explore.New(start).Serve))
}

func (b *tab) visit(t testing.TB, url string) *tab {
	page := b.under(t)
	page.do(chromedp.Navigate(url))
	page.until(`document.body.dataset.ready`)
	return page
}

// under hands the tab to a subtest.
func (b *tab) under(t testing.TB) *tab {
	page := *b
	page.TB = t
	t.Cleanup(func() {
		if faults := page.takeFaults(); faults != nil {
			t.Errorf("the console has errors:\n%s", strings.Join(faults, "\n"))
		}
	})
	return &page
}

func must[T any](value T, err error) func(testing.TB) T { return exploretest.Must(value, err) }

func (b *tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func perform[T any](b *tab, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, exploretest.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	b.must(err)
	return result
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	perform(b, chromedp.Steps(actions...))
}

// eval returns the value of an expression, in which $ finds an element by its id.
func eval[T any](b *tab, format string, args ...any) T {
	b.Helper()
	script := "(async ($) => (" + fmt.Sprintf(format, args...) + "))((id) => document.getElementById(id))"
	return perform(b, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

func (b *tab) text(id string) string {
	b.Helper()
	return eval[string](b, `$(%q)?.textContent ?? ""`, id)
}

func (b *tab) number(id string) float64 {
	b.Helper()
	value, err := strconv.ParseFloat(strings.NewReplacer(",", "", "%", "", "−", "-").Replace(b.text(id)), 64)
	b.must(err)
	return value
}

// until waits for a condition to hold with no redraw under way.
func (b *tab) until(format string, args ...any) {
	b.Helper()
	condition := fmt.Sprintf(format, args...)
	for end := time.Now().Add(exploretest.Patience); !eval[bool](b, `Boolean(%s) && $("stage").ariaBusy !== "true"`, condition); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(end) {
			b.Fatalf("%s never holds. The page reads:\n%s", condition, eval[string](b, `document.body.innerText`))
		}
	}
}

func (b *tab) untilText(id, want string) {
	b.Helper()
	b.until(`$(%q)?.textContent.includes(%q)`, id, want)
}

// placeIn returns the point that lies so far across and down an element, which it scrolls into view.
func (b *tab) placeIn(id string, across, down float64) (x, y float64) {
	b.Helper()
	b.until(`$(%[1]q)?.checkVisibility() && ($(%[1]q).scrollIntoView({block: "nearest"}), true)`, id)
	box := eval[map[string]float64](b, `$(%q).getBoundingClientRect().toJSON()`, id)
	return box["x"] + across*box["width"], box["y"] + down*box["height"]
}

func (b *tab) click(ids ...string) {
	b.Helper()
	for _, id := range ids {
		b.do(chromedp.MouseClickXY(b.placeIn(id, 0.5, 0.5)))
	}
}

func (b *tab) press(id, keys string) {
	b.Helper()
	b.until(`($(%[1]q).focus(), document.activeElement === $(%[1]q))`, id)
	b.do(chromedp.KeyEvent(keys))
}

func (b *tab) pointAt(across, down float64) {
	b.Helper()
	x, y := b.placeIn("plot", across, down)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

// drag moves the mouse between two shares of an element's width, with its button down.
func (b *tab) drag(id string, from, to float64) {
	b.Helper()
	fromX, y := b.placeIn(id, from, 0.5)
	toX, _ := b.placeIn(id, to, 0.5)
	b.do(chromedp.DragAndDropXY(fromX, y, toX, y, 3))
}

// enter gives a field or a menu a value, as if it had been typed or chosen.
func (b *tab) enter(id, value string) {
	b.Helper()
	eval[bool](b, `Object.assign($(%q), {value: %q}).dispatchEvent(new Event("change"))`, id, value)
}

// drop drags a file from outside the browser onto the page.
func (b *tab) drop(name, contents string) {
	b.Helper()
	path := filepath.Join(b.TempDir(), name)
	b.must(os.WriteFile(path, []byte(contents), 0o600))
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 600, Y: 300, Data: data})
		b.must(err)
	}
}

// download clicks a button, and returns the path of the file that the browser saves.
func (b *tab) download(id, name string) string {
	b.Helper()
	b.click(id)
	path := filepath.Join(b.downloads, name)
	exploretest.Eventually(b, name+" is saved", func() bool { info, err := os.Stat(path); return err == nil && info.Size() > 0 })
	return path
}

func (b *tab) openLesson(number int) {
	b.Helper()
	b.click("tab-lessons", fmt.Sprintf("lesson-%d", number))
	b.untilStep(1)
}

func (b *tab) untilStep(step int) {
	b.Helper()
	b.until(`$("lesson").ariaBusy === "false" && $("lesson-step").textContent.startsWith("Step %d ")`, step)
}

// train runs the Train panel to its end.
func (b *tab) train(epochs int) {
	b.Helper()
	b.untilText("train-status", "Epoch 1 of")
	b.enter("train-epochs", strconv.Itoa(epochs))
	b.untilText("train-status", fmt.Sprintf("Epoch 1 of %d,", epochs))
	b.click("train-play")
	const ended = `$("train-play").textContent === "Start" && !/paused/.test($("train-status").textContent)`
	for !eval[bool](b, ended) { // Each frame gets its own patience.
		b.until(`$("train-status").textContent !== %q || %s`, b.text("train-status"), ended)
	}
	b.until(`$("region-count")`) // On a busy machine it comes after the last frame.
}
