package train

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// hostile has four numbers of unlike scales, some with gaps and outliers, a category, and targets that
// wave in all of them. So no requirement holds of it by luck.
func hostile(random *rand.Rand) *table.Table {
	const rows = 120
	t := &table.Table{}
	for _, name := range []string{"a", "b", "c", "d", "kind", "y", "z", "two", "three"} {
		t.Columns = append(t.Columns, table.Column{Name: name, Values: make([]float64, rows)})
	}
	t.Columns[4].Levels, t.Columns[7].Levels, t.Columns[8].Levels = []string{"p", "q"}, []string{"no", "yes"}, []string{"u", "v", "w"}
	for r := range rows {
		wave := 0.0
		for j, scale := range []float64{1, 1e3, 1e-3, 7} {
			x := random.NormFloat64() * math.Exp(random.NormFloat64()/2)
			wave += math.Sin(2*x + float64(j))
			t.Columns[j].Values[r] = scale * (x + 10*float64(j))
			if j%2 == 1 && random.IntN(10*j) == 0 {
				t.Columns[j].Values[r] = math.NaN()
			}
		}
		kind := float64(random.IntN(2))
		for j, v := range []float64{kind, 50 + 10*wave + kind, math.Exp(2 * wave), float64(count(wave > 0)), float64(count(wave > 0) + count(wave > 1))} {
			t.Columns[4+j].Values[r] = v
		}
	}
	return t
}

// randomOptions returns a fit whose requirements can be met together.
func randomOptions(t *testing.T, random *rand.Rand) Options {
	o := Options{Epochs: 12, Rate: 0.03, NoCompare: true, Shuffle: true, Seed: random.Uint64(), Threads: 1}
	o.Targets = [][]string{{"y"}, {"y"}, {"z"}, {"y", "z"}, {"two"}, {"three"}}[random.IntN(6)]
	o.Ignore = slices.DeleteFunc([]string{"y", "z", "two", "three"}, func(name string) bool { return slices.Contains(o.Targets, name) })
	switch random.IntN(6) {
	case 0:
		o.Linear = true
	case 1, 2:
		o.Hidden = [][]int{{5}, {9, 6}, {8, 8, 8}}[random.IntN(3)]
		o.Activations = named(t, []string{"relu", "relu", "leaky_relu", "prelu", "tanh", "gelu"}[random.IntN(6)])
	default:
		o.Ensemble, o.recipeWidth = 1+random.IntN(3), 8
	}
	for _, target := range o.Targets {
		output := map[string]string{"y": "y", "z": "z", "two": "p_yes", "three": "p_v"}[target]
		o.Requirements = append(o.Requirements, randomRequirements(random, output)...)
	}
	return o
}

func randomRequirements(random *rand.Rand, output string) (all []plica.Requirement) {
	isClass := len(output) > 1
	limits := plica.Requirement{Kind: plica.OutputRange, Output: output}
	limits.Min, limits.Max = map[string]float64{"y": 45.1, "z": 0.7, "p_yes": 0.3}[output], map[string]float64{"y": 55.3, "z": 3.1, "p_yes": 0.6}[output]
	curve := plica.Requirement{Kind: []plica.RequirementKind{plica.Convex, plica.Concave}[random.IntN(2)], Output: output}
	for j, name := range []string{"a", "b", "c", "d"} {
		if kind := random.IntN(4); kind < 2 {
			all = append(all, plica.Requirement{Kind: []plica.RequirementKind{plica.Increasing, plica.Decreasing}[kind], Output: output, Inputs: []string{name}})
		}
		if random.IntN(5) == 0 {
			most := map[bool]float64{true: 0.02, false: 0.5}[isClass] / []float64{1, 1e3, 1e-3, 7}[j]
			all = append(all, plica.Requirement{Kind: plica.MaxSlope, Output: output, Inputs: []string{name}, Max: most})
		}
		if random.IntN(6) == 0 && !isClass {
			curve.Inputs = append(curve.Inputs, name)
		}
	}
	switch {
	case curve.Inputs != nil && curve.Kind == plica.Convex:
		all, limits.Max = append(all, curve), math.Inf(1)
	case curve.Inputs != nil:
		all, limits.Min = append(all, curve), math.Inf(-1)
	}
	if output != "p_v" && random.IntN(2) == 0 {
		all = append(all, limits)
	}
	return all
}

