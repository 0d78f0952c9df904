package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/prove"
)

// bitsFlag reads --fixed. It is 0 if that is not given.
type bitsFlag int

func (f *bitsFlag) String() string { return strconv.Itoa(int(*f)) }
func (f *bitsFlag) Type() string   { return "int" }

func (f *bitsFlag) Set(text string) error {
	if text != "8" && text != "16" {
		return errors.New("a weight has 8 or 16 bits")
	}
	bits, _ := strconv.Atoi(text)
	*f = bitsFlag(bits)
	return nil
}

// formatFlags chooses the integers of an export.
type formatFlags struct {
	bits      bitsFlag
	tolerance float64
}

func (f *formatFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.bits, "fixed", "write C that uses only integers, with weights of 8 or 16 `BITS`")
	cmd.Flags().Float64Var(&f.tolerance, "tol", 0, "write C in the narrowest integers whose proved error is at most `E`")
}

// compile returns nil if neither flag is given.
func (f *formatFlags) compile(a *app, cmd *cobra.Command, model *plica.Model, output string) (*fixed.Program, error) {
	switch {
	case cmd.Flags().Changed("tol") && !(f.tolerance > 0):
		return nil, fmt.Errorf("--tol must be above 0, not %v", f.tolerance)
	case f.bits == 0 && f.tolerance == 0:
		return nil, nil
	case !hasExtension(output, ".c"):
		return nil, fmt.Errorf("cannot write %s: --fixed and --tol are for C, whose extension is .c", output)
	}
	program, err := compileFixed(cmd.Context(), model, fixed.Options{Fixed: int(f.bits), Tolerance: f.tolerance})
	if errors.Is(err, fixed.ErrTolerance) {
		a.say("plica: %s", wording.WithFlags(err.Error()))
		return nil, errUndecided
	}
	return program, err
}

func compileFixed(ctx context.Context, model *plica.Model, options fixed.Options) (*fixed.Program, error) {
	inputs := model.Schema().Inputs
	if i := slices.IndexFunc(inputs, lacksRange); i >= 0 {
		return nil, fmt.Errorf("input %q has no range, and integers take their scales from one: give --box", inputs[i].Name)
	}
	return fixed.Compile(ctx, model, &options)
}

// shippedFlags lets a command run the integers that export writes for the same flags.
type shippedFlags struct {
	bits  bitsFlag
	boxes boxFlags
}

func (f *shippedFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.bits, "fixed", "compute exactly what the C of export --fixed `BITS` does")
	f.boxes.register(cmd)
	cmd.Flags().Lookup("box").Usage = "with --fixed, the box that export was given (default: the model's own box)"
}

// compile returns the model with its new box, and its program. That is nil without --fixed.
func (f *shippedFlags) compile(ctx context.Context, model *plica.Model) (*plica.Model, *fixed.Program, error) {
	if f.bits == 0 {
		if len(f.boxes.sides) > 0 {
			return nil, nil, errors.New("--box needs --fixed, since only integers depend on the box")
		}
		return model, nil, nil
	}
	model, _, err := withFlagsBox(model, &f.boxes)
	if err != nil {
		return nil, nil, err
	}
	program, err := compileFixed(ctx, model, fixed.Options{Fixed: int(f.bits)})
	return model, program, err
}

type fixedResult struct {
	Bits    int                 `json:"bits"`
	Inputs  []fixedScale        `json:"inputs"`
	Outputs []fixedScale        `json:"outputs"`
	Trends  []plica.Requirement `json:"trends,omitempty"`
}

type fixedScale struct {
	Name string  `json:"name"`
	Zero float64 `json:"zero"`
	Step float64 `json:"step"`
	Min  int16   `json:"min"`
	Max  int16   `json:"max"`
}

func fixedScales(scales []fixed.Scale) (all []fixedScale) {
	for _, scale := range scales {
		all = append(all, fixedScale(scale))
	}
	return all
}

// describeFixed adds what was proved of a program on its box.
func (r *exportResult) describeFixed(p *fixed.Program, box plica.Box) {
	r.Fixed = &fixedResult{p.Bits, fixedScales(p.Inputs), fixedScales(p.Outputs), p.Trends}
	r.setRounding(prove.Report{Model: r.Model, Schema: p.Model().Schema(), Box: box, CoversMissing: true}, p.Errors)
}

func (a *app) printFixed(r exportResult) {
	a.printf("call void %s(const int16_t *in, int16_t *out)\n", r.Function)
	a.printf("%d bytes of constants in flash with %d-bit weights, and %d bytes of arrays on the stack\n",
		r.FlashBytes, r.Fixed.Bits, r.StackBytes)
	a.printf("no sum overflows, whatever the inputs (proved)\n")
	rows := [][]string{{"output", "q stands for", "error in the box (proved)"}}
	for i, out := range r.Fixed.Outputs {
		rows = append(rows, []string{displayName(out.Name), out.formula(), atMost(float64(r.Rounding[i].Bound))})
	}
	a.printTable(rows)
	a.printScope(r.scope)
}

func (s fixedScale) formula() string {
	text := fmt.Sprintf("q·%v", s.Step)
	if s.Step < 1 {
		text = fmt.Sprintf("q/%.12g", 1/s.Step)
	}
	if s.Zero != 0 {
		text = fmt.Sprintf("%v + %s", s.Zero, text)
	}
	return text
}
