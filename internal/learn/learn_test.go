package learn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// problem is random data and a random network that suit a loss.
type problem struct {
	data *Data[float64]
	net  Net
	loss Loss
	rows []int32
}

func newProblem(t *testing.T, seed uint64, rows int, kind LossKind, f op.Func, hidden ...int) problem {
	random := rand.New(rand.NewPCG(seed, 1))
	const outputs = 3
	p := problem{data: &Data[float64]{Targets: outputs, Levels: []int{3, 2}, Numbers: 9}, loss: Loss{Kind: kind, Delta: 0.5}}
	if kind == Softmax {
		p.data.Targets = 1
	}
	p.data.Values = make([]float64, rows*p.data.Width())
	for i := range rows {
		targets, weight, levels, numbers := p.data.Row(i)
		for j := range targets {
			if targets[j] = random.Float64(); kind == Softmax {
				targets[j] = float64(random.IntN(outputs))
			}
		}
		*weight, levels[0], levels[1] = 2*random.Float64(), float64(random.IntN(3)), float64(random.IntN(2))
		for j := range numbers {
			numbers[j] = random.NormFloat64()
		}
		p.rows = append(p.rows, int32(rows-1-i))
	}
	p.net = Net{Ramps: []Ramp{{0, -1, 0, -0.2, 0.1}, {4, 0, 0.5, -0.1, 0.2}}, LearnScales: true}
	inputs := p.data.Features() + len(p.net.Ramps)
	for k, units := range append(hidden, outputs) {
		values := make([]float64, units*(inputs+1))
		for i := range values {
			values[i] = (2*random.Float64() - 1) / math.Sqrt(float64(inputs))
		}
		funcs := slices.Repeat([]op.Func{f}, units)
		if k == 1 { // a layer of mixed units
			funcs[0] = op.Func{}
		}
		l, err := layer.FromDense(inputs, values[units:], values[:units], funcs...)
		if err != nil {
			t.Fatal(err)
		}
		p.net.Layers, inputs = append(p.net.Layers, l), units
	}
	return p
}

func (p problem) single() *Data[float32] {
	data := &Data[float32]{Targets: p.data.Targets, Levels: p.data.Levels, Numbers: p.data.Numbers}
	for _, v := range p.data.Values {
		data.Values = append(data.Values, float32(v))
	}
	return data
}

// plainLoss is the reference: one row and one unit at a time.
func (p problem) plainLoss(layers []layer.Layer) float64 {
	sum := 0.0
	for _, row := range p.rows {
		targets, weight, _, numbers := p.data.Row(int(row))
		x := p.data.AppendFeatures(nil, int(row))
		for _, r := range p.net.Ramps {
			x = append(x, r.Low+(r.High-r.Low)*min(max((numbers[r.Number]-r.From)/(r.To-r.From), 0), 1))
		}
		for _, l := range layers {
			y := make([]float64, len(l.B()))
			l.Preactivate(y, x)
			l.Activate(y, y)
			x = y
		}
		loss := 0.0
		for i, y := range x {
			switch r := math.Abs(y - targets[i%len(targets)]); p.loss.Kind {
			case Squared:
				loss += r * r / 3
			case Absolute:
				loss += r / 3
			case Huber:
				loss += (r*r - math.Pow(max(r-p.loss.Delta, 0), 2)) / 6
			case Logistic:
				chance := 1 / (1 + math.Exp(-y))
				loss -= (targets[i]*math.Log(chance) + (1-targets[i])*math.Log(1-chance)) / 3
			case Softmax:
				loss += math.Exp(y - x[int(targets[0])])
			}
		}
		if p.loss.Kind == Softmax {
			loss = math.Log(loss)
		}
		sum += *weight * loss
	}
	return sum / float64(len(p.rows))
}

func layersOf[T kernel.Float](t *testing.T, e *Engine[T]) []layer.Layer {
	layers, err := e.Layers()
	if err != nil {
		t.Fatal(err)
	}
	return layers
}

func near(got, want, tol float64) bool { return math.Abs(got-want) <= tol*(1+math.Abs(want)) }

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for _, kind := range op.Kinds() {
		for loss := Squared; loss <= Softmax; loss++ {
			t.Run(fmt.Sprint(kind, "/", loss), func(t *testing.T) {
				p := newProblem(t, uint64(kind), 7, loss, kind.Func(), 5, 3)
				e := New(p.data, p.net, p.loss, 1)
				e.Params[len(e.Params)-1], e.Params[e.scales] = 0.7, 1.3
				grad := make([]float64, len(e.Params))
				if got, want := e.Gradient(t.Context(), grad, p.rows), p.plainLoss(layersOf(t, e)); !near(got, want, 1e-13) {
					t.Fatalf("the loss is %v, not %v", got, want)
				}
				const h = 1e-6
				for i, v := range e.Params {
					e.Params[i] = v + h
					above := e.Loss(t.Context(), p.rows)
					e.Params[i] = v - h
					want := (above - e.Loss(t.Context(), p.rows)) / (2 * h)
					if e.Params[i] = v; !near(grad[i], want, 1e-6) {
						t.Fatalf("parameter %d has the slope %v, not %v", i, grad[i], want)
					}
				}
				checkSingle(t, p)
			})
		}
	}
}

