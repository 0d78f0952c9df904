package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/internal/option"
)

// member is one network's training, and then its outcome.
type member[T kernel.Float] struct {
	*fitter[T]
	setting
	fold
	stream    uint64 // sets its random numbers apart from the other members'
	traced    bool   // whether it records its curve
	threads   int
	progress  progress
	roundEnds []int  // in a trial that chooses the setting
	resumes   sequel // what it goes on from, if anything

	engine    *learn.Engine[T]
	descent   *descent
	rounds    []round
	snapshot  func() (learn.Net, error)
	limit     float64 // a loss above it means divergence
	best      []T
	bestLoss  float64
	bestEpoch float64
	err       error

	net       learn.Net // without layers if it never started
	tableLoss float64   // on rows from all over the table, the same for every member
	sequel    sequel
	epoch     float64
	curve     []Point
	stop      Stop
}

func (f *fitter[T]) newMember(s setting, rows fold, stream uint64) *member[T] {
	if s.steps == 0 {
		s.steps = f.epochs(len(rows.learn)) * f.batches(len(rows.learn))
	}
	return &member[T]{
		fitter: f, setting: s, fold: rows, stream: stream,
		stop: Finished, bestLoss: math.Inf(1), limit: math.MaxFloat64,
	}
}

func (m *member[T]) lastStep() int {
	if m.stopAt > 0 {
		return m.stopAt * m.batches(len(m.learn))
	}
	return m.steps
}

// train runs from start to end, outside a trial's rounds.
func (m *member[T]) train(ctx context.Context) error {
	switch {
	case m.Optimizer == LeastSquares:
		m.epoch = 1
		m.net.Layers, m.err = leastSquares(ctx, m.data, m.learn, m.decay)
	case m.Optimizer.isClassic():
		m.trainNeuron(ctx)
	default:
		m.trainNetwork(ctx)
	}
	m.finish()
	if ctx.Err() != nil {
		m.stop = Interrupted
	}
	return m.err
}

func (m *member[T]) trainNetwork(ctx context.Context) {
	m.start(ctx)
	if m.err != nil {
		return
	}
	if wide, ok := any(m).(*member[float64]); ok {
		followGradient(ctx, wide)
	} else {
		m.descend(ctx, m.steps)
	}
	if m.err != nil {
		return
	}
	if m.best != nil && (m.watches() || ctx.Err() != nil) {
		copy(m.engine.Params, m.best)
		m.epoch = m.bestEpoch
	}
	m.conclude(ctx)
}

func (m *member[T]) start(ctx context.Context) {
	random := rand.New(rand.NewPCG(m.Seed, m.stream))
	net, err := m.newNet(m.setting, random)
	if err != nil {
		m.err = err
		return
	}
	m.engine = learn.New(m.data, net, m.loss(), m.threads)
	m.snapshot = m.engine.Net
	if engine, ok := any(m.engine).(*learn.Engine[float32]); ok {
		copy(engine.Params, m.resumes.params)
		m.startDescent(engine, random)
	}
	first := m.engine.Loss(context.WithoutCancel(ctx), someOf(m.learn, 256))
	m.limit = 10 * max(1, first)
	if m.From != nil || m.resumes.params != nil || !m.Optimizer.takesBatches() {
		m.remember(ctx, first)
	}
}

// conclude takes the engine's network as the member's outcome.
func (m *member[T]) conclude(ctx context.Context) {
	const mostWork, fewestRows, mostRows = 1 << 30, 64, 4096
	rows := min(max(mostWork/m.parameters(), fewestRows), mostRows)
	m.engine.Constrain() // A mean over time keeps the signs, but may pass a cap.
	m.tableLoss = m.engine.Loss(context.WithoutCancel(ctx), someOf(m.rows, rows))
	if m.tableLoss > m.limit && ctx.Err() == nil {
		if loss := m.engine.Loss(ctx, m.learn); loss > m.limit { // One outlier may have filled the sample's loss.
			m.diverge(loss)
			return
		}
	}
	m.net, m.err = m.snapshot()
	if m.err != nil && ctx.Err() == nil {
		m.diverge(math.NaN())
	}
}

// finish frees the memory of training.
func (m *member[T]) finish() {
	m.engine, m.descent, m.rounds, m.snapshot, m.best = nil, nil, nil, nil, nil
	m.progress.end()
}

// watches is whether the member stops early.
func (m *member[T]) watches() bool { return m.Patience > 0 && len(m.held) > 0 }

func (m *member[T]) diverge(loss float64) {
	advice := fmt.Sprintf("try Options.Rate below %.3g", m.rate())
	if m.rate() == 0 {
		advice = "try another Options.Optimizer or Options.Activations"
	}
	m.err = option.Errorf("%w: by epoch %.4g the loss had grown to %.3g; %s", ErrDiverged, math.Ceil(m.epoch), loss, advice)
}

// remember keeps the parameters if they are the best so far, and returns the held-out loss if it took it.
func (m *member[T]) remember(ctx context.Context, loss float64) (heldOut float64) {
	heldOut = math.NaN()
	if m.watches() {
		heldOut = m.engine.Loss(ctx, m.held)
		loss = heldOut
	} else if m.traced && len(m.held) > 0 {
		heldOut = m.engine.Loss(ctx, someOf(m.held, 2000))
	}
	if loss < m.bestLoss && m.roundEnds == nil {
		m.best, m.bestLoss, m.bestEpoch = append(m.best[:0], m.engine.Params...), loss, m.epoch
	}
	return heldOut
}

// checkpoint takes note of the training loss after some epochs, and reports whether to go on.
func (m *member[T]) checkpoint(ctx context.Context, epoch, loss float64) bool {
	const hopeless = 1e6
	if ctx.Err() != nil {
		return false
	}
	m.epoch = epoch
	if !(loss/hopeless < m.limit) {
		m.diverge(loss)
		return false
	}
	heldOut := math.NaN()
	if m.engine != nil {
		heldOut = m.remember(ctx, loss)
	}
	if m.traced {
		m.curve = thinned(append(m.curve, Point{epoch, loss, heldOut}))
	}
	steps := math.Round(epoch * float64(m.batches(len(m.learn))))
	if m.Progress != nil {
		m.progress.report(m.Progress, steps, Progress{Epoch: epoch, Loss: loss, model: m.current, held: m.held})
	}
	if m.watches() && epoch >= m.bestEpoch+float64(m.Patience) {
		m.stop = Early
	}
	return m.stop == Finished && steps < float64(m.lastStep()) && ctx.Err() == nil
}

// thinned drops every other point of a curve that has grown too long to draw.
func thinned(curve []Point) []Point {
	const longest = 1<<13 + 1
	if len(curve) < longest {
		return curve
	}
	for i := range longest/2 + 1 {
		curve[i] = curve[2*i]
	}
	return curve[:longest/2+1]
}

func (m *member[T]) current() (*plica.Model, error) {
	net, err := m.snapshot()
	if err != nil {
		return nil, err
	}
	return m.assemble(m.sharpness, net)
}
