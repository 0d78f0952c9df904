package plica_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plica-nn/plica"
)

// model returns a random model that reads the named inputs in any order, with scalings of its own.
// The input "fluid" is a category, with two of three levels.
func (g generator) model(inputs, outputs []string) *plica.Model {
	var schema plica.Schema
	width := 0
	for _, i := range g.Perm(len(inputs)) {
		in := plica.Input{Name: inputs[i], Offset: 100 * g.number(), Scale: g.number()}
		if in.Name == "fluid" {
			levels, order := []string{"oil", "water", "glycol"}, g.Perm(3)
			in = plica.Input{Name: in.Name, Levels: []string{levels[order[0]], levels[order[1]]}}
		}
		schema.Inputs, width = append(schema.Inputs, in), width+in.Width()
	}
	for _, i := range g.Perm(len(outputs)) {
		schema.Outputs = append(schema.Outputs, plica.Output{Name: outputs[i], Offset: g.number(), Scale: g.number()})
	}
	return must(plica.NewModel(g.anyDepth(width, len(outputs)), schema))
}

func (g generator) record() record {
	return record{"rpm": rat(g.number()), "t": rat(g.number()), "head": rat(g.number()), "fluid": []string{"oil", "water", "glycol", "mud"}[g.IntN(4)]}
}

func outputRecord(m *plica.Model, row record) record {
	outputs := record{}
	for i, y := range realiseModel(m, row) {
		outputs[m.Schema().Outputs[i].Name] = y
	}
	return outputs
}

func TestModelsComposeExactlyInTheUsersUnits(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g generator) {
		outputs := []string{"power", "flow"}
		f, h, row := g.model([]string{"rpm", "fluid", "t"}, outputs), g.model([]string{"rpm", "fluid", "head"}, outputs), g.record()
		both := slices.Concat(realiseModel(f, row), realiseModel(h, row))
		wantExactly(t, "the parallel model", realiseModel(must(plica.Parallel(f, h)), row), both)

		other := g.record()
		separate := record{"rpm_1": row["rpm"], "fluid_1": row["fluid"], "t": row["t"], "rpm_2": other["rpm"], "fluid_2": other["fluid"], "head": other["head"]}
		wantExactly(t, "the stack", realiseModel(must(plica.Stack(f, h)), separate), slices.Concat(realiseModel(f, row), realiseModel(h, other)))

		sum, largest := outputRecord(must(plica.Sum(f, h)), row), outputRecord(must(plica.Max(f, h)), row)
		for _, name := range outputs {
			pair := vector{outputRecord(f, row)[name].(*big.Rat), outputRecord(h, row)[name].(*big.Rat)}
			wantExactly(t, "the sum", vector{sum[name].(*big.Rat)}, vector{plus(pair[0], pair[1])})
			wantExactly(t, "the max", vector{largest[name].(*big.Rat)}, vector{slices.MaxFunc(pair, (*big.Rat).Cmp)})
		}
		fused := mustRounding(plica.Collapse(must(plica.Parallel(f, h))))
		wantCount(t, "the collapsed L", fused.Network().Depth(), max(f.Network().Depth(), h.Network().Depth()))
		wantNear(t, "the collapsed model", floatsOf(realiseModel(fused, row)), floatsOf(both))

		next := g.model(outputs, []string{"cost"})
		want := realiseModel(next, outputRecord(f, row))
		wantExactly(t, "the chain", realiseModel(must(plica.Chain(f, next)), row), want)
		sparse := must(plica.SparseConcatenate(f, next))
		wantExactly(t, "the sparse concatenation", realiseModel(sparse, row), want)
		wantOnlyReLU(t, sparse.Network())
		fused = mustRounding(plica.Concatenate(f, next))
		wantCount(t, "the concatenation's L", fused.Network().Depth(), f.Network().Depth()+next.Network().Depth()-1)
		wantNear(t, "the concatenation", floatsOf(realiseModel(fused, row)), floatsOf(want))
		if diff := cmp.Diff(plica.Schema{Inputs: f.Schema().Inputs, Outputs: next.Schema().Outputs}, fused.Schema()); diff != "" {
			t.Error(diff)
		}
	})
}

