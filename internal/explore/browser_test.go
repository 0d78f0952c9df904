package explore

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// patience only keeps a broken test from hanging, so it is far above what a loaded machine needs.
const patience = 2 * time.Minute

// tab is the explorer in a browser. A step that fails ends the test, and so does a console error.
type tab struct {
	testing.TB
	ctx       context.Context
	downloads string

	mu     *sync.Mutex
	faults *[]string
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
		chromedp.ExecPath(path), chromedp.StartTimeout(patience), chromedp.DisableGPU, chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Each of these would start another process.
		chromedp.Flag("disable-features", "Translate,BackForwardCache,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"))
	b := &tab{TB: t, downloads: t.TempDir(), mu: new(sync.Mutex), faults: new([]string)}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(func() { cancel(); release() })
	b.ctx = ctx
	b.must(chromedp.Do(ctx))
	_, err = chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	b.must(err)
	go b.keepFaults(chromedp.Console(ctx))
	b.do(chromedp.EmulateViewport(1200, 720))
	return b
}

func (b *tab) keepFaults(messages func(func(chromedp.ConsoleMessage, error) bool)) {
	for m, err := range messages {
		if err != nil {
			return
		}
		if m.Type == chromedp.ConsoleError || m.IsException() {
			b.mu.Lock()
			*b.faults = append(*b.faults, m.String())
			b.mu.Unlock()
		}
	}
}

func (b *tab) takeFaults() (faults []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, *b.faults = *b.faults, nil
	return faults
}

// open shows a new server's page. The server outlives the subtest, so that no request is cut short.
func (b *tab) open(t testing.TB, start Start) *tab { return b.visit(t, serve(b.TB, start).url) }

func (b *tab) visit(t testing.TB, url string) *tab {
	page := *b
	page.TB = t
	t.Cleanup(func() {
		if faults := page.takeFaults(); faults != nil {
			t.Errorf("the console has errors:\n%s", strings.Join(faults, "\n"))
		}
	})
	page.do(chromedp.Navigate(url))
	page.until(`document.body.dataset.ready`)
	return &page
}

func (b *tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func perform[T any](b *tab, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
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
	for end := time.Now().Add(patience); !eval[bool](b, `Boolean(%s) && !document.body.classList.contains("busy")`, condition); time.Sleep(20 * time.Millisecond) {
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
	b.until(`$(%q)?.checkVisibility()`, id)
	box := eval[[4]float64](b, `[$(%[1]q).scrollIntoView({block: "nearest"}), $(%[1]q).getBoundingClientRect()].slice(1).flatMap((r) => [r.x, r.y, r.width, r.height])`, id)
	return box[0] + across*box[2], box[1] + down*box[3]
}

func (b *tab) click(ids ...string) {
	b.Helper()
	for _, id := range ids {
		b.do(chromedp.MouseClickXY(b.placeIn(id, 0.5, 0.5)))
	}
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
	eventually(b, name+" is saved", func() bool { info, err := os.Stat(path); return err == nil && info.Size() > 0 })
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
	b.until(`$("train-play").textContent === "Start" && !/paused/.test($("train-status").textContent)`)
}
