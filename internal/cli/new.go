package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
)

func (a *app) newCommand() *cobra.Command {
	return chooser(&cobra.Command{
		Use:   "new KIND … -o MODEL",
		Short: "Build a network without training",
		Example: `  plica new random 2,16,16,1 --seed 7 -o net.json
  plica new gate xor -o xor.json
  plica new spline --point 0,0 --point 1,2 --point 3,1 -o spline.json
  plica new square --folds 4 -o square.json`,
	}, "kind",
		a.newRandomCommand(), a.newIdentityCommand(), a.newAffineCommand(), a.newNeuronCommand(), a.newGateCommand(),
		a.newSplineCommand(), a.newSawtoothCommand(), a.newSquareCommand(), a.newProductCommand())
}

// construction finishes a subcommand for a network that has no box of its own, so that --box may give one.
func (a *app) construction(cmd *cobra.Command, construct func(args []string) (*plica.Network, error)) *cobra.Command {
	var boxes boxFlags
	boxes.register(cmd)
	cmd.Flags().Lookup("box").Usage = "the box to record in the model: LO:HI for every input, or NAME=LO:HI for one"
	return a.builder(cmd, func(args []string) (built, error) {
		net, err := construct(args)
		if err != nil {
			return built{}, err
		}
		model, err := withInputNames(cmd, net)
		if err != nil || len(boxes.sides) == 0 {
			return builtModel(model, err)
		}
		box, err := boxes.box(model)
		if err != nil {
			return built{}, err
		}
		return builtModel(plica.WithBox(model, box))
	})
}

// withInputNames applies --input-names early, so that --box can use them.
func withInputNames(cmd *cobra.Command, net *plica.Network) (*plica.Model, error) {
	names, err := cmd.Flags().GetStringSlice("input-names")
	if err != nil {
		return nil, err
	}
	return renamed(net.Model(), names, nil)
}

// onUnitBox returns a network as a model whose inputs all run from 0 to 1.
func onUnitBox(net *plica.Network, err error) (built, error) {
	if err != nil {
		return built{}, err
	}
	return builtModel(plica.WithBox(net.Model(), slices.Repeat(plica.Box{{Min: 0, Max: 1}}, net.Inputs())))
}

func (a *app) newRandomCommand() *cobra.Command {
	var spelling string
	var seed uint64
	cmd := &cobra.Command{
		Use:     "random ARCHITECTURE -o MODEL",
		Short:   "A dense network with seeded random weights",
		Long:    "A dense network with seeded random weights.\n\nARCHITECTURE is the number of inputs, the width of each hidden layer and the number of outputs.",
		Example: "  plica new random 2,16,16,1 --activation tanh --seed 7 --box -1:1 -o net.json",
		Args:    arguments("ARCHITECTURE"),
	}
	cmd.Flags().StringVar(&spelling, "activation", "relu", "the hidden activation; 'plica show --activations' lists them")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the seed, which gives the same network on every machine")
	return a.construction(cmd, func(args []string) (*plica.Network, error) {
		var widths []int
		for text := range strings.SplitSeq(strings.ReplaceAll(args[0], "-", ","), ",") {
			width, err := strconv.Atoi(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("the architecture %q is not a list of widths, such as 2,16,1", args[0])
			}
			widths = append(widths, width)
		}
		hidden, err := plica.ParseActivation(spelling)
		if err != nil {
			return nil, err
		}
		return plica.NewRandom(widths, hidden, seed)
	})
}

func (a *app) newIdentityCommand() *cobra.Command {
	var inputs, depth int
	cmd := &cobra.Command{
		Use:     "identity -o MODEL",
		Short:   "The identity map, from pairs of ReLU units",
		Example: "  plica new identity --inputs 3 --depth 4 -o identity.json",
		Args:    arguments(),
	}
	cmd.Flags().IntVar(&inputs, "inputs", 1, "the number of inputs and outputs")
	cmd.Flags().IntVar(&depth, "depth", 2, "the number of layers, L")
	return a.construction(cmd, func([]string) (*plica.Network, error) { return plica.NewIdentity(inputs, depth) })
}

func (a *app) newAffineCommand() *cobra.Command {
	var rows []string
	var bias string
	cmd := &cobra.Command{
		Use:     "affine --row A,… -o MODEL",
		Short:   "The map Ax + b, to chain before or after a model",
		Example: "  plica new affine --row 1.8 --bias 32 -o fahrenheit.json\n  plica new affine --row 0,-1 --row 1,0 -o turn.json",
		Args:    arguments(),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return requireFlags(cmd, "row") },
	}
	cmd.Flags().StringArrayVar(&rows, "row", nil, "a row of A, with a weight for each input; repeat it for each output")
	cmd.Flags().StringVar(&bias, "bias", "", "b, with a number for each output (default: all 0)")
	return a.construction(cmd, func([]string) (_ *plica.Network, err error) {
		matrix, b := make([][]float64, len(rows)), make([]float64, len(rows))
		for i, row := range rows {
			if matrix[i], err = parseNumbers("row", row); err != nil {
				return nil, err
			}
		}
		if bias != "" {
			if b, err = parseNumbers("bias", bias); err != nil {
				return nil, err
			}
		}
		return plica.NewAffine(matrix, b)
	})
}

