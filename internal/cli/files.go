package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/format/overwrite"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

// fileRole tells the guard what a command does with the file that a flag names, and checks an output.
type fileRole func(cmd *cobra.Command, guard *overwrite.Guard, path string) error

// fileFlags lists every flag that names a file, with the inputs first. A test holds it complete.
// Without a command, a line is about all that have the flag.
var fileFlags = []struct {
	command, flag string
	role          fileRole
}{
	{"", "data", readsTable},
	{"", "validation", readsTable},
	{"", "parameters", readsFile},
	{"fit", "from", readsStartingModel},
	{"verify", "network", readsNetwork},
	{"", "box", readsBox},

	{"fit", "output", writesModel},
	{"new", "output", writesModel},
	{"compose", "output", writesModel},
	{"approx", "output", writesModel},
	{"simplify", "output", writesModel},
	{"export", "output", writesModel},
	{"predict", "output", unlessDash(writesRows)},
	{"verify", "output", writesVerdicts},
	{"explore", "output", writesReport},
	{"show", "output", writesFigure},
	{"regions", "output", writesFigure},
	{"regions", "list", unlessDash(writes(overwrite.Regions))},
	{"regions", "boundary", unlessDash(writes(overwrite.Boundary))},
	{"", "plot", writesFigure},
	{"", "calibration", writesFigure},
	{"", "loss-curve", writesFigure},
	{"", "size-plot", writesFigure},
	{"", "compare", writesFigure},
	{"", "certificate", writes(overwrite.Certificate)},
	{"", "checkpoint", writesCheckpoint},
}

// guardFiles runs before every command, so that whatever is refused about an output is refused
// before the work. Each argument counts as an input.
func (a *app) guardFiles(cmd *cobra.Command, args []string) error {
	a.certificate = flagText(cmd, "certificate")
	guard := &overwrite.Guard{Force: a.force}
	cmd.SetContext(context.WithValue(cmd.Context(), guardKey{}, guard))
	for _, path := range args {
		if err := readsTable(cmd, guard, path); err != nil {
			return err
		}
	}
	for _, f := range fileFlags {
		if f.command != "" && f.command != topCommand(cmd) {
			continue
		}
		for _, path := range flagTexts(cmd, f.flag) {
			if err := f.role(cmd, guard, path); err != nil {
				return err
			}
		}
	}
	if info := fileBehind(a.stdout); info != nil {
		return guard.Prints(info)
	}
	return nil
}

type guardKey struct{}

// guardOf returns the guard of a running command, for the inputs that only another file names.
func guardOf(cmd *cobra.Command) *overwrite.Guard {
	guard, _ := cmd.Context().Value(guardKey{}).(*overwrite.Guard)
	return guard
}

func flagText(cmd *cobra.Command, name string) string {
	if flag := cmd.Flags().Lookup(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// flagTexts returns each value of a flag that may be repeated.
func flagTexts(cmd *cobra.Command, name string) []string {
	text := flagText(cmd, name)
	if text == "" {
		return nil
	}
	if list, ok := cmd.Flags().Lookup(name).Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{text}
}

// topCommand returns "new" for "plica new spline".
func topCommand(cmd *cobra.Command) string {
	for cmd.HasParent() && cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return cmd.Name()
}

// fileBehind describes the file to which a standard stream is tied, or returns nil.
func fileBehind(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat() // A closed stream has none.
	return info
}

func readsFile(_ *cobra.Command, guard *overwrite.Guard, path string) error { return guard.Reads(path) }

func readsTable(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if info := fileBehind(cmd.InOrStdin()); path == "-" && info != nil {
		return guard.ReadsFile("standard input", info)
	}
	return guard.Reads(path)
}

func readsBox(_ *cobra.Command, guard *overwrite.Guard, text string) error {
	if !notation.IsTable(text) {
		return nil
	}
	return guard.Reads(text)
}

func readsNetwork(_ *cobra.Command, guard *overwrite.Guard, text string) error {
	_, path, _ := strings.Cut(text, "=")
	return guard.Reads(path)
}

// readsStartingModel lets a model be trained further in place.
func readsStartingModel(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if atomicfile.Same(path, flagText(cmd, "output")) {
		return nil
	}
	return guard.Reads(path)
}

func writes(kind overwrite.Kind) fileRole {
	return func(_ *cobra.Command, guard *overwrite.Guard, path string) error {
		if err := guard.Writes(path); err != nil {
			return err
		}
		return overwrite.Check(path, kind, guard.Force)
	}
}

// unlessDash is for a flag that takes - for standard output.
func unlessDash(role fileRole) fileRole {
	return func(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
		if path == "-" {
			return nil
		}
		return role(cmd, guard, path)
	}
}

func writesModel(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	for _, name := range modelfile.FileNames(path) {
		if err := guard.Writes(name); err != nil {
			return err
		}
	}
	options := modelfile.SaveOptions{Force: guard.Force}
	if cmd.Name() == "export" {
		options.Name, options.Package = flagText(cmd, "name"), flagText(cmd, "package")
	}
	return options.Check(path)
}

func writesFigure(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if _, err := figure.FormatOf(path); err != nil {
		return err
	}
	return writes(overwrite.Figure)(cmd, guard, path)
}

func writesRows(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if _, _, err := rowFormatOf(path); err != nil {
		return err
	}
	return writes(overwrite.Table)(cmd, guard, path)
}

func writesVerdicts(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if cmd.Flags().Changed("radius") {
		return writesRows(cmd, guard, path)
	}
	return writes(overwrite.Verdict)(cmd, guard, path)
}

func writesReport(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return fmt.Errorf("%s: a report's name must end in .html", path)
	}
	return writes(overwrite.Report)(cmd, guard, path)
}

// writesCheckpoint leaves the contents to the search, which replaces only a checkpoint that it resumed.
func writesCheckpoint(cmd *cobra.Command, guard *overwrite.Guard, path string) error {
	if flagText(cmd, "certificate") != "" {
		if err := guard.Writes(prove.JournalOf(path)); err != nil {
			return err
		}
	}
	if err := guard.Writes(path); err != nil {
		return err
	}
	return atomicfile.Check(path)
}
