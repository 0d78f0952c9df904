package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"
)

// svgTexts returns each piece of text in a figure, which must be well-formed XML.
func svgTexts(t *testing.T, f *Figure) []string {
	t.Helper()
	var file bytes.Buffer
	if err := f.Write(&file, SVG); err != nil {
		t.Fatal(err)
	}
	var texts []string
	for decoder := xml.NewDecoder(&file); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(data)) > 0 {
			texts = append(texts, string(data))
		}
	}
}

func wantTexts(t *testing.T, f *Figure, want ...string) {
	t.Helper()
	texts := svgTexts(t, f)
	for _, text := range want {
		if !slices.Contains(texts, text) {
			t.Errorf("the figure lacks %q; it has %q", text, texts)
		}
	}
}

func TestExtensionChoosesFormat(t *testing.T) {
	f := Confusion([]string{"Größe", "Δ 水"}, [][]int{{3, 1}, {0, 4}})
	for name, start := range map[string]string{"a.svg": "<?xml", "a.PNG": "\x89PNG", "a.pdf": "%PDF"} {
		path := filepath.Join(t.TempDir(), name)
		if err := f.Save(path); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(path)
		if err != nil || !bytes.HasPrefix(data, []byte(start)) {
			t.Errorf("%s begins %.8q (%v), want %q", name, data, err, start)
		}
		if name == "a.PNG" {
			size, err := png.DecodeConfig(bytes.NewReader(data))
			if err != nil || math.Abs(float64(size.Width)-f.Width.Dots(pngDPI)) > 1 {
				t.Errorf("the PNG is %d wide (%v), want %v", size.Width, err, f.Width.Dots(pngDPI))
			}
		}
	}
	for _, path := range []string{"a.jpg", "a", filepath.Join(t.TempDir(), "absent", "a.svg")} {
		if err := f.Save(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("Save(%q) = %v", path, err)
		}
	}
}

func TestFailedDrawingKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.svg")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := New(50, 50, func(draw.Canvas) { plot.LogScale{}.Normalize(0, 1, 0) }).Save(path)
	if data, _ := os.ReadFile(path); err == nil || string(data) != "old" {
		t.Errorf("Save returned %v and left %q", err, data)
	}
}

func TestNamesStayText(t *testing.T) {
	ones := []float64{1, 2}
	wantTexts(t, LossCurve("a\x00b", "\xff", Series{"</text><script>&$x_1$", ones, ones}, Series{"two\nlines", ones, ones}),
		"a b", "\uFFFD", "</text><script>&$x_1$", "two lines")
	if got := Label(strings.Repeat("é", 100)); got != strings.Repeat("é", 31)+"…" {
		t.Errorf("a long name became %q", got)
	}
}

func TestFitFiguresDrawAwkwardData(t *testing.T) {
	steps := []float64{0, 1, 2}
	wantTexts(t, LossCurve("epoch", "loss", Series{"training", steps, []float64{1, 0.01, math.NaN()}}), "training", "0.1")
	wantTexts(t, LossCurve("epoch", "loss", Series{"exact", steps, []float64{1, 0, 0}}, Series{"once", steps[:1], steps[:1]}), "once", "0.4")
	wantTexts(t, LossCurve("epoch", "loss"), "epoch")
	many := make([]float64, 6000)
	wantTexts(t, Predictions(Outcome{"flat", many, many}, Outcome{Name: "empty"}, Outcome{"huge", steps, []float64{1e300, math.Inf(1), 0}}),
		"flat (5000 of 6000 rows)", "empty", "1e300")
	wantTexts(t, Confusion([]string{"cat", "dog"}, [][]int{{1234567, 8}, {0, 0}}), "cat", "1234567", "8")
}

func TestTicksAreFewDistinctAndInside(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	anySize := func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000) }
	for range 300 {
		lo := anySize()
		hi := []float64{anySize(), lo * (1 + math.Ldexp(1, 8-random.IntN(64)))}[random.IntN(2)]
		lo, hi = min(lo, hi), max(lo, hi)
		tickers := []plot.Ticker{roundTicks{}}
		if lo > 0 {
			tickers = append(tickers, logTicks{})
		}
		for _, ticker := range tickers {
			labels := map[string]bool{}
			for _, tick := range ticker.Ticks(lo, hi) {
				if tick.Value < lo || tick.Value > hi || labels[tick.Label] {
					t.Fatalf("%T gave the tick %v", ticker, tick)
				}
				if tick.Label != "" {
					labels[tick.Label] = true
				}
			}
			if len(labels) < 1 || len(labels) > 8 {
				t.Fatalf("%T gave the labels %v", ticker, labels)
			}
		}
	}
}

func TestSequentialDarkens(t *testing.T) {
	before := math.Inf(1)
	for i := range 21 {
		c := Sequential(float64(i) / 20)
		luma := 0.2126*float64(c.R) + 0.7152*float64(c.G) + 0.0722*float64(c.B)
		if luma >= before {
			t.Fatalf("step %d is no darker than the one before", i)
		}
		before = luma
	}
}
