package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/prove"
	"github.com/plica-nn/plica/table"
)

// radiusFlags is how verify checks a classifier near the rows of a table.
type radiusFlags struct {
	data    dataFlags
	radii   []string
	timeout duration
}

func (f *radiusFlags) register(cmd *cobra.Command) {
	f.data.register(cmd)
	f.timeout = duration(10 * time.Second)
	cmd.Flags().StringArrayVar(&f.radii, "radius", nil, "how far inputs may move: `R` for all, NAME=R for one; R may be a share of the input's range, as in 1%")
	cmd.Flags().Var(&f.timeout, "row-timeout", "give up on a row after this long; 0 is never")
}

// parse returns each input's radius, or nil where none is given.
func (f *radiusFlags) parse(inputs []plica.Input) ([]*big.Rat, error) {
	radii, named := make([]*big.Rat, len(inputs)), make([]bool, len(inputs))
	for _, flag := range f.radii {
		text, only, err := flag, -1, error(nil)
		if strings.Contains(flag, "=") {
			only, text, err = cutInputName(inputs, flag)
		}
		for i, in := range inputs {
			if err == nil && (i == only || only < 0 && !named[i] && in.Levels == nil) {
				named[i] = i == only
				radii[i], err = parseRadius(in, text)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("--radius %s: %w", flag, err)
		}
	}
	return radii, nil
}

// parseRadius reads a decimal exactly, so that a proof covers all of it and a witness stays within.
func parseRadius(in plica.Input, text string) (*big.Rat, error) {
	figure, isShare := strings.CutSuffix(strings.TrimSpace(text), "%")
	nearest, err := strconv.ParseFloat(figure, 64)
	radius := new(big.Rat)
	if err == nil && nearest != 0 {
		radius, _ = radius.SetString(figure)
	}
	switch {
	case err != nil || radius == nil || nearest < 0:
		return nil, errors.New("expected a number of at least 0, or a share such as 1%")
	case in.Levels != nil:
		return nil, fmt.Errorf("%q is a category, and stays as it is in each row", in.Name)
	case isShare && !in.HasRange:
		return nil, fmt.Errorf("the model records no range for %q, so give a number in place of a share", in.Name)
	case isShare:
		span := new(big.Rat).SetFloat64(in.Max)
		radius.Mul(radius, span.Sub(span, new(big.Rat).SetFloat64(in.Min))).Quo(radius, big.NewRat(100, 1))
	}
	return radius, nil
}

// boxAround returns the rows within the radii of a row that do not leave the limits, or leave them
// no further than the row does. A missing number stays at its fill.
func boxAround(inputs []plica.Input, row []float64, radii []*big.Rat, limits plica.Box) plica.Box {
	box := make(plica.Box, len(row))
	for i, v := range row {
		switch in := inputs[i]; {
		case in.Levels != nil && math.IsNaN(v):
			box[i].Levels = []int{plica.MissingLevel}
		case in.Levels != nil:
			box[i].Levels = []int{int(v)}
		case math.IsNaN(v):
			box[i] = plica.Side{Min: in.Fill, Max: in.Fill}
		default:
			box[i] = sideAround(v, cmp.Or(radii[i], new(big.Rat)), limits[i])
		}
	}
	return box
}

func sideAround(v float64, radius *big.Rat, limit plica.Side) plica.Side {
	centre := new(big.Rat).SetFloat64(v)
	lo, hi := interval.FromRat(new(big.Rat).Sub(centre, radius)), interval.FromRat(new(big.Rat).Add(centre, radius))
	side := plica.Side{Min: lo.Hi, Max: hi.Lo, WidenMin: !lo.IsPoint(), WidenMax: !hi.IsPoint()}
	if side.Min <= limit.Min {
		side.Min, side.WidenMin = min(limit.Min, v), limit.WidenMin && (side.WidenMin || side.Min < limit.Min)
	}
	if side.Max >= limit.Max {
		side.Max, side.WidenMax = max(limit.Max, v), limit.WidenMax && (side.WidenMax || side.Max > limit.Max)
	}
	return side
}

type rowVerdict struct {
	Row            int            `json:"row"`
	Class          string         `json:"class"`
	Verdict        string         `json:"verdict"`
	Becomes        string         `json:"becomes,omitempty"`
	Counterexample *witnessResult `json:"counterexample,omitempty"`
}

type rowsResult struct {
	Proved         int          `json:"proved"`
	Refuted        int          `json:"refuted"`
	Unknown        int          `json:"unknown"`
	Rows           []rowVerdict `json:"rows"`
	Model          string       `json:"model"`
	Radius         []string     `json:"radius"`
	Box            []string     `json:"box,omitempty"`
	CoversRounding bool         `json:"covers_rounding"`
}

// rowCheck is the check of one classifier near many rows.
type rowCheck struct {
	model   *plica.Model
	schema  plica.Schema
	radii   []*big.Rat
	limits  plica.Box
	timeout time.Duration
}

func (c *rowCheck) className(class int) string {
	if c.schema.Classes == nil {
		return strconv.Itoa(class)
	}
	return c.schema.Classes[class]
}

func (c *rowCheck) check(ctx context.Context, row []float64, threads int) (rowVerdict, error) {
	class, err := prove.ClassOf(c.model, row)
	if err != nil {
		return rowVerdict{}, err
	}
	v := rowVerdict{Class: c.className(class), Verdict: prove.Unknown.String()}
	if ctx.Err() != nil {
		return v, nil
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.timeout, math.MaxInt64))
	defer cancel()
	r, err := prove.Class(ctx, c.model, boxAround(c.schema.Inputs, row, c.radii, c.limits), class, &prove.Options{Threads: threads})
	if err != nil {
		return v, err
	}
	if v.Verdict, v.Counterexample = r.Verdict.String(), newWitnessResult(c.schema, r.Counterexample); r.Counterexample != nil {
		if other, err := prove.ClassOf(c.model, r.Counterexample.Row); err == nil && other != class {
			v.Becomes = c.className(other)
		}
	}
	return v, nil
}

