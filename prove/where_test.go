package prove_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/prove"
)

// rule is a condition that the tests hold apart from the package's parser: a weight for each
// input and each output, and how their sum compares with a number of tenths.
type rule struct {
	inputs, outputs []float64
	sign            string
	tenths          int
}

// randomRules returns a few conditions. Their limits lie near the values at some row, so most can be met.
func randomRules(random *rand.Rand, model *plica.Model, box plica.Box, signs ...string) (rules []rule, texts []string) {
	schema := model.Schema()
	row := samples(random, schema.Inputs, box)[0]
	for i, side := range box {
		if side.Levels == nil && schema.Inputs[i].Levels == nil {
			row[i] = side.Min + random.Float64()*(side.Max-side.Min)
		} else if row[i] < 0 {
			row[i] = math.NaN()
		}
	}
	values := must(model.Predict(row))
	for range 1 + random.IntN(2) {
		r := rule{make([]float64, len(row)), make([]float64, len(values)), pick(random, signs...), 0}
		text, sum := "0", 0.0
		add := func(weights []float64, place int, name string, value float64) {
			weights[place] = pick(random, -2.0, -1, 0.5, 1, 3)
			text, sum = fmt.Sprintf("%s + %v*%s", text, weights[place], name), sum+weights[place]*value
		}
		kind := random.IntN(3)
		for i, in := range schema.Inputs {
			if kind > 0 && in.Levels == nil {
				add(r.inputs, i, in.Name, row[i])
			}
		}
		if k := random.IntN(len(values)); kind < 2 {
			add(r.outputs, k, schema.Outputs[k].Name, values[k])
		}
		r.tenths = int(10*sum) + random.IntN(3) - 1
		if !slices.ContainsFunc(r.outputs, isNonZero) && !slices.ContainsFunc(r.inputs[1:], isNonZero) {
			r.tenths = r.tenths / 15 * 15 // A side that ends between floats is covered to the next one.
		}
		rules, texts = append(rules, r), append(texts, fmt.Sprintf("%s %s %d/10", text, r.sign, r.tenths))
	}
	return rules, texts
}

func isNonZero(v float64) bool { return v != 0 }

// cut returns the part of a piece that meets the rules.
func cut(p piece, box plica.Box, rules []rule) piece {
	for _, r := range rules {
		sum := lp.ZeroForm(p.Dimension)
		sum[0].SetFrac64(int64(-r.tenths), 10)
		for i, weight := range r.inputs {
			x := constant(p.Dimension, box[i].Min)
			if box[i].Min < box[i].Max {
				x[0], x[1+i] = rat(0), rat(1)
			}
			sum = plus(sum, weight, x)
		}
		for k, weight := range r.outputs {
			sum = plus(sum, weight, p.outputs[k])
		}
		if r.sign[0] != '<' {
			p = p.with(sum, r.sign == ">")
		}
		if r.sign[0] != '>' {
			p = p.with(affine(0, -1, sum), r.sign == "<")
		}
	}
	return p
}

func piecesWhere(t *testing.T, box plica.Box, rules []rule, models ...*plica.Model) (pieces []piece) {
	for _, p := range enumerate(t, box, models...) {
		if p = cut(p, box, rules); !p.isEmpty(t) {
			pieces = append(pieces, p)
		}
	}
	return pieces
}

func checkMeets(t *testing.T, model *plica.Model, box plica.Box, rules []rule, row []float64) {
	t.Helper()
	checkInBox(t, model, box, row)
	if piecesWhere(t, pinned(model, row), rules, model) == nil {
		t.Errorf("the witness %v misses %v", row, rules)
	}
}

// checkEmpty reports whether there are no pieces, and checks that the error says so just then.
func checkEmpty(t *testing.T, pieces []piece, err error, where []string) bool {
	t.Helper()
	if pieces == nil && !errors.Is(err, prove.ErrNoRow) || pieces != nil && err != nil {
		t.Fatalf("%q leave %d pieces, and the error is %v", where, len(pieces), err)
	}
	return pieces == nil
}

var anySign = []string{"<=", ">=", "<=", ">=", "<", ">", "="}