// checkSingle compares the float32 gradient with the float64 one, layer by layer.
func checkSingle(t *testing.T, p problem) {
	double, single := New(p.data, p.net, p.loss, 1), New(p.single(), p.net, p.loss, 2)
	for i := range len(double.Params) - double.scales {
		double.Params[double.scales+i], single.Params[single.scales+i] = 0.5+float64(i)/8, 0.5+float32(i)/8
	}
	want, got := make([]float64, len(double.Params)), make([]float32, len(single.Params))
	if a, b := single.Gradient(t.Context(), got, p.rows), double.Gradient(t.Context(), want, p.rows); !near(a, b, 1e-5) {
		t.Fatalf("the loss is %v in float32 and %v in float64", a, b)
	}
	var compact []float32
	for _, s := range single.layers {
		for i := range s.units {
			compact = append(compact, got[s.weights+i*s.row:][:s.inputs]...)
		}
	}
	for i, v := range append(compact, got[single.biases:]...) {
		if !near(float64(v), want[i], 2e-5) {
			t.Fatalf("parameter %d has the slope %v in float32 and %v in float64", i, v, want[i])
		}
	}
}

func TestLargeOddShapes(t *testing.T) {
	for i, rows := range []int{1, 63, 65, 300} {
		p := newProblem(t, uint64(i), rows, []LossKind{Squared, Softmax}[i%2], op.Tanh.Func(), 256, 101, 67)
		e := New(p.data, p.net, p.loss, 3)
		grad := make([]float64, len(e.Params))
		if got, want := e.Gradient(t.Context(), grad, p.rows), p.plainLoss(p.net.Layers); !near(got, want, 1e-13) {
			t.Fatalf("%d rows: the loss is %v, not %v", rows, got, want)
		}
		// A random direction checks all parameters at once.
		random, slope, direction := rand.New(rand.NewPCG(1, 1)), 0.0, make([]float64, len(grad))
		for j := range direction {
			direction[j] = random.NormFloat64()
			slope += direction[j] * grad[j]
		}
		const h = 1e-6
		kernel.Axpy(e.Params, h, direction)
		above := e.Loss(t.Context(), p.rows)
		kernel.Axpy(e.Params, -2*h, direction)
		if want := (above - e.Loss(t.Context(), p.rows)) / (2 * h); !near(slope, want, 1e-6) {
			t.Errorf("%d rows: the slope is %v, not %v", rows, slope, want)
		}
		checkSingle(t, p)
	}
}

func TestLinearizeAgreesWithGradient(t *testing.T) {
	p := newProblem(t, 1, 70, Squared, op.Swish.Func(), 4, 3)
	p.net.LearnScales = false
	e := New(p.data, p.net, p.loss, 1)
	want, got, cost := make([]float64, len(e.Params)), make([]float64, len(e.Params)), 0.0
	loss := e.Gradient(t.Context(), want, p.rows)
	Linearize(t.Context(), e, p.rows, func(jacobian, residuals []float64) {
		for i, r := range residuals {
			cost += r * r
			kernel.Axpy(got, 2*r, jacobian[i*len(got):])
		}
	})
	if !near(cost, loss, 1e-13) || !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-13) }) {
		t.Errorf("cost %v and gradient %v, not %v and %v", cost, got, loss, want)
	}
}

func TestStepsDoNotDependOnThreads(t *testing.T) {
	checkThreads(t, newProblem(t, 1, 400, Squared, op.PReLU.Func(), 130, 100))
	checkThreads(t, newProblem(t, 1, 400, Squared, op.ReLU.Func(), 130, 100, 50).withFlights(t, rand.New(rand.NewPCG(1, 1))))
}

func checkThreads(t *testing.T, p problem) {
	var want []layer.Layer
	for _, threads := range []int{1, 2, 7} {
		s := NewStepper(New(p.single(), p.net, p.loss, threads), Method{Adam: true, Momentum: 0.9, Decay: 0.1, Noise: 0.1})
		before := s.Loss(t.Context(), p.rows)
		for step, size := range []int{400, 200, 1, 300} {
			s.Step(t.Context(), p.rows[:size], 1e-3, uint64(step)<<32)
		}
		if after := s.Loss(t.Context(), p.rows); !(after < before) {
			t.Errorf("the loss went from %v to %v", before, after)
		}
		if want == nil {
			want = layersOf(t, s.Engine)
		}
		for k, l := range layersOf(t, s.Engine) {
			if !slices.Equal(l.A().Values(), want[k].A().Values()) || !slices.Equal(l.B(), want[k].B()) || l.Func(1) != want[k].Func(1) {
				t.Errorf("layer %d differs on %d threads", k+1, threads)
			}
		}
	}
}

func TestKeepZeros(t *testing.T) {
	p := newProblem(t, 1, 20, Squared, op.Tanh.Func(), 30, 30)
	var diagonal []layer.Entry
	for i := range 30 {
		diagonal = append(diagonal, layer.Entry{Row: i, Col: i, Value: 1})
	}
	p.net.Layers[1], _ = layer.FromEntries(30, diagonal, make([]float64, 30))
	p.net.KeepZeros = true
	s := NewStepper(New(p.single(), p.net, p.loss, 1), Method{Momentum: 0.9})
	s.Step(t.Context(), p.rows, 0.1, 0)
	if a := layersOf(t, s.Engine)[1].A(); a.NonZeros() != 30 || a.At(3, 3) == 1 {
		t.Errorf("%d weights, of which one is %v", a.NonZeros(), a.At(3, 3))
	}
}
