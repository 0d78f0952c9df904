package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/tablefile"
	"github.com/plica-nn/plica/table"
)

// dataFlags is how every command reads DATA.
type dataFlags struct {
	separator, decimal, encoding, sheet string
	titleRows                           int
	noHeader, allRows, exactLevels      bool
	missing, ignore                     []string
}

// namedSigns are the spellings of a separator or a decimal mark that need no quoting in a shell.
var namedSigns = map[string]rune{"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "space": ' ',
	"pipe": '|', "point": '.', "dot": '.'}

func (f *dataFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.separator, "separator", "",
		"what stands between cells: comma, semicolon, tab, space or any `SIGN` (default: worked out)")
	flags.StringVar(&f.decimal, "decimal", "", "the decimal `MARK`: point or comma (default: worked out)")
	flags.IntVar(&f.titleRows, "title-rows", 0, "the header has `N` lines above it (default: worked out)")
	flags.BoolVar(&f.noHeader, "no-header", false, "the first row is data, and the columns are x0, x1, …")
	flags.BoolVar(&f.allRows, "all-rows", false, "read empty rows, units and totals as data too")
	flags.StringArrayVar(&f.missing, "missing", nil,
		"another `MARK` for a missing value, such as -999; may be repeated")
	flags.BoolVar(&f.exactLevels, "exact-levels", false, "each text is a level as written, even NA, or Oil beside oil")
	flags.StringVar(&f.encoding, "encoding", "",
		"the text's encoding, by a `NAME` such as windows-1252 (default: UTF-8)")
	flags.StringVar(&f.sheet, "sheet", "",
		"the `NAME` or number of a workbook's sheet (default: the first table of numbers)")
	flags.StringArrayVar(&f.ignore, "ignore", nil, "a `COLUMN` to leave out; may be repeated")
	under(cmd, readingTables, "separator", "decimal", "title-rows", "no-header", "all-rows", "missing", "exact-levels", "encoding", "sheet", "ignore")
	signs := map[string][]string{
		"separator": {"comma", "semicolon", "tab", "space", "pipe"},
		"decimal":   {"point", "comma"},
	}
	for name, choices := range signs {
		complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
		_ = cmd.RegisterFlagCompletionFunc(name, complete) // The flag exists.
	}
}

// source adds the flags to a command's own options, which choose the columns.
func (f *dataFlags) source(cmd *cobra.Command, path string, options table.Options) (tablefile.Source, error) {
	var source tablefile.Source
	var err error
	if options.Separator, err = parseSign("--separator", f.separator); err != nil {
		return source, err
	}
	if options.Decimal, err = parseSign("--decimal", f.decimal); err != nil {
		return source, err
	}
	if cmd.Flags().Changed("title-rows") {
		options.TitleRows = &f.titleRows
	}
	options.Ignore, options.ExactLevels = f.ignore, f.exactLevels
	options.NoHeader, options.AllRows, options.Missing, options.Encoding = f.noHeader, f.allRows, f.missing, f.encoding
	return tablefile.Source{Path: path, Stdin: cmd.InOrStdin(), Sheet: f.sheet, Options: options}, nil
}

func parseSign(flag, text string) (rune, error) {
	if sign, ok := namedSigns[strings.ToLower(text)]; ok || text == "" {
		return sign, nil
	}
	sign, size := utf8.DecodeRuneInString(text)
	if size != len(text) {
		return 0, fmt.Errorf("%s takes one character or a name such as comma, not %q", flag, text)
	}
	return sign, nil
}

// read reads a whole table, and prints its notes and warnings.
func (f *dataFlags) read(cmd *cobra.Command, a *app, path string, options table.Options) (*table.Table, error) {
	source, err := f.source(cmd, path, options)
	if err != nil {
		return nil, err
	}
	t, err := source.Read(cmd.Context())
	if err == nil {
		a.tellOfReading(t)
	}
	return t, err
}

// readRows reads a table as the rows of a model's inputs.
func (f *dataFlags) readRows(cmd *cobra.Command, path string, model *plica.Model) (*table.Table, [][]float64, error) {
	a := &app{stderr: cmd.ErrOrStderr(), quiet: flagText(cmd, "quiet") == "true"}
	t, err := f.read(cmd, a, path, table.Options{Model: model})
	if err != nil {
		return nil, nil, err
	}
	matcher := table.NewMatcher(model)
	values, err := matcher.AppendRows(nil, t, 0, t.Len())
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range matcher.Warnings() {
		a.warn("%s", warning)
	}
	return t, slices.Collect(slices.Chunk(values, len(model.Schema().Inputs))), nil
}

func (a *app) tellOfReading(t *table.Table) {
	for _, note := range t.Notes {
		a.note("%s: %s", t.Name(), note)
	}
	for _, warning := range t.Warnings {
		a.warn("%s: %s", t.Name(), warning)
	}
}