func TestRangeWhereAgainstEnumeration(t *testing.T) {
	forFamilies(t, byBoth([]family{continuous[0], continuous[1], continuous[4], jumping[1]}), 10, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.model(random, inputs, 2)
		rules, where := randomRules(random, model, box, anySign...)
		pieces := piecesWhere(t, box, rules, model)
		options := f.options(prove.Options{Gap: pick(random, 1e-12, 1e-6, 0.5), Threads: 1 + random.IntN(3), Where: where, Of: []string{"y1"}})
		r, err := prove.Range(t.Context(), model, box, options)
		if checkEmpty(t, pieces, err, where) {
			return
		}
		checkComplete(t, r.Report)
		checkCertificate(t, options, filesOf(nil, model), func(o *prove.Options) (*prove.RangeResult, error) {
			return prove.Range(t.Context(), model, box, o)
		})
		for sign, got := range ends(r.Outputs[0]) {
			checkBound(t, fmt.Sprint(where), got, supremum(t, pieces, func(p piece) form { return affine(0, sign, p.outputs[1]) }), options.Gap)
		}
		for _, b := range []prove.Bound{r.Outputs[0].Min, r.Outputs[0].Max} {
			if !b.Rounded {
				checkMeets(t, model, box, rules, b.At)
			}
		}
	})
}

func TestDiffWhereAgainstEnumeration(t *testing.T) {
	forFamilies(t, byBoth(continuous[:2]), 6, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, false)
		model, other := f.model(random, inputs, 1), f.model(random, inputs, 1)
		rules, where := randomRules(random, model, box, anySign...)
		pieces, options := piecesWhere(t, box, rules, model, other), f.options(prove.Options{Gap: 1e-6, Where: where})
		r, err := prove.Diff(t.Context(), model, other, box, options)
		if checkEmpty(t, pieces, err, where) {
			if _, err := prove.DiffWithin(t.Context(), model, other, box, 1, options); !errors.Is(err, prove.ErrNoRow) {
				t.Errorf("a verdict on no rows: %v", err)
			}
			return
		}
		var want *big.Rat
		for _, sign := range []float64{-1, 1} {
			want = greater(want, supremum(t, pieces, func(p piece) form { return affine(0, sign, plus(p.outputs[0], -1, p.outputs[1])) }))
		}
		checkBound(t, fmt.Sprint(where), r.Difference, want, 1e-6)
		for _, limit := range []float64{nearest(want), 0.99 * nearest(want)} {
			r := must(prove.DiffWithin(t.Context(), model, other, box, limit, options))
			checkVerdict(t, r.Verdict, want.Cmp(rat(limit)) > 0)
			if r.Verdict == prove.Refuted && !r.Difference.Rounded {
				checkMeets(t, model, box, rules, r.Difference.At)
			}
		}
	})
}

// pairsOf returns the pairs of rows of two pieces in which input 0 rises, to one more coordinate.
func pairsOf(from, to piece) piece {
	first := func(f form) form { return append(slices.Clone(f), rat(0)) }
	second := func(f form) form {
		moved := append(slices.Clone(f), f[1])
		moved[1] = rat(0)
		return moved
	}
	both := piece{Program: lp.Program{Dimension: from.Dimension + 1}, outputs: []form{first(from.outputs[0]), second(to.outputs[0])}}
	for _, c := range from.Constraints {
		both = both.with(first(c.Form), c.Strict)
	}
	for _, c := range to.Constraints {
		both = both.with(second(c.Form), c.Strict)
	}
	step := constant(both.Dimension, 0)
	step[1], step[both.Dimension] = rat(-1), rat(1)
	return both.with(step, true)
}

func TestMonotoneWhereAgainstAllPairs(t *testing.T) {
	forFamilies(t, byBoth([]family{continuous[0], continuous[1], jumping[1]}), 12, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, false)
		model := f.model(random, inputs, 1+random.IntN(2))
		rules, where := randomRules(random, model, box, anySign...)
		pieces, trend := piecesWhere(t, box, rules, model), prove.Trend{Decreasing: random.IntN(2) == 0}
		against := map[bool]float64{false: -1, true: 1}[trend.Decreasing]
		rises, fails := false, false
		for _, from := range pieces {
			for _, to := range pieces {
				if pairs := pairsOf(from, to); !fails && !pairs.isEmpty(t) {
					rises, fails = true, !pairs.with(affine(0, against, plus(pairs.outputs[1], -1, pairs.outputs[0])), true).isEmpty(t)
				}
			}
		}
		r, err := prove.Monotone(t.Context(), model, box, trend, f.options(prove.Options{Where: where}))
		if (err == nil) != rises {
			t.Fatalf("%q: the input can rise: %v; the error is %v", where, rises, err)
		}
		if err != nil {
			return
		}
		if checkVerdict(t, r.Verdict, fails); r.Verdict == prove.Refuted && !r.From.Rounded {
			checkMeets(t, model, box, rules, r.From.Row)
			checkMeets(t, model, box, rules, r.To.Row)
			if change := exactlyAt(t, model, box, r.To.Row)[0].Cmp(exactlyAt(t, model, box, r.From.Row)[0]); float64(change) != against {
				t.Errorf("%v and %v do not refute %+v", r.From, r.To, trend)
			}
		}
	})
}

