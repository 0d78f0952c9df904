package cli

import (
	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/table"
)

// dataFlags is how every command reads DATA.
type dataFlags struct {
	missing []string
}

func (f *dataFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.missing, "missing", nil, "another mark for a missing value, such as -999")
}

// read reads a whole table with the column options given, and prints its notes and warnings.
func (f *dataFlags) read(cmd *cobra.Command, a *app, path string, options table.Options) (*table.Table, error) {
	options.Missing = f.missing
	if path == "-" {
		return table.Read(cmd.InOrStdin(), &options)
	}
	return table.ReadFile(path, &options)
}
