package explore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/train"
)

const (
	// Each run holds one of the six connections that a browser allows, so a newer one ends the oldest.
	mostRuns = 3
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
	server *Server
	data   *dataset
	made   command
	order  order
	split  string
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
	Model    string   `json:"model"`
	Table    string   `json:"table"` // with the split
	Epoch    float64  `json:"epoch"`
	Stop     string   `json:"stop"` // why it ended, if it has
	Warnings []string `json:"warnings"`
	err      error
}

type runs struct {
	mu   sync.Mutex
	live []*run
}

func (l *runs) add(r *run) (remove func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.live = append(l.live, r); len(l.live) > mostRuns {
		l.live[0].cancel()
		l.live = l.live[1:]
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.live = slices.DeleteFunc(l.live, func(other *run) bool { return other == r })
	}
}

func (l *runs) find(id string) *run {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.live, func(r *run) bool { return r.id == id }); i >= 0 {
		return l.live[i]
	}
	return nil
}

// train answers with the run's id and stays open while the run lasts, so that a page that drops the
// request, or is closed, ends the run.
func (s *Server) train(w http.ResponseWriter, request *http.Request) {
	var settings trainSettings
	r := &run{id: rand.Text(), server: s, orders: make(chan order)}
	err := readRequest(w, request, &settings)
	var options train.Options
	if err == nil {
		r.data, err = s.tables.get(settings.Table)
	}
	if err == nil {
		options, r.made, err = s.plan(settings, r.data)
	}
	if err != nil {
		respond(w, nil, err)
		return
	}
	r.ctx, r.cancel = context.WithCancel(request.Context())
	defer r.cancel()
	defer s.runs.add(r)()
	respond(w, map[string]string{"run": r.id}, nil)
	if http.NewResponseController(w).Flush() == nil {
		r.fit(options)
	}
}

func (r *run) fit(options train.Options) {
	if !r.awaitOrder() {
		return
	}
	options.Progress = r.watch
	result, err := train.Fit(r.ctx, r.data.Table, options)
	if r.ctx.Err() != nil {
		return
	}
	last := progress{err: err}
	if err == nil {
		last = r.frame(result.Model, float64(result.Epochs), r.made)
		last.Stop, last.Warnings = string(result.Stop), result.Warnings
	}
	r.order.reply <- last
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
		r.split = r.server.keepTable(r.data.split(p.HeldOutRows()))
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

func (r *run) frame(model *plica.Model, epoch float64, made command) progress {
	id := r.server.keepModel(&heldModel{Model: model, title: "Trained on " + filepath.Base(r.data.file), made: made})
	if r.frames = append(r.frames, id); len(r.frames) > keptFrames {
		r.server.models.drop(r.frames[0])
		r.frames = r.frames[1:]
	}
	return progress{Model: id, Table: r.split, Epoch: epoch}
}

type advanceRequest struct {
	Run    string  `json:"run"`
	Epoch  float64 `json:"epoch"`
	Millis int     `json:"millis"` // 0 for as long as it takes
}

var errRunEnded = errors.New("this training has ended: start it again")

func (s *Server) advance(ctx context.Context, request advanceRequest) (progress, error) {
	r := s.runs.find(request.Run)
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
			if len(o.reply) == 0 { // The last frame comes just before the end.
				return progress{}, cmp.Or(ctx.Err(), errRunEnded)
			}
		case <-ctx.Done():
			r.cancel()
			return progress{}, ctx.Err()
		}
	}
}
