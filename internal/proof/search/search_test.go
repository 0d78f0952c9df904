package search

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// span is the integers from From to To−1. The tests' search adds them up, splitting unevenly.
type span struct{ From, To int }

type sum struct{ Count, Total int }

type sumStep = Step[span, sum, int]

func addSums(into *sum, from sum) {
	into.Count, into.Total = into.Count+from.Count, into.Total+from.Total
}

func sumJob(n int, leaf func(*sumStep, int)) Job[span, sum, int] {
	visit := func(step *sumStep, s span) error { //nolint:unparam // A visitor returns an error.
		if size := s.To - s.From; size > 1 {
			middle := s.From + 1 + (size-1)/3
			step.Push(span{s.From, middle}, span{middle, s.To})
			return nil
		}
		addSums(&step.State, sum{1, s.From})
		if leaf != nil {
			leaf(step, s.From)
		}
		return nil
	}
	return Job[span, sum, int]{
		Command: "sum", Question: map[string]int{"n": n}, Roots: []span{{0, n}}, Merge: addSums,
		NewVisitor: func() Visitor[span, sum, int] { return visit },
	}
}

func mustRun(ctx context.Context, t *testing.T, job Job[span, sum, int], options Options) Outcome[span, sum] {
	t.Helper()
	outcome, err := Run(ctx, job, options)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// checkCover holds that what is settled and what is open make up the whole search once.
func checkCover(t *testing.T, o Outcome[span, sum], n int) {
	t.Helper()
	got := o.State
	for _, s := range o.Open {
		addSums(&got, sum{s.To - s.From, (s.From + s.To - 1) * (s.To - s.From) / 2})
	}
	if want := (sum{n, n * (n - 1) / 2}); got != want {
		t.Errorf("settled and open make %v, want %v", got, want)
	}
}

func TestEveryNodeOnce(t *testing.T) {
	const n = 20_000
	for _, threads := range []int{1, 2, 7} {
		for _, maxOpen := range []int{0, 10, 1000} {
			job := sumJob(n, nil)
			if job.MaxOpen = maxOpen; maxOpen > 0 {
				job.Before = func(a, b span) bool { return a.To-a.From > b.To-b.From }
			}
			o := mustRun(t.Context(), t, job, Options{Threads: threads})
			if checkCover(t, o, n); len(o.Open) > 0 || o.Done != 1 {
				t.Errorf("%d threads: %d nodes are open, and %v is done", threads, len(o.Open), o.Done)
			}
		}
	}
}

func TestStreamIsOrderedAndBounded(t *testing.T) {
	const n = 50_000
	for _, threads := range []int{1, 2, 5} {
		var made atomic.Int64
		job := sumJob(n, func(step *sumStep, i int) { made.Add(1); step.Emit(i) })
		next := 0
		job.Emit = func(i int) bool {
			if ahead := int(made.Load()) - next; i != next || ahead > mostBuffered+(2*threads+2)*resultBatch {
				t.Fatalf("%d threads: got %d for %d, with %d waiting", threads, i, next, ahead)
			}
			next++
			return next < n-5000
		}
		if o := mustRun(t.Context(), t, job, Options{Threads: threads}); !o.Stopped || next != n-5000 {
			t.Errorf("%d threads: stopped is %v after %d results", threads, o.Stopped, next)
		}
	}
}

func TestStopAndFailure(t *testing.T) {
	const n = 1 << 30
	o := mustRun(t.Context(), t, sumJob(n, func(step *sumStep, i int) {
		if i == 500 {
			step.Stop()
		}
	}), Options{Threads: 3})
	if checkCover(t, o, n); !o.Stopped || !o.Complete() {
		t.Errorf("stopped is %v", o.Stopped)
	}
	job, failure := sumJob(n, nil), errors.New("failure")
	job.NewVisitor = func() Visitor[span, sum, int] { return func(*sumStep, span) error { return failure } }
	if _, err := Run(t.Context(), job, Options{}); !errors.Is(err, failure) {
		t.Errorf("got %v, want the visitor's error", err)
	}
}

func TestCheckpointsResume(t *testing.T) {
	const n = 30_000
	path := filepath.Join(t.TempDir(), "checkpoint.json")
	runs, resumed := 0, 0
	for complete := false; !complete; runs++ {
		ctx, cancel := context.WithCancel(t.Context())
		var leaves atomic.Int64
		job := sumJob(n, func(step *sumStep, _ int) {
			if leaves.Add(1) >= n/5 {
				for cancel(); !step.Pause(); {
					time.Sleep(time.Millisecond)
				}
			}
		})
		job.Resume = func(s sum) { resumed = s.Count }
		o := mustRun(ctx, t, job, Options{Threads: 1 + runs%3, Checkpoint: path})
		cancel()
		checkCover(t, o, n)
		complete = o.Complete()
	}
	if runs < 3 || resumed == 0 {
		t.Errorf("%d runs, the last resumed from %d", runs, resumed)
	}
	if _, err := Run(t.Context(), sumJob(n+1, nil), Options{Checkpoint: path}); err == nil || !strings.Contains(err.Error(), `differ in "n"`) {
		t.Errorf("another question's checkpoint gave %v", err)
	}
}

// A kill leaves whichever checkpoint was written last, while the threads ran.
func TestRunningCheckpointsAreWhole(t *testing.T) {
	const n = 1 << 30
	path := filepath.Join(t.TempDir(), "checkpoint.json")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job, seen := sumJob(n, nil), 0
	job.Progress = func(Outcome[span, sum]) {
		if record, err := ReadRecord(path); err == nil {
			o, err := Load[span](record, addSums)
			if checkCover(t, o, n); err != nil {
				t.Error(err)
			}
			if seen++; seen >= 4 && o.State.Count > 0 {
				cancel()
			}
		}
	}
	mustRun(ctx, t, job, Options{Threads: 3, Checkpoint: path, Every: time.Millisecond})
}

func shardRecords(t *testing.T, n, count int) (records []*Record, streamed []int) {
	t.Helper()
	for i := range count {
		job := sumJob(n, func(step *sumStep, i int) { step.Emit(i) })
		job.Emit = func(i int) bool { streamed = append(streamed, i); return true }
		o := mustRun(t.Context(), t, job, Options{Threads: 1 + i%2, Shard: Shard{i, count}})
		if n > 1000 && (o.State.Count < n/count/2 || o.State.Count > 2*n/count) {
			t.Errorf("shard %d/%d got %d of %d", i, count, o.State.Count, n)
		}
		record, err := ParseRecord("file"+Shard{i, count}.String(), o.Record.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records, streamed
}

func TestShardsJoin(t *testing.T) {
	for _, n := range []int{1, 300, 10_000} {
		for _, count := range []int{1, 4, 7} {
			records, streamed := shardRecords(t, n, count)
			slices.Reverse(records)
			whole, err := Join(records)
			if err != nil {
				t.Fatal(err)
			}
			o, err := Load[span](whole, addSums)
			if checkCover(t, o, n); err != nil || !o.Complete() {
				t.Errorf("%d in %d shards: %v, complete is %v", n, count, err, o.Complete())
			}
			if slices.Sort(streamed); len(streamed) != n || len(slices.Compact(streamed)) != n {
				t.Errorf("%d in %d shards: %d results", n, count, len(streamed))
			}
		}
	}
}

func TestJoinRefuses(t *testing.T) {
	r, _ := shardRecords(t, 900, 3)
	otherQuestion, _ := shardRecords(t, 901, 3)
	otherCount, _ := shardRecords(t, 900, 4)
	otherSplit := *r[2]
	otherSplit.Split = "0"
	for want, records := range map[string][]*Record{
		"shard 1/3 is missing":            {r[0], r[2]},
		"2 of 3 shards are missing: 0, 2": {r[1]},
		"shard 0/3 is repeated":           {r[0], r[1], r[2], r[0]},
		`they differ in "n"`:              {r[0], r[1], otherQuestion[2]},
		"split in 3 and the other in 4":   {r[0], r[1], otherCount[3]},
		"divided the work differently":    {r[0], r[1], &otherSplit},
		"no shards":                       nil,
	} {
		if _, err := Join(records); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	text := string(r[0].Bytes())
	for want, text := range map[string]string{
		"is empty":     "\n",
		"cut short":    text[:len(text)/2],
		"make those":   `{"regions": 3}`,
		"has format 2": strings.Replace(text, `"plica_search":1`, `"plica_search":2`, 1),
		"is damaged":   strings.Replace(text, `"shard":0`, `"shard":1`, 1),
	} {
		if _, err := ParseRecord("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestForeignFileIsNotOverwritten(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "model.json"), `{"layers": []}`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Run(t.Context(), sumJob(10, nil), Options{Checkpoint: path})
	if after, _ := os.ReadFile(path); err == nil || string(after) != text {
		t.Errorf("got %v, and the file holds %s", err, after)
	}
}

func TestIncumbent(t *testing.T) {
	var best Incumbent
	if !math.IsInf(best.Load(), -1) || !best.Raise(-3) || best.Raise(-4) || best.Raise(math.NaN()) || !best.Raise(0) || best.Load() != 0 {
		t.Errorf("the incumbent is %v", best.Load())
	}
}

func FuzzParseRecord(f *testing.F) {
	o, err := Run(f.Context(), sumJob(10, nil), Options{Shard: Shard{0, 1}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(o.Record.Bytes())
	f.Fuzz(func(t *testing.T, text []byte) {
		record, err := ParseRecord("f", text)
		if err != nil {
			return
		}
		whole, err := Join([]*Record{record})
		if err != nil {
			t.Fatal(err)
		}
		if o, err := Load[span](whole, addSums); err != nil || o.State.Count != 10 {
			t.Fatalf("a changed record passed its checksum: %v, %v", o.State, err)
		}
	})
}

func TestBatchesCoverEveryNodeOnce(t *testing.T) {
	const n = 5000
	for _, threads := range []int{1, 3} {
		job := sumJob(n, nil)
		one := job.NewVisitor()
		var taken atomic.Int64
		job.NewVisitor = func() Visitor[span, sum, int] {
			return func(step *sumStep, s span) error {
				for range min(7, step.Waiting()) {
					if next, ok := step.TakeIf(func(s span) bool { return s.From%5 != 0 }); ok {
						taken.Add(1)
						_ = one(step, next)
					}
				}
				return one(step, s)
			}
		}
		job.Before, job.Dive = func(a, b span) bool { return a.To-a.From > b.To-b.From }, 1
		job.Progress = func(o Outcome[span, sum]) { checkCover(t, o, n) }
		o := mustRun(t.Context(), t, job, Options{Threads: threads, Every: 50 * time.Microsecond})
		checkCover(t, o, n)
		if len(o.Open) > 0 || taken.Load() < n/2 {
			t.Errorf("%d threads: %d nodes are open, and %d were taken", threads, len(o.Open), taken.Load())
		}
	}
}
