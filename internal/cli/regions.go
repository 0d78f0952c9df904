package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/region"
)

type regionsFlags struct {
	models modelFlags
	boxes  boxFlags
	limits limitFlags
	search searchFlags
	data   dataFlags

	vary, through, at []string
	throughRows       []int

	list, boundary string
	limit          int64
	precise        bool

	output, color, of string
	dataPath, target  string
	panels, bounds    bool

	inputs int
	hidden []int
}

func (a *app) regionsCommand() *cobra.Command {
	var f regionsFlags
	cmd := &cobra.Command{
		Use:   "regions MODEL",
		Short: "Count, list or draw the cells on which a model is linear",
		Long: `Count, list or draw the cells on which a model is linear, exactly.

A region is a full-dimensional cell on which each unit keeps to one linear piece of its activation.
With one free input you also get the joints and slopes, and -o draws a model of one or two.
For more, take a line or a plane with --vary, --through, or --box NAME=VALUE.`,
		Example: `  plica regions net.onnx --box -1:1
  plica regions net.json --box all --list regions.jsonl
  plica regions pump.json --vary rpm,pressure_pa --data pump.csv -o plane.png
  plica regions net.json --through 0,0,0 --through 1,2,1 -o line.svg
  plica regions net.json --at 0.5,2,1
  plica regions --inputs 2 --hidden 3`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args); err != nil {
				return err
			}
			if len(args) == 0 {
				return a.boundRegions(&f)
			}
			return a.regions(cmd, args[0], &f)
		},
	}
	f.models.register(cmd)
	f.boxes.register(cmd)
	f.limits.register(cmd)
	f.search.register(cmd)
	f.data.register(cmd)
	f.boxes.data = &f.data
	flags := cmd.Flags()
	flags.StringArrayVar(&f.vary, "vary", nil, "keep only these `NAMES` free, and pin the other inputs at --at or at typical values")
	flags.StringArrayVar(&f.through, "through", nil, "a `ROW` of inputs; two give a line along s, and three a plane along s and t")
	flags.IntSliceVar(&f.throughRows, "through-rows", nil, "as --through, for two or three `ROWS` of --data, counted from 1")
	flags.StringArrayVar(&f.at, "at", nil, "describe the region of one `ROW`: its values in order, or NAME=VALUE,…")
	flags.StringVar(&f.list, "list", "", "write each region to a `FILE` of JSON Lines, or to - for standard output")
	flags.Int64Var(&f.limit, "limit", 1_000_000, "the most regions to list; 0 lists all")
	flags.BoolVar(&f.precise, "precise", false, "round listed regions and joints from their exact values, which is slower")
	flags.StringVar(&f.boundary, "boundary", "", "write the decision boundary on a plane to a `FILE` of JSON Lines")
	flags.StringVarP(&f.output, "output", "o", "", "draw to an .svg, .png or .pdf `FILE`")
	flags.StringVar(&f.color, "color", "", "fill a plane by output, slope, class or none (default: class for a classifier, else output)")
	flags.StringVar(&f.of, "of", "", "the `OUTPUT` or class whose value or slope is drawn (default: the first; on a line, all)")
	flags.StringVar(&f.dataPath, "data", "", "draw the rows of this `TABLE` on top")
	flags.StringVar(&f.target, "target", "", "the `COLUMN` of --data with the true values or classes (default: the model's)")
	flags.BoolVar(&f.panels, "panels", false, "on a line, draw each unit's pre-activation, activation and weighted share")
	flags.BoolVar(&f.bounds, "bounds", false, "draw the count beside the bounds, against the width")
	flags.IntVar(&f.inputs, "inputs", 0, "without a MODEL: bound the regions of ReLU networks with this many inputs")
	flags.IntSliceVar(&f.hidden, "hidden", nil, "without a MODEL: their hidden `WIDTHS`, such as 50 or 16,16")
	colors := cobra.FixedCompletions(regionColorings, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("color", colors) // The flag exists.
	return cmd
}

var regionColorings = []string{string(figure.ByOutput), string(figure.BySlope), string(figure.ByClass), string(figure.NoColor)}

