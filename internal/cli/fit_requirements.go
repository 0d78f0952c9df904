package cli

// This file holds fit's flags for requirements and budgets, and what it says of them.

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/train"
)

type requirementFlags struct {
	increasing, decreasing, convex, concave, slopes, ranges []string

	bits     bitsFlag
	sizePlot string
}

func (f *requirementFlags) register(cmd *cobra.Command, o *train.Options) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.increasing, "increasing", nil, "the output never falls as this `COLUMN` rises; may be repeated")
	flags.StringArrayVar(&f.decreasing, "decreasing", nil, "the output never rises as this `COLUMN` rises; may be repeated")
	flags.StringArrayVar(&f.ranges, "output-range", nil, "the output stays within `LO:HI`, of which one may be inf or left out")
	flags.StringArrayVar(&f.slopes, "max-slope", nil, "`COLUMN=SLOPE`: the most that the output changes for each unit of the column; may be repeated")
	flags.StringArrayVar(&f.convex, "convex", nil, "the output is convex in this `COLUMN`, and in all such together")
	flags.StringArrayVar(&f.concave, "concave", nil, "the output is concave in this `COLUMN`, and in all such together")
	flags.StringArrayVar(&o.Of, "of", nil, "the `OUTPUT` or class that those are about, if there are several; may be repeated")
	flags.BoolVar(&o.NoCompare, "no-compare", false, "skip the second fit, which tells what the requirements cost")
	flags.Var((*bytesFlag)(&o.Flash), "flash", "choose the best model whose constants take at most this many `BYTES` in C")
	flags.Float64Var(&o.MaxError, "max-error", 0, "choose the smallest model with at most this held-out `RMSE`, or log loss")
	flags.Var(&f.bits, "fixed", "measure those sizes in the integer C of 'export --fixed `BITS`'")
	flags.StringVar(&f.sizePlot, "size-plot", "", "draw the error against the size of the models tried in this .svg, .png or .pdf `FILE`")
	under(cmd, whatMustHold, "increasing", "decreasing", "output-range", "max-slope", "convex", "concave", "of", "no-compare")
	under(cmd, sizeBudget, "flash", "max-error", "fixed", "size-plot")
}

// bytesFlag reads a size such as 2048 or 2KB, where a K is 1,024 as flash is counted.
type bytesFlag int

func (f *bytesFlag) String() string { return strconv.Itoa(int(*f)) }
func (f *bytesFlag) Type() string   { return "int" }

func (f *bytesFlag) Set(text string) error {
	digits := strings.TrimRight(text, "kKiB ")
	unit, isKnown := map[string]int{"": 1, "B": 1, "K": 1024, "KB": 1024, "KIB": 1024}[strings.ToUpper(strings.TrimSpace(text[len(digits):]))]
	count, err := strconv.ParseInt(digits, 10, 32)
	if err != nil || !isKnown {
		return errors.New("expected a whole number of bytes, such as 2048 or 2KB")
	}
	*f = bytesFlag(int(count) * unit)
	return nil
}

// settle turns the flags into requirements.
func (f *requirementFlags) settle(cmd *cobra.Command, o *train.Options) error {
	add := func(kind plica.RequirementKind, inputs ...string) {
		if len(inputs) > 0 {
			o.Requirements = append(o.Requirements, plica.Requirement{Kind: kind, Inputs: inputs})
		}
	}
	for _, name := range f.increasing {
		add(plica.Increasing, name)
	}
	for _, name := range f.decreasing {
		add(plica.Decreasing, name)
	}
	add(plica.Convex, f.convex...)
	add(plica.Concave, f.concave...)
	for _, text := range f.ranges {
		r, err := parseRange(text)
		if err != nil {
			return fmt.Errorf("--output-range %q: %w", text, err)
		}
		o.Requirements = append(o.Requirements, r)
	}
	for _, text := range f.slopes {
		r, err := parseSlope(text)
		if err != nil {
			return fmt.Errorf("--max-slope %q: %w", text, err)
		}
		o.Requirements = append(o.Requirements, r)
	}
	switch changed := cmd.Flags().Changed; {
	case changed("flash") && o.Flash <= 0, changed("max-error") && !(o.MaxError > 0):
		return errors.New("--flash and --max-error must be above 0")
	case (f.sizePlot != "" || f.bits != 0) && o.Flash == 0 && o.MaxError == 0:
		return usageError(cmd, errors.New("--size-plot and --fixed need --flash or --max-error"))
	case f.bits != 0 && hasExtension(flagText(cmd, "output"), ".c"):
		return errors.New("fit writes C in floats: save a .json, and write its integers with 'plica export --fixed'")
	}
	o.Fixed = int(f.bits)
	return nil
}

