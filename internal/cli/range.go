package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/prove"
)

func (a *app) rangeCommand() *cobra.Command {
	var f proofFlags
	var rounding bool
	var outputs []string
	var bits bitsFlag
	cmd := &cobra.Command{
		Use:   "range MODEL",
		Short: "Prove each output's least and greatest value on a box",
		Long: `Prove each output's least and greatest value on a box, and find the inputs that reach them.

The true extreme lies between the value that is attained and the bound that is proved. The box is
the one that the model was fitted on, unless --box changes it. With --where, only the rows that meet
the conditions count, so that --of finds the best design under constraints.`,
		Example: `  plica range pump.json
  plica range pump.json --box rpm=1000:3000 --box fluid=oil --gap 1%
  plica range pump.json --rounding
  plica range flame.json --of Tad --where 'NO <= 0.001'
  plica range net.onnx --box -1:1 --timeout 30s`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, box, err := f.loadWithBox(args[0])
			if err != nil {
				return err
			}
			return a.reportProof(runProof(a, cmd, &f, func(ctx context.Context, options *prove.Options) (*prove.RangeResult, error) {
				options.Rounding, options.Fixed = rounding, int(bits)
				options.Of = outputs
				return prove.Range(ctx, model, box, options)
			}))
		},
	}
	f.registerWithGap(cmd)
	f.registerWhere(cmd)
	registerCertificate(cmd, &f.certificate)
	cmd.Flags().StringArrayVar(&outputs, "of", nil, "only this `OUTPUT` or class; may be repeated")
	cmd.Flags().BoolVar(&rounding, "rounding", false, "widen the proved bounds to hold for the exported float32 C too")
	cmd.Flags().Var(&bits, "fixed", "widen them instead for the C of export --fixed `BITS` with the same --box")
	cmd.MarkFlagsMutuallyExclusive("rounding", "logits")
	cmd.MarkFlagsMutuallyExclusive("fixed", "logits")
	cmd.MarkFlagsMutuallyExclusive("fixed", "certificate")
	return cmd
}

type outputRange struct {
	Name string      `json:"name"`
	Min  boundResult `json:"min"`
	Max  boundResult `json:"max"`

	Rounding any `json:"rounding,omitempty"`
}

func (a *app) reportRange(r *prove.RangeResult) error {
	result := struct {
		Outputs []outputRange `json:"outputs"`
		proofScope
	}{proofScope: newProofScope(r.Report)}
	rows := [][]string{slices.Concat([]string{"output", ""}, boundHeader)}
	for k, extent := range r.Outputs {
		o := outputRange{Name: r.Schema.Outputs[r.Of[k]].Name, Min: newBoundResult(r.Report, extent.Min), Max: newBoundResult(r.Report, extent.Max)}
		if r.Rounding != nil {
			o.Rounding, result.CoversRounding = number(r.Rounding[k]), true
		}
		result.Outputs = append(result.Outputs, o)
		rows = append(rows, append([]string{displayName(o.Name), "min"}, o.Min.cells(false)...), append([]string{"", "max"}, o.Max.cells(true)...))
	}
	if err := a.report(result, func() {
		a.printTable(rows)
		a.printScope(r.Report)
		if r.Fixed != 0 {
			a.printf("The proved bounds include the error of export --fixed %d with this box, which is %s.\n",
				r.Fixed, atMost(slices.Max(r.Rounding)))
		} else if r.Rounding != nil {
			a.printf("The proved bounds include the float32 rounding of the exported C, which is %s.\n", atMost(slices.Max(r.Rounding)))
		}
	}); err != nil {
		return err
	}
	var bounds []prove.Bound
	for _, extent := range r.Outputs {
		bounds = append(bounds, extent.Min, extent.Max)
	}
	if r.Where != nil {
		a.warnIfAnyRounded(bounds...)
	}
	return a.boundStatus(r.Report)
}
