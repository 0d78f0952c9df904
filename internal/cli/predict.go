package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/format/tablefile"
	"github.com/plica-nn/plica/table"
)

type predictFlags struct {
	model            modelFlags
	data             dataFlags
	shipped          shippedFlags
	keep             []string
	output, interval string
	layer, threads   int
	logits, verbatim bool
	gradient         bool
}

func (a *app) predictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Write a model's outputs for each row of a table",
		Long: `Write a model's outputs for each row of a table, as CSV with a header.

A regression gives a column for each output; a classifier gives the class, then p_CLASS for each
class. Columns are matched by name, and a model without names takes them in order. The rows are
streamed, evaluated in float64 and printed to round-trip. With --fixed the outputs are those of the
exported integer C, and are followed by its very integers, as q(OUTPUT).

DATA is CSV or TSV (also gzipped), .xlsx, .parquet or .npy, or - for standard input.`,
		Example: `  plica predict pump.json new-rows.csv --keep id -o predictions.csv
  printf 'rpm,temp C,pressure_pa,fluid\n2400,50,150000,oil\n' | plica predict pump.json -
  plica predict pump.json pump.csv --layer 2    # learned features
  plica predict pump.json pump.csv --gradient   # slopes, in the table's units`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.predict(cmd, &f, args[0], args[1])
			if errors.Is(err, syscall.EPIPE) {
				return nil // The reader, such as head, has all that it wants.
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to this `FILE`: .csv, .tsv, .json or .npy, each also with .gz")
	flags.StringArrayVar(&f.keep, "keep", nil, "copy this `COLUMN` to the front of the result; may be repeated")
	flags.StringVar(&f.interval, "interval", "", "add NAME_low and NAME_high, which hold the truth for this `SHARE` of new rows, such as 90%")
	flags.IntVar(&f.layer, "layer", 0, "write the activations of layer `K`, counted from 1, in place of the outputs")
	flags.BoolVar(&f.logits, "logits", false, "write the scores before the sigmoid or softmax")
	flags.BoolVar(&f.gradient, "gradient", false, "also write each output's derivative by each number, as d(OUTPUT)/d(INPUT)")
	flags.BoolVar(&f.verbatim, "verbatim", false, "put no apostrophe before text that a spreadsheet would run as a formula")
	flags.IntVar(&f.threads, "threads", 0, "use at most `N` threads (default: one for each core)")
	f.shipped.register(cmd)
	f.model.register(cmd)
	f.data.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("layer", "logits", "interval", "fixed")
	cmd.MarkFlagsMutuallyExclusive("gradient", "fixed")
	return cmd
}

// predictSummary is the JSON result, less the rows.
type predictSummary struct {
	Count   int    `json:"count"`
	Missing int    `json:"missing"`
	Unseen  int    `json:"unseen"`
	Outside int    `json:"outside"`
	Output  string `json:"output,omitempty"`
}

func (a *app) predict(cmd *cobra.Command, f *predictFlags, modelPath, dataPath string) error {
	model, err := f.model.load(modelPath)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("layer") {
		if model, err = plica.UpToLayer(model, f.layer); err != nil {
			return fmt.Errorf("--layer: %w", err)
		}
	} else if f.logits {
		model = model.Logits()
	}
	if f.threads < 0 {
		return fmt.Errorf("--threads must be at least 1, not %d", f.threads)
	}
	model, program, err := f.shipped.compile(cmd.Context(), model)
	if err != nil {
		return err
	}
	predictor, err := table.NewPredictor(model, f.threads)
	if err != nil {
		return err
	}
	predictor.Gradient = f.gradient
	if cmd.Flags().Changed("interval") {
		if err := addIntervals(predictor, f.interval); err != nil {
			return fmt.Errorf("--interval %s: %w", f.interval, err)
		}
		if fit := model.Provenance(); len(fit.Scores) > 0 && fit.Scores[0].Split != fit.Intervals.Split {
			a.warn("the intervals are for rows among those that the model learned from, and may be too narrow for later ones; " +
				"fit --time gives intervals for those")
		}
	}
	a.tellOfClassWeights(model)
	source, err := f.data.source(cmd, dataPath, table.Options{Model: model, Keep: f.keep})
	if err != nil {
		return err
	}
	p := &prediction{Predictor: predictor, app: a, source: source, classifies: model.Schema().Classes != nil}
	if program != nil {
		p.StandIn, p.scales = program, program.Outputs
	}
	format := rowFormat{separator: ',', json: a.json, verbatim: f.verbatim}
	if f.output == "" || f.output == "-" {
		return p.write(cmd.Context(), a.stdout, format)
	}
	err = writeRowFile(f.output, f.verbatim, func(w io.Writer, format rowFormat) error { return p.write(cmd.Context(), w, format) })
	if err != nil {
		return cmp.Or(p.badRows, err) // For bad rows, err would blame the output file.
	}
	p.summary.Output = f.output
	return a.report(p.summary, func() { a.note("wrote %s (rows: %d)", f.output, p.summary.Count) })
}

