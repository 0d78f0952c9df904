package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/tablefile"
	"github.com/plica-nn/plica/table"
)

type predictFlags struct {
	model            modelFlags
	data             dataFlags
	keep             []string
	output           string
	layer, threads   int
	logits, verbatim bool
}

func (a *app) predictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Write a model's outputs for each row of a table",
		Long: `Write a model's outputs for each row of a table, as CSV with a header.

A regression gives a column for each output; a classifier gives the class, then p_CLASS for each
class. Columns are matched by name, and a model without names takes them in order. The rows are
streamed, evaluated in float64 and printed to round-trip.

DATA is CSV or TSV (also gzipped), .xlsx or .parquet, or - for standard input.`,
		Example: `  plica predict pump.json new-rows.csv --keep id -o predictions.csv
  printf 'rpm,temp C,pressure_pa,fluid\n2400,50,150000,oil\n' | plica predict pump.json -
  plica predict pump.json pump.csv --layer 2    # learned features`,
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
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write to this `FILE`: .csv, .tsv or .json, each also with .gz")
	flags.StringArrayVar(&f.keep, "keep", nil, "copy this `COLUMN` to the front of the result; may be repeated")
	flags.IntVar(&f.layer, "layer", 0, "write the activations of layer `K`, counted from 1, in place of the outputs")
	flags.BoolVar(&f.logits, "logits", false, "write the scores before the sigmoid or softmax")
	flags.BoolVar(&f.verbatim, "verbatim", false, "put no apostrophe before text that a spreadsheet would run as a formula")
	flags.IntVar(&f.threads, "threads", 0, "use at most `N` threads (default: one for each core)")
	f.model.register(cmd)
	f.data.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("layer", "logits")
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
		if model, err = upToLayer(model, f.layer); err != nil {
			return err
		}
	} else if f.logits {
		model = model.Logits()
	}
	if f.threads < 0 {
		return fmt.Errorf("--threads must be at least 1, not %d", f.threads)
	}
	evaluator, err := plica.Compile[float64](model, f.threads)
	if err != nil {
		return err
	}
	source, err := f.data.source(cmd, dataPath, table.Options{Model: model, Keep: f.keep})
	if err != nil {
		return err
	}
	p := &prediction{app: a, schema: model.Schema(), evaluator: evaluator, matcher: table.NewMatcher(model), source: source}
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

// upToLayer returns the model whose outputs are the activations of layer k.
func upToLayer(model *plica.Model, k int) (*plica.Model, error) {
	layers := model.Network().Layers()
	if k < 1 || k > len(layers) {
		return nil, fmt.Errorf("--layer must be from 1 to %d, the model's number of layers, not %d", len(layers), k)
	}
	net, err := plica.NewNetwork(layers[:k]...)
	if err != nil {
		return nil, err
	}
	outputs := make([]plica.Output, net.Outputs())
	for unit := range outputs {
		outputs[unit].Name = fmt.Sprintf("h%d_%d", k, unit)
	}
	return plica.NewModel(net, plica.Schema{Inputs: model.Schema().Inputs, Outputs: outputs})
}

// prediction is one run of a model over a stream of tables.
type prediction struct {
	app       *app
	schema    plica.Schema
	evaluator *plica.Evaluator[float64]
	matcher   *table.Matcher
	source    tablefile.Source

	in, out  []float64
	texts    []string
	summary  predictSummary
	overflow string // the place of the first row with an output that is not finite
	badRows  error
}

func (p *prediction) write(ctx context.Context, w io.Writer, format rowFormat) error {
	// A model may make far more numbers than it reads.
	const mostValues = 1 << 17
	step := 1 + mostValues/len(p.schema.Outputs)
	var rows *rowWriter
	for t, err := range p.source.Stream(ctx) {
		if p.badRows = err; err != nil {
			return err
		}
		if p.app.tellOfReading(t); rows == nil {
			rows = newRowWriter(w, format, p.header(t.Kept))
		}
		for from := 0; from < t.Len(); from += step {
			if p.badRows = cmp.Or(ctx.Err(), p.addRows(rows, t, from, min(from+step, t.Len()))); p.badRows != nil {
				return p.badRows
			}
			if err := rows.flush(); err != nil {
				return err
			}
		}
	}
	p.summary.Missing, p.summary.Unseen, p.summary.Outside = p.matcher.Counts()
	if err := rows.finish(p.summary); err != nil {
		return err
	}
	if p.summary.Missing > 0 {
		p.app.note("%d of %d rows had a missing value, which the model filled in", p.summary.Missing, p.summary.Count)
	}
	for _, warning := range p.matcher.Warnings() {
		p.app.warn("%s", warning)
	}
	if p.overflow != "" {
		p.app.warn("some outputs overflowed float64, first for %s", p.overflow)
	}
	if p.summary.Count == 0 {
		p.app.warn("the table has a header and no rows")
	}
	return nil
}

// header gives way to the kept columns, so that a kept target can stand beside its prediction.
func (p *prediction) header(kept []table.Text) (names []string) {
	for _, column := range kept {
		names = append(names, column.Name)
	}
	taken := map[string]bool{}
	for _, name := range names {
		taken[name] = true
	}
	add := func(name string) {
		for taken[name] {
			name += "_predicted"
		}
		names, taken[name] = append(names, name), true
	}
	if p.schema.Classes != nil {
		add(p.schema.Target)
	}
	for i, out := range p.schema.Outputs {
		if p.schema.Classes != nil && p.schema.Link != plica.LinkNone {
			out.Name = "p_" + p.schema.Classes[i]
		}
		add(out.Name)
	}
	return names
}

func (p *prediction) addRows(rows *rowWriter, t *table.Table, from, to int) (err error) {
	if p.in, err = p.matcher.AppendRows(p.in[:0], t, from, to); err != nil {
		return err
	}
	width := len(p.schema.Outputs)
	p.out = slices.Grow(p.out[:0], (to-from)*width)[:(to-from)*width]
	if err := p.evaluator.Predict(p.out, p.in); err != nil {
		return err
	}
	for row := from; row < to; row++ {
		p.texts = p.texts[:0]
		for _, column := range t.Kept {
			p.texts = append(p.texts, column.Cells[row])
		}
		outputs := p.out[(row-from)*width:][:width]
		if p.schema.Classes != nil {
			p.texts = append(p.texts, p.classify(outputs))
		}
		if p.overflow == "" && slices.ContainsFunc(outputs, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			p.overflow = t.Place(row)
		}
		rows.add(p.texts, outputs)
	}
	p.summary.Count += to - from
	return nil
}

// classify returns the class, or "" if the outputs are not numbers, and turns logarithms into probabilities.
func (p *prediction) classify(outputs []float64) (class string) {
	if best := slices.Index(outputs, slices.Max(outputs)); best >= 0 {
		class = p.schema.Classes[best]
	}
	if p.schema.Link == plica.LinkLogSoftmax {
		for i, v := range outputs {
			outputs[i] = math.Exp(v)
		}
	}
	return class
}