// exactly holds every sum and product of these tests without rounding.
func exactly(v float64) *big.Float { return new(big.Float).SetPrec(2048).SetFloat64(v) }

func minus(a, b *big.Float) *big.Float { return exactly(0).Sub(a, b) }

func featuresOf(g *graph.Graph, row []float64) (x []float64) {
	for _, feature := range g.Features {
		switch v := row[feature.Column]; {
		case feature.Kind == graph.Number && math.IsNaN(v):
			x = append(x, g.Columns[feature.Column].Fill)
		case feature.Kind == graph.Number:
			x = append(x, v)
		case feature.Kind == graph.IsMissing:
			x = append(x, float64(count(math.IsNaN(v))))
		default:
			x = append(x, float64(count(v == float64(feature.Level))))
		}
	}
	return x
}

// exactScores runs a row up to the link. Only a smooth unit rounds, and the second result then leaves room for that.
func exactScores(g *graph.Graph, row []float64) (x []*big.Float, room float64) {
	for _, v := range featuresOf(g, row) {
		x = append(x, exactly(v))
	}
	for _, step := range g.Steps {
		next := make([]*big.Float, len(step.B()))
		for unit, bias := range step.B() {
			z := exactly(bias)
			for j, weight := range step.A().Row(unit) {
				z.Add(z, exactly(0).Mul(exactly(weight), x[j]))
			}
			pieces := step.Func(unit).Pieces()
			if pieces == nil {
				near, _ := z.Float64()
				next[unit] = exactly(step.Func(unit).Value(near))
				room = max(room, 1e-11*(1+math.Abs(near)))
				continue
			}
			piece := pieces[slices.IndexFunc(pieces, func(p op.Piece) bool { return z.Cmp(exactly(p.To)) <= 0 })]
			next[unit] = z.Add(z.Mul(z, exactly(piece.Slope)), exactly(piece.Intercept))
		}
		x = next
	}
	return x, room
}

// singleScores runs a row as the exported C does.
func singleScores(g *graph.Graph, row []float64) (x []float32) {
	for _, v := range featuresOf(g, row) {
		x = append(x, float32(v))
	}
	for _, step := range g.Steps {
		next := make([]float32, len(step.B()))
		for unit, bias := range step.B() {
			z := float32(bias)
			for j, weight := range step.A().Row(unit) {
				z += float32(float32(weight) * x[j])
			}
			next[unit] = float32(step.Func(unit).Value(float64(z)))
		}
		x = next
	}
	return x
}

// threeRows returns rows that lie evenly on a line, along which only the requirement's inputs rise. They
// are near or far from the box and from each other, and their other values may be missing.
func threeRows(random *rand.Rand, inputs []plica.Input, r plica.Requirement) (rows [3][]float64) {
	for _, in := range inputs {
		unit := math.Exp2(math.Round(math.Log2(in.Max-in.Min+1e-9)) - 32) // Whole multiples of it add exactly.
		start := unit * math.Round((in.Min+(in.Max-in.Min)*(0.5+random.NormFloat64()*[]float64{0.1, 0.3, 50}[random.IntN(3)]))/unit)
		step := 0.0
		switch {
		case slices.Contains(r.Inputs, in.Name):
			step = unit * math.Exp2(float64(8+random.IntN(26)))
			if len(r.Inputs) > 1 && random.IntN(2) == 0 {
				step = -step
			}
		case random.IntN(4) == 0:
			start = math.NaN()
		case in.Levels != nil:
			start = float64(random.IntN(len(in.Levels)))
		}
		for i := range rows {
			rows[i] = append(rows[i], start+float64(i)*step)
		}
	}
	return rows
}

