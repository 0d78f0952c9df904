package relax

import (
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Batch is the most lanes that go through the network together: whole strips of the product kernel.
const Batch = 24

// Solver is one thread's scratch for batches of lanes. The zero Solver is ready.
type Solver struct {
	// Work counts about the multiplications that were done. Unlike time, it is the same in every run.
	Work int

	stride          int
	a, lambda, z, y []float32 // by lane and column
	sums            [Batch]kernel.Sums
	reach           []reach // by block
	cuts            []cut
	duals           []dual
	lanes           []*Lane
	ball            ballScratch

	exactA, exactLambda []float64
	objective           []float64 // by column; zero between uses
}

// reach says how a batch depends on a block.
type reach uint8

const (
	unreached reach = iota
	started         // Only objectives and cuts give its units multipliers.
	read            // A block that is reached reads it.
)

// Schedule is some steps of Adam, whose rate for θ falls evenly from Rate to Last.
type Schedule struct {
	Steps      int
	Rate, Last float32
}

// The decays of Adam's moments. Searches are short, and so is their memory.
const beta1, beta2 = 0.7, 0.95

const (
	meanKeep    = 0.9 // the decay of the mean of a lane's points
	dualGrowth  = 0.5 // how a step of β grows with β
	excessSteps = 2   // how many times its excess a lane's cuts may take off in a step
	mixtureAdd  = 0.4 // the part of a mixture's step that does not shrink with a term's share
)

// moments is the state of Adam for one number.
type moments struct{ first, second float32 }

// direction takes in a gradient, and returns a step along it of about unit size.
func (m *moments) direction(gradient float32) float32 {
	if m.second == 0 {
		m.first, m.second = gradient, gradient*gradient
	}
	m.first = beta1*m.first + (1-beta1)*gradient
	m.second = beta2*m.second + (1-beta2)*gradient*gradient
	if !(m.second > 0x1p-120 && m.second <= math.MaxFloat32) {
		*m = moments{}
		return 0
	}
	return m.first / float32(math.Sqrt(float64(m.second)))
}

// survey finds the blocks on which a batch depends, and the cuts in them.
func (s *Solver) survey(c *Cell, lanes []*Lane) {
	n := c.net
	if stride := n.width | kernel.Chunk; stride != s.stride {
		*s = Solver{Work: s.Work, stride: stride, objective: make([]float64, stride)}
		for _, matrix := range []*[]float32{&s.a, &s.lambda, &s.z, &s.y} {
			*matrix = kernel.Make[float32](Batch * stride)
		}
		s.exactA, s.exactLambda = kernel.Make[float64](Batch*stride), kernel.Make[float64](Batch*stride)
	}
	clear(resize(&s.reach, len(n.blocks)))
	for _, l := range lanes {
		for _, t := range l.terms {
			s.reach[n.units[t.column].block] = started
		}
	}
	for _, k := range n.Conditions {
		s.reach[n.units[n.outputColumn(k)].block] = started
	}
	s.cuts = s.cuts[:0]
	for k, b := range slices.Backward(n.blocks) {
		for _, l := range b.links {
			if s.reach[k] != unreached {
				s.reach[l.source] = read
			}
		}
	}
	// A cut beside a unit says little about its range, and would cost a whole product.
	for _, k := range c.cuts {
		u := &n.units[k.column]
		if s.reach[u.block] == read || u.node >= n.Graph.Nodes() {
			s.cuts = append(s.cuts, k)
		}
	}
}

// prepare gives a lane a multiplier for each cut, which it keeps if it had one.
func (s *Solver) prepare(c *Cell, l *Lane) {
	s.duals = append(s.duals[:0], l.duals...)
	l.duals = l.duals[:0]
	known := s.duals // in order, but for the last, which may have been a trial's
	add := func(k cut) {
		d, z := dual{cut: k}, c.ranges[k.column]
		for len(known) > 0 && known[0].key() < k.key() {
			known = known[1:]
		}
		if len(known) > 0 && known[0].cut == k {
			d = known[0]
		} else if last := len(s.duals) - 1; last >= 0 && s.duals[last].cut == k {
			d = s.duals[last]
		}
		if l.trial != nil && l.trial.column == k.column {
			z = l.trial.z
		}
		d.at = float32(k.end(z))
		d.width = max(float32(c.ranges[k.column].Width()), c.net.scale(k.column)/64)
		l.duals = append(l.duals, d)
	}
	for _, k := range s.cuts {
		add(k)
	}
	if t := l.trial; t != nil && t.axis < 0 && !slices.Contains(s.cuts, cutBy(t.column, t.split)) {
		add(cutBy(t.column, t.split))
	}
	if len(l.multipliers) != c.net.width-c.net.firstUnit {
		clear(resize(&l.multipliers, c.net.width-c.net.firstUnit))
	}
}

// Improve searches for better multipliers, for any number of lanes. A lane stops once it has enough.
// If the cell has changed since a lane was last searched, restart has to be set.
func (s *Solver) Improve(ctx context.Context, c *Cell, lanes []*Lane, plan Schedule, restart bool) {
	for batch := range slices.Chunk(lanes, Batch) {
		s.survey(c, batch)
		s.lanes = s.lanes[:0]
		for _, l := range batch {
			if l.isEmpty() {
				continue
			}
			s.prepare(c, l)
			if restart {
				l.forget()
			}
			s.lanes = append(s.lanes, l)
		}
		s.descend(ctx, c, plan)
	}
}

func (s *Solver) descend(ctx context.Context, c *Cell, plan Schedule) {
	for step := 0; len(s.lanes) > 0; step++ {
		s.substitute(c)
		for r, l := range s.lanes {
			s.keepIfBest(c, r, l)
		}
		if step == plan.Steps || ctx.Err() != nil {
			return
		}
		hasEnough := func(l *Lane) bool { return float64(l.best) < l.Enough }
		if !slices.ContainsFunc(s.lanes, func(l *Lane) bool { return !hasEnough(l) }) {
			return
		}
		s.follow(c, plan.Rate+(plan.Last-plan.Rate)*float32(step)/float32(max(plan.Steps-1, 1)))
		s.lanes = slices.DeleteFunc(s.lanes, hasEnough)
	}
}

func (s *Solver) keepIfBest(c *Cell, r int, l *Lane) {
	value := s.sums[r].Total()
	if !(value < l.best) {
		return
	}
	l.best = value
	for k := range l.terms {
		l.terms[k].best = l.terms[k].weight
	}
	for k := firstUnitBlock; k < len(s.reach); k++ {
		if b := &c.net.blocks[k]; s.reach[k] != unreached {
			copy(l.multipliers[b.from-c.net.firstUnit:], s.lambda[r*s.stride:][b.from:b.to])
		}
	}
}

// part returns what the kernels need of one lane and one block.
func (c *Cell) part(l *Lane, b *block) ([]kernel.Turns, []kernel.Lines) {
	return l.turns[(b.from-c.net.firstUnit)/kernel.Chunk:], c.lines[b.from/kernel.Chunk : b.to/kernel.Chunk]
}

// lend puts the lines of a lane's trial in the place of the cell's, if it is in the block, and reports
// whether it is.
func (c *Cell) lend(l *Lane, b *block) bool {
	if l.trial == nil || !b.holds(l.trial.column) {
		return false
	}
	l.trial.hull.store(c.lines, l.trial.column)
	return true
}

func (c *Cell) takeBack(l *Lane) { c.hull(l.trial.column).store(c.lines, l.trial.column) }

func (b *block) holds(column int) bool { return b.from <= column && column < b.to }

// substitute goes from the objectives back to the axes. It leaves each lane's bound in the sums, its
// coefficients in a, and in y the point of the axes at which the bound is attained.
func (s *Solver) substitute(c *Cell) {
	n := c.net
	for r := range s.lanes {
		s.sums[r] = kernel.Sums{}
		clearReached(s, n, s.a[r*s.stride:])
	}
	for k := len(n.blocks) - 1; k >= firstUnitBlock; k-- {
		b := &n.blocks[k]
		if s.reach[k] == unreached {
			continue
		}
		for r, l := range s.lanes {
			s.chooseMultipliers(c, k, r, l)
		}
		for i := range b.links {
			l := &b.links[i]
			l.single.addProduct(s.a[l.from:], s.lambda[b.from:], len(s.lanes), s.stride, s.reach[k] == started)
		}
		s.count(k, b, len(s.lanes))
	}
	for r, l := range s.lanes {
		s.attain(c, r, l)
	}
}

// elementWork is what a unit costs in a pass, apart from its weights, in multiplications of a product.
const elementWork = 24

func (s *Solver) count(k int, b *block, lanes int) {
	if s.reach[k] == read {
		s.Work += max(lanes, 3) * (b.weights + elementWork*b.count)
	}
}

func clearReached[T kernel.Float](s *Solver, n *Network, row []T) {
	for k := range n.blocks {
		if b := &n.blocks[k]; k < firstUnitBlock || s.reach[k] != unreached {
			clear(row[b.from:b.to])
		}
	}
}

func (s *Solver) chooseMultipliers(c *Cell, k, r int, l *Lane) {
	b, lambda, sums := &c.net.blocks[k], s.lambda[r*s.stride:], &s.sums[r]
	if s.reach[k] == read {
		turns, lines := c.part(l, b)
		lent := c.lend(l, b)
		kernel.Substitute(lambda[b.from:], s.a[r*s.stride+b.from:], turns, lines, sums)
		if lent {
			c.takeBack(l)
		}
	} else {
		clear(lambda[b.from:b.to])
	}
	var constant float32
	for _, t := range l.terms {
		if b.holds(t.column) {
			lambda[t.column] += t.weight
			constant += t.weight * (float32(c.net.bias[t.column]) - t.at)
		}
	}
	for i := range l.duals {
		if d := &l.duals[i]; d.beta > 0 && b.holds(d.column) {
			beta := d.beta * float32(-outward[d.side])
			lambda[d.column] += beta
			constant += beta * (float32(c.net.bias[d.column]) - d.at)
		}
	}
	sums[0] += constant
}

// attain maximises a lane's coefficients on each axis.
func (s *Solver) attain(c *Cell, r int, l *Lane) {
	n, a, y := c.net, s.a[r*s.stride:], s.y[r*s.stride:]
	kernel.Corners(y, a, c.lo, c.hi, &s.sums[r])
	var sum float32
	if t := l.trial; t != nil && t.column < n.plain {
		j := t.column
		end := float32([2]float64{t.z.Hi, t.z.Lo}[kernel.Side(a[j])])
		sum, y[j] = a[j]*(end-y[j]), end
	}
	if n.ball != nil {
		sum += s.attainOnBall(c, l, a, y)
	}
	clear(y[n.blocks[stationBlock].from:n.firstUnit])
	for k := range c.stops {
		best := bestStop(c.stopsOf(l, k), a)
		sum += stopValue(best, a)
		y[best.column] = float32(1 - best.share)
		if best.share != 0 {
			y[best.column+1] = float32(best.share)
		}
	}
	s.sums[r][0] += sum
	s.Work += elementWork * n.blocks[stationBlock].count
}

// stopsOf returns a lane's stops on axis k of those that are not plain.
func (c *Cell) stopsOf(l *Lane, k int) []stop {
	if l.trial != nil && l.trial.axis == c.net.plain+k {
		return l.trial.stops
	}
	return c.stops[k]
}

// follow takes each lane's point forward through its lines, which gives the slope of its bound by all
// its numbers, and moves those downhill.
func (s *Solver) follow(c *Cell, rate float32) {
	n := c.net
	var steps [Batch]kernel.Step
	needsAll := len(n.Conditions) > 0 // arguments, even those that no unit reads
	for r, l := range s.lanes {
		needsAll = needsAll || len(l.terms) > 1
		l.steps++
		steps[r] = kernel.Step{
			Rate: rate * correction(l.steps), Keep: min(1-1/float32(l.steps), meanKeep),
			Beta1: beta1, Beta2: beta2, Epsilon: 0x1p-60,
		}
		kernel.Ramp(l.mean, l.mean, steps[r].Keep, 0, 0, 1)
		kernel.Axpy(l.mean, 1-steps[r].Keep, s.y[r*s.stride:])
	}
	for k := firstUnitBlock; k < len(n.blocks); k++ {
		b := &n.blocks[k]
		if s.reach[k] == unreached || s.reach[k] == started && !needsAll {
			continue
		}
		b.preactivate(s.z, s.y, len(s.lanes), s.stride)
		s.count(k, b, len(s.lanes))
		for r, l := range s.lanes {
			if s.reach[k] != read {
				break
			}
			at := r*s.stride + b.from
			turns, lines := c.part(l, b)
			lent := c.lend(l, b)
			steps[r].Follow(s.y[at:], s.z[at:], s.a[at:], turns, lines)
			if lent {
				c.takeBack(l)
			}
		}
	}
	for r, l := range s.lanes {
		s.moveDuals(c, r, l, rate)
		if len(l.terms) > 1 {
			s.moveMixture(c, r, l, rate)
		}
	}
}

// correction undoes the pull of Adam's moments toward their start at zero.
func correction(steps int32) float32 {
	if int(steps) < len(corrections) {
		return corrections[steps]
	}
	return 1
}

var corrections = func() (table [128]float32) {
	for k := 1; k < len(table); k++ {
		first, second := math.Pow(beta1, float64(k)), math.Pow(beta2, float64(k))
		table[k] = float32(math.Sqrt(1-second) / (1 - first))
	}
	return table
}()

func (s *Solver) argument(c *Cell, r, column int) float32 {
	return s.z[r*s.stride+column] + float32(c.net.bias[column])
}

func (s *Solver) moveDuals(c *Cell, r int, l *Lane, rate float32) {
	var excess float32
	if l.mean != nil && !math.IsInf(l.Enough, 0) {
		excess = (excessSteps + l.boldness) * min(l.best-float32(l.Enough), c.net.scale(l.terms[0].column))
	}
	for i := range l.duals {
		d := &l.duals[i]
		room := float32(outward[d.side]) * (d.at - s.argument(c, r, d.column))
		if d.beta == 0 && d.second == 0 && room >= 0 {
			continue
		}
		if d.scale == 0 {
			d.scale = s.dualScale(c, r, l, d.column)
		}
		// Where the objective is flat, only the cuts can take off its excess, by showing that they leave
		// nothing. So a step is large enough to matter, and grows with β, which then has no limit.
		scale := max(d.scale, excess/d.width)
		d.beta = min(max(d.beta-rate*(scale+dualGrowth*d.beta)*d.direction(room), 0), 0x1p40*scale)
	}
}

// dualScale guesses how large a cut's multiplier is: like the coefficients of the units beside it, or if
// they have none, so that the cut weighs as much as the objective.
func (s *Solver) dualScale(c *Cell, r int, l *Lane, column int) float32 {
	const samples = 16
	n, a := c.net, s.a[r*s.stride:]
	b, typical, count := &n.blocks[n.units[column].block], 0.0, 0.0
	for j := b.from; j < b.from+b.count; j += 1 + b.count/samples {
		typical += math.Abs(float64(a[j])) * n.ranges[j].Width()
		count++
	}
	if typical == 0 || n.units[column].node >= n.Graph.Nodes() {
		typical, count = math.Abs(float64(l.terms[0].weight))*n.ranges[l.terms[0].column].Width(), 1
	}
	scale := typical/count/n.ranges[column].Width() + math.Abs(float64(a[column]))
	if !(scale > 0x1p-60 && scale < 0x1p60) {
		return 1
	}
	return float32(scale / 2)
}

// moveMixture shifts weight toward the terms that are least at the lane's point. Its steps add, and
// no weight falls to 0, so that a term that ties the bound does not crowd the others out for good.
func (s *Solver) moveMixture(c *Cell, r int, l *Lane, rate float32) {
	const leastShare = 0x1p-12
	var mixed, total float32
	for _, t := range l.terms {
		mixed += t.weight * (s.argument(c, r, t.column) - t.at)
		total += max(t.weight, -t.weight) * c.net.scale(t.column)
	}
	for k := range l.terms {
		t := &l.terms[k]
		scale := float32(math.Copysign(float64(c.net.scale(t.column)), float64(t.weight)))
		share, room := t.weight*scale/total, (s.argument(c, r, t.column)-t.at)/scale
		share -= rate * (share + mixtureAdd/float32(len(l.terms))) * t.direction(room-mixed/total)
		t.weight = max(share, leastShare) / scale
	}
	l.normalise()
}

// scale is the width of a column's range, within what float32 can multiply and divide by.
func (n *Network) scale(column int) float32 {
	return float32(min(max(n.ranges[column].Width(), 0x1p-40), 0x1p40))
}
