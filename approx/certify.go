package approx

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
)

// CertifyOptions says when [Certify] may stop. The zero value asks for a gap of a thousandth of the error.
type CertifyOptions struct {
	// The search ends once Proved is within Gap of Attained, or within GapShare times Attained.
	Gap, GapShare float64
	// Within, if it is set, takes the place of the gaps: the search ends once Proved is at most this,
	// or Attained is above it.
	Within *float64
	// Threads is the most to use, and 0 means all.
	Threads int
	// Shards, if it is set, divides the search into that many parts, and does only the one numbered
	// Shard, from 0. Give each result's [Certificate.Part] to [Merge].
	Shard, Shards int
	// Checkpoint names a file that is resumed from if it exists, and written every CheckpointEvery
	// (by default 30 s) and at the end.
	Checkpoint      string
	CheckpointEvery time.Duration
	// Progress is called now and then, one call at a time.
	Progress func(Certificate)
}

// Certificate bounds the largest difference between a model and a formula, over all outputs.
type Certificate struct {
	// The difference is never above Proved. It is at least Attained at the inputs At, in the model's
	// output Output. At is nil if the search was stopped before it found a point.
	Proved, Attained float64
	At               []float64
	Output           int

	// These say what was asked. Model is the model's hash, and Box the given box without its missing numbers.
	Model   string
	Schema  plica.Schema
	Box     plica.Box
	Formula string
	Within  *float64

	// Complete says that the gap is closed, as far as rounding allows, or that Within is decided.
	Complete bool
	// Interrupted says that the context ended first, so that more time would help.
	Interrupted bool
	// Cells counts the parts of the box that were bounded.
	Cells int64
	// Part is a shard's record, for [Merge]. The rest of a shard's certificate holds only for its own
	// part of the box.
	Part     []byte
	Warnings []string
	// Notes say which names paired by place, or under another spelling.
	Notes []string
}

// Certify bounds the difference between any model and a formula on a bounded box, which has a side for
// each of the model's inputs. If ctx ends, or a million cells wait to be split, the certificate is
// sound but not Complete. Missing numbers are not covered. The options may be nil.
//
// Variables and outputs are found by name, as a table's columns are. A variable xN that is no input's name
// is input N, unless an input has such a name in another place. If there is just one variable and one
// input, they also match if the variable was given to [Parse], or is one letter with optional digits.
// Outputs pair by place if the formula or the model names none, and they have no name in common.
func Certify(ctx context.Context, model *plica.Model, f *Formula, box plica.Box, opts *CertifyOptions) (*Certificate, error) {
	options := *cmp.Or(opts, &CertifyOptions{})
	if err := box.Check(model); err != nil {
		return nil, err
	}
	if !(options.Gap >= 0 && options.GapShare >= 0 && (options.Within == nil || *options.Within >= 0)) {
		return nil, errors.New("--gap and --within must not be negative")
	}
	p, notes, err := bind(model, f, box)
	if err != nil {
		return nil, err
	}
	proofs, stop := withGrace(ctx)
	defer stop()
	warning, err := distance.CheckDomain(proofs, p.Formula, model.Schema().InputNames(), p.Box)
	if err != nil {
		return nil, err
	}
	q := &question{
		Model: model.Hash(), Schema: model.Schema(), Box: p.Box, Formula: f.String(), Outputs: p.Outputs,
		Gap: options.Gap, GapShare: options.GapShare, Notes: notes,
	}
	if q.Gap == 0 && q.GapShare == 0 {
		q.GapShare = 1e-3
	}
	if options.Within != nil {
		q.Decides, q.Within = true, *options.Within
	}
	if warning != "" {
		q.Warnings = []string{warning}
	}
	goal := distance.Goal{
		Enough:  func(b distance.Bound) bool { return q.isAnswered(b) || b.Proved-b.Attained <= b.Noise },
		Threads: cmp.Or(options.Threads, runtime.GOMAXPROCS(0)),
	}
	if options.Progress != nil {
		goal.Progress = func(b distance.Bound) { options.Progress(*q.certificate(distance.Outcome{Bound: b})) }
	}
	recording, err := q.recording(f, options)
	if err != nil {
		return nil, err
	}
	outcome, err := distance.Recorded(ctx, p, goal, recording)
	if err != nil {
		return nil, err
	}
	return q.certificate(outcome), nil
}

// asRow spells a missing level as a model's row does.
func asRow(inputs []plica.Input, point []float64) []float64 {
	row := slices.Clone(point)
	for i, v := range row {
		if inputs[i].Levels != nil && v == plica.MissingLevel {
			row[i] = math.NaN()
		}
	}
	return row
}

// withGrace returns a context that ends a second after ctx, so that an interrupted run can still
// prove something of what it has.
func withGrace(ctx context.Context) (context.Context, func()) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, cancel) })
	return later, func() { stop(); cancel() }
}

// prove bounds a network's error. It gives up once that is shown to be above tol, unless tol is 0.
func (j *job) prove(net *plica.Network, tol float64) (draft, error) {
	units := countUnits(net)
	// Once the tolerance is proved, a tighter bound is worth only so many cells.
	gap, spare, most := 1e-3, 5000+20*units, 4*distance.MaxOpen+200*units
	if len(j.box) > 1 {
		gap = 1e-2
	}
	if tol == 0 {
		tol, spare = math.Inf(1), 40*spare
	}
	b, err := distance.Distance(j.proofs, distance.Problem{Model: net.Model(), Formula: j.program, Box: j.box}, distance.Goal{
		Enough: func(b distance.Bound) bool {
			closed := b.Proved-b.Attained <= gap*b.Attained || b.Cells > spare
			return closed && b.Proved <= tol || b.Attained > tol || b.Proved-b.Attained <= b.Noise || b.Cells > most
		},
		Threads:  j.Threads,
		Progress: func(b distance.Bound) { j.Progress(Progress{Units: units, Error: b.Proved, Proving: true}) },
	})
	return draft{net: net, bound: b}, err
}