func modelWith(schema plica.Schema, inputs, outputs int) *plica.Model {
	return must(plica.NewModel(dense(inputs, 3, outputs), schema))
}

func TestSharedInputsKeepWhatTheModelsAgreeOn(t *testing.T) {
	f := modelWith(plica.Schema{Inputs: []plica.Input{
		{Name: "same", Offset: 3, Scale: 0.1, Fill: 2, HasFill: true, Min: 0, Max: 5, HasRange: true},
		{Name: "near", Offset: 1e9 + 0.1, Scale: 2, Fill: 1, HasFill: true, Min: 0, Max: 1, HasRange: true},
		{Name: "fluid", Levels: []string{"oil", "water"}},
	}}, 4, 1)
	h := modelWith(plica.Schema{Inputs: []plica.Input{
		{Name: "fluid", Levels: []string{"glycol", "oil"}},
		{Name: "near", Offset: 1e9 + 0.7, Scale: 3, Fill: 2, HasFill: true, Min: 2, Max: 3, HasRange: true},
		{Name: "same", Offset: 3, Scale: 0.1, Fill: 2, HasFill: true, Min: 1, Max: 9, HasRange: true},
		{Name: "own", Scale: 7},
	}}, 5, 1)
	want := []plica.Input{
		{Name: "same", Offset: 3, Scale: 0.1, Fill: 2, HasFill: true, Min: 1, Max: 5, HasRange: true},
		{Name: "near", Offset: 1e9 + 0.1, Scale: 1},
		{Name: "fluid", Levels: []string{"oil", "water", "glycol"}, Scale: 1},
		{Name: "own", Scale: 7},
	}
	if diff := cmp.Diff(want, must(plica.Parallel(f, h)).Schema().Inputs); diff != "" {
		t.Error(diff)
	}
	wantCount(t, "M with equal scalings", must(plica.Parallel(f, f)).Network().Weights(), 2*f.Network().Weights())
}

func TestComposedNames(t *testing.T) {
	named := modelWith(plica.Schema{Inputs: []plica.Input{{Name: "t"}}, Outputs: []plica.Output{{Name: "power"}}}, 1, 1)
	awkward := modelWith(plica.Schema{Outputs: []plica.Output{{Name: "power_1"}, {Name: "y0"}}}, 1, 2)
	plain := dense(1, 1).Model()
	for want, m := range map[string]*plica.Model{
		"x0 → y0 y1":                      must(plica.Parallel(plain, plain)),
		"x0 x1 → y0 y1":                   must(plica.Stack(plain, plain)),
		"t → y0 power":                    must(plica.Parallel(plain, named)),
		"t_1 t_2 → power_1 power_2":       must(plica.Stack(named, named)),
		"t → power_1_ power_2 power_1 y0": must(plica.Parallel(named, named, awkward)),
		"x0 → y0_ power_1 y0":             must(plica.Parallel(plain, awkward)),
		"t → power":                       must(plica.Sum(plain, named)),
		"t → y0":                          must(plica.ExactProduct(named, named)),
		"x0 → power":                      must(plica.Chain(plain, named)),
		"t → power_1 power_2":             must(plica.Select(named, 0, 0)),
		"x0 → y0":                         must(plica.Sum(must(plica.Select(awkward, 0)), must(plica.Chain(plain, named)))),
	} {
		got := ""
		for _, in := range m.Schema().Inputs {
			got += in.Name + " "
		}
		got += "→"
		for _, out := range m.Schema().Outputs {
			got += " " + out.Name
		}
		if got != want {
			t.Errorf("the names are %s, want %s", got, want)
		}
	}
}

