package approx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/match"
)

// bind matches a formula's variables and outputs to a model's, and says what it assumed.
func bind(model *plica.Model, f *Formula, box plica.Box) (p distance.Problem, notes []string, err error) {
	schema := model.Schema()
	p = distance.Problem{Model: model, Box: slices.Clone(box)}
	for i, in := range schema.Inputs {
		if box[i].Missing == plica.AlwaysMissing {
			return p, nil, fmt.Errorf("the box has %q missing, and a formula is only compared at numbers", in.Name)
		}
		p.Box[i].Missing = plica.NeverMissing
		if in.Levels != nil {
			p.Box[i].Min, p.Box[i].Max = 0, 0
		} else if err := checkSide(in.Name, box[i]); err != nil {
			return p, nil, err
		}
	}
	names := schema.InputNames()
	places, err := bindVariables(f, names)
	if err != nil {
		return p, nil, err
	}
	inputs, pinned := make([]*formula.Expr, len(names)), map[*formula.Expr]float64{}
	for v, variable := range f.parsed.Variables {
		i := places[v]
		switch {
		case schema.Inputs[i].Levels != nil:
			return p, nil, fmt.Errorf("the formula uses %q, which is a category", names[i])
		case inputs[i] != nil:
			return p, nil, fmt.Errorf("the formula's %s and %s are the same input", inputs[i].Name, variable.Name)
		}
		inputs[i] = variable
		if lo, hi := box[i].Outer(); lo == hi {
			pinned[variable] = lo
		}
	}
	p.Formula = formula.Compile(formula.Substitute(f.parsed.Outputs, pinned), inputs)
	outputs, err := bindOutputs(f, schema.OutputNames())
	if err != nil {
		return p, nil, err
	}
	p.Outputs = outputs.Places
	// A model's only input needs no word if it has no name.
	readings := match.Readings(f.Variables(), names, places)
	if readings != "" && (model.Named() || len(names) > 1) {
		notes = append(notes, "the formula's variables stand for the model's inputs: "+readings)
	}
	if outputs.Note != "" && (len(p.Outputs) > 1 || !outputs.ByPlace) {
		notes = append(notes, outputs.Note)
	}
	return p, notes, nil
}

// bindVariables returns the input that each variable stands for.
func bindVariables(f *Formula, names []string) ([]int, error) {
	variables := match.Side{Owner: "the formula", Noun: "variable", Names: f.Variables()}
	pairs, err := match.ByName(variables, match.Side{Owner: "the model", Noun: "input", Names: names})
	if err != nil {
		return nil, err
	}
	byNumber := true // Among the inputs x1 and x2, x0 is not the first.
	for i, name := range names {
		if n, ok := inputNumber(name); ok && n != i {
			byNumber = false
		}
	}
	for v, variable := range variables.Names {
		n, numbered := inputNumber(variable)
		switch {
		case pairs.Places[v] != match.None:
		case numbered && byNumber && n < len(names):
			pairs.Places[v] = n
		case len(names) == 1 && len(variables.Names) == 1:
			if err := formula.CheckUndeclared(variable); err != nil && !f.declared {
				return nil, fmt.Errorf("%w; the model's input is %q", err, names[0])
			}
			pairs.Places[v] = 0
		default:
			return nil, fmt.Errorf("the formula's %q is not an input of the model; choose from %s",
				variable, match.List(names))
		}
	}
	return pairs.Places, nil
}

// inputNumber returns the N of xN.
func inputNumber(name string) (n int, ok bool) {
	digits, ok := strings.CutPrefix(strings.ToLower(name), "x")
	number, err := strconv.ParseUint(digits, 10, 31)
	return int(number), ok && err == nil
}

// bindOutputs finds the model's output for each of the formula's. Only named ones may leave some out.
func bindOutputs(f *Formula, names []string) (match.Pairs, error) {
	wanted := match.Side{Owner: "the formula", Noun: "output", Names: f.Outputs()}
	wanted.Unnamed = match.Numbered("y", wanted.Names)
	offered := match.Side{Owner: "the model", Noun: "output", Names: names, Unnamed: match.Numbered("y", names)}
	if len(wanted.Names) != len(names) && (slices.Contains(f.parsed.Names, "") || match.ByPlace(wanted, offered)) {
		return match.Pairs{}, fmt.Errorf(
			"the model has %d outputs and the formula %d; give them all, separated by ;, or name those to compare, as in %q",
			len(names), len(wanted.Names), names[0]+" = …")
	}
	return match.Pair(wanted, offered)
}
