package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/table"
)

type exploreFlags struct {
	models         modelFlags
	boxes          boxFlags
	data           dataFlags
	target, output string
	port           int
	proofTime      duration
	rows           bool
}

func (a *app) exploreCommand() *cobra.Command {
	f := exploreFlags{proofTime: duration(explore.DefaultProofTime)}
	cmd := &cobra.Command{
		Use:   "explore [MODEL] [DATA]",
		Short: "Train, plot and prove in the browser, or write a page to send",
		Long: `Serve the explorer on this machine, and print its address. It runs until Ctrl-C, and uses no network.

With -o, write one self-contained page in its place: where the model came from, its scores, each
column's effect, its requirements with their proofs, and its plots. That page holds the model, and no
row of DATA unless --rows is given.`,
		Example: `  plica explore
  plica explore pump.csv --target power_w
  plica explore pump.json pump.csv -o report.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			start, err := f.open(cmd, a, args)
			if err != nil {
				return err
			}
			if f.output != "" {
				return a.writeReport(cmd, &f, start)
			}
			return a.serveExplorer(cmd, &f, start)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&f.port, "port", 7542, "the port on 127.0.0.1; 0 picks a free one, and so does the default if it is taken")
	flags.StringVar(&f.target, "target", "", "the `COLUMN` of DATA to predict (default: the model's, or the last)")
	flags.StringVarP(&f.output, "output", "o", "", "write a report to this .html `FILE`, and serve nothing")
	flags.Var(&f.proofTime, "timeout", "how long a report's proofs may take in all")
	flags.BoolVar(&f.rows, "rows", false, "draw up to 1,000 rows of DATA in a report, which then holds them")
	f.models.register(cmd)
	f.boxes.register(cmd)
	f.data.register(cmd)
	f.boxes.data = &f.data
	return cmd
}

func (f *exploreFlags) check(cmd *cobra.Command) error {
	const lastPort = 65535
	switch {
	case f.port < 0 || f.port > lastPort:
		return fmt.Errorf("--port must be from 0 to %d, not %d", lastPort, f.port)
	case f.output == "" && cmd.Flags().Changed("timeout"):
		return errors.New("--timeout is for a report: add -o FILE.html")
	case f.output == "" && f.rows:
		return errors.New("--rows is for a report: add -o FILE.html")
	}
	return nil
}

// open tells a model from a table by its extension, so that either may come alone.
func (f *exploreFlags) open(cmd *cobra.Command, a *app, paths []string) (start explore.Start, err error) {
	for _, path := range paths {
		file := &start.TableFile
		if explore.IsModelFile(path) {
			file = &start.ModelFile
		}
		if *file != "" {
			return start, usageError(cmd, fmt.Errorf("unexpected argument %q: give at most one model and one table", path))
		}
		*file = path
	}
	switch {
	case start.ModelFile == "" && f.output != "":
		return start, usageError(cmd, errors.New("a report needs a MODEL"))
	case start.ModelFile == "" && f.boxes.sides != nil:
		return start, usageError(cmd, errors.New("--box needs a MODEL"))
	case start.TableFile == "" && f.target != "":
		return start, usageError(cmd, errors.New("--target needs DATA"))
	case start.ModelFile != "":
		if start.Model, err = f.models.load(start.ModelFile); err != nil {
			return start, err
		}
		if start.Model, _, err = withFlagsBox(start.Model, &f.boxes); err != nil {
			return start, err
		}
		start.ModelFlags, start.Reboxed = givenFlags(cmd, new(modelFlags).register), f.boxes.sides != nil
	}
	if start.TableFile == "" {
		return start, nil
	}
	if start.Table, err = f.data.read(cmd, a, start.TableFile, table.Options{}); err != nil {
		return start, err
	}
	if start.TableFlags = givenFlags(cmd, new(dataFlags).register); f.target == "" {
		return start, nil
	}
	target, err := start.Table.Column(f.target)
	if err == nil {
		start.Target = target.Name
	}
	return start, err
}

// givenFlags spells those of a group's flags that the command was given.
func givenFlags(cmd *cobra.Command, register func(*cobra.Command)) (words []string) {
	var group cobra.Command
	register(&group)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for i := 0; i < len(values) && group.Flags().Lookup(flag.Name) != nil; i++ {
			words = append(words, "--"+flag.Name+"="+values[i])
		}
	})
	return words
}

func (a *app) writeReport(cmd *cobra.Command, f *exploreFlags, start explore.Start) error {
	options := explore.ReportOptions{ProofTime: cmp.Or(time.Duration(f.proofTime), explore.DefaultProofTime), Rows: f.rows}
	page, err := explore.Report(cmd.Context(), start, options)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(f.output, func(w io.Writer) error { _, err := w.Write(page); return err }); err != nil {
		return err
	}
	return a.report(map[string]string{"file": f.output}, func() { a.printf("wrote %s\n", f.output) })
}

func (a *app) serveExplorer(cmd *cobra.Command, f *exploreFlags, start explore.Start) error {
	listener, err := explore.Listen(cmd.Context(), f.port)
	if err != nil && !cmd.Flags().Changed("port") {
		listener, err = explore.Listen(cmd.Context(), 0)
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d is in use: choose another with --port, or give --port 0 for any", f.port)
	} else if err != nil {
		return err
	}
	url := "http://" + listener.Addr().String() + "/"
	if err := a.report(map[string]string{"url": url}, func() { a.printf("%s\n", url) }); err != nil {
		return err
	}
	a.note("Open that address in a browser. Ctrl-C stops the explorer.")
	return explore.New(start).Serve(cmd.Context(), listener)
}
