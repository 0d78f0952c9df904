package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
)

// productFlags chooses between the ReLU product and the exact one.
type productFlags struct {
	boxFlags
	tol   float64
	exact bool
}

func (f *productFlags) register(cmd *cobra.Command) {
	f.boxFlags.register(cmd)
	cmd.Flags().Float64Var(&f.tol, "tol", 0, "the largest absolute error on the box, with ReLU units")
	cmd.Flags().BoolVar(&f.exact, "exact", false, "multiply exactly and everywhere, with two square units")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("tol") == f.exact {
			return usageError(cmd, errors.New("give either --tol E, for ReLU units, or --exact, for square units"))
		}
		if !f.exact && !(f.tol > 0 && f.tol <= math.MaxFloat64) {
			return fmt.Errorf("--tol must be a finite number above 0, not %v; --exact multiplies with no error", f.tol)
		}
		return nil
	}
}

func (a *app) productCommand() *cobra.Command {
	var flags productFlags
	cmd := &cobra.Command{
		Use:   "product A B (--tol E | --exact) -o MODEL",
		Short: "Multiply two models' outputs",
		Long: `Multiply two models' outputs.

ReLU units can only approximate a product, and only of bounded factors. Interval arithmetic bounds
both models on the box, and the result records that box as its own.`,
		Example: `  plica compose product f.json g.json --box -1:1 --tol 1e-4 -o fg.json
  plica compose product f.json g.json --exact -o fg.json`,
		Args: arguments("A", "B"),
	}
	flags.register(cmd)
	return a.operation(cmd, func(models []*plica.Model) (built, error) { return flags.multiply(models[0], models[1]) })
}

func (f *productFlags) multiply(a, b *plica.Model) (built, error) {
	// The exact product is cheap, checks the operands, and has the result's inputs.
	product, err := plica.ExactProduct(a, b)
	if err != nil || f.exact && len(f.sides) == 0 {
		return builtModel(product, err)
	}
	box, err := f.box(product)
	if err != nil {
		return built{}, err
	}
	if f.exact {
		return builtModel(plica.WithBox(product, box))
	}
	result, err := builtModel(plica.ProductOn(a, b, box, f.tol))
	if errors.Is(err, plica.ErrUnbounded) {
		err = fmt.Errorf("%w; narrow --box, or use --exact", err)
	}
	result.bound = f.tol
	return result, err
}
