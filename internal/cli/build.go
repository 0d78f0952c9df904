package cli

// This file holds what new and compose share: each builds a model, names it, saves it and reports it.

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
)

// built is a new model, and how closely it is the function that was asked for.
type built struct {
	model   *plica.Model
	rounded bool    // a weight had to be rounded to float64
	bound   float64 // the proved largest error of an approximation, on the model's box
	notes   []string
	sources []*plica.Model // whose requirements it may inherit
}

func builtModel(model *plica.Model, err error) (built, error) { return builtRounding(model, true, err) }

func builtRounding(model *plica.Model, exact bool, err error) (built, error) {
	if err != nil {
		return built{}, err
	}
	return built{model: model, rounded: !exact, notes: model.Notes()}, nil
}

type builtResult struct {
	networkCounts
	Rounded bool    `json:"rounded"`
	Bound   float64 `json:"bound,omitempty"`
}

// builder finishes a subcommand of new or compose, whose result build makes.
func (a *app) builder(cmd *cobra.Command, build func(args []string) (built, error)) *cobra.Command {
	var path, link string
	var inputNames, outputNames []string
	cmd.Flags().StringVarP(&path, "output", "o", "", "the model file to write")
	cmd.Flags().StringSliceVar(&inputNames, "input-names", nil, "names for all of the result's inputs, in order")
	cmd.Flags().StringSliceVar(&outputNames, "output-names", nil, "names for all of the result's outputs, in order")
	cmd.Flags().StringVar(&link, "link", "", "put a link after the result's outputs: sigmoid, softmax or log_softmax")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if path == "" {
			return usageError(cmd, errors.New("-o MODEL is missing"))
		}
		b, err := build(args)
		if err != nil {
			return err
		}
		if link != "" {
			if b, err = b.withLink(link); err != nil {
				return err
			}
		}
		heir, dropped := plica.Inherit(b.model, b.sources...)
		a.warnOfDropped(dropped)
		if b.model, err = renamed(heir, inputNames, outputNames); err != nil {
			return err
		}
		if err := a.saveModel(path, b.model); err != nil {
			return err
		}
		if slices.Contains([]string{".onnx", ".safetensors", ".c"}, strings.ToLower(filepath.Ext(path))) {
			a.warn("%s is in float32, and this report leaves out that rounding; a .json file keeps every bit", path)
		}
		result := builtResult{countNetwork(b.model.Network()), b.rounded, b.bound}
		return a.report(result, func() {
			a.printf("%s: %s\n", path, result.networkCounts)
			if b.rounded {
				a.printf("Some weights were rounded to float64.\n")
			}
			if b.bound > 0 {
				a.printf("The error is at most %v on the model's box.\n", b.bound)
			}
		})
	}
	return cmd
}

// chooser finishes a command that only holds subcommands, so that a wrong choice is a usage error.
func chooser(cmd *cobra.Command, what string, choices ...*cobra.Command) *cobra.Command {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = choice.Name()
	}
	cmd.AddCommand(choices...)
	cmd.FParseErrWhitelist.UnknownFlags = true // They belong to the subcommand that was meant.
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return usageError(cmd, fmt.Errorf("the %s is missing; choose from %s", what, strings.Join(names, ", ")))
		}
		return usageError(cmd, fmt.Errorf("there is no %s %q; choose from %s", what, args[0], strings.Join(names, ", ")))
	}
	return cmd
}

// requireFlags returns a usage error for the first of the flags that was not given.
func requireFlags(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if !cmd.Flags().Changed(name) {
			return usageError(cmd, fmt.Errorf("--%s is missing", name))
		}
	}
	return nil
}

// withLink undoes --logits, so that classifiers can be combined by their scores.
func (b built) withLink(name string) (built, error) {
	links := []plica.Link{plica.LinkSigmoid, plica.LinkSoftmax, plica.LinkLogSoftmax}
	chosen, err := match.Names([]string{links[0].String(), links[1].String(), links[2].String()}).Find("link", name)
	switch {
	case err != nil:
		return b, fmt.Errorf("--link: %w", err)
	case b.bound > 0:
		return b, errors.New("--link: the stated error would no longer hold; " +
			"add the link in a step of its own, with 'plica compose chain MODEL --link'")
	}
	if b.model, err = plica.WithLink(b.model, links[chosen]); err != nil {
		return b, fmt.Errorf("--link: %w; --logits takes it off the operands", err)
	}
	return b, nil
}

func renamed(model *plica.Model, inputs, outputs []string) (*plica.Model, error) {
	trimmed := func(names []string) (result []string) {
		for _, name := range names {
			result = append(result, strings.TrimSpace(name))
		}
		return result
	}
	model, err := plica.Rename(model, trimmed(inputs), nil)
	if err != nil {
		return nil, fmt.Errorf("--input-names: %w", err)
	}
	model, err = plica.Rename(model, nil, trimmed(outputs))
	if err != nil {
		return nil, fmt.Errorf("--output-names: %w", err)
	}
	return model, nil
}

// parseNumbers reads a flag's list of numbers or constant formulas, separated by commas.
func parseNumbers(flag, text string) ([]float64, error) {
	var values []float64
	for cell := range strings.SplitSeq(text, ",") {
		c, err := numeral.ParseConstant(cell)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w; separate numbers with commas", flag, err)
		}
		values = append(values, c.Nearest)
	}
	return values, nil
}

// networkCounts is a network's size, in the terms of the calculus.
type networkCounts struct {
	Architecture []int `json:"architecture"`
	Layers       int   `json:"layers"`
	Neurons      int   `json:"neurons"`
	Weights      int   `json:"weights"`
	Parameters   int   `json:"parameters"`
}

func countNetwork(net *plica.Network) networkCounts {
	return networkCounts{net.Architecture(), net.Depth(), net.Neurons(), net.Weights(), net.Parameters()}
}

func (c networkCounts) String() string {
	widths := make([]string, len(c.Architecture))
	for k, width := range c.Architecture {
		widths[k] = strconv.Itoa(width)
	}
	return fmt.Sprintf("%s, with L = %d, N = %d, M = %d and %d parameters",
		strings.Join(wording.WithoutMiddle(widths, 16, "…"), "-"), c.Layers, c.Neurons, c.Weights, c.Parameters)
}
