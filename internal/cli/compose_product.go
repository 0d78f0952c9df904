package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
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
	for i, side := range box {
		// A model cannot record half a line, so the error has to hold on all of it.
		if math.IsInf(side.Min, 0) || math.IsInf(side.Max, 0) {
			box[i] = plica.Side{Min: math.Inf(-1), Max: math.Inf(1), Levels: side.Levels}
		}
	}
	if !f.exact {
		boundA, boundB, err := factorBounds(a, b, box)
		if err != nil {
			return built{}, err
		}
		if product, err = plica.Product(a, b, boundA, boundB, f.tol); err != nil {
			return built{}, err
		}
	}
	notes := product.Notes()
	product, err = withBox(product, box)
	return built{model: product, bound: f.tol, notes: notes}, err
}

// factorBounds returns numbers that no output of a, and of b, exceeds in size on the box.
func factorBounds(a, b *plica.Model, box plica.Box) (boundA, boundB float64, err error) {
	both, err := plica.Parallel(a, b)
	if err != nil {
		return 0, 0, err
	}
	var bounds [2]float64
	for i, y := range encloseOutputs(both, box) {
		operand := i / a.Network().Outputs()
		if bounds[operand] = max(bounds[operand], y.Mag()); math.IsInf(y.Mag(), 0) {
			return 0, 0, fmt.Errorf("interval arithmetic finds no bound for operand %d on this box; narrow --box, or use --exact", operand+1)
		}
	}
	return bounds[0], bounds[1], nil
}

// encloseOutputs bounds a model whose link, if any, is the sigmoid. It covers every level and each
// fill too, because the result accepts those whatever its box is.
func encloseOutputs(model *plica.Model, box plica.Box) []interval.Interval {
	schema := model.Schema()
	var x []interval.Interval
	for i, in := range schema.Inputs {
		if in.Levels != nil {
			x = append(x, slices.Repeat([]interval.Interval{{Lo: 0, Hi: 1}}, len(in.Levels))...)
			continue
		}
		var side interval.Interval
		if side.Lo, side.Hi = box[i].Outer(); in.HasFill {
			side = side.Hull(interval.Point(in.Fill))
		}
		x = append(x, side.Shift(-in.Offset).Scale(in.Scale))
	}
	for _, l := range model.Network().Layers() {
		y := make([]interval.Interval, l.Outputs())
		for unit := range y {
			z := interval.Point(l.Bias(unit))
			for input, weight := range l.Row(unit) {
				z = z.Add(x[input].Scale(weight))
			}
			y[unit] = op.Func(l.Activation(unit)).Enclose(z)
		}
		x = y
	}
	for i, out := range schema.Outputs {
		if x[i] = x[i].Scale(out.Scale).Shift(out.Offset); schema.Link == plica.LinkSigmoid {
			x[i] = interval.Logistic(x[i])
		}
	}
	return x
}