// addIntervals takes a share as 90% or as 0.9.
func addIntervals(predictor *table.Predictor, text string) error {
	digits, isPercent := strings.CutSuffix(text, "%")
	if isPercent {
		digits = strings.TrimSpace(digits) + "e-2" // Dividing would miss 0.683 by a rounding.
	}
	share, err := strconv.ParseFloat(digits, 64)
	if err != nil || !isPercent && share > 1 {
		return errors.New("give a share such as 90% or 0.9")
	}
	return predictor.AddIntervals(share)
}

// prediction writes what a model makes of a stream of tables.
type prediction struct {
	*table.Predictor
	app        *app
	source     tablefile.Source
	classifies bool
	scales     []fixed.Scale // of the integers that follow the outputs

	summary predictSummary
	badRows error
}

func (p *prediction) write(ctx context.Context, w io.Writer, format rowFormat) error {
	var rows *rowWriter
	for t, err := range p.source.Stream(ctx) {
		if err != nil {
			p.badRows = err
			return err
		}
		p.app.tellOfReading(t)
		if rows == nil {
			rows = newRowWriter(w, format, p.header(t.Kept))
		}
		if err := p.writeTable(ctx, rows, t); err != nil {
			return err
		}
	}
	p.summary.Missing, p.summary.Unseen, p.summary.Outside = p.Counts()
	if err := rows.finish(p.summary); err != nil {
		return err
	}
	p.app.noteAll(p.Notes())
	if p.summary.Missing > 0 {
		p.app.note("%d of %d rows had a missing value, which the model filled in", p.summary.Missing, p.summary.Count)
	}
	for _, warning := range p.Warnings() {
		p.app.warn("%s", warning)
	}
	if p.summary.Count == 0 {
		p.app.warn("the table has a header and no rows")
	}
	return nil
}

func (p *prediction) header(kept []table.Text) []string {
	names := p.Header(kept)
	for _, scale := range p.scales {
		name := "q(" + scale.Name + ")"
		for slices.Contains(names, name) {
			name += "_predicted"
		}
		names = append(names, name)
	}
	return names
}

func (p *prediction) writeTable(ctx context.Context, rows *rowWriter, t *table.Table) error {
	const mostPending = 1 << 20
	var texts []string
	var numbers []float64
	for answer, err := range p.Rows(ctx, t) {
		if err != nil {
			p.badRows = err
			return err
		}
		texts = texts[:0]
		for _, column := range t.Kept {
			texts = append(texts, column.Cells[answer.Row])
		}
		if p.classifies {
			texts = append(texts, answer.Class)
		}
		numbers = append(append(numbers[:0], answer.Outputs...), answer.Gradient...)
		for i, scale := range p.scales {
			numbers = append(numbers, float64(scale.Encode(answer.Raw[i])))
		}
		rows.add(texts, numbers)
		p.summary.Count++
		if len(rows.pending) >= mostPending || answer.Row == t.Len()-1 {
			if err := rows.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}
