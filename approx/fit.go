package approx

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/ridge"
)

// sampledShare is the share of the tolerance that a fit must reach on its samples before it is proved.
const sampledShare = 0.95

// fit builds one hidden layer that is proved within tol, or has the units asked for.
func (j *job) fit(ctx context.Context, tol float64) (draft, error) {
	if j.Units > 0 {
		return j.fitOfWidth(ctx)
	}
	if _, isStep := j.act.Step(); j.Method != "" || len(j.box) > 1 || !isStep && !isHinge(j.act) {
		return j.grow(ctx, tol, MaxFitUnits)
	}
	// In one variable, steep units can imitate the optimal spline. A fit has to beat a small one, and
	// a large one is worth its proof only if the fit fails.
	meets := func(d draft, err error) bool { return err == nil && d.bound.Proved <= tol }
	if steep, err := j.optimal(ctx, tol, MaxFitUnits); meets(steep, err) {
		if fitted, err := j.grow(ctx, tol, countUnits(steep.net)-1); meets(fitted, err) {
			return fitted, nil
		}
		return steep, nil
	}
	fitted, err := j.grow(ctx, tol, MaxFitUnits)
	if !meets(fitted, err) {
		if steep, err := j.optimal(ctx, tol, MaxUnits); meets(steep, err) {
			return steep, nil
		}
	}
	return fitted, err
}

func (j *job) fitOfWidth(ctx context.Context) (draft, error) {
	fitter, err := j.newFitter(ctx, 0)
	if err != nil {
		return draft{}, err
	}
	for fitter.Units() < j.Units && ctx.Err() == nil && fitter.Grow(j.Units) {
		j.Progress(Progress{Units: fitter.Units(), Error: fitter.Train(ctx, 0)})
	}
	fitter.Level(ctx)
	return j.proveFit(fitter.Best(), 0)
}

// grow adds units, up to most, until the fit is proved within tol or stalls.
func (j *job) grow(ctx context.Context, tol float64, most int) (draft, error) {
	fitter, err := j.newFitter(ctx, tol)
	if err != nil {
		return draft{}, err
	}
	for refuted := 0; ctx.Err() == nil; {
		seen := fitter.Train(ctx, sampledShare*tol)
		j.Progress(Progress{Units: fitter.Units(), Error: seen})
		if seen <= sampledShare*tol {
			d, err := j.proveFit(fitter.Best(), tol)
			switch {
			case err == nil && d.bound.Proved <= tol:
				return j.shrink(ctx, fitter, d, tol), nil
			case err != nil || d.bound.Attained <= tol: // The proof is out of reach, and more units would not help.
				return d, err
			}
			j.addSample(fitter, d.bound.At, 0)
			if refuted++; refuted%4 != 0 {
				continue
			}
		}
		if fitter.Stalled() || !fitter.Grow(most) {
			break
		}
	}
	return j.proveFit(fitter.Best(), 0)
}

// shrink drops units from a proved fit while the rest can meet the tolerance, since units that were
// added one by one are more than are needed.
func (j *job) shrink(ctx context.Context, fitter *ridge.Fitter, proved draft, tol float64) draft {
	const mostDropped, mostProofs = 10, 3
	var smaller []ridge.Sum
	for len(fitter.Best().Units) > 1 && len(smaller) < mostDropped && ctx.Err() == nil {
		fitter.Shrink(sampledShare * tol)
		seen := fitter.Train(ctx, sampledShare*tol)
		if j.Progress(Progress{Units: fitter.Units(), Error: seen}); !(seen <= sampledShare*tol) {
			break
		}
		smaller = append(smaller, fitter.Best())
	}
	for proofs := 0; proofs < mostProofs && len(smaller) > 0 && ctx.Err() == nil; proofs++ {
		if d, err := j.proveFit(smaller[len(smaller)-1], tol); err == nil && d.bound.Proved <= tol {
			return d
		}
		smaller = smaller[:len(smaller)*2/3]
	}
	return proved
}

func (j *job) newFitter(ctx context.Context, tol float64) (*ridge.Fitter, error) {
	d, rng := len(j.box), rand.New(rand.NewPCG(j.Seed, 7))
	if tol == 0 {
		tol = 1e-3 * j.span
	}
	// A narrow feature needs samples of its own, which in one variable a trace finds.
	var features []plica.Knot // with the distance to the next sample in Y
	if d == 1 && tol > 0 {
		data, _, err := j.trace(ctx, max(tol, 1e-4*j.span), math.Inf(1))
		if err != nil {
			return nil, err
		}
		for _, output := range data {
			for k, s := range output.Samples[1:] {
				features = append(features, plica.Knot{X: s.X, Y: s.X - output.Samples[k].X})
			}
		}
		rng.Shuffle(len(features), func(a, b int) { features[a], features[b] = features[b], features[a] })
	}
	// Large weights that cancel are hard to prove, and round badly.
	thrift := 1e-3
	if j.Float32 {
		thrift = 2e-2
	} else if d == 1 && j.act.Exponential() && tol > 0 { // Exponentials can only bend by cancelling.
		thrift = min(max(1e-11*j.span/tol, 1e-8), thrift)
	}
	fitter := ridge.NewFitter(j.act, d, len(j.outputs), thrift, rng)
	evaluate := j.program.Evaluator()
	for k := range 4096 * min(d*d, 10) {
		t := scatter(k, d)
		if y := evaluate(j.place(t)); !hasNaN(y) {
			fitter.Add(t, y, math.Inf(1))
		}
		if k < len(features) {
			j.addSample(fitter, []float64{features[k].X}, features[k].Y)
		}
	}
	return fitter, nil
}

// addSample shows the fitter a point of the box, at which detail may be as fine as spacing.
func (j *job) addSample(fitter *ridge.Fitter, x []float64, spacing float64) {
	t := make([]float64, len(x))
	for i := range t {
		centre, radius := j.frame(i)
		t[i] = (x[i] - centre) / radius
	}
	_, radius := j.frame(0)
	if y := j.program.Evaluator()(x); !hasNaN(y) {
		fitter.Add(t, y, spacing/radius)
	}
}

// proveFit moves a fit from the cube to the box, and bounds its error there.
func (j *job) proveFit(fitted ridge.Sum, tol float64) (draft, error) {
	s := shallow{inputs: len(j.box), biases: fitted.Biases}
	for _, r := range fitted.Units {
		u := unit{in: make([]float64, len(r.In)), bias: r.Bias, out: r.Out}
		for i, weight := range r.In {
			centre, radius := j.frame(i)
			u.in[i] = weight / radius
			u.bias -= u.in[i] * centre
		}
		s.units = append(s.units, u)
	}
	net, err := s.network(j.act)
	if err != nil {
		return draft{}, err
	}
	d, err := j.prove(net, tol)
	d.method = Fit
	return d, err
}
