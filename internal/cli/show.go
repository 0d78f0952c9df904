package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/equations"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/prove"
)

type showFlags struct {
	models                             modelFlags
	boxes                              boxFlags
	form                               equations.Options
	equations, knots, flatten, listAll bool
	at                                 []string
	output, certificate                string
	biases, logits                     bool
}

// showResult is the summary, and whichever other view was asked for.
type showResult struct {
	modelSummary
	Equations []string     `json:"equations,omitempty"`
	Trace     *modelTrace  `json:"trace,omitempty"`
	Knots     *[][2]number `json:"knots,omitempty"`
	Flattened []float64    `json:"flattened,omitempty"`
}

func (a *app) showCommand() *cobra.Command {
	var f showFlags
	cmd := &cobra.Command{
		Use:   "show MODEL",
		Short: "Describe a model: its size, equations, diagram, or the path of one input",
		Long: `Describe a model: its size, equations, diagram, or the path of one input.

L counts the layers (A, b), N the inputs and units, and M the weights and biases that are not zero.`,
		Example: `  plica show pump.json
  plica show net.json --equations
  plica show net.json --latex --digits 3
  plica show net.json --biases -o net.svg
  plica show net.json --at 0.5,2
  plica show --activations`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args); err != nil {
				return err
			}
			if f.listAll {
				return a.showActivations(f.output)
			}
			return a.show(cmd.Context(), args[0], &f)
		},
	}
	f.models.register(cmd)
	f.boxes.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("box").Usage = "LO:HI, the interval for --knots (default: the model's own box, or else all)"
	flags.BoolVar(&f.equations, "equations", false, "print an equation for each unit")
	flags.BoolVar(&f.form.LaTeX, "latex", false, "print the equations as LaTeX")
	flags.BoolVar(&f.form.ByLayer, "by-layer", false, "print an equation for each layer, in its A and b")
	flags.IntVar(&f.form.Digits, "digits", 0, "significant digits in equations and traces (default: all that float64 needs)")
	flags.StringArrayVar(&f.at, "at", nil, "trace one input through every unit: its values in order, or NAME=VALUE,…")
	flags.BoolVar(&f.knots, "knots", false, "print, as CSV, the knots of a piecewise-linear model of one input")
	flags.BoolVar(&f.flatten, "flatten", false, "print every parameter: for each layer, A by rows and then b")
	flags.StringVarP(&f.output, "output", "o", "", "draw the diagram to an .svg, .png or .pdf file; with --at it shows the values")
	flags.BoolVar(&f.biases, "biases", false, "draw the biases in the diagram")
	flags.BoolVar(&f.logits, "logits", false, "take the model before its sigmoid or softmax link")
	flags.BoolVar(&f.listAll, "activations", false, "list the activations and their properties; -o draws them")
	flags.StringVar(&f.certificate, "certificate", "", "write the proof of the model's requirements to `FILE`, for 'plica check'")
	cmd.MarkFlagsMutuallyExclusive("certificate", "activations")
	return cmd
}

func (f *showFlags) check(cmd *cobra.Command, args []string) error {
	f.equations = f.equations || f.form.LaTeX || f.form.ByLayer
	views := slices.DeleteFunc([]bool{f.equations, f.at != nil, f.knots, f.flatten, f.listAll}, func(asked bool) bool { return !asked })
	switch {
	case len(views) > 1:
		return usageError(cmd, errors.New("give only one of --equations, --at, --knots, --flatten and --activations"))
	case f.form.Digits < 0 || f.form.Digits > 17:
		return fmt.Errorf("--digits must be from 1 to 17, not %d", f.form.Digits)
	case f.biases && f.output == "":
		return usageError(cmd, errors.New("--biases is for the diagram, which needs -o FILE"))
	case f.boxes.sides != nil && !f.knots:
		return usageError(cmd, errors.New("--box is for --knots"))
	}
	if f.listAll {
		return arguments()(cmd, args)
	}
	return arguments("MODEL")(cmd, args)
}

func (a *app) show(ctx context.Context, path string, f *showFlags) error {
	model, err := f.models.load(path)
	if err != nil {
		return err
	}
	if f.logits {
		model = model.Logits()
	}
	result := showResult{modelSummary: summarize(model)}
	text := func() { a.printSummary(path, result.modelSummary) }
	diagram := figure.DiagramOptions{Biases: f.biases}
	switch {
	case f.equations:
		lines := equations.Lines(model, f.form)
		if text = func() { a.printLines(lines) }; a.json {
			result.Equations = slices.Collect(lines)
		}
	case f.at != nil:
		result.Trace, err = traceModel(model, f.at, &diagram)
		text = func() { a.printTrace(model, result.Trace, f.form.Digits) }
	case f.knots:
		result.Knots, err = a.knotsOf(ctx, model, f.boxes)
		text = func() { a.printKnots(result.modelSummary, *result.Knots) }
	case f.flatten:
		result.Flattened, err = plica.Flatten(model)
		text = func() { a.printLines(eachFormatted(result.Flattened)) }
	case f.certificate != "":
		text = func() { a.printTable(requirementRows(result.Requirements)) }
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if f.certificate != "" {
		if err := prove.CertifyRequirements(f.certificate, model, model.Requirements()...); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		a.wrote(f.certificate)
	}
	if f.output != "" {
		if err := a.saveFigure(f.output, figure.Diagram(model, diagram)); err != nil {
			return err
		}
	}
	return a.report(result, text)
}

// printLines is printf for a result that may have millions of lines.
func (a *app) printLines(lines iter.Seq[string]) {
	out := bufio.NewWriter(a.stdout)
	for line := range lines {
		if _, err := out.WriteString(line + "\n"); err != nil {
			break // Flush returns it.
		}
	}
	a.writeErr = cmp.Or(a.writeErr, out.Flush())
}

func eachFormatted(values []float64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, v := range values {
			if !yield(formatDigits(v, 0)) {
				return
			}
		}
	}
}

// formatDigits writes a number to some significant digits, or with 0 so that it reads back exactly.
func formatDigits(v float64, digits int) string {
	return strconv.FormatFloat(v, 'g', cmp.Or(digits, -1), 64)
}

func (a *app) knotsOf(ctx context.Context, model *plica.Model, boxes boxFlags) (*[][2]number, error) {
	box := model.Box()
	if boxes.sides != nil {
		var err error
		if box, err = boxes.box(model); err != nil {
			return nil, err
		}
	}
	knots, err := plica.Knots(ctx, model, box[0].Min, box[0].Max)
	if err == nil && math.IsInf(box[0].Max-box[0].Min, 0) {
		a.note("the outermost pieces have no end, and so no knot; --box LO:HI gives them one")
	}
	points := make([][2]number, len(knots))
	for i, knot := range knots {
		points[i] = [2]number{number(knot.X), number(knot.Y)}
	}
	return &points, err
}

func (a *app) printKnots(summary modelSummary, knots [][2]number) {
	rows := newRowWriter(a.stdout, rowFormat{separator: ','}, []string{summary.Inputs[0].Name, summary.Outputs[0].Name})
	for _, knot := range knots {
		rows.add(nil, []float64{float64(knot[0]), float64(knot[1])})
	}
	a.writeErr = cmp.Or(a.writeErr, rows.flush())
}
