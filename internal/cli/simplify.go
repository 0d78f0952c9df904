package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

func (a *app) simplifyCommand() *cobra.Command {
	var f proofFlags
	var output string
	cmd := &cobra.Command{
		Use:   "simplify MODEL -o MODEL",
		Short: "Remove the units that a box never uses",
		Long: `Write a model that computes the same on a box with fewer units, and prove how far rounding its
new weights can move any output. Units that are constant on the box, that repeat another or that
nothing reads are removed. Units that are always on are multiplied into the next layer, or become
identity units. Outside the box the new model is another function, so it refuses the levels and
the missing values that the box leaves out.

After a time-out the model is still written, with the undecided units kept, and the exit status is 3.`,
		Example: `  plica simplify pump.json -o small.json
  plica simplify net.onnx --box 0:0.1 --timeout 1m -o small.json`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := requireFlags(cmd, "output"); err != nil {
				return err
			}
			model, box, err := f.loadWithBox(args[0])
			if err != nil {
				return err
			}
			if _, err := modelfile.Encode(output, model, nil); err != nil {
				return err // What the format cannot hold now, it is unlikely to hold after the search.
			}
			r, err := runProof(a, cmd, &f, func(ctx context.Context, options *prove.Options) (*prove.SimplifyResult, error) {
				return prove.Simplify(ctx, model, box, options)
			})
			if err != nil {
				return err
			}
			if err := a.saveWork(output, r.Simplified); err != nil {
				return err
			}
			if err := a.coverFormat(cmd.Context(), r, output); err != nil {
				return err
			}
			a.warnOfDropped(r.Dropped)
			return a.reportSimplify(r, model, output)
		},
	}
	f.models.register(cmd)
	f.boxes.register(cmd)
	f.limits.register(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the model `FILE` to write")
	return cmd
}

// coverFormat makes the difference that of the model in the file, whose format may round it again.
func (a *app) coverFormat(ctx context.Context, r *prove.SimplifyResult, path string) (err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".go":
		return nil
	case ".c":
		r.Difference, err = r.DifferenceInC(ctx)
		return err
	}
	saved, err := modelfile.Load(path, nil)
	if err != nil {
		return err
	}
	r.Difference, err = r.DifferenceAs(ctx, saved)
	return err
}

func (a *app) reportSimplify(r *prove.SimplifyResult, model *plica.Model, path string) error {
	result := struct {
		File       string        `json:"file"`
		Simplified string        `json:"simplified"`
		Before     networkCounts `json:"before"`
		After      networkCounts `json:"after"`
		Dead       int           `json:"dead"`
		AlwaysOn   int           `json:"always_on"`
		Duplicate  int           `json:"duplicate"`
		Unused     int           `json:"unused"`
		Undecided  int           `json:"undecided"`
		Difference number        `json:"difference"`
		proofScope
	}{
		path, r.Simplified.Hash(), countNetwork(model.Network()), countNetwork(r.Simplified.Network()),
		r.Dead, r.AlwaysOn, r.Duplicate, r.Unused, r.Undecided, number(r.Difference), newProofScope(r.Report),
	}
	if err := a.report(result, func() {
		a.printf("before: %v\nafter:  %v\n", result.Before, result.After)
		a.printf("%d dead, %d always on, %d duplicate, %d unused, %d undecided\n", r.Dead, r.AlwaysOn, r.Duplicate, r.Unused, r.Undecided)
		a.printf("proved: no output differs by more than %s\nwrote %s\n", numeral.Outward(r.Difference, 1), path)
		a.printScope(r.Report)
	}); err != nil {
		return err
	}
	for i, in := range r.Simplified.Schema().Inputs {
		if rule := in.Refusal(); rule != "" {
			a.note("In a row for %s, %s.", path, rule)
		} else if !in.HasFill && r.Schema.Inputs[i].HasFill {
			a.note("In a row for %s, %q must not be missing.", path, in.Name)
		}
	}
	return a.proofStatus(r.Report, prove.Unknown)
}
