package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/match"
	"github.com/plica-nn/plica/internal/present/wording"
)

func (a *app) composeCommand() *cobra.Command {
	return chooser(&cobra.Command{
		Use:   "compose OPERATION MODEL… -o MODEL",
		Short: "Combine or rewrite models",
		Long: `Combine or rewrite models, and print the result's depth L, neurons N and non-zero weights M.

The result is exactly the stated function, unless the command says that it rounded a weight or
states an error. Models keep their names, encodings, scaling and box.`,
		Example: `  plica compose chain first.json second.json -o both.json
  plica compose mean seed1.json seed2.json -o ensemble.json
  plica compose product f.json g.json --box -1:1 --tol 1e-4 -o fg.json`,
	}, "operation",
		a.chainCommand(),
		a.plainOperation("parallel", "Run models side by side on the same inputs", plica.Parallel),
		a.plainOperation("stack", "Run models side by side, each on inputs of its own", plica.Stack),
		a.sumCommand(),
		a.operation(several("mean", "Average the models' outputs"), func(models []*plica.Model) (built, error) {
			return builtRounding(plica.Mean(models...))
		}),
		a.plainOperation("max", "Take the largest of the models' outputs", plica.Max),
		a.plainOperation("min", "Take the least of the models' outputs", plica.Min),
		a.productCommand(),
		a.selectCommand(),
		a.renameCommand(),
		a.padCommand(),
		a.operation(single("relu-pairs", "Rewrite each hidden identity unit as two ReLU units", ""), func(models []*plica.Model) (built, error) {
			return builtModel(plica.ReLUPairs(models[0]))
		}),
		a.realizeCommand(),
		a.operation(single("collapse", "Multiply each hidden layer of identity units into the next", ""), func(models []*plica.Model) (built, error) {
			return builtRounding(plica.Collapse(models[0]))
		}),
		a.weightsCommand(),
		a.restoreCommand(),
	)
}

// several describes an operation on any number of models.
func several(name, short string) *cobra.Command {
	return &cobra.Command{
		Use: name + " MODEL… -o MODEL", Short: short,
		Example: "  plica compose " + name + " f.json g.json -o result.json",
		Args: func(cmd *cobra.Command, args []string) error {
			return arguments("MODEL")(cmd, args[:min(1, len(args))])
		},
	}
}

// single describes an operation on one model. Its example passes the given flags.
func single(name, short, flags string) *cobra.Command {
	return &cobra.Command{
		Use: name + " MODEL -o MODEL", Short: short, Args: arguments("MODEL"),
		Example: "  plica compose " + name + " f.json " + strings.TrimSpace(flags+" -o result.json"),
	}
}

// operation finishes a subcommand whose arguments are all models.
func (a *app) operation(cmd *cobra.Command, compose func([]*plica.Model) (built, error)) *cobra.Command {
	var files modelFlags
	var logits bool
	files.register(cmd)
	cmd.Flags().BoolVar(&logits, "logits", false, "take each model before its sigmoid or softmax link")
	return a.builder(cmd, func(paths []string) (built, error) {
		models := make([]*plica.Model, len(paths))
		var sources []*plica.Model
		for i, path := range paths {
			model, err := files.load(path)
			if err != nil {
				return built{}, err
			}
			sources = append(sources, model)
			if models[i] = model; logits {
				models[i] = model.Logits()
			}
		}
		result, err := compose(models)
		result.sources = sources
		switch {
		case err == nil:
			a.noteAll(result.notes)
		case len(paths) > 1:
			// The library counts operands from 1, and this list says which file each is.
			err = fmt.Errorf("%s of %s: %w", cmd.Name(), strings.Join(wording.WithoutMiddle(paths, 8, "…"), ", "), withRenaming(err))
		default:
			err = fmt.Errorf("%s: %w", paths[0], err)
		}
		return result, err
	})
}

func (a *app) plainOperation(name, short string, compose func(...*plica.Model) (*plica.Model, error)) *cobra.Command {
	return a.operation(several(name, short), func(models []*plica.Model) (built, error) { return builtModel(compose(models...)) })
}

func (a *app) chainCommand() *cobra.Command {
	var fuse, sparse bool
	cmd := several("chain", "Run models one after another, the first one first")
	cmd.Flags().BoolVar(&fuse, "fuse", false, "multiply the two layers at each joint into one: L = L₁ + L₂ − 1")
	cmd.Flags().BoolVar(&sparse, "sparse", false, "join through a ReLU identity: L = L₁ + L₂ and M ≤ 2M₁ + 2M₂")
	return a.operation(cmd, func(models []*plica.Model) (built, error) {
		switch {
		case fuse && sparse:
			return built{}, errors.New("give --fuse or --sparse, not both")
		case fuse:
			return builtRounding(plica.Concatenate(models...))
		case sparse:
			return builtModel(plica.SparseConcatenate(models...))
		}
		return builtModel(plica.Chain(models...))
	})
}

// parseFactors reads --factors, which is all ones if it is left out.
func parseFactors(text string, models int) ([]float64, error) {
	if text == "" {
		return slices.Repeat([]float64{1}, models), nil
	}
	factors, err := parseNumbers("factors", text)
	if err == nil && len(factors) != models {
		err = fmt.Errorf("--factors needs a number for each model: %d, not %d", models, len(factors))
	}
	return factors, err
}

