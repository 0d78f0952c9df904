package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/prove"
)

func (a *app) lipschitzCommand() *cobra.Command {
	const mostSlopes = 100
	var f proofFlags
	var normName string
	var slopes bool
	cmd := &cobra.Command{
		Use:   "lipschitz MODEL",
		Short: "Prove how fast the outputs can change",
		Long: `Prove the Lipschitz constant on a box: the most that the outputs change for each unit of change
in the numeric inputs, in the user's units. Also prove each output's least and greatest slope by
each input. Categories are held fixed, at every level in turn. A jump makes the constant infinite.
With --where, the constant is about any two rows that both meet the conditions.`,
		Example: `  plica lipschitz pump.json --gap 1%
  plica lipschitz net.onnx --box -1:1 --norm inf --slopes=false`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			norm, err := prove.ParseNorm(normName)
			if err != nil {
				return fmt.Errorf("--norm %w", err)
			}
			model, box, err := f.loadWithBox(args[0])
			if err != nil {
				return err
			}
			if !cmd.Flags().Changed("slopes") {
				slopes = len(box)*model.Network().Outputs() <= mostSlopes
			}
			return a.reportProof(runProof(a, cmd, &f, func(ctx context.Context, options *prove.Options) (*prove.LipschitzResult, error) {
				options.Slopes = slopes
				return prove.Lipschitz(ctx, model, box, norm, options)
			}))
		},
	}
	f.registerWithGap(cmd)
	f.registerWhere(cmd)
	cmd.Flags().StringVar(&normName, "norm", "2", "the `NORM` of both inputs and outputs: 1, 2 or inf")
	cmd.Flags().BoolVar(&slopes, "slopes", false, fmt.Sprintf("bound each slope too (default: if there are at most %d)", mostSlopes))
	return cmd
}

type slopeRange struct {
	Output string      `json:"output"`
	Input  string      `json:"input"`
	Min    boundResult `json:"min"`
	Max    boundResult `json:"max"`
}

func (a *app) reportLipschitz(r *prove.LipschitzResult) error {
	result := struct {
		boundResult
		Norm   string       `json:"norm"`
		Local  *boundResult `json:"local,omitempty"`
		Slopes []slopeRange `json:"slopes,omitempty"`
		proofScope
	}{boundResult: newBoundResult(r.Report, r.Constant), Norm: r.Norm.String(), proofScope: newProofScope(r.Report)}
	rows := [][]string{
		slices.Concat([]string{"", ""}, boundHeader),
		append([]string{fmt.Sprintf("Lipschitz constant (%v-norm)", r.Norm), ""}, result.cells(true)...),
	}
	if r.Local != nil {
		result.Local = new(newBoundResult(r.Report, *r.Local))
		rows = append(rows, append([]string{"on paths that meet the conditions", ""}, result.Local.cells(true)...))
	}
	for _, slope := range r.Slopes {
		s := slopeRange{r.Schema.Outputs[slope.Output].Name, r.Schema.Inputs[slope.Input].Name, newBoundResult(r.Report, slope.Min), newBoundResult(r.Report, slope.Max)}
		result.Slopes = append(result.Slopes, s)
		name := fmt.Sprintf("slope of %s by %s", displayName(s.Output), displayName(s.Input))
		rows = append(rows, append([]string{name, "min"}, s.Min.cells(false)...), append([]string{"", "max"}, s.Max.cells(true)...))
	}
	if err := a.report(result, func() {
		a.printTable(rows)
		a.printScope(r.Report)
	}); err != nil {
		return err
	}
	if r.Local != nil && !r.Complete && !r.Interrupted {
		a.warn("partial result: a path between two rows may leave a condition on outputs, so the proved constant covers rows that miss it")
		return errUndecided
	}
	return a.boundStatus(r.Report)
}