// broken looks at three rows, and uses nothing of the structural proof. For a class it looks at the
// leads of its score, from which its probability follows.
func broken(model *plica.Model, r plica.Requirement, rows [3][]float64) bool {
	g, schema := graph.Of(model), model.Schema()
	output := slices.Index(schema.OutputNames(), r.Output)
	if r.Kind == plica.OutputRange {
		y, _ := model.Predict(rows[0])
		return !(r.Min <= y[output] && y[output] <= r.Max)
	}
	var scores [3][]*big.Float
	room := 0.0
	for i, row := range rows {
		var own float64
		scores[i], own = exactScores(g, row)
		size, _ := scores[i][output].Float64()
		room += own * (1 + math.Abs(size))
	}
	for rival := range scores[0] {
		if (rival == output) == (schema.Classes != nil) {
			continue
		}
		y, most := [3]*big.Float{scores[0][output], scores[1][output], scores[2][output]}, r.Max
		for i := 0; i < 3 && rival != output; i++ {
			y[i], most = minus(y[i], scores[i][rival]), 4*r.Max
		}
		column := slices.IndexFunc(schema.Inputs, func(in plica.Input) bool { return in.Name == r.Inputs[0] })
		rise, allowed := minus(y[1], y[0]), exactly(rows[1][column]-rows[0][column])
		excess := map[plica.RequirementKind]*big.Float{
			plica.Increasing: minus(y[0], y[1]),
			plica.Decreasing: rise,
			plica.Convex:     minus(rise, minus(y[2], y[1])),
			plica.Concave:    minus(minus(y[2], y[1]), rise),
			plica.MaxSlope:   minus(exactly(0).Abs(rise), allowed.Mul(allowed, exactly(most))),
		}[r.Kind]
		if excess.Cmp(exactly(room)) > 0 {
			return true
		}
	}
	return false
}

func brokenInSingle(model *plica.Model, r plica.Requirement, rows [3][]float64) bool {
	output := slices.Index(model.Schema().OutputNames(), r.Output)
	from, to := float64(singleScores(graph.Of(model), rows[0])[output]), float64(singleScores(graph.Of(model), rows[1])[output])
	return r.Kind == plica.Increasing && to < from || r.Kind == plica.Decreasing && to > from ||
		r.Kind == plica.OutputRange && (from < r.Min || from > r.Max)
}

func savedAndLoaded(t *testing.T, model *plica.Model) *plica.Model {
	t.Helper()
	var file bytes.Buffer
	if err := model.WriteJSON(&file); err != nil {
		t.Fatal(err)
	}
	model, err := plica.ReadJSON(&file)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// firstBroken returns "" if it finds no rows that break a requirement.
func firstBroken(random *rand.Rand, model *plica.Model, r plica.Requirement) string {
	survives := model.SurvivesRounding(r)
	for range 12 {
		rows := threeRows(random, model.Schema().Inputs, r)
		if broken(model, r, rows) || survives && brokenInSingle(model, r, rows) {
			return fmt.Sprintf("it is false that %v, at %v", r, rows)
		}
	}
	return ""
}

func TestRandomFitsMeetRandomRequirements(t *testing.T) {
	rounds := 80
	if testing.Short() {
		rounds = 12
	}
	checked, caught := map[plica.RequirementKind]int{}, map[plica.RequirementKind]int{}
	for round := range rounds {
		random := rand.New(rand.NewPCG(17, uint64(round)))
		data, o := hostile(random), randomOptions(t, random)
		model := savedAndLoaded(t, fit(t, data, o).Model)
		if !slices.EqualFunc(model.Requirements(), o.Requirements, plica.Requirement.Equal) {
			t.Fatalf("round %d records %v, want %v", round, model.Requirements(), o.Requirements)
		}
		further := fit(t, hostile(random), Options{From: model, Targets: o.Targets, Epochs: 3, Rate: 0.01, Shuffle: true, Threads: 1}).Model
		for _, r := range o.Requirements {
			if !slices.ContainsFunc(further.Requirements(), r.Equal) {
				t.Errorf("round %d: going on lost that %v", round, r)
			}
		}
		for _, m := range []*plica.Model{model, savedAndLoaded(t, further)} {
			for _, r := range m.Requirements() {
				checked[r.Kind]++
				if fault := firstBroken(random, m, r); fault != "" {
					t.Fatalf("round %d: %s", round, fault)
				}
			}
		}
		wanted := o.Requirements
		o.Requirements = nil
		free := fit(t, data, o).Model
		for _, r := range wanted {
			caught[r.Kind] += count(firstBroken(random, free, r) != "")
		}
	}
	t.Logf("checked %v; broken by fits without them: %v", checked, caught)
	for kind := range checked {
		if caught[kind] == 0 && !testing.Short() {
			t.Errorf("the check never catches a fit that lacks a requirement of the kind %q", kind)
		}
	}
}