// checkAll gives each thread a row at a time.
func (c *rowCheck) checkAll(ctx context.Context, rows [][]float64, threads int, bar *progress) (verdicts []rowVerdict, err error) {
	verdicts = make([]rowVerdict, len(rows))
	var group sync.WaitGroup
	var mu sync.Mutex
	next, done := 0, 0
	for range min(threads, len(rows)) {
		group.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for err == nil && next < len(rows) {
				i := next
				next++
				mu.Unlock()
				verdict, failure := c.check(ctx, rows[i], max(threads/len(rows), 1))
				mu.Lock()
				verdict.Row = i + 1
				verdicts[i], err, done = verdict, cmp.Or(err, failure), done+1
				bar.update(float64(done)/float64(len(rows)), "%d of %d rows", done, len(rows))
			}
		})
	}
	group.Wait()
	bar.clear()
	return verdicts, err
}

func (a *app) verifyRows(cmd *cobra.Command, f *verifyFlags, modelPath, dataPath string) (err error) {
	c := rowCheck{timeout: time.Duration(f.rows.timeout)}
	if c.model, err = f.models.load(modelPath); err != nil {
		return err
	}
	c.schema = c.model.Schema()
	if c.radii, err = f.rows.parse(c.schema.Inputs); err != nil {
		return err
	}
	f.boxes.startsOpen = true
	if c.limits, err = f.boxes.box(c.model); err != nil {
		return err
	}
	t, err := f.rows.data.read(cmd, a, dataPath, table.Options{Model: c.model})
	if err != nil {
		return err
	}
	matcher := table.NewMatcher(c.model)
	values, err := matcher.AppendRows(nil, t, 0, t.Len())
	if err != nil {
		return err
	}
	for _, warning := range matcher.Warnings() {
		a.warn("%s", warning)
	}
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		return err
	}
	defer cancel()
	result := rowsResult{Model: c.model.Hash(), Radius: f.rows.radii, Box: f.boxes.sides}
	if result.Rows, err = c.checkAll(ctx, slices.Collect(slices.Chunk(values, len(c.schema.Inputs))), f.limits.threads, a.progress()); err != nil {
		return err
	}
	return a.reportRows(result, t, f.output)
}

func (a *app) reportRows(result rowsResult, t *table.Table, output string) error {
	const mostShown = 10
	counts := map[string]*int{"proved": &result.Proved, "refuted": &result.Refuted, "unknown": &result.Unknown}
	var shown [][]string
	for _, v := range result.Rows {
		if *counts[v.Verdict]++; v.Counterexample != nil && len(shown) < mostShown {
			change := fmt.Sprintf("%s becomes %s", displayName(v.Class), displayName(cmp.Or(v.Becomes, "another class")))
			shown = append(shown, []string{t.Place(v.Row - 1), change, "at " + v.Counterexample.At.String()})
		}
	}
	if err := a.report(result, func() {
		a.printf("The answer holds within the radius: proved for %d rows, refuted for %d, unknown for %d\n", result.Proved, result.Refuted, result.Unknown)
		if a.printTable(shown); result.Refuted > len(shown) {
			a.printf("… and %d more; -o FILE.csv or --json lists every row\n", result.Refuted-len(shown))
		}
	}); err != nil {
		return err
	}
	if output != "" {
		if err := writeRowFile(output, false, func(w io.Writer, format rowFormat) error {
			rows := newRowWriter(w, format, []string{"class", "verdict", "becomes", "row"})
			for _, v := range result.Rows {
				rows.add([]string{v.Class, v.Verdict, v.Becomes}, []float64{float64(v.Row)})
			}
			return rows.finish(map[string]string{"model": result.Model})
		}); err != nil {
			return err
		}
	}
	switch {
	case result.Refuted > 0:
		return errRefuted
	case result.Unknown > 0:
		return errUndecided
	}
	return nil
}
