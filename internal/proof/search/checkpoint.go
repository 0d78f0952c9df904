package search

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/plica-nn/plica/internal/format/atomicfile"
)

// begin fills the engine from its checkpoint if there is one, and from the roots if not.
func (e *engine[N, S, R]) begin(ctx context.Context) error {
	path, shard := e.options.Checkpoint, e.options.Shard
	if path == "" && shard.Count == 0 {
		return e.seed(ctx)
	}
	question, err := json.Marshal(e.job.Question)
	if err != nil {
		return err
	}
	e.header = Record{
		Format: recordFormat, Command: e.job.Command, Question: question,
		Shard: shard.Index, Shards: max(1, shard.Count),
	}
	if path == "" {
		return e.seed(ctx)
	}
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	record, err := ReadRecord(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return e.seed(ctx)
	case err != nil:
		return err
	}
	if why := e.header.difference(record); why != "" {
		return fmt.Errorf("%s is the checkpoint of another search (%s): remove it, or name another file", path, why)
	}
	if record.Shard != shard.Index {
		return fmt.Errorf("%s is the checkpoint of shard %d, not %d: give each shard its own file", path, record.Shard, shard.Index)
	}
	saved, err := load[N](record, e.job.Merge)
	if err != nil {
		return err
	}
	e.header.Split = record.Split
	e.state, e.done, e.stopped = saved.State, saved.Done, saved.Stopped
	for _, t := range saved.Tasks {
		e.pool.add(t, nil)
	}
	if e.job.Resume != nil {
		e.job.Resume(e.state)
	}
	return nil
}

func (e *engine[N, S, R]) record() (*Record, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err != nil {
		return nil, e.err // The visit that failed has lost its node.
	}
	return newRecord(e.header, e.snapshot())
}

func (e *engine[N, S, R]) saveCheckpoint() error {
	record, err := e.record()
	if err != nil {
		return err
	}
	return atomicfile.Write(e.options.Checkpoint, func(w io.Writer) error { return json.NewEncoder(w).Encode(record) })
}

func (e *engine[N, S, R]) finish() (outcome Outcome[N, S], err error) {
	e.mu.Lock()
	outcome = e.snapshot().outcome()
	e.mu.Unlock()
	if e.options.Checkpoint != "" {
		err = e.saveCheckpoint()
	}
	if e.options.Shard.Count > 0 && err == nil {
		outcome.Record, err = e.record()
	}
	return outcome, err
}
