package train

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
	"github.com/plica-nn/plica/internal/learn"
)

// verdict is the held-out loss of the mean of some networks, once its probabilities are calibrated by
// multiplying their logits by sharpness.
type verdict struct {
	loss, sharpness float64
	each            []float64 // the loss of each row, where all are drawn at random and so independent
}

// outcome is what was predicted for one held-out row.
type outcome struct {
	outputs []float64
	targets []float32
	weight  float64
	alone   [][]float32 // what each of the networks put out
}

// judged returns the rows of a fold on which its rounds are judged.
func (p *plan) judged(f fold) []int32 {
	return someOf(f.held, min(max(100_000/p.outputs(), 500), 5000))
}

// judge pools the folds of each kind, and weighs the kinds by their say.
func (f *fitter[T]) judge(members []*member[T], round int) verdict {
	v := verdict{loss: 1, sharpness: 1}
	for _, kind := range []Split{ShuffledRows, LaterRows, WholeGroups, Validation} {
		var outcomes []outcome
		for _, together := range byFold(members, kind) {
			outcomes = append(outcomes, f.outcomes(together, round)...)
		}
		if say := f.say(kind); say > 0 {
			of := calibrate(f.loss(), outcomes)
			of.loss = f.foresee(of, outcomes)
			v.loss *= math.Pow(of.loss, say)
			v.sharpness *= math.Pow(of.sharpness, say)
			if kind == ShuffledRows && say == 1 {
				v.each = losses(f.loss(), outcomes, of.sharpness)
			}
		}
	}
	if math.IsNaN(v.loss) {
		v.loss = math.Inf(1)
	}
	return v
}

func losses(loss learn.Loss, outcomes []outcome, sharpness float64) []float64 {
	each, scaled := make([]float64, len(outcomes)), make([]float64, len(outcomes[0].outputs))
	for r, o := range outcomes {
		each[r] = o.weight * loss.Of(times(scaled, sharpness, o.outputs), o.targets)
	}
	return each
}

// isClearlyWorse is whether v's loss is above the other's by more than chance, row against row.
func (v verdict) isClearlyWorse(other verdict) bool {
	const standardErrors = 1
	if len(v.each) < 2 || len(v.each) != len(other.each) {
		return false
	}
	rows, sum, squares := float64(len(v.each)), 0.0, 0.0
	for r := range v.each {
		gap := v.each[r] - other.each[r]
		sum += gap
		squares += gap * gap
	}
	variance := (squares - sum*sum/rows) / (rows - 1)
	return v.loss-other.loss > standardErrors*math.Sqrt(variance/rows)
}

// foresee returns the loss to expect of the whole ensemble. The mean of m networks has a loss of
// about L + V/m, and V shows in how much worse they do alone.
func (p *plan) foresee(v verdict, outcomes []outcome) float64 {
	loss, gain := p.loss(), 0.0
	scaled := make([]float64, p.outputs())
	for _, o := range outcomes {
		some, all := float64(len(o.alone)), float64(p.members())
		if some < 2 || some >= all {
			continue
		}
		worse := -loss.Of(times(scaled, v.sharpness, o.outputs), o.targets)
		for _, outputs := range o.alone {
			worse += loss.Of(times(scaled, v.sharpness, outputs), o.targets) / some
		}
		gain += o.weight * worse * (1/some - 1/all) / (1 - 1/some)
	}
	return max(v.loss-gain/float64(len(outcomes)), v.loss/2)
}

// times returns to, which it sets to a multiple of from.
func times[T kernel.Float](to []float64, factor float64, from []T) []float64 {
	for i, v := range from {
		to[i] = factor * float64(v)
	}
	return to
}

// byFold groups the members that hold out the same rows of a kind.
func byFold[T kernel.Float](members []*member[T], kind Split) [][]*member[T] {
	var groups [][]*member[T]
	for _, m := range members {
		if m.kind != kind {
			continue
		}
		at := 0
		for at < len(groups) && groups[at][0].held[0] != m.held[0] { // Folds of one kind share no row.
			at++
		}
		if at == len(groups) {
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], m)
	}
	return groups
}

func (f *fitter[T]) outcomes(members []*member[T], round int) []outcome {
	rows, outputs := f.judged(members[0].fold), f.outputs()
	mean := make([]float64, len(rows)*outputs)
	for _, m := range members {
		for i, y := range m.rounds[round].outputs {
			mean[i] += float64(y) / float64(len(members))
		}
	}
	outcomes := make([]outcome, len(rows))
	for r, row := range rows {
		targets, weight, _, _ := any(f.data).(*learn.Data[float32]).Row(int(row)) // Only AdamW has rounds.
		outcomes[r] = outcome{mean[r*outputs:][:outputs], targets, float64(*weight), nil}
		for _, m := range members {
			outcomes[r].alone = append(outcomes[r].alone, m.rounds[round].outputs[r*outputs:][:outputs])
		}
	}
	return outcomes
}

// calibrate is temperature scaling, with a prior that keeps a few rows from moving it far.
func calibrate(loss learn.Loss, outcomes []outcome) verdict {
	const leastSharpness, mostSharpness, prior, steps = 0.3, 1.3, 4, 7
	scaled := make([]float64, len(outcomes[0].outputs))
	lossAt := func(sharpness float64) float64 {
		sum := prior * math.Pow(math.Log(sharpness), 2)
		for _, o := range outcomes {
			sum += o.weight * loss.Of(times(scaled, sharpness, o.outputs), o.targets)
		}
		return sum / float64(len(outcomes))
	}
	if loss.Kind != learn.Softmax && loss.Kind != learn.Logistic {
		return verdict{loss: lossAt(1), sharpness: 1}
	}
	// A golden-section search: each step keeps one inner point, and mirrors it for the other.
	lo, hi := leastSharpness, mostSharpness
	at := lo + (hi-lo)/math.Phi
	best := verdict{loss: lossAt(at), sharpness: at}
	for range steps {
		at = lo + hi - best.sharpness
		other := verdict{loss: lossAt(at), sharpness: at}
		if other.loss < best.loss {
			best, other = other, best
		}
		if other.sharpness < best.sharpness {
			lo = other.sharpness
		} else {
			hi = other.sharpness
		}
	}
	return best
}
