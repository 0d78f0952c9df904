package explore

import (
	"context"
	"crypto/rand"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/train"
)

const (
	// A run that waits takes only memory, and outlives its page so that a reload can go on with it.
	// Past so many, the one that has waited longest ends.
	mostRuns = 128
	// A page may still be asking about a frame or two before the latest.
	keptFrames = 8
)

// run is one call to train.Fit. It waits inside its progress callback until the page asks for more.
type run struct {
	id     string
	ctx    context.Context
	cancel context.CancelFunc
	orders chan order

	// Only the fit touches the rest.
	*plannedFit
	server *Server
	order  order
	split  string
	held   *holdout
	frames []string
}

// order asks for training up to an epoch, or until a time if that is set and comes first.
type order struct {
	epoch float64
	until time.Time
	reply chan progress
}

// progress is a frame of the training.
type progress struct {
	Model string   `json:"model"`
	Table string   `json:"table"` // with the split
	Epoch float64  `json:"epoch"`
	Stop  string   `json:"stop"` // why it ended, if it has
	Notes []string `json:"notes"`
	err   error
}

// runs has the most recently used last.
type runs struct {
	mu   sync.Mutex
	live []*run
}

func (l *runs) add(r *run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.live = append(l.live, r)
	if len(l.live) > mostRuns {
		l.live[0].cancel()
		l.live = l.live[1:]
	}
}

// take removes a run, and returns it or nil.
func (l *runs) take(id string) *run {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.remove(id)
}

// use returns a run, or nil. It is then the last to be ended for want of room.
func (l *runs) use(id string) *run {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.remove(id)
	if r != nil {
		l.live = append(l.live, r)
	}
	return r
}

// remove needs the lock.
func (l *runs) remove(id string) *run {
	i := slices.IndexFunc(l.live, func(r *run) bool { return r.id == id })
	if i < 0 {
		return nil
	}
	r := l.live[i]
	l.live = slices.Delete(l.live, i, i+1)
	return r
}

func (l *runs) endAll() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.live {
		r.cancel()
	}
	l.live = nil
}

type runRef struct {
	Run string `json:"run"`
}

// train starts a run, which waits for its first order.
func (s *Server) train(ctx context.Context, settings trainSettings) (runRef, error) {
	planned, err := s.plan(settings)
	if err != nil {
		return runRef{}, err
	}
	r := &run{id: rand.Text(), server: s, orders: make(chan order), plannedFit: planned}
	r.ctx, r.cancel = context.WithCancel(context.WithoutCancel(ctx))
	s.runs.add(r)
	go r.fit()
	return runRef{r.id}, nil
}

func (s *Server) endRun(_ context.Context, request runRef) (struct{}, error) {
	if r := s.runs.take(request.Run); r != nil {
		r.cancel()
	}
	return struct{}{}, nil
}

// fit answers each order after the end with the last frame, since a reload may have missed that.
func (r *run) fit() {
	if !r.awaitOrder() {
		return
	}
	r.options.Progress = r.watch
	result, err := train.Fit(r.ctx, r.data.Table, r.options)
	if r.ctx.Err() != nil {
		return
	}
	last := progress{err: err}
	if err == nil {
		last = r.frame(result.Model, float64(result.Epochs), r.made)
		last.Stop = string(result.Stop)
		if !r.goesOn { // Such a run's held-out rows are checked here, and not by the data's hash.
			last.Notes = remarks(result.Warnings...)
		}
	}
	for more := true; more; more = r.awaitOrder() {
		r.order.reply <- last
	}
}

func (r *run) awaitOrder() bool {
	select {
	case r.order = <-r.orders:
		return true
	case <-r.ctx.Done():
		return false
	}
}

func (r *run) watch(p train.Progress) {
	if r.split == "" {
		r.divide(p.HeldOutRows())
	}
	due := p.Epoch >= r.order.epoch || !r.order.until.IsZero() && time.Now().After(r.order.until)
	if !due || p.Done >= 1 || r.ctx.Err() != nil { // The fit's result answers for the last epoch.
		return
	}
	model, err := p.Model()
	if err != nil {
		return // The weights have overflowed, which the fit is about to report.
	}
	r.order.reply <- r.frame(model, p.Epoch, nil)
	r.awaitOrder()
}

// divide calls rows held out only if no earlier training of the model has learned from them.
func (r *run) divide(rows []int) {
	if r.options.From != nil && (r.before == nil || !slices.Equal(rows, r.before.rows)) {
		rows = nil
	}
	r.held = &holdout{r.data.Table, r.options.Seed, *r.options.Holdout, rows}
	split := r.data.split(rows)
	r.split = r.server.tables.put(split, min(split.Len(), 2*mostScoredRows)*len(split.Columns)) // It shares the table itself.
}

func (r *run) frame(model *plica.Model, epoch float64, made command) progress {
	held := r.hold(model)
	held.made, held.holdout = made, r.held
	id := r.server.keepModel(held)
	r.frames = append(r.frames, id)
	if len(r.frames) > keptFrames {
		r.server.models.drop(r.frames[0])
		r.frames = r.frames[1:]
	}
	return progress{Model: id, Table: r.split, Epoch: epoch, Notes: remarks()}
}

func (p *plannedFit) hold(model *plica.Model) *heldModel {
	return &heldModel{Model: model, title: "Trained on " + filepath.Base(p.data.file), made: p.made, source: p.source}
}

type advanceRequest struct {
	Run    string  `json:"run"`
	Epoch  float64 `json:"epoch"`
	Millis int     `json:"millis"` // 0 for as long as it takes
}

var errRunEnded = errors.New("this training has ended: start it again")

func (s *Server) advance(ctx context.Context, request advanceRequest) (progress, error) {
	r := s.runs.use(request.Run)
	if r == nil {
		return progress{}, errRunEnded
	}
	o := order{epoch: request.Epoch, reply: make(chan progress, 1)}
	if request.Millis > 0 {
		o.until = time.Now().Add(time.Duration(request.Millis) * time.Millisecond)
	}
	for orders := r.orders; ; {
		select {
		case orders <- o:
			orders = nil
		case p := <-o.reply:
			return p, p.err
		case <-r.ctx.Done():
			return progress{}, errRunEnded
		case <-ctx.Done():
			return progress{}, ctx.Err()
		}
	}
}

// fitWhole runs the default recipe, whose trials have no one network to watch.
func (s *Server) fitWhole(ctx context.Context, settings trainSettings) (progress, error) {
	planned, err := s.plan(settings)
	if err != nil {
		return progress{}, err
	}
	result, err := train.Fit(ctx, planned.data.Table, planned.options)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return progress{}, err
	}
	notes := remarks(slices.Concat(accountOf(result), result.Warnings)...)
	return progress{Model: s.keepModel(planned.hold(result.Model)), Epoch: float64(result.Epochs), Stop: string(result.Stop), Notes: notes}, nil
}
