package train

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/learn"
)

// member is one network's training, and then its outcome.
type member[T kernel.Float] struct {
	*fitter[T]
	setting
	fold
	stream uint64     // sets its random numbers apart from the other members'
	traced bool       // whether it records its curve
	parent *member[T] // the network that it starts from, if any
	stage  *stage
	done   float64 // the epochs that the stage knows of

	engine    *learn.Engine[T]
	snapshot  func() ([]layer.Layer, error)
	limit     float64 // a loss above it means divergence
	best      []T
	bestLoss  float64
	bestEpoch float64
	err       error

	layers   []layer.Layer // nil if it never started
	heldLoss float64
	epoch    float64
	curve    []Point
	stop     Stop
}

func (m *member[T]) rampsInUse() []learn.Ramp {
	if m.setting.ramps {
		return m.fitter.ramps
	}
	return nil
}

func (m *member[T]) lastEpoch() int {
	if m.stopAt > 0 {
		return m.stopAt
	}
	return m.epochs(m.setting, len(m.learn))
}

func (m *member[T]) train(ctx context.Context, threads int) error {
	m.stop, m.bestLoss, m.limit = Finished, math.Inf(1), math.MaxFloat64
	switch {
	case m.Optimizer == LeastSquares:
		m.epoch = 1
		m.layers, m.err = leastSquares(ctx, m.data, m.learn, m.decay)
	case m.Optimizer.isClassic():
		m.trainNeuron(ctx)
	default:
		m.trainNetwork(ctx, threads)
	}
	if m.engine, m.snapshot, m.best = nil, nil, nil; ctx.Err() != nil {
		m.stop = Interrupted
	}
	return m.err
}

func (m *member[T]) trainNetwork(ctx context.Context, threads int) {
	random := rand.New(rand.NewPCG(m.Seed, m.stream))
	net := learn.Net{Ramps: m.rampsInUse(), LearnScales: m.usesRecipe() && m.Optimizer == AdamW, KeepZeros: m.From != nil}
	switch {
	case m.parent != nil:
		net.Layers = m.parent.layers
	case m.From != nil:
		net.Layers, m.err = m.inheritedLayers()
	default:
		net.Layers, m.err = m.randomLayers(random, m.data.Features()+len(net.Ramps), m.hidden(), m.layerFuncs)
	}
	if m.err != nil {
		return
	}
	m.engine = learn.New(m.data, net, m.loss(), threads)
	m.snapshot = m.engine.Layers
	start := m.engine.Loss(context.WithoutCancel(ctx), someOf(m.learn, 256))
	if m.limit = 10 * max(1, start); m.From != nil || !m.Optimizer.takesBatches() {
		m.remember(ctx, start)
	}
	switch m := any(m).(type) {
	case *member[float32]:
		followBatches(ctx, m, random)
	case *member[float64]:
		followGradient(ctx, m)
	}
	if m.err != nil {
		return
	}
	if m.best != nil && (m.watches() || ctx.Err() != nil) {
		copy(m.engine.Params, m.best)
		m.epoch = m.bestEpoch
	} else if m.engine.Loss(ctx, someOf(m.learn, 256)) > m.limit {
		if loss := m.engine.Loss(ctx, m.learn); loss > m.limit { // One outlier may have filled the sample's loss.
			m.diverge(loss)
			return
		}
	}
	if m.layers, m.err = m.engine.Layers(); m.err != nil && ctx.Err() == nil {
		m.diverge(math.NaN())
	}
	if len(m.held) > 0 {
		m.heldLoss = m.engine.Loss(ctx, m.held)
	}
}

// watches is whether the member stops early.
func (m *member[T]) watches() bool { return m.Patience > 0 && len(m.held) > 0 }

func (m *member[T]) diverge(loss float64) {
	advice := fmt.Sprintf("try a --rate below %.3g", m.rate())
	if m.rate() == 0 {
		advice = "try another --optimizer or --activation"
	}
	m.err = fmt.Errorf("%w: by epoch %.4g the loss had grown to %.3g; %s", ErrDiverged, math.Ceil(m.epoch), loss, advice)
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
	if loss < m.bestLoss {
		m.best, m.bestLoss, m.bestEpoch = append(m.best[:0], m.engine.Params...), loss, m.epoch
	}
	return heldOut
}

// checkpoint takes note of the training loss after some epochs, and reports whether to go on.
func (m *member[T]) checkpoint(ctx context.Context, epoch, loss float64) bool {
	if ctx.Err() != nil {
		return false
	}
	const hopeless = 1e6
	if m.epoch = epoch; !(loss/hopeless < m.limit) {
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
	if m.Progress != nil {
		m.stage.report(m.Progress, (epoch-m.done)*float64(m.batches(len(m.learn))), Progress{Epoch: epoch, Loss: loss, model: m.current, held: m.held})
		m.done = epoch
	}
	if m.watches() && epoch >= m.bestEpoch+float64(m.Patience) {
		m.stop = Early
	}
	return m.stop == Finished && epoch < float64(m.lastEpoch()) && ctx.Err() == nil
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
	layers, err := m.snapshot()
	if err != nil {
		return nil, err
	}
	return m.assemble(m.rampsInUse(), layers)
}
