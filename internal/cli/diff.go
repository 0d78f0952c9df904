package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/prove"
)

func (a *app) diffCommand() *cobra.Command {
	var f proofFlags
	var within float64
	var formula string
	cmd := &cobra.Command{
		Use:   "diff A (B | --formula F)",
		Short: "Prove the largest difference between two models, or a model and a formula",
		Long: `Prove the largest absolute difference between the outputs of two models on a box, and find the
inputs that reach it. The box and the names are those of A, with the levels of both.
Inputs, outputs and classes pair by name. The outputs in --where are A's.

--formula takes the place of B, in the names of A's inputs; 'plica approx --help' has its syntax.
The gap is then a share of the difference itself, by default 0.1%.

With --within, the result is a verdict. Exit status: 0 proved, 1 refuted, 3 undecided.`,
		Example: `  plica diff old.json new.json --gap 1%
  plica diff pump.json pump.onnx --within 0.5
  plica diff sin.json --formula 'sin(x)' --within 1e-3`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("formula") {
				return arguments("A")(cmd, args)
			}
			return arguments("A", "B")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			decides := cmd.Flags().Changed("within")
			if !(within >= 0) || math.IsInf(within, 0) {
				return fmt.Errorf("--within must be a finite number of at least 0, not %v", within)
			}
			if f.data != "" && !decides {
				return errors.New("--data chooses among counterexamples, so it goes with --within")
			}
			if len(args) == 1 && decides {
				return a.diffFormula(cmd, &f, args[0], formula, &within)
			} else if len(args) == 1 {
				return a.diffFormula(cmd, &f, args[0], formula, nil)
			}
			model, other, box, err := a.loadAligned(&f, args[0], args[1])
			if err != nil {
				return err
			}
			return a.reportProof(runProof(a, cmd, &f, func(ctx context.Context, options *prove.Options) (*prove.DiffResult, error) {
				if decides {
					return prove.DiffWithin(ctx, model, other, box, within, options)
				}
				return prove.Diff(ctx, model, other, box, options)
			}))
		},
	}
	f.registerWithGap(cmd)
	cmd.Flags().Float64Var(&within, "within", 0, "prove or refute that the difference is at most `E`")
	cmd.Flags().StringVar(&formula, "formula", "", "compare A with the formula `F`")
	f.registerWhere(cmd)
	f.registerData(cmd)
	registerCertificate(cmd, &f.certificate)
	for _, pair := range [][]string{{"within", "gap"}, {"formula", "where"}, {"formula", "data"}, {"formula", "certificate"}} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	return cmd
}

// loadAligned loads two models, and reads a box that may name the levels of either.
func (a *app) loadAligned(f *proofFlags, path, otherPath string) (model, other *plica.Model, box plica.Box, err error) {
	if model, err = f.load(path); err != nil {
		return nil, nil, nil, err
	}
	if other, err = f.load(otherPath); err != nil {
		return nil, nil, nil, err
	}
	aligned, err := plica.Align(model, other)
	if err != nil {
		return nil, nil, nil, fmt.Errorf("%s and %s: %w", path, otherPath, withRenaming(err))
	}
	a.noteAll(aligned.Notes)
	box, err = f.boxFor(aligned.First)
	return model, other, box, err
}

func (a *app) reportDiff(r *prove.DiffResult) error {
	result := struct {
		Verdict string `json:"verdict,omitempty"`
		Within  any    `json:"within,omitempty"`
		boundResult
		Output string `json:"output"`
		Other  string `json:"other"`
		proofScope
	}{boundResult: newBoundResult(r.Report, r.Difference), Output: r.Schema.Outputs[r.Output].Name, Other: r.Other, proofScope: newProofScope(r.Report)}
	if !math.IsInf(r.Limit, 1) {
		result.Verdict, result.Within = r.Verdict.String(), r.Limit
	}
	if err := a.report(result, func() {
		if result.Verdict != "" {
			claim := map[prove.Verdict]string{prove.Proved: "never exceeds", prove.Refuted: "exceeds", prove.Unknown: "may exceed"}[r.Verdict]
			a.printf("%v: the difference %s %s\n", r.Verdict, claim, numeral.Plain(r.Limit, -1))
		}
		cells := result.cells(true)
		// Rounding outward must not carry the bound past the limit that was just proved.
		if shown, _ := strconv.ParseFloat(numeral.Outward(r.Difference.Proved, 1), 64); r.Verdict == prove.Proved && shown > r.Limit {
			cells[1] = "≤ " + numeral.Plain(r.Limit, -1)
		}
		a.printTable([][]string{append([]string{""}, boundHeader...), append([]string{"largest difference, in " + displayName(result.Output)}, cells...)})
		a.printScope(r.Report)
	}); err != nil {
		return err
	}
	a.warnIfAnyRounded(r.Difference)
	if result.Verdict == "" {
		return a.boundStatus(r.Report)
	}
	return a.proofStatus(r.Report, r.Verdict)
}