func TestLipschitzWhereAgainstEnumeration(t *testing.T) {
	forFamilies(t, continuous[:2], 20, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, true)
		model := f.model(random, inputs, 1+random.IntN(2))
		rules, where := randomRules(random, model, box, "<", ">")
		pieces := slices.DeleteFunc(piecesWhere(t, box, rules, model), func(p piece) bool { return !p.hasInterior(t) })
		r, err := prove.Lipschitz(t.Context(), model, box, prove.NormInf, &prove.Options{Gap: 1e-9, Slopes: true, Where: where})
		if len(pieces) == 0 {
			checkEmpty(t, nil, err, where)
			return
		}
		checkEmpty(t, pieces, err, where)
		var want, slope *big.Rat
		for _, p := range pieces {
			want, slope = greater(want, exactNorm(prove.NormInf, p.outputs)), greater(slope, p.outputs[0][1])
		}
		local := r.Local
		if local == nil {
			local = &r.Constant
			checkComplete(t, r.Report)
		}
		checkBound(t, fmt.Sprint(where), *local, want, 1e-9)
		checkBound(t, "the slope", r.Slopes[0].Max, slope, 1e-9)
		if !local.Rounded {
			checkMeets(t, model, box, rules, local.At)
		}
		// No two rows may differ by more along input 0, whatever lies between them.
		for _, from := range pieces {
			for _, to := range pieces {
				pairs := pairsOf(from, to)
				step, change := pairs.Constraints[len(pairs.Constraints)-1].Form, plus(pairs.outputs[1], -1, pairs.outputs[0])
				if inputs[len(inputs)-1].Levels == nil && !pairs.with(plus(change, -r.Constant.Proved, step), true).isEmpty(t) {
					t.Fatalf("%q: UNSOUND: two rows pass the constant %v", where, r.Constant.Proved)
				}
			}
		}
	})
}

// y0 has the slope 1 but for a drop between −1 and 1, and y1 is |x|.
const dropping = `{"layers": [{"A": [[1], [1], [1], [-1], [1]], "b": [3, 1, -1, 0, 0], "activation": "relu"},
	{"A": [[1, -6, 6, 0, 0], [0, 0, 0, 1, 1]], "b": [0, 0]}]}`

func TestPairsMaySpanRowsThatMissACondition(t *testing.T) {
	model, box, options := parse(dropping), cube(1, -2, 2), &prove.Options{Where: []string{"y1 >= 1"}}
	if r := must(prove.Monotone(t.Context(), model, box, prove.Trend{}, options)); r.Verdict != prove.Refuted {
		t.Errorf("the trend is %v, though y0 is 2 at -1 and -8 at 1", r.Verdict)
	}
	r := must(prove.Lipschitz(t.Context(), model, box, prove.NormInf, options))
	if r.Constant.Proved < 5 || r.Local.Proved > 1.001 || r.Complete {
		t.Errorf("got %+v and %+v, complete %v; want 5 across and 1 within", r.Constant, r.Local, r.Complete)
	}
}

func TestLipschitzWhereSeesJumps(t *testing.T) {
	step := parse(`{"layers": [{"A": [[1, 1]], "b": [0], "activation": "heaviside"}]}`)
	for where, want := range map[string]float64{"x0 + x1 <= -0.5": 0, "x0 >= x1": math.Inf(1), "x0 + 2*x1 <= -1": math.Inf(1)} {
		// The last condition meets the step only in the corner (1, −1).
		r := must(prove.Lipschitz(t.Context(), step, cube(2, -1, 1), prove.Norm2, &prove.Options{Where: []string{where}}))
		if math.Abs(r.Constant.Proved-want) > 1e-9 {
			t.Errorf("%s: got %+v, want %v", where, r.Constant, want)
		}
	}
}