func TestLinksComposeOrAreRefused(t *testing.T) {
	x := []float64{0.3}
	scaled := []plica.Output{{Scale: 2, Offset: 0.5}, {}}
	gate := modelWith(plica.Schema{Link: plica.LinkSigmoid, Outputs: scaled}, 1, 2)
	binary := modelWith(plica.Schema{Link: plica.LinkSoftmax, Outputs: scaled, Classes: []string{"no", "yes"}}, 1, 2)
	p, q := must(gate.Predict(x)), must(binary.Predict(x))
	wantNear(t, "two links", must(must(plica.Parallel(gate, binary)).Predict(x)), slices.Concat(p, q))
	wantNear(t, "one chosen probability", must(must(plica.Select(binary, 1)).Predict(x)), q[1:])
	after := dense(2, 1).Model()
	wantNear(t, "a link inside a chain", must(must(plica.Chain(gate, after)).Predict(x)), must(after.Predict(p)))
	wantError(t, errorOfRounding(plica.Concatenate(gate, after)), "operand 1 ends in an activation or a link")
	if link := must(plica.Stack(gate, gate)).Schema().Link; link != plica.LinkSigmoid {
		t.Errorf("two sigmoid links became %v", link)
	}

	swapped := modelWith(plica.Schema{Link: plica.LinkSoftmax, Classes: []string{"yes", "no"}}, 1, 2)
	mean, r := mustRounding(plica.Mean(binary, swapped)), must(swapped.Predict(x))
	wantNear(t, "the mean probabilities", must(mean.Predict(x)), []float64{(q[0] + r[1]) / 2, (q[1] + r[0]) / 2})
	if classes := mean.Schema().Classes; !slices.Equal(classes, []string{"no", "yes"}) {
		t.Errorf("the mean has the classes %q", classes)
	}
	wantError(t, errorOf(plica.Sum(binary, modelWith(plica.Schema{Classes: []string{"no", "maybe"}}, 1, 2))), `the class "yes"`)

	three := modelWith(plica.Schema{Link: plica.LinkSoftmax, Classes: []string{"a", "b", "c"}}, 1, 3)
	wantError(t, errorOf(plica.Parallel(gate, three)), "operand 2", "softmax", "logits")
	wantError(t, errorOf(plica.Select(three, 0)), "softmax")
	first := dense(1, 1).Model()
	wantNear(t, "a link at the end of a chain", must(must(plica.Chain(first, three)).Predict(x)), must(three.Predict(must(first.Predict(x)))))
}

func TestMismatchedModelsAreRefused(t *testing.T) {
	category := modelWith(plica.Schema{Inputs: []plica.Input{{Name: "a", Levels: []string{"p", "q"}}}}, 2, 1)
	number := modelWith(plica.Schema{Inputs: []plica.Input{{Name: "a"}}}, 1, 1)
	pair := modelWith(plica.Schema{Inputs: []plica.Input{{Name: "b"}, {Name: "c"}}, Outputs: []plica.Output{{Name: "a"}, {Name: "b"}}}, 2, 2)
	wantError(t, errorOf(plica.Parallel(number, category)), `"a" is a number or a category`)
	wantError(t, errorOf(plica.Chain(pair, category)), `the category "a"`)
	wantError(t, errorOf(plica.Chain(pair, pair)), `operand 2 has the input "c", but operand 1 has no such output, only "a", "b"`)
	wantError(t, errorOf(plica.Parallel(dense(1, 1).Model(), pair)), "operand 2 (2-3-2) has 2 inputs, but operand 1 (1-1) has 1")
	rescaled := modelWith(plica.Schema{Inputs: []plica.Input{{Name: "a", Scale: math.Pi}}}, 1, 1)
	wantError(t, errorOfRounding(plica.CombineWeights([]float64{1, 1}, number, rescaled)), "scaling")
}
