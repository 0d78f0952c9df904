package cli

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/prove"
)

type verifyFlags struct {
	proofFlags
	rows   radiusFlags
	output string

	networks   []string
	assumeReal bool
}

func (a *app) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify MODEL PROPERTY | verify PROPERTY --network NAME=FILE | verify MODEL DATA --radius R",
		Short: "Verify a VNN-LIB property, or a classifier's answers near rows",
		Long: `Verify a VNN-LIB property, which describes what must not happen. The first line is VNN-COMP's
answer: unsat (it cannot happen), sat (a counterexample follows), timeout or unknown.
--network is the standard command line of VNN-LIB 2, which spells the third answer timed-out.

With --radius, check for each row of a table that a classifier's answer stays the same while each
numeric input moves by up to the radius, or all together by up to it in another --norm.
--box then keeps the inputs from leaving a box.

Exit status: 0 proved, 1 refuted, 3 undecided.`,
		Example: `  plica verify acas.onnx prop_2.vnnlib --timeout 116s -o result.txt
  plica verify close.vnnlib --network teacher=big.onnx --network student=small.onnx --timeout 60
  plica verify digits.onnx test.csv --radius 0.01 --box 0:1
  plica verify penguins.json penguins.csv --radius 1% --radius body_mass_g=50`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(f.networks) > 0 {
				return arguments("PROPERTY")(cmd, args)
			}
			if len(args) == 1 && hasExtension(args[0], ".vnnlib") {
				return usageError(cmd, errors.New("give MODEL before the property, or --network NAME=FILE for each of its networks"))
			}
			return arguments("MODEL", "PROPERTY or DATA")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(f.networks) > 0 {
				return a.verifyProperty(cmd, &f, "", args[0])
			}
			if len(f.rows.radii) > 0 {
				return a.verifyRows(cmd, &f, args[0], args[1])
			}
			return a.verifyProperty(cmd, &f, args[0], args[1])
		},
	}
	f.register(cmd)
	f.registerData(cmd)
	registerCertificate(cmd, &f.certificate)
	f.rows.register(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "also write VNN-COMP's result `FILE`, or with --radius a table of the rows' verdicts")
	cmd.Flags().StringArrayVar(&f.networks, "network", nil, "the model of a network that the property declares, as `NAME=FILE`; may be repeated")
	cmd.Flags().BoolVar(&f.assumeReal, "assume-real", false, "take a property's float32 and other float types for real numbers, as VNN-COMP does")
	for _, pair := range [][]string{{"radius", "network"}, {"radius", "data"}, {"radius", "assume-real"}, {"radius", "shard"}, {"radius", "checkpoint"}, {"output", "shard"}} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	return cmd
}

func (a *app) verifyProperty(cmd *cobra.Command, f *verifyFlags, modelPath, path string) error {
	if len(f.boxes.sides) > 0 {
		return errors.New("--box goes with --radius; a VNN-LIB property has its own bounds on the inputs")
	}
	if cmd.Flags().Changed("norm") {
		return errors.New("--norm goes with --radius")
	}
	if err := checkNotData(modelPath); err != nil {
		return err
	}
	property, err := readProperty(path)
	if err != nil {
		return err
	}
	search, err := f.loadNetworks(modelPath, property)
	if err != nil {
		return err
	}
	r, err := runProof(a, cmd, &f.proofFlags, search)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var status error
	if modelPath == "" && r.Part == nil {
		status = a.reportVerifyAs(r, "timed-out")
	} else {
		status = a.reportProof(r, nil)
	}
	if f.output != "" {
		if err := atomicfile.Write(f.output, func(w io.Writer) error { _, err := io.WriteString(w, competitionText(r, "timeout")); return err }); err != nil {
			return err
		}
		a.wrote(f.output)
	}
	return status
}

func readProperty(path string) (*prove.Property, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	var r io.Reader = file
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	if zipped {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	property, err := prove.ReadProperty(r)
	switch {
	case err == nil:
		return property, nil
	case strings.HasSuffix(name, "sv") || strings.HasSuffix(name, ".xlsx") || strings.HasSuffix(name, ".parquet"):
		return nil, fmt.Errorf("%s is not a VNN-LIB property; to check the rows of a table, give --radius", path)
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func competitionAnswer(r *prove.VerifyResult, timeout string) string {
	switch {
	case r.Verdict == prove.Proved:
		return "unsat"
	case r.Verdict == prove.Refuted:
		return "sat"
	case r.Interrupted:
		return timeout
	}
	return "unknown"
}

// competitionText is a result file of VNN-COMP, with the given word for a search that was stopped.
func competitionText(r *prove.VerifyResult, timeout string) string {
	if r.Counterexample == nil || r.Assignment != nil {
		return competitionAnswer(r, timeout) + "\n" + assignmentText(r.Assignment)
	}
	var pairs []string
	for i, x := range r.Counterexample.Row {
		pairs = append(pairs, fmt.Sprintf("(X_%d %s)", i, numeral.Plain(x, -1)))
	}
	for k, y := range r.Counterexample.Outputs {
		pairs = append(pairs, fmt.Sprintf("(Y_%d %s)", k, numeral.Plain(y, -1)))
	}
	return fmt.Sprintf("%s\n(%s)\n", competitionAnswer(r, timeout), strings.Join(pairs, "\n "))
}

func (a *app) reportVerify(r *prove.VerifyResult) error { return a.reportVerifyAs(r, "timeout") }

func (a *app) reportVerifyAs(r *prove.VerifyResult, timeout string) error {
	result := struct {
		Answer         string            `json:"answer"`
		Verdict        string            `json:"verdict"`
		Empty          bool              `json:"empty"`
		Counterexample *witnessResult    `json:"counterexample,omitempty"`
		Float32        any               `json:"holds_in_float32,omitempty"`
		Property       string            `json:"property"`
		Networks       map[string]string `json:"networks,omitempty"`
		proofScope
	}{competitionAnswer(r, timeout), r.Verdict.String(), r.Empty, newWitnessResult(r.Schema, r.Counterexample), nil, r.Property, r.Networks, newProofScope(r.Report)}
	if r.Counterexample != nil {
		result.Float32 = r.Float32
	}
	if err := a.report(result, func() { a.printf("%s", competitionText(r, timeout)) }); err != nil {
		return err
	}
	if r.Empty {
		a.warn("the input set is empty: no input meets the property's conditions, so any model would give unsat")
	}
	if a.warnIfRounded(r.Counterexample); r.Counterexample != nil && !r.Float32 {
		a.note("The counterexample holds for the real-valued model, but not when that is evaluated in float32.")
	}
	return a.proofStatus(r.Report, r.Verdict)
}