func (f *regionsFlags) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	if given("inputs") || given("hidden") {
		if len(args) > 0 {
			return usageError(cmd, errors.New("--inputs and --hidden describe an architecture, in place of a MODEL"))
		}
		if err := requireFlags(cmd, "inputs", "hidden"); err != nil {
			return err
		}
	} else if err := arguments("MODEL")(cmd, args); err != nil {
		return err
	}
	searching := []string{"box", "list", "boundary", "output", "shard", "checkpoint"}
	if given("vary") {
		searching = nil
	}
	for _, rule := range []struct {
		flag            string
		needs, excludes []string
	}{
		{"inputs", nil, []string{"box", "vary", "through", "through-rows", "at", "list", "boundary", "data", "color", "of", "panels", "shard", "checkpoint"}},
		{"through", nil, []string{"through-rows", "vary", "at"}},
		{"through-rows", []string{"data"}, []string{"vary", "at"}},
		{"at", nil, searching},
		{"shard", nil, []string{"output", "boundary", "limit"}},
		{"checkpoint", nil, []string{"list"}},
		{"limit", []string{"list"}, nil},
		{"color", []string{"output"}, nil},
		{"of", []string{"output"}, nil},
		{"panels", []string{"output"}, []string{"bounds", "color"}},
		{"bounds", []string{"output"}, []string{"color", "of"}},
		{"data", []string{"output", "through-rows"}, nil},
		{"target", []string{"data"}, nil},
		{"ignore", []string{"data"}, nil},
	} {
		if !given(rule.flag) {
			continue
		}
		if rule.needs != nil && !slices.ContainsFunc(rule.needs, given) {
			return usageError(cmd, fmt.Errorf("--%s needs --%s", rule.flag, rule.needs[0]))
		}
		if i := slices.IndexFunc(rule.excludes, given); i >= 0 && rule.flag == "at" {
			return usageError(cmd, fmt.Errorf("--at alone describes one region; for --%s, name the free inputs with --vary", rule.excludes[i]))
		} else if i >= 0 {
			return usageError(cmd, fmt.Errorf("--%s does not go with --%s", rule.flag, rule.excludes[i]))
		}
	}
	return f.checkValues()
}

func (f *regionsFlags) checkValues() error {
	if f.limit < 0 {
		return fmt.Errorf("--limit must be 0 or more, not %d", f.limit)
	}
	if f.list == "-" && f.search.sharded() {
		return errors.New("a shard prints its result, so --list needs a file")
	}
	if f.color != "" && !slices.Contains(regionColorings, f.color) {
		return fmt.Errorf("--color is output, slope, class or none, not %q", f.color)
	}
	return nil
}

// regionsRun is one run of the command on a model.
type regionsRun struct {
	*app
	*regionsFlags
	cmd     *cobra.Command
	slice   modelSlice
	options region.Options
}

func (a *app) regions(cmd *cobra.Command, path string, f *regionsFlags) error {
	ctx, cancel, err := f.limits.start(cmd)
	if err != nil {
		return err
	}
	defer cancel()
	r := &regionsRun{app: a, regionsFlags: f, cmd: cmd, options: region.Options{Threads: f.limits.threads, Precise: f.precise}}
	if r.slice.model, err = f.models.load(path); err != nil {
		return err
	}
	if f.at != nil && f.vary == nil {
		return a.locateRegion(r.slice.model, f.at)
	}
	for _, step := range []func() error{r.chooseSlice, r.checkViews} {
		if err := step(); err != nil {
			return err
		}
	}
	tally, err := r.enumerate(ctx)
	if err != nil {
		return err
	}
	if f.search.sharded() {
		if tally.Part == nil {
			return context.Cause(ctx)
		}
		return a.reportShard(tally.Part, map[string]any{"regions": tally.Regions})
	}
	result := r.result(tally)
	if !tally.Complete && (f.output != "" || f.boundary != "") {
		a.warn("the regions are not all known, so no figure or boundary is written")
	} else if tally.Complete {
		err = r.addViews(ctx, &result)
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	if f.list == "-" || f.boundary == "-" {
		a.stdout = a.stderr // The lines have taken standard output.
	}
	return errors.Join(a.reportRegions(result), err)
}

// enumerate counts or lists the regions, and speaks up if they are too many.
func (r *regionsRun) enumerate(ctx context.Context) (region.Tally, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watch := r.watchRegions(ctx, stop)
	defer watch.bar.clear()
	options := r.options
	options.Shard, options.Shards, options.Progress = r.search.shard.Index, r.search.shard.Count, watch.update
	options.Checkpoint, options.CheckpointEvery = r.search.checkpoint, time.Duration(r.search.every)
	if r.list == "" {
		return r.slice.domain.Count(ctx, &options)
	}
	return r.listRegions(ctx, &options)
}

// addViews works out what needs all regions: the pieces of a line, the boundary and the figure.
func (r *regionsRun) addViews(ctx context.Context, result *regionsResult) (err error) {
	if len(result.Axes) == 1 && result.Regions > figure.MostRegions {
		r.note("Joints are worked out for up to %d regions; --list gives the regions themselves.", figure.MostRegions)
	} else if len(result.Axes) == 1 {
		if result.pieces, err = r.slice.domain.Pieces(ctx, &r.options); err != nil {
			return err
		}
		result.describePieces()
	}
	var decision *region.Decision
	if r.boundary != "" {
		if decision, err = r.slice.domain.Decision(ctx, &r.options); err == nil {
			err = r.writeBoundary(decision)
		}
	}
	if err == nil && r.output != "" {
		err = r.draw(ctx, result, decision)
	}
	return err
}
