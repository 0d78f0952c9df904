package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
	"github.com/plica-nn/plica/table"
)

// radiusFlags is how verify checks a classifier near the rows of a table.
type radiusFlags struct {
	norm    string
	radii   []string
	timeout duration
}

func (f *radiusFlags) register(cmd *cobra.Command) {
	f.timeout = duration(10 * time.Second)
	cmd.Flags().StringArrayVar(&f.radii, "radius", nil, "how far inputs may move: `R` for all, NAME=R for one; R may be a share of the input's range, as in 1%")
	cmd.Flags().StringVar(&f.norm, "norm", "inf", "the `NORM` of a move, in units of each input's radius: 1, 2 or inf")
	cmd.Flags().Var(&f.timeout, "row-timeout", "give up on a row after this long; 0 is never")
}

// options returns what the flags ask of a model, checked.
func (f *radiusFlags) options(model *plica.Model, boxes *boxFlags) (*prove.RobustOptions, error) {
	inputs := model.Schema().Inputs
	o := &prove.RobustOptions{Radii: map[string]string{}, Norm: f.norm, RowTimeout: time.Duration(f.timeout)}
	for _, flag := range f.radii {
		if !strings.Contains(flag, "=") {
			o.Radius = flag
			continue
		}
		i, radius, err := cutInputName(inputs, flag)
		if err != nil {
			return nil, fmt.Errorf("--radius %s: %w", flag, err)
		}
		o.Radii[inputs[i].Name] = radius
	}
	var err error
	boxes.startsOpen = true
	if o.Box, err = boxes.box(model); err != nil {
		return nil, err
	}
	return o, o.Check(model)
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
	Norm           string       `json:"norm"`
	Box            []string     `json:"box,omitempty"`
	CoversRounding bool         `json:"covers_rounding"`
}

func newRowsResult(model *plica.Model, r *prove.RobustResult, f *verifyFlags) rowsResult {
	schema := model.Schema()
	className := func(class int) string {
		switch {
		case class < 0:
			return ""
		case schema.Classes == nil:
			return strconv.Itoa(class)
		}
		return schema.Classes[class]
	}
	result := rowsResult{
		Proved: r.Proved, Refuted: r.Refuted, Unknown: r.Unknown, Rows: make([]rowVerdict, len(r.Rows)),
		Model: model.Hash(), Radius: f.rows.radii, Norm: f.rows.norm, Box: f.boxes.sides,
	}
	for i, row := range r.Rows {
		result.Rows[i] = rowVerdict{
			Row: i + 1, Class: className(row.Class), Verdict: row.Verdict.String(),
			Becomes: className(row.Becomes), Counterexample: newWitnessResult(schema, row.Counterexample),
		}
	}
	return result
}

func (a *app) verifyRows(cmd *cobra.Command, f *verifyFlags, modelPath, dataPath string) error {
	model, err := f.models.load(modelPath)
	if err != nil {
		return err
	}
	options, err := f.rows.options(model, &f.boxes)
	if err != nil {
		return err
	}
	t, rows, err := f.tables.readRows(cmd, dataPath, model)
	if err != nil {
		return err
	}
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		return err
	}
	defer cancel()
	bar := a.progress()
	options.Threads, options.Certificate = f.limits.threads, f.certificate
	options.Progress = func(done, rows int) { bar.update(float64(done)/float64(rows), "%d of %d rows", done, rows) }
	r, err := prove.Robust(ctx, model, rows, options)
	bar.clear()
	if err != nil {
		return err
	}
	if f.certificate != "" {
		a.noteCertifiedRows(r, f.certificate)
	}
	return a.reportRows(newRowsResult(model, r, f), t, f.output)
}

func (a *app) noteCertifiedRows(r *prove.RobustResult, path string) {
	certified := 0
	for _, row := range r.Rows {
		if row.Certified {
			certified++
		}
	}
	if certified == 0 {
		a.warn("no certificate is written: no row has a proof that the checker can replay")
		return
	}
	a.wrote(path)
	if certified < r.Proved {
		a.warn("%s covers %d of the %d proved rows; the others needed rational arithmetic", path, certified, r.Proved)
	}
}

func (a *app) reportRows(result rowsResult, t *table.Table, output string) error {
	const mostShown = 10
	var shown [][]string
	for _, v := range result.Rows {
		if v.Counterexample != nil && len(shown) < mostShown {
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
		a.wrote(output)
	}
	switch {
	case result.Refuted > 0:
		return errRefuted
	case result.Unknown > 0:
		return errUndecided
	}
	return nil
}
