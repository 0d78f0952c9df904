package cli

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

type exportResult struct {
	Files      []string        `json:"files"`
	Model      string          `json:"model"`
	Function   string          `json:"function,omitempty"`
	Torch      string          `json:"torch,omitempty"`
	FlashBytes int             `json:"flash_bytes,omitempty"`
	StackBytes int             `json:"stack_bytes,omitempty"`
	Rounding   []roundingBound `json:"rounding,omitempty"`
	Box        namedValues     `json:"box,omitempty"` // on which the rounding is bounded
	BoxMissing namedValues     `json:"box_missing,omitempty"`

	Fixed        *fixedResult        `json:"fixed,omitempty"`
	Requirements []requirementResult `json:"requirements,omitempty"`

	scope prove.Report
}

type roundingBound struct {
	Name  string `json:"name"`
	Bound number `json:"bound"`
}

func (a *app) exportCommand() *cobra.Command {
	var (
		models  modelFlags
		boxes   boxFlags
		output  string
		format  formatFlags
		options = *a.saveOptions()
	)
	cmd := &cobra.Command{
		Use:   "export MODEL -o FILE",
		Short: "Write a model as ONNX, C, Go, safetensors or JSON",
		Long: `Write a model in the format that the extension of FILE names: .onnx, .c (with its .h), .go,
.safetensors or .json. Filling, encoding and scaling go with it.

For C, export states the flash and stack that the data takes, and proves how far float32
rounding can move each output anywhere in the box. --box changes the box that the file records.
It also says which of the model's requirements survive that rounding.

With --fixed the C uses only integers, for a processor with no floating point. Export then also
proves that no sum overflows. --tol chooses between 8 and 16 bits.`,
		Example: `  plica export pump.json -o pump.c --clamp --selftest
  plica export pump.json -o pump.c --fixed 16
  plica export pump.json -o pump.onnx
  plica export weights.safetensors --activation relu -o net.go --package control`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := requireFlags(cmd, "output"); err != nil {
				return err
			}
			model, err := models.load(args[0])
			if err != nil {
				return err
			}
			model, box, err := withFlagsBox(model, &boxes)
			if err != nil {
				return err
			}
			options.Force = a.force
			options.Fixed, err = format.compile(a, cmd, model, output)
			if err != nil {
				return err
			}
			if err := modelfile.Save(output, model, &options); err != nil {
				return err
			}
			result, err := describeExport(cmd.Context(), output, model, box, options)
			if err != nil {
				return err
			}
			a.warnOfBudget(output, model, result.FlashBytes)
			result.Requirements, err = exportedRequirements(output, model, options.Fixed, result.Rounding)
			if err != nil {
				return err
			}
			return a.report(result, func() {
				a.printExport(result)
				a.printExportedRequirements(output, result.Requirements)
			})
		},
	}
	models.register(cmd)
	boxes.register(cmd)
	format.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "the `FILE` to write; its extension chooses the format")
	flags.StringVar(&options.Name, "name", "", "the function's `NAME` in C and Go, and the prefix of all others (default: from the file's name)")
	flags.StringVar(&options.Package, "package", "", "the Go package's `NAME` (default: from the file's name)")
	flags.BoolVar(&options.Clamp, "clamp", false, "hold each number to the box, in C, Go and ONNX")
	flags.BoolVar(&options.Jacobian, "jacobian", false, "add a function that gives each output's derivative by each input, in C and Go")
	flags.BoolVar(&options.SelfTest, "selftest", false, "add a C function that checks the compiled code against the model")
	return cmd
}

func (a *app) warnOfBudget(path string, model *plica.Model, bytes int) {
	made := model.Provenance()
	if made == nil || !hasExtension(path, ".c") {
		return
	}
	format := ""
	if bits := made.Settings["fixed"]; bits != "" {
		format = " with --fixed " + bits
	}
	if budget, err := strconv.Atoi(made.Settings["flash"]); err == nil && bytes > budget {
		a.warn("the constants take %d bytes, but the model was fitted for %d%s", bytes, budget, format)
	}
}

// withFlagsBox returns the model with the ranges that --box gives.
func withFlagsBox(model *plica.Model, boxes *boxFlags) (*plica.Model, plica.Box, error) {
	if len(boxes.sides) == 0 {
		return model, model.Box(), nil
	}
	box, err := boxes.box(model)
	if err != nil {
		return nil, nil, err
	}
	for i, in := range model.Schema().Inputs {
		switch side := box[i]; {
		case !slices.Equal(side.Levels, in.Accepted()):
			return nil, nil, fmt.Errorf("--box cannot narrow the category %q: an export keeps all levels", in.Name)
		case math.IsInf(side.Min, 0) != math.IsInf(side.Max, 0):
			return nil, nil, fmt.Errorf("--box gives %q one infinite end, and a model records two ends or none", in.Name)
		}
	}
	model, err = plica.WithBox(model, box)
	return model, box, err
}

func describeExport(ctx context.Context, path string, model *plica.Model, box plica.Box, options modelfile.SaveOptions) (exportResult, error) {
	d, err := modelfile.Describe(path, model, &options)
	r := exportResult{
		Files: d.Files, Model: model.Hash(), Function: d.Function, Torch: d.Torch,
		FlashBytes: d.FlashBytes, StackBytes: d.StackBytes,
	}
	if err != nil || r.FlashBytes == 0 || slices.ContainsFunc(model.Schema().Inputs, lacksRange) {
		return r, err
	}
	if options.Fixed != nil {
		r.describeFixed(options.Fixed, box)
		return r, nil
	}
	rounding, err := prove.Rounding(ctx, model, box, nil)
	if err != nil {
		return r, err
	}
	r.setRounding(rounding.Report, rounding.Outputs)
	return r, nil
}

func (r *exportResult) setRounding(report prove.Report, bounds []float64) {
	scope := newProofScope(report)
	r.scope, r.Box, r.BoxMissing = report, scope.Box, scope.BoxMissing
	for i, bound := range bounds {
		r.Rounding = append(r.Rounding, roundingBound{report.Schema.Outputs[i].Name, number(bound)})
	}
}

func lacksRange(in plica.Input) bool { return in.Levels == nil && !in.HasRange }

func (a *app) printExport(r exportResult) {
	a.printf("wrote %s\n", strings.Join(r.Files, " and "))
	switch {
	case r.Torch != "":
		a.printf("load it into %s\n", r.Torch)
	case r.Fixed != nil:
		a.printFixed(r)
	case r.FlashBytes > 0:
		a.printf("call void %s(const float *in, float *out)\n", r.Function)
		a.printf("%d bytes of constants in flash, and %d bytes of arrays on the stack\n", r.FlashBytes, r.StackBytes)
		if r.Rounding == nil {
			a.note("The model has no box, so rounding is not bounded. Give --box to bound it.")
			return
		}
		rows := [][]string{{"output", "float32 rounding in the box (proved)"}}
		for _, out := range r.Rounding {
			rows = append(rows, []string{displayName(out.Name), atMost(float64(out.Bound))})
		}
		a.printTable(rows)
		a.printScope(r.scope)
	case r.Function != "":
		a.printf("call %s\n", r.Function)
	}
}

// atMost spells a bound with two digits, rounded up so that it stays a bound.
func atMost(bound float64) string {
	if math.IsInf(bound, 1) {
		return "unknown: float32 may overflow"
	}
	for trial := bound; ; trial *= 1.01 {
		text := fmt.Sprintf("%.2g", trial)
		if shown, _ := new(big.Rat).SetString(text); shown.Cmp(new(big.Rat).SetFloat64(bound)) >= 0 {
			return "at most " + text
		}
	}
}
