package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/plica-nn/plica"
)

// RobustOptions says how far from each row [Robust] looks. It needs a Radius or Radii.
type RobustOptions struct {
	// Radius is how far each number may move: a decimal such as "0.1", which is taken exactly, or a
	// share of the input's recorded range such as "1%". If it is empty, only those in Radii move.
	Radius string
	// Radii gives the inputs of these names a radius of their own.
	Radii map[string]string
	// Norm is "1", "2" or "inf", the default. Each number's move is divided by its radius, and that norm
	// of the shares may be at most 1.
	Norm string
	// Box, if it is set, keeps each number from leaving its side, or from leaving it any further.
	Box plica.Box
	// RowTimeout is the time after which a row stays unknown. The default is never.
	RowTimeout time.Duration
	// Certificate names a file for the proofs of the rows that are proved, as in [Options]. The norm has to be "inf".
	Certificate string
	// Threads is the most threads to use. The default is one for each core.
	Threads int
	// Progress, if it is set, is called after each row, by one goroutine at a time.
	Progress func(done, rows int)
}

// Check returns the error that [Robust] would give for these options, before any rows are at hand.
func (o *RobustOptions) Check(model *plica.Model) error {
	_, err := newNeighbourhood(model, o)
	return err
}

// RobustResult is what [Robust] finds.
type RobustResult struct {
	Rows                     []RobustRow
	Proved, Refuted, Unknown int // rows with each verdict
}

// RobustRow says whether a classifier's answer stays the same near one row.
type RobustRow struct {
	Class          int // the answer at the row, as [ClassOf] gives it
	Verdict        Verdict
	Counterexample *Witness
	// Becomes is the answer at the counterexample. It is −1 if there is none, or if the lead of the
	// other class is too small for plain float64 to see.
	Becomes int
	// Certified says that [RobustOptions.Certificate] has the row's proof.
	Certified bool
}

// Robust proves or refutes, for each row, that a classifier's own answer stays the same while each
// number moves by up to its radius. Categories and missing numbers stay as they are. The rows that
// are left when the context ends are unknown.
func Robust(ctx context.Context, model *plica.Model, rows [][]float64, options *RobustOptions) (*RobustResult, error) {
	near, err := newNeighbourhood(model, options)
	if err != nil {
		return nil, err
	}
	r := &RobustResult{Rows: make([]RobustRow, len(rows))}
	for i, row := range rows {
		class, err := ClassOf(model, row)
		if errors.Is(err, errNoClassifier) {
			return nil, err
		}
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
		r.Rows[i] = RobustRow{Class: class, Verdict: Unknown, Becomes: -1}
	}
	threads := options.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	check := rowCheck{model, near, options.RowTimeout, Options{Threads: max(threads/max(len(rows), 1), 1), Certificate: options.Certificate}}
	err = certifyRows(options.Certificate, model, len(rows), func(deliver delivery) error {
		check.options.deliver = deliver
		return forEachRow(len(rows), threads, options.Progress, func(i int) error {
			return check.decide(ctx, rows[i], &r.Rows[i])
		})
	})
	if err != nil {
		return nil, err
	}
	counts := map[Verdict]*int{Proved: &r.Proved, Refuted: &r.Refuted, Unknown: &r.Unknown}
	for _, row := range r.Rows {
		*counts[row.Verdict]++
	}
	return r, nil
}

// rowCheck is what the proofs for all rows share.
type rowCheck struct {
	model   *plica.Model
	near    *neighbourhood
	timeout time.Duration
	options Options // for one row
}

func (c rowCheck) decide(ctx context.Context, row []float64, result *RobustRow) error {
	if ctx.Err() != nil {
		return nil
	}
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	r, err := classWithin(ctx, c.model, c.near.around(row), c.near.ballAround(row), result.Class, &c.options)
	if err != nil {
		return err
	}
	result.Verdict, result.Counterexample, result.Certified = r.Verdict, r.Counterexample, r.Certified
	if r.Counterexample == nil {
		return nil
	}
	if other, err := ClassOf(c.model, r.Counterexample.Row); err == nil && other != result.Class {
		result.Becomes = other
	}
	return nil
}

// forEachRow gives each thread a row at a time, until all are done or one fails.
func forEachRow(rows, threads int, progress func(done, rows int), do func(row int) error) (err error) {
	var group sync.WaitGroup
	var mu sync.Mutex
	next, done := 0, 0
	for range min(threads, rows) {
		group.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for err == nil && next < rows {
				row := next
				next++
				mu.Unlock()
				failure := do(row)
				mu.Lock()
				err = cmp.Or(err, failure)
				done++
				if progress != nil {
					progress(done, rows)
				}
			}
		})
	}
	group.Wait()
	return err
}