func TestSmoothRangeWhereAgainstSamples(t *testing.T) {
	forFamilies(t, byBoth(smooth[:2]), 5, func(t *testing.T, random *rand.Rand, f family) {
		inputs, box := f.inputs(random, false)
		model, rows := f.smoothModel(random, inputs), samples(random, inputs, box)
		var limits []float64
		for _, row := range rows {
			limits = append(limits, must(model.Predict(row))[0]+row[0])
		}
		limit := slices.Min(limits)/2 + slices.Max(limits)/2
		where := fmt.Sprintf("y0 + x0 <= %v", limit)
		r := must(prove.Range(t.Context(), model, box, f.options(prove.Options{Gap: 1e-4, Where: []string{where}, Of: []string{"y1"}})))
		checkComplete(t, r.Report)
		for sign, got := range ends(r.Outputs[0]) {
			if at := must(model.Predict(got.At)); at[0]+got.At[0] > limit+noise(limit) || math.Abs(sign*at[1]-got.Attained) > 1e-9 {
				t.Errorf("%s: the witness %+v gives %v", where, got, at)
			}
			for k, row := range rows {
				if v := sign * must(model.Predict(row))[1]; limits[k] < limit && v > got.Proved+noise(v) {
					t.Fatalf("%s: UNSOUND: %v reaches %v, past %v", where, row, v, got.Proved)
				}
			}
		}
	})
}

func TestMixturesAddUpExactly(t *testing.T) {
	model := must(plica.NewRandom([]int{4, 8, 1}, must(plica.ParseActivation("tanh")), 1)).Model()
	r := must(prove.Range(t.Context(), model, cube(4, 0, 1), &prove.Options{Gap: 1e-3, Where: []string{"x0 + x1 + x2 + x3 = 1", "x0 = x1"}}))
	checkComplete(t, r.Report)
	rules := []rule{{[]float64{1, 1, 1, 1}, nil, "=", 10}, {[]float64{1, -1, 0, 0}, nil, "=", 0}}
	for _, b := range []prove.Bound{r.Outputs[0].Min, r.Outputs[0].Max} {
		if cut(piece{Program: lp.Program{Dimension: 4}}, pinned(model, b.At), rules).isEmpty(t) != b.Rounded {
			t.Errorf("%+v", b)
		}
	}
}

func TestStoredSearchesAreTiedToTheirQuestion(t *testing.T) {
	model, box := parse(dropping), cube(1, -2, 2)
	ask := func(o prove.Options, where, of string) (*prove.RangeResult, error) {
		o.Where, o.Of = strings.Fields(where), strings.Fields(of)
		return prove.Range(t.Context(), model, box, brief(o))
	}
	saved := prove.Options{Checkpoint: filepath.Join(t.TempDir(), "saved.json")}
	whole, first := must(ask(saved, "y1>=1.5", "y0")), must(ask(prove.Options{Shards: 2}, "y1>=1.5", "y0"))
	for _, c := range [][2]string{{"", "y0"}, {"y1>=1", "y0"}, {"y1>1.5", "y0"}, {"y1>=1.5", "y1"}} {
		_, err := ask(saved, c[0], c[1])
		_, mergeErr := prove.Merge(first.Part, must(ask(prove.Options{Shard: 1, Shards: 2}, c[0], c[1])).Part)
		if err == nil || mergeErr == nil {
			t.Errorf("%q passes for the stored question: %v, %v", c, err, mergeErr)
		}
	}
	merged := must(prove.Merge(first.Part, must(ask(prove.Options{Shard: 1, Shards: 2}, "1.5<=y1", "y0")).Part)).(*prove.RangeResult)
	for _, r := range []*prove.RangeResult{whole, merged, must(ask(saved, "1.5<=y1", "y0"))} {
		if checkBound(t, "range", r.Outputs[0].Max, rat(1.5), 1e-4); len(r.Where) != 1 || r.Of[0] != 0 {
			t.Errorf("the result is about %v of %v", r.Where, r.Of)
		}
	}
}
