package cli

// This file is the command line that VNN-LIB 2 lays down for every verifier.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/onnx"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/proof/vnnlib"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

// loadNetworks reads the models of a property, and returns the search.
func (f *verifyFlags) loadNetworks(path string, property *prove.Property) (verifier, error) {
	if roles := property.Roles(); roles != nil {
		models, err := f.loadRoles(path, roles)
		if err == nil {
			err = f.readNear(models[roles[0].Name])
		}
		return func(ctx context.Context, options *prove.Options) (*prove.VerifyResult, error) {
			options.AssumeReal = f.assumeReal
			return prove.VerifyNetworks(ctx, models, property, options)
		}, err
	}
	if len(f.networks) == 1 {
		_, path, _ = strings.Cut(f.networks[0], "=")
	}
	if path == "" {
		return nil, errors.New("a property of VNN-LIB 1 has one network: give MODEL before it, or one --network NAME=FILE")
	}
	model, err := f.load(path)
	if err == nil {
		err = f.readNear(model)
	}
	return func(ctx context.Context, options *prove.Options) (*prove.VerifyResult, error) {
		return prove.Verify(ctx, model, property, options)
	}, err
}

type verifier func(context.Context, *prove.Options) (*prove.VerifyResult, error)

// networkPaths reads --network, or gives MODEL to the only network that a property needs.
func networkPaths(flags []string, model string, roles []prove.Role) (map[string]string, error) {
	var needed []string
	for _, role := range roles {
		if role.Node == "" {
			needed = append(needed, role.Name)
		}
	}
	if model != "" && len(needed) > 1 {
		return nil, fmt.Errorf("the property has the networks %s: leave MODEL out, and give --network NAME=FILE for each", displayNames(needed))
	}
	if model != "" {
		return map[string]string{needed[0]: model}, nil
	}
	paths := map[string]string{}
	for _, flag := range flags {
		name, path, _ := strings.Cut(flag, "=")
		if path == "" {
			return nil, fmt.Errorf("--network %s: expected NAME=FILE, with a name that the property declares", flag)
		}
		if !slices.Contains(needed, name) {
			return nil, fmt.Errorf("--network %s: the networks that need a file are %s; one that is equal-to another needs none",
				flag, displayNames(needed))
		}
		if paths[name] != "" {
			return nil, fmt.Errorf("--network %s is given twice", name)
		}
		paths[name] = path
	}
	for _, name := range needed {
		if paths[name] == "" {
			return nil, fmt.Errorf("the network %s has no model: give --network %[1]s=FILE", name)
		}
	}
	return paths, nil
}

// loadRoles reads each network's file, and again as far as each of its hidden nodes.
func (f *verifyFlags) loadRoles(model string, roles []prove.Role) (map[string]*plica.Model, error) {
	paths, err := networkPaths(f.networks, model, roles)
	if err != nil {
		return nil, err
	}
	f.models.others = slices.Collect(maps.Values(paths))
	models := map[string]*plica.Model{}
	for _, role := range roles {
		switch path := paths[role.Network]; {
		case role.Node == "":
			models[role.Name], err = f.load(path)
		case modelfile.Format(path) != ".onnx":
			err = fmt.Errorf("the hidden node %q is a value of an ONNX graph, and %s is none", role.Node, path)
		default:
			if models[role.Name], err = loadModel(f.models.cmd, path, modelfile.LoadOptions{Outputs: []string{role.Node}}); err != nil {
				err = fmt.Errorf("the hidden node %q cannot be read: %w", role.Node, err)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return models, nil
}

// assignmentText lists each variable's name, type and shape, and then its values, a line each.
func assignmentText(tensors []prove.Tensor) string {
	var text strings.Builder
	for _, t := range tensors {
		fmt.Fprintln(&text, t.Name, t.Type, vnnlib.Brackets(t.Shape))
		for _, v := range t.Values {
			fmt.Fprintln(&text, numeral.Plain(v, -1))
		}
	}
	return text.String()
}

type capability struct {
	flag, usage string
	answer      []string
}

func capabilities() []capability {
	return []capability{
		{"vnnlib-versions", "the first and last version of VNN-LIB", []string{"1.0", "2.0"}},
		{"onnx-opset-versions", "the first and last opset", []string{fmt.Sprint(onnx.FirstOpset), fmt.Sprint(onnx.LastOpset)}},
		{"onnx-element-types", "the types for which a proof is sound", []string{"real"}},
		{"onnx-operators", "the operators that a model may have", onnx.Operators()},
		{"hidden-node-theories", "with or without hidden nodes", []string{"NH", "H"}},
		{"multiple-input-output-theories", "one input and output, or several", []string{"SIO", "MIO"}},
		{"multiple-network-theories", "one network, or several", []string{"SNET", "MENET", "MINET", "MNET"}},
		{"multiple-node-comparison-theories", "comparisons within a node, or across", []string{"SNC", "MNC"}},
		{"arithmetic-complexity-theories", "the terms that are read", []string{"BND", "OUTC", "LIN"}},
		{"optimised-disjunctive-reasoning", "whether the cases of an or share a search", []string{"true"}},
		{"serialise-assignments", "whether counterexamples can be written as tensors", []string{"false"}},
		{"unsat-proofs", "whether proofs can be written in VNN-LIB's format", []string{"false"}},
	}
}

func (a *app) supportsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "supports --CAPABILITY",
		Short:   "Tell another program which VNN-LIB properties plica verifies",
		Example: "  plica supports --multiple-network-theories",
		Args:    arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			asked := slices.DeleteFunc(capabilities(), func(c capability) bool { return flagText(cmd, c.flag) != "true" })
			if len(asked) != 1 {
				return usageError(cmd, errors.New("name one capability, such as --vnnlib-versions"))
			}
			c := asked[0]
			return a.report(namedValues{{c.flag, c.answer}}, func() { a.printf("%s\n", strings.Join(c.answer, "\n")) })
		},
	}
	for _, c := range capabilities() {
		cmd.Flags().Bool(c.flag, false, c.usage)
	}
	return cmd
}

// answerAsVerifier gives the root command the standard's --name and --version.
func (a *app) answerAsVerifier(root *cobra.Command) {
	name := root.Flags().Bool("name", false, "print the program's name")
	version := root.Flags().Bool("version", false, "print its version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case *name:
			a.printf("plica\n")
		case *version:
			a.printf("%s\n", strings.TrimPrefix(buildVersion(), "v"))
		default:
			return cmd.Help()
		}
		return nil
	}
}
