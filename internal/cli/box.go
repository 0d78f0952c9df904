package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
)

// boxFlags reads --box.
type boxFlags struct {
	sides []string
	// startsOpen leaves a number unbounded, and not on its recorded range, unless a flag bounds it.
	startsOpen bool
	cmd        *cobra.Command // takes the warnings; with none, there are none
	data       *dataFlags     // says how to read a table, if the command has such flags
	rows       [][]float64    // of the table that gave the box
}

func (f *boxFlags) register(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringArrayVar(&f.sides, "box", nil,
		"LO:HI for every input, NAME=LO:HI or NAME=VALUE for one, NAME=LEVEL,… for a category, or all;\n"+
			"or a table such as rows.csv, for the box around its rows (default: the model's own box)")
}

// box returns the model's own box, changed as the flags say.
func (f *boxFlags) box(model *plica.Model) (plica.Box, error) { return f.boxHolding(model, nil) }

// boxHolding is box with other defaults for some inputs.
func (f *boxFlags) boxHolding(model *plica.Model, held map[int]plica.Side) (plica.Box, error) {
	options := notation.BoxOptions{Box: f.sides, Open: f.startsOpen, Held: held}
	if f.cmd != nil {
		options.Rows = func(path string) (rows [][]float64, err error) {
			_, f.rows, err = cmp.Or(f.data, &dataFlags{}).readRows(f.cmd, path, model)
			return f.rows, err
		}
	}
	box, warnings, err := options.For(model)
	if f.cmd != nil {
		for _, warning := range warnings {
			f.cmd.PrintErrln("warning:", warning)
		}
	}
	return box, err
}

func cutInputName(inputs []plica.Input, text string) (input int, value string, err error) {
	return notation.InputsOf(inputs).Cut(text)
}

func findInput(inputs []plica.Input, name string) (int, error) {
	return notation.InputsOf(inputs).Find("input", name)
}