func (a *app) newNeuronCommand() *cobra.Command {
	var text, threshold string
	cmd := &cobra.Command{
		Use:     "neuron --weights W,… --threshold T -o MODEL",
		Short:   "McCulloch and Pitts's neuron: 1 if the weighted sum reaches the threshold",
		Example: "  plica new neuron --weights 1,1,-2 --threshold 2 -o neuron.json",
		Args:    arguments(),
		PreRunE: func(cmd *cobra.Command, _ []string) error { return requireFlags(cmd, "weights", "threshold") },
	}
	cmd.Flags().StringVar(&text, "weights", "", "a weight for each input")
	cmd.Flags().StringVar(&threshold, "threshold", "", "the least sum at which the neuron fires")
	return a.construction(cmd, func([]string) (*plica.Network, error) {
		weights, err := parseNumbers("weights", text)
		if err != nil {
			return nil, err
		}
		least, err := numeral.ParseConstant(threshold)
		if err != nil {
			return nil, fmt.Errorf("--threshold: %w", err)
		}
		return plica.NewNeuron(weights, least.Nearest)
	})
}

func (a *app) newGateCommand() *cobra.Command {
	var inputs int
	cmd := &cobra.Command{
		Use:     "gate GATE -o MODEL",
		Short:   "A logic gate of threshold neurons: and, or, not, nand, nor, majority, xor, xnor",
		Example: "  plica new gate xor -o xor.json\n  plica new gate majority --inputs 5 -o vote.json",
		Args:    arguments("GATE"),
	}
	cmd.Flags().IntVar(&inputs, "inputs", 2, "the number of inputs, each 0 or 1; not has one")
	return a.builder(cmd, func(args []string) (built, error) {
		if strings.EqualFold(args[0], "not") && !cmd.Flags().Changed("inputs") {
			inputs = 1
		}
		return onUnitBox(plica.NewGate(args[0], inputs))
	})
}

func (a *app) newSawtoothCommand() *cobra.Command {
	var folds int
	cmd := &cobra.Command{
		Use:     "sawtooth -o MODEL",
		Short:   "The tent map applied m times: 2^m pieces on [0, 1] from 2m units",
		Example: "  plica new sawtooth --folds 5 -o saw.json",
		Args:    arguments(),
	}
	cmd.Flags().IntVar(&folds, "folds", 3, "m, the number of hidden layers")
	return a.builder(cmd, func([]string) (built, error) { return onUnitBox(plica.NewSawtooth(folds)) })
}

func (a *app) newSquareCommand() *cobra.Command {
	var folds int
	cmd := &cobra.Command{
		Use:     "square -o MODEL",
		Short:   "Yarotsky's x² on [0, 1]: an error of 4^−(m+1) from 3m units",
		Example: "  plica new square --folds 4 -o square.json",
		Args:    arguments(),
	}
	cmd.Flags().IntVar(&folds, "folds", 3, "m, the number of hidden layers")
	return a.builder(cmd, func([]string) (built, error) {
		square, err := onUnitBox(plica.NewSquare(folds))
		square.bound = math.Ldexp(1, -2*(folds+1))
		return square, err
	})
}

func (a *app) newProductCommand() *cobra.Command {
	var flags productFlags
	cmd := &cobra.Command{
		Use:     "product (--box … --tol E | --exact) -o MODEL",
		Short:   "The product of two inputs: Yarotsky's from ReLU units, or exact from square units",
		Example: "  plica new product --box x0=-2:2 --box x1=0:10 --tol 1e-3 -o times.json",
		Args:    arguments(),
	}
	flags.register(cmd)
	cmd.Flags().Lookup("box").Usage = "where the error holds: LO:HI for both inputs, or NAME=LO:HI for each"
	return a.builder(cmd, func([]string) (built, error) {
		var factors [2]*plica.Model
		for i, row := range [][]float64{{1, 0}, {0, 1}} {
			net, err := plica.NewAffine([][]float64{row}, []float64{0})
			if err != nil {
				return built{}, err
			}
			if factors[i], err = withInputNames(cmd, net); err != nil {
				return built{}, err
			}
		}
		product, err := flags.multiply(factors[0], factors[1])
		if err != nil {
			return built{}, err
		}
		// The first layer only hands the inputs on, so taking it out rounds nothing.
		product.model, _, err = plica.Collapse(product.model)
		return product, err
	})
}
