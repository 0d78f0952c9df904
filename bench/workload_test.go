package bench

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

var threads = flag.Int("threads", 1, "the threads that each workload may use")

// workload is float32 work on synthetic rows. It trains with AdamW if it has epochs, and otherwise predicts.
type workload struct {
	name           string
	widths         []int
	batch          int
	steps, epochs  int
	classify, tanh bool
}

var workloads = []workload{
	{name: "T1", widths: []int{8, 64, 64, 1}, batch: 32, steps: 256, epochs: 100},
	{name: "T2", widths: []int{8, 64, 64, 1}, batch: 256, steps: 128, epochs: 50},
	{name: "T3", widths: []int{32, 256, 256, 256, 1}, batch: 256, steps: 32, epochs: 25},
	{name: "T4", widths: []int{784, 512, 256, 10}, batch: 128, steps: 16, epochs: 50, classify: true},
	{name: "I1", widths: []int{5, 50, 50, 50, 50, 50, 50, 5}, batch: 1, steps: 500},
	{name: "I2", widths: []int{8, 64, 64, 1}, batch: 65536, steps: 1},
	{name: "I3", widths: []int{784, 512, 256, 10}, batch: 1024, steps: 1},
	{name: "I4", widths: []int{8, 64, 64, 1}, batch: 65536, steps: 1, tanh: true},
}

// laps keeps the shortest time between two marks.
type laps struct {
	last time.Time
	best time.Duration
}

func (l *laps) mark() {
	now := time.Now()
	if lap := now.Sub(l.last); !l.last.IsZero() && (l.best == 0 || lap < l.best) {
		l.best = lap
	}
	l.last = now
}

// BenchmarkWorkload reports the mean rate, and that of the fastest run of steps, which is how the peers' best is taken.
func BenchmarkWorkload(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			var l laps
			if w.epochs > 0 {
				w.train(b, &l)
			} else {
				w.predict(b, &l)
			}
			rows := float64(w.batch * w.steps)
			b.ReportMetric(rows*float64(max(1, w.epochs)*b.N)/b.Elapsed().Seconds(), "rows/s")
			b.ReportMetric(rows/l.best.Seconds(), "best-rows/s")
		})
	}
}

// train times whole fits, with their encoding, shuffling and scoring.
func (w workload) train(b *testing.B, l *laps) {
	random, last := rand.New(rand.NewPCG(1, 1)), len(w.widths)-1
	var t table.Table
	for j := range w.widths[0] + 1 {
		c := table.Column{Name: fmt.Sprint("x", j), Values: make([]float64, w.batch*w.steps)}
		for i := range c.Values {
			if c.Values[i] = random.NormFloat64(); w.classify && j == 0 {
				c.Values[i] = float64(random.IntN(w.widths[last]))
			}
		}
		t.Columns = append(t.Columns, c)
	}
	options := train.Options{Targets: []string{"x0"}, Hidden: w.widths[1:last], Batch: w.batch, Epochs: w.epochs, Rate: 1e-3, Holdout: new(0.0), Threads: *threads}
	options.Progress = func(p train.Progress) {
		if p.Epoch == math.Trunc(p.Epoch) {
			l.mark()
		}
	}
	if w.classify {
		options.Task = train.Classify
	}
	for b.Loop() {
		if _, err := train.Fit(b.Context(), &t, options); err != nil {
			b.Fatal(err)
		}
	}
}

func (w workload) predict(b *testing.B, l *laps) {
	hidden := plica.ReLU
	if w.tanh {
		hidden = plica.Tanh
	}
	net, err := plica.NewRandom(w.widths, hidden, 1)
	if err != nil {
		b.Fatal(err)
	}
	evaluator, err := plica.Compile[float32](net.Model(), *threads)
	if err != nil {
		b.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	in, out := make([]float32, w.batch*net.Inputs()), make([]float32, w.batch*net.Outputs())
	for i := range in {
		in[i] = float32(random.NormFloat64())
	}
	for l.mark(); b.Loop(); l.mark() {
		for range w.steps {
			if err := evaluator.Predict(out, in); err != nil {
				b.Fatal(err)
			}
		}
	}
}
