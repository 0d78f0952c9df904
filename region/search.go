package region

import (
	"context"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/plica-nn/plica/internal/proof/search"
)

// Options says how a search is run. A nil *Options is the zero Options.
type Options struct {
	Threads int // The default is one for each core.

	// Precise rounds a [Region]'s map, walls, vertices and size from their exact values, which is
	// many times slower. Without it they are worked out in float64, unless their error could exceed
	// about a millionth of their range on the box, or 1/256 of the region's width.
	Precise bool

	// Shards, if it is not 0, divides the search into that many parts, of which this run does
	// number Shard, counted from 0. [Merge] joins them.
	Shard, Shards int
	// Checkpoint names a file from which [Domain.Count] resumes if it exists. It is written each
	// CheckpointEvery, by default 30 s, and at the end.
	Checkpoint      string
	CheckpointEvery time.Duration

	// Progress, if it is set, is called a few times a second. It must be quick.
	Progress func(Progress)
}

// Progress is where a search stands.
type Progress struct {
	Done    float64 // a rough estimate of the share of the work that is done, from 0 to 1
	Regions int64
}

// Tally is the outcome of a search.
type Tally struct {
	// Regions is the number of regions. If the search is not complete, it is a lower bound.
	Regions  int64
	Complete bool
	// Part is what [Merge] needs of a shard, as JSON.
	Part []byte
}

// Count counts the regions, in memory that does not grow with their number. If ctx ends first,
// that is no error: the tally is then not complete.
func (d *Domain) Count(ctx context.Context, options *Options) (Tally, error) {
	return run[struct{}](ctx, d, options, nil, nil)
}

// List is [Domain.Count] that also calls each with every region, one at a time, until it returns
// false. Their order and their numbers do not depend on the number of threads.
func (d *Domain) List(ctx context.Context, options *Options, each func(Region) bool) (Tally, error) {
	precise := options != nil && options.Precise
	return run(ctx, d, options, func(w *walker) Region { return w.describe(precise) }, each)
}

// Regions streams the regions as [Domain.List] does. If ctx ends first, its error comes last.
func (d *Domain) Regions(ctx context.Context, options *Options) iter.Seq2[Region, error] {
	return func(yield func(Region, error) bool) {
		wanted := true
		tally, err := d.List(ctx, options, func(r Region) bool {
			wanted = yield(r, nil)
			return wanted
		})
		if err == nil && !tally.Complete {
			err = ctx.Err()
		}
		if wanted && err != nil {
			yield(Region{}, err)
		}
	}
}

// Merge joins the [Tally.Part] of every shard of a search, in any order. It refuses parts that are
// missing, repeated or of another search.
func Merge(parts ...[]byte) (Tally, error) {
	record, err := search.JoinBytes(command, parts)
	if err != nil {
		return Tally{}, err
	}
	outcome, err := search.Load[string](record, add)
	if err != nil {
		return Tally{}, err
	}
	return Tally{Regions: leastRegions(outcome), Complete: outcome.Complete()}, nil
}

// leastRegions counts each open cell as one region, since none of them is empty.
func leastRegions(o search.Outcome[string, int64]) int64 { return o.State + int64(len(o.Open)) }

const command = "regions"

func add(into *int64, from int64) { *into += from }

// question is all that a count depends on, and what a report of merged shards needs beside it.
type question struct {
	Model      string      `json:"model"`
	Box        []string    `json:"box"`
	Axes       []string    `json:"axes"`
	MaxRegions string      `json:"max_regions"`
	Sides      []namedSide `json:"sides"`
}

// namedSide has its ends as text, since they may be infinite. A category has a level in their place,
// or none if it is missing.
type namedSide struct {
	Name  string   `json:"name"`
	Ends  []string `json:"ends,omitempty"`
	Level *string  `json:"level,omitempty"`
}