func (a *app) sumCommand() *cobra.Command {
	var text string
	cmd := several("sum", "Add the models' outputs, or form a linear combination of them")
	cmd.Example += "\n  plica compose sum f.json g.json --factors 1,-1 -o difference.json"
	cmd.Flags().StringVar(&text, "factors", "", "a factor for each model, such as 1,-1 (default: all 1)")
	return a.operation(cmd, func(models []*plica.Model) (built, error) {
		factors, err := parseFactors(text, len(models))
		if err != nil {
			return built{}, err
		}
		return builtModel(plica.Combine(factors, models...))
	})
}

func (a *app) weightsCommand() *cobra.Command {
	var text string
	cmd := several("weights", "Add or scale the weights of models of one architecture")
	cmd.Long = cmd.Short + ".\n\nThis is the vector space NN(S). It does not add their functions, which sum does."
	cmd.Example = "  plica compose weights f.json g.json --factors 0.5,0.5 -o halfway.json"
	cmd.Flags().StringVar(&text, "factors", "", "a factor for each model, such as 0.5,0.5 (default: all 1)")
	return a.operation(cmd, func(models []*plica.Model) (built, error) {
		factors, err := parseFactors(text, len(models))
		if err != nil {
			return built{}, err
		}
		return builtRounding(plica.CombineWeights(factors, models...))
	})
}

func (a *app) selectCommand() *cobra.Command {
	var names []string
	cmd := single("select", "Keep some of a model's outputs", "--keep y2,y0")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return requireFlags(cmd, "keep") }
	cmd.Flags().StringArrayVar(&names, "keep", nil, "the names of the outputs to keep, in order; may be repeated")
	return a.operation(cmd, func(models []*plica.Model) (built, error) {
		schema := models[0].Schema()
		outputs := match.Names(schema.OutputNames())
		var chosen []int
		for _, text := range names {
			for _, name := range outputs.Split(text) {
				output, err := schema.FindOutput(name)
				if err != nil {
					return built{}, err
				}
				chosen = append(chosen, output)
			}
		}
		return builtModel(plica.Select(models[0], chosen...))
	})
}

func (a *app) renameCommand() *cobra.Command {
	cmd := single("rename", "Give a model's inputs or outputs other names", "--input-names rpm,temp --output-names power")
	return a.operation(cmd, func(models []*plica.Model) (built, error) { return builtModel(models[0], nil) })
}

// withRenaming adds the remedy to an error about names that do not pair.
func withRenaming(err error) error {
	unpaired, ok := errors.AsType[*match.UnpairedError](err)
	switch {
	case !ok:
		return err
	case unpaired.Wanted.AreLevels:
		return fmt.Errorf("%w\nIf they mean the same, rename one model's \"classes\" in its .json file", err)
	}
	return fmt.Errorf("%w\nIf they mean the same, rename one model's: plica compose rename MODEL --%s-names NAME,… -o NEW",
		err, unpaired.Wanted.Noun)
}

func (a *app) noteAll(notes []string) {
	for _, note := range notes {
		a.note("%s", note)
	}
}

func (a *app) padCommand() *cobra.Command {
	var depth int
	cmd := single("pad", "Deepen a model with identity layers", "--depth 5")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return requireFlags(cmd, "depth") }
	cmd.Flags().IntVar(&depth, "depth", 0, "the result's number of layers, L")
	return a.operation(cmd, func(models []*plica.Model) (built, error) { return builtModel(plica.Pad(models[0], depth)) })
}

func (a *app) realizeCommand() *cobra.Command {
	var spelling string
	cmd := single("realize", "Give the same weights another hidden activation", "--with tanh")
	cmd.Aliases = []string{"realise"}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return requireFlags(cmd, "with") }
	cmd.Flags().StringVar(&spelling, "with", "", "the activation for every hidden unit; 'plica show --activations' lists them")
	return a.operation(cmd, func(models []*plica.Model) (built, error) {
		hidden, err := plica.ParseActivation(spelling)
		if err != nil {
			return built{}, err
		}
		return builtModel(plica.Realize(models[0], hidden))
	})
}

func (a *app) restoreCommand() *cobra.Command {
	var path string
	cmd := single("restore", "Put a list of parameters in place of a model's own", "--parameters list.txt")
	cmd.Example = "  plica show f.json --flatten > list.txt\n" + cmd.Example
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return requireFlags(cmd, "parameters") }
	cmd.Flags().StringVar(&path, "parameters", "", "a file of numbers between spaces or line ends, in the order of 'plica show --flatten'")
	return a.operation(cmd, func(models []*plica.Model) (built, error) {
		parameters, err := readParameters(path)
		if err != nil {
			return built{}, err
		}
		return builtModel(plica.Restore(models[0], parameters))
	})
}

func readParameters(path string) ([]float64, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var parameters []float64
	number := 0
	for line := range strings.Lines(string(data)) {
		number++
		for field := range strings.FieldsSeq(line) {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil || v-v != 0 {
				return nil, fmt.Errorf("%s, line %d: %.30q is not a finite number; put spaces or line ends between numbers", path, number, field)
			}
			parameters = append(parameters, v)
		}
	}
	return parameters, nil
}
