package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

func (a *app) monotoneCommand() *cobra.Command {
	var f proofFlags
	var increasing, decreasing []string
	var output string
	cmd := &cobra.Command{
		Use:   "monotone MODEL --increasing NAME",
		Short: "Prove or refute that an output never falls as an input rises",
		Long: `Prove that an output never falls as one input rises and the others stay, anywhere in a box,
or refute it with two rows that show it. With --decreasing, the output must never rise.

Exit status: 0 proved, 1 refuted, 3 undecided.`,
		Example: `  plica monotone pump.json --increasing rpm
  plica monotone penguins.json --decreasing bill_length_mm --of p_Adelie`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(increasing)+len(decreasing) != 1 {
				return usageError(cmd, errors.New("name one input, with --increasing or --decreasing"))
			}
			model, box, err := f.loadWithBox(args[0])
			if err != nil {
				return err
			}
			trend := prove.Trend{Decreasing: len(decreasing) > 0}
			if trend.Input, err = findInput(model.Schema().Inputs, append(increasing, decreasing...)[0]); err != nil {
				return err
			}
			if trend.Output, err = chooseOutput(model, output); err != nil {
				return err
			}
			return a.reportProof(runProof(a, cmd, &f, func(ctx context.Context, options *prove.Options) (*prove.MonotoneResult, error) {
				return prove.Monotone(ctx, model, box, trend, options)
			}))
		},
	}
	f.register(cmd)
	cmd.Flags().StringArrayVar(&increasing, "increasing", nil, "the output never falls as the input `NAME` rises")
	cmd.Flags().StringArrayVar(&decreasing, "decreasing", nil, "the output never rises as the input `NAME` rises")
	cmd.Flags().StringVar(&output, "of", "", "the `OUTPUT` or class that the claim is about, if there are several")
	return cmd
}

// chooseOutput finds an output by its name or its class. The only output needs no name.
func chooseOutput(model *plica.Model, name string) (int, error) {
	schema := model.Schema()
	names := schema.OutputNames()
	switch {
	case name == "" && len(names) == 1:
		return 0, nil
	case name == "":
		return 0, fmt.Errorf("the model has %d outputs: choose one with --of from %s", len(names), displayNames(names))
	}
	return schema.FindOutput(name)
}

func (a *app) reportMonotone(r *prove.MonotoneResult) error {
	result := struct {
		Verdict   string         `json:"verdict"`
		Output    string         `json:"output"`
		Input     string         `json:"input"`
		Direction string         `json:"direction"`
		From      *witnessResult `json:"from,omitempty"`
		To        *witnessResult `json:"to,omitempty"`
		proofScope
	}{
		r.Verdict.String(), r.Schema.Outputs[r.Trend.Output].Name, r.Schema.Inputs[r.Trend.Input].Name, "increasing",
		newWitnessResult(r.Schema, r.From), newWitnessResult(r.Schema, r.To), newProofScope(r.Report),
	}
	against := "falls"
	if r.Trend.Decreasing {
		result.Direction, against = "decreasing", "rises"
	}
	if err := a.report(result, func() {
		output, input := displayName(result.Output), displayName(result.Input)
		switch r.Verdict {
		case prove.Proved:
			a.printf("proved: %s never %s as %s rises\n", output, against, input)
		case prove.Unknown:
			a.printf("unknown: no rows were found between which %s %s as %s rises, but there may be some\n", output, against, input)
		case prove.Refuted:
			a.printf("refuted: %s %s as %s rises\n", output, against, input)
			row := func(label string, w *witnessResult) []string {
				return []string{"  " + label, w.Outputs[min(r.Trend.Output, len(w.Outputs)):min(r.Trend.Output+1, len(w.Outputs))].String(), "at " + w.At.String()}
			}
			a.printTable([][]string{row("from", result.From), row("to", result.To)})
		}
		a.printScope(r.Report)
	}); err != nil {
		return err
	}
	a.warnIfRounded(r.From)
	return a.proofStatus(r.Report, r.Verdict)
}
