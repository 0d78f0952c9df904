package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/internal/format/overwrite"
	"github.com/plica-nn/plica/internal/proof/search"
	"github.com/plica-nn/plica/prove"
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
	var certificate string
	cmd := &cobra.Command{
		Use:   "merge FILE…",
		Short: "Join the results of --shard runs",
		Long: `Join the results of --shard runs, and print what one run would have printed.

A FILE is what a shard printed, or its checkpoint. Missing, repeated and mismatched shards are
refused. If a shard is not finished, the result is marked as partial and the exit status is 3.

With --certificate, also give the files that the shards wrote with that flag.`,
		Example: `  plica regions net.onnx --box -1:1 --shard 0/2 > part0.json
  plica regions net.onnx --box -1:1 --shard 1/2 > part1.json
  plica merge part0.json part1.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("FILE is missing"))
			}
			return a.merge(paths, certificate)
		},
	}
	registerCertificate(cmd, &certificate)
	return cmd
}

func (a *app) merge(paths []string, certificate string) error {
	var records []*search.Record
	var unfinished, proofs []string
	for _, path := range paths {
		if overwrite.Holds(path, overwrite.Certificate) {
			proofs = append(proofs, path)
			continue
		}
		record, err := search.ReadRecord(path)
		if err != nil {
			return err
		}
		if records = append(records, record); !record.Complete {
			unfinished = append(unfinished, fmt.Sprintf("shard %d/%d (%s)", record.Shard, record.Shards, path))
		}
	}
	switch {
	case records == nil:
		return errors.New("give what the shards printed, or their checkpoints, beside their parts of the certificate")
	case proofs != nil && certificate == "":
		return fmt.Errorf("%s is a part of a certificate: name the whole one with --certificate", proofs[0])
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
	if certificate != "" {
		return a.reportProof(prove.MergeCertified(certificate, proofs, whole.Bytes()))
	}
	return report(whole)
}
