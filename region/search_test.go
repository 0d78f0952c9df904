package region_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/region"
)

func randomDomain(widths ...int) *region.Domain {
	return must(region.Over(must(plica.NewRandom(widths, plica.ReLU, 1)).Model(), cube(widths[0], -1, 1)))
}

// oneOfEachShape has a domain whose cells are held by vertices, and one by linear programs.
func oneOfEachShape() []*region.Domain {
	return []*region.Domain{randomDomain(3, 14, 14, 1), randomDomain(5, 7, 5, 1)}
}

func TestThreadsChangeNothing(t *testing.T) {
	for _, d := range oneOfEachShape() {
		one, many := list(t, d, &region.Options{Threads: 1}), list(t, d, &region.Options{Threads: 5})
		same := func(a, b region.Region) bool {
			return a.Pattern == b.Pattern && slices.Equal(a.Inside, b.Inside) && a.Size == b.Size && slices.Equal(a.Map[0].Slopes, b.Map[0].Slopes)
		}
		if len(one) < 513 || !slices.EqualFunc(one, many, same) {
			t.Errorf("%d regions on one thread differ from the %d on five", len(one), len(many))
		}
	}
}

func TestShardsPartitionTheRegions(t *testing.T) {
	const shards = 3
	for _, d := range []*region.Domain{randomDomain(3, 14, 14, 1), randomDomain(5, 5, 3, 1), randomDomain(1, 2, 1)} {
		var want, got []string
		var parts [][]byte
		for _, r := range list(t, d, nil) {
			want = append(want, r.Pattern)
		}
		for shard := range shards {
			options := &region.Options{Shard: shard, Shards: shards}
			for _, r := range list(t, d, options) {
				got = append(got, r.Pattern)
			}
			parts = append(parts, must(d.Count(t.Context(), options)).Part)
		}
		slices.Sort(want)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("the shards list %d regions, which differ from the %d of one run", len(got), len(want))
		}
		if merged := must(region.Merge(parts...)); !merged.Complete || merged.Regions != int64(len(want)) {
			t.Errorf("the shards merge to %+v, want %d", merged, len(want))
		}
		if _, err := region.Merge(parts[1:]...); err == nil {
			t.Error("a missing shard went unnoticed")
		}
	}
}

// impatientContext ends once it has been asked often enough, which the linear programs do all the time.
type impatientContext struct {
	context.Context //nolint:containedctx // It is a context.
	cancel          func()
	patience        int64
}

func (c *impatientContext) Err() error {
	if atomic.AddInt64(&c.patience, -1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestInterruptedCountsResume(t *testing.T) {
	d := randomDomain(5, 7, 5, 1)
	want := must(d.Count(t.Context(), nil)).Regions
	options := &region.Options{Threads: 1, Checkpoint: filepath.Join(t.TempDir(), "saved.json")}
	var tally region.Tally
	runs := 0
	for ; !tally.Complete && runs < 1000; runs++ {
		ctx, cancel := context.WithCancel(t.Context())
		before := tally.Regions
		tally = must(d.Count(&impatientContext{ctx, cancel, int64(200 + runs)}, options))
		if cancel(); tally.Regions < before || tally.Regions > want {
			t.Fatalf("run %d took the count from %d to %d, of %d", runs, before, tally.Regions, want)
		}
	}
	if runs < 3 || tally.Regions != want {
		t.Errorf("%d runs counted %d regions, want several runs and %d", runs, tally.Regions, want)
	}
}

func TestStoppedSearchesStillTellSomething(t *testing.T) {
	d := randomDomain(40, 40, 1)
	stopSoon := func() context.Context {
		ctx, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		return &impatientContext{ctx, cancel, 100}
	}
	if tally := must(d.Count(stopSoon(), &region.Options{Threads: 1})); tally.Complete || tally.Regions < 2 {
		t.Errorf("the tally is %+v, want a lower bound that counts the open cells", tally)
	}
	if estimate := d.Estimate(stopSoon(), 1); estimate < 2 || estimate > 1<<40 {
		t.Errorf("the estimate is %v", estimate)
	}
}

func TestStreamsEndEarly(t *testing.T) {
	d, seen := randomDomain(4, 60, 60, 1), 0
	for range d.Regions(t.Context(), nil) {
		if seen++; seen == 3 {
			break
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range d.Regions(ctx, nil) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("a cancelled stream ended with %v", last)
	}
}

func TestEstimateIsNearTheCount(t *testing.T) {
	for _, d := range oneOfEachShape() {
		count := float64(must(d.Count(t.Context(), nil)).Regions)
		if got := d.Estimate(t.Context(), 300); got < count/2 || got > 2*count {
			t.Errorf("the estimate is %v for %v regions", got, count)
		}
	}
}

func TestMaxRegions(t *testing.T) {
	var got []string
	for _, shape := range [][]int{{1, 3}, {2, 3}, {3, 3}, {10, 8}, {10, 50}, {0, 5}, {4}, {1, 3, 3}, {2, 1, 5}, {2, 2, 2}} {
		got = append(got, must(region.MaxRegions(shape[0], shape[1:]...)).String())
	}
	// One unit leaves a line where it is on, and a point where it is off: 6 + 1. Two leave a plane, two lines and a point.
	if want := []string{"4", "7", "8", "256", "13432735556", "1", "1", "16", "7", "11"}; !slices.Equal(got, want) {
		t.Error(cmp.Diff(got, want))
	}
}

func TestRefusals(t *testing.T) {
	plane, smooth := shallow([]float64{1, 1, 0}), must(plica.NewRandom([]int{1, 2, 2, 1}, plica.Tanh, 1)).Model()
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"layer 1 has the smooth activation tanh": failure(region.Over(smooth, nil)),
		"the box is empty":                       failure(region.Over(plane, cube(2, 1, 0))),
		"beyond ±1e+300":                         failure(region.Over(plane, cube(2, 0, math.MaxFloat64))),
		"at most 4096 may be":                    failure(region.Over(shallow(make([]float64, 4098)), nil)),
		"through three, not 1":                   failure(region.Through(plane, [][]float64{{0, 0}})),
		"the points are the same":                failure(region.Through(plane, [][]float64{{1, 2}, {1, 2}})),
		"lie on one line":                        failure(region.Through(plane, [][]float64{{0, 0}, {1, 2}, {3, 6}})),
		"point 2:":                               failure(region.Through(plane, [][]float64{{0, 0}, {1}})),
		"s runs from 1 to 1":                     failure(region.Through(plane, [][]float64{{0, 0}, {1, 2}}, plica.Side{Min: 1, Max: 1})),
		"need one free input, not 2":             failure(must(region.Over(plane, nil)).Pieces(t.Context(), nil)),
		"needs a bounded box":                    failure(must(region.Over(plane, nil)).Decision(t.Context(), nil)),
		"there is no shard 2/2":                  failure(must(region.Over(plane, nil)).Count(t.Context(), &region.Options{Shard: 2, Shards: 2})),
		"a width must be":                        failure(region.MaxRegions(2, -1)),
		"inputs must be":                         failure(region.MaxRegions(5000, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
