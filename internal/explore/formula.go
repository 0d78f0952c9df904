package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/explore/example"
	"github.com/plica-nn/plica/internal/present/numeral"
)

const (
	approximationLimit = 20 * time.Second
	mostSampledRows    = 100_000
)

// typedFormula is a formula and the range of each of its variables.
type typedFormula struct {
	Text  string          `json:"text"`
	Sides map[string]side `json:"sides"`
}

// formula refuses a name such as sinx or xy, as the command does unless it is declared.
func (t typedFormula) formula() (*approx.Formula, error) {
	f, err := approx.Parse(t.Text)
	if err != nil {
		return nil, err
	}
	for _, name := range f.Variables() {
		if err := formula.CheckUndeclared(name); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (t typedFormula) parse() (*approx.Formula, plica.Box, error) {
	f, err := t.formula()
	if err != nil {
		return nil, nil, err
	}
	if len(f.Variables()) == 0 {
		return nil, nil, errors.New("the formula has no variable, such as x")
	}
	var box plica.Box
	for _, name := range f.Variables() {
		side, err := t.Sides[name].parse(name)
		if err != nil {
			return nil, nil, err
		}
		box = append(box, side)
	}
	return f, box, nil
}

func variablesOf(_ context.Context, request typedFormula) ([]string, error) {
	f, err := request.formula()
	if err != nil {
		return nil, err
	}
	return append([]string{}, f.Variables()...), nil
}

type sampleRequest struct {
	typedFormula
	Rows  int     `json:"rows"`
	Noise float64 `json:"noise"`
}

// sample makes a synthetic table of a formula's values at random places.
func (s *Server) sample(ctx context.Context, request sampleRequest) (opened, error) {
	f, box, err := request.parse()
	if err = cmp.Or(err, within("the number of rows", request.Rows, 4, mostSampledRows)); err != nil {
		return opened{}, err
	}
	if len(f.Outputs()) != 1 || len(box) > approx.MaxVariables {
		return opened{}, fmt.Errorf("a table is made from a formula with one output and up to %d variables", approx.MaxVariables)
	}
	target := f.Outputs()[0]
	for target == "y0" || slices.Contains(f.Variables(), target) {
		target = cmp.Or(map[string]string{"y0": "f"}[target], target+"_")
	}
	t := example.Synthesize(request.Rows, append(f.Variables(), target), nil, func(_ int, random *rand.Rand) (row []float64) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil
		}
		for _, side := range box {
			row = append(row, side.Min+(side.Max-side.Min)*random.Float64())
		}
		y := valueOf(f, row, 0) + request.Noise*random.NormFloat64()
		if !isFinite(y) {
			err = fmt.Errorf("the formula is undefined or too large at %s = %.6g: narrow the ranges", f.Variables(), row)
		}
		return append(row, y)
	})
	if err != nil {
		return opened{}, err
	}
	return opened{Table: s.openSynthetic(t, "formula.csv")}, nil
}

// valueOf takes a row that is known to have a value for each variable.
func valueOf(f *approx.Formula, row []float64, output int) float64 {
	values, _ := f.Eval(row...)
	return values[output]
}

type approximateRequest struct {
	typedFormula
	Tolerance  float64 `json:"tolerance"`
	Units      int     `json:"units"`
	Activation string  `json:"activation"`
	Method     string  `json:"method"`
}

type approximation struct {
	Model    string   `json:"model"`
	Method   string   `json:"method"`
	Units    int      `json:"units"`
	Bound    number   `json:"bound"`
	Proved   string   `json:"proved"` // the bound, rounded up
	Attained string   `json:"attained"`
	At       floats   `json:"at"`
	Complete bool     `json:"complete"`
	Warnings []string `json:"warnings"`
}

func (s *Server) approximate(ctx context.Context, request approximateRequest) (*approximation, error) {
	f, box, err := request.parse()
	if err != nil {
		return nil, err
	}
	hidden, err := plica.ParseActivation(request.Activation)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, approximationLimit)
	defer cancel()
	options := approx.Options{Tolerance: request.Tolerance, Units: request.Units, Activation: &hidden, Method: approx.Method(request.Method)}
	r, err := approx.Build(ctx, f, box, options)
	if err != nil {
		return nil, err
	}
	return &approximation{
		Model:  s.keepModel(&heldModel{Model: r.Model, title: request.Text, made: request.command(f), approximates: &recipeOfFormula{f, box, options}}),
		Method: string(r.Method), Units: r.Units, Bound: drawable(r.Bound), Proved: numeral.Outward(r.Bound, 1), Attained: numeral.Outward(r.Attained, -1),
		At: r.At, Complete: r.Complete, Warnings: remarks(r.Warnings...),
	}, nil
}

func (r approximateRequest) command(f *approx.Formula) command {
	c := command{"approx"}
	for _, name := range f.Variables() {
		c = append(c, "--box", name+"="+r.Sides[name].text())
	}
	if r.Units > 0 {
		c = append(c, "--units", strconv.Itoa(r.Units))
	} else {
		c = append(c, "--tol", numeral.Plain(r.Tolerance, -1))
	}
	if c = append(c, "--activation", r.Activation); r.Method != "" {
		c = append(c, "--method", r.Method)
	}
	return append(c, "-o", savedModel, "--", r.Text)
}

// addFormula samples the formula and the model's error, for the eye only: the bound is proved apart.
func (c *scene) addFormula(ctx context.Context, v *view) error {
	if c.formula == nil {
		return nil
	}
	var points []float64
	steps := c.affordableSteps(gridSteps)
	if v.Plane != nil {
		points = c.planeGrid(steps)
	} else { // The error peaks at the joints, which a grid would miss.
		points = slices.Sorted(slices.Values(append(c.lineGrid(2*lineSamples), spaced(v.Line.Joints, 4*lineSamples)...)))
	}
	values, err := c.evaluate(ctx, points)
	if err != nil {
		return err
	}
	var truths floats
	errs := column(values, c.Network().Outputs(), c.slice.Output)
	for point := range slices.Chunk(points, len(v.Axes)) {
		truth := valueOf(c.formula, c.frame.Row(point), c.slice.Output)
		errs[len(truths)] -= truth
		truths = append(truths, truth)
	}
	if v.Plane != nil {
		v.Plane.Error = new(gridMesh(steps, points, errs))
	} else {
		v.Line.FormulaXs, v.Line.Formula, v.Line.Error = points, truths, errs
	}
	return nil
}
