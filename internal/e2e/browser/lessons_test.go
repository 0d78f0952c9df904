package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/plica-nn/plica/internal/explore"
)

// slide moves a slider as far toward a value as it goes.
func (b *tab) slide(id string, value float64) {
	b.Helper()
	b.until(`$(%q)`, id)
	eval[bool](b, `Object.assign($(%q), {value: %v}).dispatchEvent(new Event("input"))`, id, value)
	b.until(`true`)
}

// slides moves the sliders of some parameters, which are given as a place and then a value.
func slides(pairs ...float64) func(*tab) {
	return func(b *tab) {
		for i := 0; i < len(pairs); i += 2 {
			b.slide(fmt.Sprint("weight-", pairs[i]), pairs[i+1])
		}
	}
}

func aims(value float64) func(*tab) { return func(b *tab) { b.slide("aim", value) } }

func plays(b *tab) { b.click("train-play") }

func sweeps(b *tab) {
	for step := range 60 {
		b.pointAt(float64(step)/60, 0.5)
	}
}

func TestEachStepOfEachLessonCanBeDone(t *testing.T) {
	type step struct {
		do      func(*tab)
		regions float64 // as its text states
		chart   string  // that its text points at
	}
	turns := func(b *tab) { b.drag("plot", 0.4, 0.6) }
	zooms := func(b *tab) { b.press("plot", "+") }
	lessons := [][]step{
		{{do: slides(0, 0.7, 1, 0.4)}, {do: plays, chart: "loss"}},
		{{do: slides(2, -0.5)}, {do: slides(2, -0.5)}, {do: sweeps}},
		{{slides(3, 0.7), 4, "weighted"}, {do: plays}},
		{{do: slides(9, 1)}, {do: slides(0, -0.5)}, {do: slides(1, 15)}},
		{{do: slides(5, -0.6)}},
		{{slides(6, 0.2, 7, 0.2, 8, 0.2), 7, ""}, {do: turns}},
		{{slides(10, -1), 16, ""}, {zooms, 46, ""}, {slides(5, 1.5), 6, ""}},
		{{do: sweeps}, {sweeps, 4, ""}, {slides(18, -1), 12, ""}, {slides(0, 0.5), 36, ""}},
		{{do: plays}, {do: plays, chart: "hidden"}},
		{{do: aims(40), chart: "error"}, {do: aims(56), chart: "error"}, {do: aims(-2.2), chart: "error"}},
	}
	shared := startBrowser(t)
	shared.do(chromedp.EmulateViewport(1366, 657))
	b := shared.open(t, explore.Start{})
	for lesson, steps := range lessons {
		b.openLesson(1 + lesson)
		for i, s := range steps {
			if i > 0 {
				b.click("lesson-next")
				b.untilStep(1 + i)
			}
			where := fmt.Sprintf("lesson %d, step %d of %d", 1+lesson, 1+i, len(steps))
			if b.text("lesson-done") != "" || int(b.numbersIn("lesson-step", "of #")[0]) != len(steps) {
				t.Errorf("%s opens as %q", where, b.text("lesson"))
			}
			if s.regions > 0 && b.number("region-count") != s.regions {
				t.Errorf("%s shows %s regions, and says %v", where, b.text("region-count"), s.regions)
			}
			if lesson == 9 && b.numbersIn("approximation", `≤.#`)[0] > 0.8 {
				t.Errorf("%s opens on a network that is no better than a flat line: %s", where, b.text("approximation"))
			}
			s.do(b)
			b.untilText("lesson-done", "Done")
			if s.chart != "" && !eval[bool](b, `$("chart-%s").getBoundingClientRect().bottom + document.querySelector("main").scrollTop <= innerHeight`, s.chart) {
				t.Errorf("%s has its chart below the fold", where)
			}
			if problem := eval[string](b, `($("message").hidden ? "" : $("message").textContent) + $("approximate-problem").textContent`); problem != "" {
				t.Errorf("%s says: %s", where, problem)
			}
		}
	}
	if eval[bool](b, `Boolean($("lesson-next"))`) {
		t.Error("there is a lesson that was not opened")
	}
}
