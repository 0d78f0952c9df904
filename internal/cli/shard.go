package cli

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/internal/proof/search"
)

// searchFlags lets a search outlive a process, or run in many.
type searchFlags struct {
	shard      shardFlag
	checkpoint string
	every      duration
}

func (f *searchFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&f.shard, "shard", "do part I of N, counted from 0, and print JSON for 'plica merge'")
	cmd.Flags().StringVar(&f.checkpoint, "checkpoint", "", "save the search to this `FILE` as it goes, and resume from it if it exists")
	cmd.Flags().Var(&f.every, "checkpoint-every", "how often to save the checkpoint (default 30s)")
	under(cmd, longRuns, "shard", "checkpoint", "checkpoint-every")
}

func (f *searchFlags) sharded() bool { return f.shard.Count > 0 }

type shardFlag search.Shard

func (s *shardFlag) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(first)
	count, errCount := strconv.Atoi(second)
	if errIndex != nil || errCount != nil || count < 1 {
		return errors.New("expected I/N, such as 0/4 for the first of four shards")
	}
	*s = shardFlag{index, count}
	return search.Shard(*s).Check()
}

func (s *shardFlag) String() string {
	if s.Count == 0 {
		return ""
	}
	return search.Shard(*s).String()
}

func (*shardFlag) Type() string { return "I/N" }

// reportShard prints a shard's record, with any fields that are true of a shard alone. It prints
// JSON even without --json, because the output is for merge.
func (a *app) reportShard(part []byte, extra map[string]any) error {
	record, err := search.ParseRecord("the shard's result", part)
	if err != nil {
		return err
	}
	var own map[string]json.RawMessage
	if err := json.Unmarshal(part, &own); err != nil {
		return err
	}
	fields := map[string]any{}
	for key, value := range extra {
		fields[key] = value
	}
	for key, value := range own {
		fields[key] = value
	}
	a.json = true
	if err := a.report(fields, nil); err != nil {
		return err
	}
	shard := search.Shard{Index: record.Shard, Count: record.Shards}
	if !record.Complete {
		a.warn("shard %s is not finished", shard)
		return errUndecided
	}
	a.note("Shard %s is done. 'plica merge' joins the outputs of all %d.", shard, shard.Count)
	return nil
}