func parseRange(text string) (plica.Requirement, error) {
	first, second, found := strings.Cut(text, ":")
	lo, errLo := strconv.ParseFloat(cmp.Or(strings.TrimSpace(first), "-inf"), 64)
	hi, errHi := strconv.ParseFloat(cmp.Or(strings.TrimSpace(second), "inf"), 64)
	r := plica.Requirement{Kind: plica.OutputRange, Min: lo, Max: hi}
	if !found || errLo != nil || errHi != nil {
		return r, errors.New("expected LO:HI, such as 0:100 or 0:inf")
	}
	return r, r.Check()
}

func parseSlope(text string) (plica.Requirement, error) {
	at := strings.LastIndex(text, "=")
	most, err := strconv.ParseFloat(strings.TrimSpace(text[at+1:]), 64)
	if at <= 0 || err != nil {
		return plica.Requirement{}, errors.New("expected COLUMN=SLOPE, such as rpm=2.5")
	}
	r := plica.Requirement{Kind: plica.MaxSlope, Inputs: []string{text[:at]}, Max: most}
	return r, r.Check()
}

// requirementsResult is fit's account of requirements and budgets.
type requirementsResult struct {
	Requirements   []requirementResult `json:"requirements,omitempty"`
	Unconstrained  *scoreResult        `json:"unconstrained,omitempty"`
	Contradictions []contradiction     `json:"contradictions,omitempty"`
	FlashBytes     int                 `json:"flash_bytes,omitempty"`
	Sizes          []sizeResult        `json:"sizes,omitempty"`
}

type contradiction struct {
	Requirement plica.Requirement `json:"requirement"`
	Share       float64           `json:"share"`
}

type sizeResult struct {
	Name   string `json:"name"`
	Bytes  int    `json:"bytes"`
	Error  number `json:"error"`
	Chosen bool   `json:"chosen"`
}

// requirementsResultOf proves the requirements of the file that was saved.
func requirementsResultOf(r *train.Result, path string) (out requirementsResult, err error) {
	out = requirementsResult{Unconstrained: scoreResultOf(r.Unconstrained), FlashBytes: r.Bytes}
	for _, c := range r.Contradictions {
		out.Contradictions = append(out.Contradictions, contradiction(c))
	}
	for _, s := range r.Sizes {
		out.Sizes = append(out.Sizes, sizeResult{s.Name, s.Bytes, number(s.Error), s.Chosen})
	}
	out.Requirements, err = proveSaved(path, r.Model)
	return out, err
}

func errorName(r *train.Result) string {
	if r.Task == train.Classify {
		return "held-out log loss"
	}
	return "held-out RMSE"
}

func (f *requirementFlags) draw(a *app, r *train.Result, o *train.Options) error {
	if f.sizePlot == "" {
		return nil
	}
	var tried []figure.Sized
	for _, s := range r.Sizes {
		tried = append(tried, figure.Sized(s))
	}
	return a.saveFigure(f.sizePlot, figure.ErrorBySize(errorName(r), tried, o.Flash, o.MaxError))
}
