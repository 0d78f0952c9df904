package prove_test

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

type question func(context.Context, *prove.Options) (prove.Result, error)

func brief(options prove.Options) *prove.Options { return prove.WithOpening(options, 4) }

// summary returns a result's report, its verdict and its bounds on greatest values.
func summary(result prove.Result) (prove.Report, prove.Verdict, []prove.Bound) {
	switch r := result.(type) {
	case *prove.RangeResult:
		return r.Report, prove.Unknown, []prove.Bound{negated(r.Outputs[0].Min), r.Outputs[0].Max}
	case *prove.LipschitzResult:
		return r.Report, prove.Unknown, []prove.Bound{r.Constant}
	case *prove.DiffResult:
		return r.Report, r.Verdict, []prove.Bound{r.Difference}
	case *prove.MonotoneResult:
		return r.Report, r.Verdict, nil
	}
	r := result.(*prove.VerifyResult)
	return r.Report, r.Verdict, nil
}

// questions returns one of each kind.
func questions(t *testing.T) map[string]question {
	relu := must(plica.ParseActivation("relu"))
	random := func(seed uint64, widths ...int) *plica.Model {
		return must(plica.NewRandom(widths, relu, seed)).Model()
	}
	wide, narrow := random(1, 5, 14, 14, 1), random(2, 4, 10, 10, 10, 1)
	top := must(prove.Range(t.Context(), wide, cube(5, -1, 1), nil)).Outputs[0].Max
	verify := func(threshold float64) question {
		return func(ctx context.Context, o *prove.Options) (prove.Result, error) {
			return prove.Verify(ctx, wide, propertyOn(cube(5, -1, 1), 1, fmt.Sprintf("(>= Y_0 %v)", threshold)), o)
		}
	}
	all := map[string]question{
		"range": func(ctx context.Context, o *prove.Options) (prove.Result, error) {
			return prove.Range(ctx, wide, cube(5, -1, 1), o)
		},
		"lipschitz": func(ctx context.Context, o *prove.Options) (prove.Result, error) {
			return prove.Lipschitz(ctx, narrow, cube(4, -1, 1), prove.Norm1, o)
		},
		"diff": func(ctx context.Context, o *prove.Options) (prove.Result, error) {
			return prove.Diff(ctx, narrow, random(3, 4, 10, 10, 1), cube(4, -1, 1), o)
		},
		"monotone": func(ctx context.Context, o *prove.Options) (prove.Result, error) {
			return prove.Monotone(ctx, narrow, cube(4, -1, 1), prove.Trend{}, o)
		},
		"unsat": verify(top.Proved + 1e-9),
		"sat":   verify(top.Attained - 1e-9),
	}
	for _, name := range []string{"range", "unsat", "sat"} {
		ask := all[name]
		all[name+byDuals] = func(ctx context.Context, o *prove.Options) (prove.Result, error) {
			options := prove.ByDuals(*o)
			return ask(ctx, &options)
		}
	}
	return all
}

// checkAgrees checks that a result does not contradict a whole one, and is as good if it is complete.
func checkAgrees(t *testing.T, result, whole prove.Result) (complete bool) {
	t.Helper()
	report, verdict, bounds := summary(result)
	_, wantVerdict, wantBounds := summary(whole)
	if verdict != wantVerdict && (report.Complete || verdict != prove.Unknown) {
		t.Errorf("the verdict is %v, want %v", verdict, wantVerdict)
	}
	for k, got := range bounds {
		want := wantBounds[k]
		if got.Proved < want.Attained || got.Attained > want.Proved || report.Complete && math.Abs(got.Proved-got.Attained) > 1e-4 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	return report.Complete
}

func TestThreadsShardsAndCheckpointsAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under emulation, and alike on every processor")
	}
	for name, ask := range questions(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole := must(ask(t.Context(), brief(prove.Options{Threads: 1})))
			if !checkAgrees(t, must(ask(t.Context(), brief(prove.Options{Threads: 4}))), whole) {
				t.Error("four threads did not finish")
			}

			var parts [][]byte
			for shard := range 2 {
				report, _, _ := summary(must(ask(t.Context(), brief(prove.Options{Shard: shard, Shards: 2}))))
				parts = slices.Insert(parts, 0, report.Part)
			}
			if !checkAgrees(t, must(prove.Merge(parts...)), whole) {
				t.Error("the shards did not finish")
			}
			for _, wrong := range [][][]byte{parts[:1], {parts[0], parts[0]}} {
				if _, err := prove.Merge(wrong...); err == nil {
					t.Error("a missing or repeated shard was merged")
				}
			}

			options, runs := brief(prove.Options{Checkpoint: filepath.Join(t.TempDir(), "search.json"), Threads: 1}), 0
			for polls := 0; !checkAgrees(t, must(ask(endsAfter(t, polls), options)), whole); polls = 4*polls + 1500 {
				runs++
			}
			if report, _, _ := summary(whole); runs < 2 && report.Cells > 800 {
				t.Errorf("a search of %d cells was cut short only %d times", report.Cells, runs)
			}
		})
	}
}

func TestAnotherQuestionIsRefused(t *testing.T) {
	model := parse(`{"layers": [{"A": [[1]], "b": [0], "activation": "relu"}]}`)
	options := &prove.Options{Checkpoint: filepath.Join(t.TempDir(), "search.json")}
	must(prove.Range(t.Context(), model, cube(1, -1, 1), options))
	if _, err := prove.Range(t.Context(), model, cube(1, -1, 2), options); err == nil || !strings.Contains(err.Error(), "another search") {
		t.Errorf("another box resumed: %v", err)
	}
	first := must(prove.Range(t.Context(), model, cube(1, -1, 1), &prove.Options{Shards: 2}))
	second := must(prove.Range(t.Context(), model, cube(1, -1, 1), &prove.Options{Shard: 1, Shards: 2, Rounding: true}))
	if _, err := prove.Merge(first.Part, second.Part); err == nil {
		t.Error("shards with and without rounding were merged")
	}
}
