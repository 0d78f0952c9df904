package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/prove"
)

// trendFlags names trends of one output.
type trendFlags struct {
	increasing, decreasing []string
	output                 string
}

func (a *app) monotoneCommand() *cobra.Command {
	var f proofFlags
	var named trendFlags
	cmd := &cobra.Command{
		Use:   "monotone MODEL [--increasing NAME]… [--decreasing NAME]…",
		Short: "Prove or refute that an output never falls as an input rises",
		Long: `Prove that an output never falls as an input rises and the others stay, anywhere in a box,
or refute it with two rows that show it. With --decreasing, the output must never rise.
With neither flag, the trends are those that the model records. With --where, the claim is about
any two rows that both meet the conditions.

Where the signs of the weights show a trend, as after 'fit --increasing', the proof takes no search
and holds beyond the box too.

Exit status: 0 all proved, 1 any refuted, 3 undecided.`,
		Example: `  plica monotone pump.json
  plica monotone pump.json --increasing rpm --decreasing "temp C"
  plica monotone penguins.json --decreasing bill_length_mm --of p_Adelie`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, box, err := f.loadWithBox(args[0])
			if err != nil {
				return err
			}
			trends, err := named.trends(model)
			if err != nil {
				return err
			}
			if len(trends) == 0 {
				return usageError(cmd, errors.New("the model records no such trend, so name an input with --increasing or --decreasing"))
			}
			r, err := runProof(a, cmd, &f, func(ctx context.Context, options *prove.Options) (*prove.TrendsResult, error) {
				return prove.Trends(ctx, model, box, trends, options)
			})
			if err != nil {
				return err
			}
			if r.Part != nil {
				return a.reportShard(r.Part, nil)
			}
			return a.reportTrends(r, model)
		},
	}
	f.register(cmd)
	f.registerWhere(cmd)
	f.registerData(cmd)
	registerCertificate(cmd, &f.certificate)
	flags := cmd.Flags()
	flags.StringArrayVar(&named.increasing, "increasing", nil, "the output never falls as the input `NAME` rises; may be repeated")
	flags.StringArrayVar(&named.decreasing, "decreasing", nil, "the output never rises as the input `NAME` rises; may be repeated")
	flags.StringVar(&named.output, "of", "", "the `OUTPUT` or class that the claim is about, if there are several")
	return cmd
}

// trends returns those that the flags name, or else those that the model records.
func (f *trendFlags) trends(model *plica.Model) ([]prove.Trend, error) {
	names := slices.Concat(f.increasing, f.decreasing)
	if len(names) == 0 && f.output == "" {
		return prove.RecordedTrends(model), nil
	}
	var trends []prove.Trend
	for i, name := range names {
		input, err := findInput(model.Schema().Inputs, name)
		if err != nil {
			return nil, err
		}
		trends = append(trends, prove.Trend{Input: input, Decreasing: i >= len(f.increasing)})
	}
	output, err := chooseOutput(model, f.output)
	if len(names) == 0 {
		return slices.DeleteFunc(prove.RecordedTrends(model), func(t prove.Trend) bool { return t.Output != output }), err
	}
	for i := range trends {
		trends[i].Output = output
	}
	return trends, err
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
