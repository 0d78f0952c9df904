package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/region"
	"github.com/plica-nn/plica/table"
)

// modelSlice is the part of a model's inputs that the flags choose.
type modelSlice struct {
	model   *plica.Model
	box     plica.Box   // of the inputs, or of s and t
	through [][]float64 // the rows that a line or plane goes through
	domain  *region.Domain

	rows    [][]float64 // of --data
	targets []float64
}

func (s *modelSlice) compile() (err error) {
	if s.through == nil {
		s.domain, err = region.Over(s.model, s.box)
	} else {
		s.domain, err = region.Through(s.model, s.through, s.box...)
	}
	return err
}

// narrow sets the ends of one of the domain's axes. It takes effect at the next compile.
func (s *modelSlice) narrow(k int, lo, hi float64) {
	if input := s.domain.Axes()[k].Input; input >= 0 {
		k = input
	}
	s.box[k] = plica.Side{Min: lo, Max: hi}
}

// pins describes each input that a box holds at one value.
func (s *modelSlice) pins() []string {
	if s.through != nil {
		return nil
	}
	return notation.Pins(s.model.Schema().Inputs, s.box)
}

func (r *regionsRun) chooseSlice() (err error) {
	s := &r.slice
	switch {
	case r.through != nil || r.throughRows != nil:
		err = r.chooseThrough()
	case r.vary != nil:
		err = r.chooseVaried()
	default:
		s.box, err = r.boxes.box(s.model)
	}
	if err != nil {
		return err
	}
	for i, in := range s.model.Schema().Inputs {
		if s.through == nil && in.Levels != nil && len(s.box[i].Levels) != 1 {
			return fmt.Errorf("%q is a category, and regions lie within one level: pin it, as in --box %s=%s, or name the free inputs with --vary", in.Name, in.Name, in.Levels[0])
		}
	}
	if err := s.compile(); err != nil {
		return err
	}
	if pins := s.pins(); r.vary != nil && pins != nil {
		r.note("Pinned: %s.", displayNames(pins))
	}
	if r.dataPath != "" && s.rows == nil {
		return r.readRows(len(s.domain.Axes()))
	}
	return nil
}

// chooseVaried pins each input that neither --vary nor --box names.
func (r *regionsRun) chooseVaried() (err error) {
	inputs := r.slice.model.Schema().Inputs
	row, err := notation.ChangeRow(inputs, notation.TypicalRow(r.slice.model), r.at)
	if err != nil {
		return fmt.Errorf("--at: %w", err)
	}
	kept, err := r.variedInputs(inputs)
	if err != nil {
		return fmt.Errorf("--vary: %w", err)
	}
	held := map[int]plica.Side{}
	for i, in := range inputs {
		switch {
		case kept[i]:
		case math.IsNaN(row[i]) && in.Levels == nil && !in.HasFill:
			return fmt.Errorf("--at: the model has no fill for %q, so it cannot be missing", in.Name)
		default:
			held[i] = in.Pin(row[i])
		}
	}
	r.slice.box, err = r.boxes.boxHolding(r.slice.model, held)
	return err
}

func (r *regionsRun) variedInputs(inputs []plica.Input) ([]bool, error) {
	varied := make([]bool, len(inputs))
	for _, text := range r.vary {
		names := strings.Split(text, ",")
		if _, err := findInput(inputs, text); err == nil {
			names = []string{text}
		}
		for _, name := range names {
			i, err := findInput(inputs, name)
			if err != nil {
				return nil, err
			}
			if varied[i] = true; inputs[i].Levels != nil {
				return nil, fmt.Errorf("%q is a category, and only numbers can vary", inputs[i].Name)
			}
		}
	}
	return varied, nil
}

var throughAxes = []plica.Input{{Name: "s", Max: 1, HasRange: true}, {Name: "t", Max: 1, HasRange: true}}

func (r *regionsRun) chooseThrough() error {
	s := &r.slice
	for _, text := range r.through {
		row, err := notation.ParseRow(s.model.Schema().Inputs, []string{text})
		if err != nil {
			return fmt.Errorf("--through %s: %w", text, err)
		}
		s.through = append(s.through, row)
	}
	points := max(len(r.through), len(r.throughRows))
	if points != 2 && points != 3 {
		return fmt.Errorf("a line goes through two points and a plane through three, not %d: give --through once for each", points)
	}
	if r.throughRows != nil {
		if err := r.readRows(points - 1); err != nil {
			return err
		}
	}
	for _, n := range r.throughRows {
		if n < 1 || n > len(s.rows) {
			return fmt.Errorf("--through-rows: %s has rows 1 to %d, and no row %d", r.dataPath, len(s.rows), n)
		}
		s.through = append(s.through, s.rows[n-1])
	}
	var err error
	s.box, err = notation.BoxOptions{Box: r.boxes.sides}.Over([]string{"s", "t"}[:points-1], &plica.Side{Max: 1})
	return err
}

// showsClasses reports whether a figure of a plane has a decision boundary.
func (r *regionsRun) showsClasses() bool {
	return r.color == string(figure.ByClass) || r.boundary != "" || figure.Classifies(r.slice.model)
}

// readRows reads --data, with the column of true values if a figure on that many axes shows them.
func (r *regionsRun) readRows(axes int) error {
	s, schema := &r.slice, r.slice.model.Schema()
	output, err := r.drawnOutput()
	if err != nil {
		return err
	}
	target, options := r.target, table.Options{Model: s.model}
	switch {
	case r.cmd.Flags().Changed("target") || r.output == "":
	case axes == 2 && schema.Classes != nil:
		target = schema.Target
	case axes == 1 && schema.Classes == nil:
		target = schema.Outputs[max(0, output)].Name
	}
	byClass := axes == 2 && r.showsClasses()
	if target != "" && byClass {
		options.Categorical = []string{target}
	} else if target != "" {
		options.Numeric = []string{target}
	}
	t, err := r.data.read(r.cmd, r.app, r.dataPath, options)
	if err != nil && target != r.target && strings.Contains(err.Error(), target) {
		return fmt.Errorf("%w\nName the column of true values with --target, or give --target '' for none", err)
	} else if err != nil {
		return err
	}
	values, err := table.NewMatcher(s.model).AppendRows(nil, t, 0, t.Len())
	if s.rows = slices.Collect(slices.Chunk(values, len(schema.Inputs))); err != nil || target == "" {
		return err
	}
	column, err := t.Column(target)
	if err != nil {
		return err
	}
	s.targets = column.Values
	if byClass {
		s.targets = column.Among(figure.ClassNames(s.model))
	}
	return nil
}

// drawnOutput returns the output that --of names, or −1.
func (r *regionsRun) drawnOutput() (int, error) {
	if r.of == "" {
		return -1, nil
	}
	i, err := r.slice.model.Schema().FindOutput(r.of)
	if err != nil {
		return 0, fmt.Errorf("--of: %w", err)
	}
	return i, nil
}
