package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/internal/proof/search"
)

// mergedReporter returns what prints a whole search of the given command, as the command itself
// would have, and returns its exit status.
func (a *app) mergedReporter(command string) func(whole *search.Record) error {
	return map[string]func(*search.Record) error{
		// A line for each search.Job.Command.
		"regions":        a.reportMergedRegions,
		"range":          a.reportMergedProof,
		"lipschitz":      a.reportMergedProof,
		"monotone":       a.reportMergedProof,
		"diff":           a.reportMergedProof,
		"diff --formula": a.reportMergedFormula,
		"verify":         a.reportMergedProof,
	}[command]
}

func (a *app) mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "merge FILE…",
		Short: "Join the results of --shard runs",
		Long: `Join the results of --shard runs, and print what one run would have printed.

A FILE is what a shard printed, or its checkpoint. Missing, repeated and mismatched shards are
refused. If a shard is not finished, the result is marked as partial and the exit status is 3.`,
		Example: `  plica regions net.onnx --box -1:1 --shard 0/2 > part0.json
  plica regions net.onnx --box -1:1 --shard 1/2 > part1.json
  plica merge part0.json part1.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("FILE is missing"))
			}
			return a.merge(paths)
		},
	}
}

func (a *app) merge(paths []string) error {
	var records []*search.Record
	var unfinished []string
	for _, path := range paths {
		record, err := search.ReadRecord(path)
		if err != nil {
			return err
		}
		if records = append(records, record); !record.Complete {
			unfinished = append(unfinished, fmt.Sprintf("shard %d/%d (%s)", record.Shard, record.Shards, path))
		}
	}
	whole, err := search.Join(records)
	if err != nil {
		return err
	}
	report := a.mergedReporter(whole.Command)
	if report == nil {
		return fmt.Errorf("%s is a shard of %q, which this plica cannot merge", paths[0], whole.Command)
	}
	if len(unfinished) > 0 {
		a.warn("not finished: %s", strings.Join(unfinished, ", "))
	}
	return report(whole)
}