// sides lists each of the model's inputs, or s and t.
func (d *Domain) sides() (sides []namedSide) {
	between := func(name string, lo, hi float64) namedSide {
		return namedSide{Name: name, Ends: []string{fmt.Sprint(lo), fmt.Sprint(hi)}}
	}
	for i, in := range d.graph.Columns {
		switch at := d.base[i]; {
		case d.toward != nil:
		case in.Levels == nil:
			sides = append(sides, between(in.Name, at, at))
		case math.IsNaN(at):
			sides = append(sides, namedSide{Name: in.Name})
		default:
			sides = append(sides, namedSide{Name: in.Name, Level: &in.Levels[int(at)]})
		}
	}
	for _, axis := range d.axes {
		if side := between(axis.Name, axis.Min, axis.Max); axis.Input < 0 {
			sides = append(sides, side)
		} else {
			sides[axis.Input] = side
		}
	}
	return sides
}

func (d *Domain) question() question {
	q := question{Model: d.model.Hash(), Axes: []string{}, MaxRegions: d.MaxRegions().String(), Sides: d.sides()}
	for _, axis := range d.axes {
		q.Axes = append(q.Axes, axis.Name)
		q.Box = append(q.Box, fmt.Sprintf("%v:%v", axis.Min, axis.Max))
	}
	q.Box = append(q.Box, fmt.Sprint(d.base, d.toward))
	return q
}

// run is the search. It counts if describe is nil, and otherwise hands each what describe makes of
// every region.
func run[R any](ctx context.Context, d *Domain, options *Options, describe func(*walker) R, each func(R) bool) (Tally, error) {
	if options == nil {
		options = &Options{}
	}
	job := search.Job[string, int64, R]{Command: command, Roots: []string{""}, Merge: add, Subtrees: 256}
	if options.Checkpoint != "" || options.Shards != 0 {
		job.Question = d.question()
	}
	job.NewVisitor = func() search.Visitor[string, int64, R] {
		w := newWalker(ctx, d)
		return func(step *search.Step[string, int64, R], node string) error {
			w.pause, w.push = step.Pause, step.PushShare
			if describe != nil {
				w.region = func() {
					if result := describe(w); !w.failed {
						step.Emit(result)
					}
				}
			}
			step.State += w.visit(node)
			return nil
		}
	}
	var delivered int64
	if describe != nil {
		job.Emit = func(result R) bool { delivered++; return each(result) }
	}
	if options.Progress != nil {
		job.Progress = func(o search.Outcome[string, int64]) { options.Progress(Progress{o.Done, o.State}) }
	}
	outcome, err := search.Run(ctx, job, search.Options{
		Threads: options.Threads, Shard: search.Shard{Index: options.Shard, Count: options.Shards},
		Checkpoint: options.Checkpoint, Every: options.CheckpointEvery,
	})
	switch {
	case err != nil && err == ctx.Err(): //nolint:errorlint // The work was still being dealt out to the shards.
		return Tally{}, nil
	case err != nil:
		return Tally{}, err
	case outcome.Stopped:
		return Tally{Regions: delivered}, nil
	}
	return Tally{leastRegions(outcome), outcome.Complete(), outcome.Record.Bytes()}, nil
}

// mostCollected limits the regions for a result that is held in memory.
const mostCollected = 1 << 21

// collect returns what describe makes of every region.
func collect[R any](ctx context.Context, d *Domain, options *Options, describe func(*walker) R) ([]R, error) {
	if options != nil && options.Shards > 1 {
		return nil, fmt.Errorf("this needs all regions, not those of one shard in %d", options.Shards)
	}
	var all []R
	tally, err := run(ctx, d, options, describe, func(result R) bool {
		all = append(all, result)
		return len(all) <= mostCollected
	})
	switch {
	case err != nil:
		return nil, err
	case len(all) > mostCollected:
		return nil, fmt.Errorf("there are more than %d regions: take a smaller box", mostCollected)
	case !tally.Complete:
		return nil, ctx.Err()
	}
	return all, nil
}
