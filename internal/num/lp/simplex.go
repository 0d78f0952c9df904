package lp

import (
	"cmp"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// Solver bounds affine forms on a box that is cut by half-spaces. It keeps its storage between
// problems, and is not safe for concurrent use.
//
// It is a dual simplex method that starts at the box's best corner and holds a tableau row only
// for each coordinate that has left its bounds, so a pivot is cheap with many cuts or many
// coordinates, and every iterate gives a valid bound.
type Solver struct {
	lo, hi, reach []float64 // reach is the largest |x|
	cuts          []float64 // forms that are ≥ 0, one after another
	size, weight  []float64 // of each cut: its absolute sum, and 1 over its range on the box

	// scaled has each cut times its weight as a column, in rows of the given stride, so that one
	// product finds how far the point violates them all.
	scaled, margins []float64
	stride          int

	x       []float64
	columns []column
	cost    []float64 // by column, never above 0
	basic   []int     // the coordinate of each tableau row
	tableau []float64
	entered []float64 // the row of the violated constraint
	duals   []Dual
	sum     []float64
	queue   []int
	prices  []float64

	// Pivots and Looks, at a column for its price, count the work done.
	Pivots, Looks int
}

// column is a quantity that is at a bound and may move away from it by up to room.
type column struct {
	index      int     // a coordinate, or ^k for the slack of cut k
	sign, room float64 // sign is the way in which a coordinate moves, and 0 for a slack
}

// Dual is the multiplier of a cut.
type Dual struct {
	Cut    int
	Weight float64
}

// Reset starts a problem on a finite box, which the solver reads but does not copy.
func (s *Solver) Reset(lo, hi []float64) {
	d := len(lo)
	s.lo, s.hi = lo, hi
	s.reach, s.x, s.cost = resize(s.reach, d), resize(s.x, d), resize(s.cost, d)
	s.entered, s.sum, s.columns = resize(s.entered, d), resize(s.sum, d+1), resize(s.columns, d)
	for i := range lo {
		s.reach[i] = max(-lo[i], hi[i])
	}
	s.scaled = resize(s.scaled, (d+1)*s.stride)
	s.Truncate(0)
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Cut adds the half-space where a form is at least 0.
func (s *Solver) Cut(form []float64) {
	size, spread := math.Abs(form[0])+0x1p-1000, 0.0 // A large multiplier would magnify an underflow.
	for i, a := range form[1:] {
		size += math.Abs(a) * s.reach[i]
		spread += math.Abs(a) * (s.hi[i] - s.lo[i])
	}
	s.cuts = append(s.cuts, form...)
	s.size, s.weight = append(s.size, size), append(s.weight, 1/(spread+0x1p-20*size+Underflow))
	k := len(s.size) - 1
	if k == s.stride {
		s.stride, k = max(2*s.stride, 32), 0
		s.scaled, s.margins = resize(s.scaled, len(form)*s.stride), resize(s.margins, s.stride)
	}
	for ; k < len(s.size); k++ {
		for i, a := range s.Form(k) {
			s.scaled[i*s.stride+k] = a * s.weight[k]
		}
	}
}

// Cuts returns the number of cuts.
func (s *Solver) Cuts() int { return len(s.size) }

// Form returns a view of cut k.
func (s *Solver) Form(k int) []float64 { n := len(s.lo) + 1; return s.cuts[k*n : (k+1)*n] }

// Truncate keeps the first n cuts.
func (s *Solver) Truncate(n int) {
	s.cuts, s.size, s.weight = s.cuts[:n*(len(s.lo)+1)], s.size[:n], s.weight[:n]
}

// Point returns a view of where the last call to Maximize ended. It is only a hint.
func (s *Solver) Point() []float64 { return s.x }

// Duals returns a view of the multipliers behind the last bound.
func (s *Solver) Duals() []Dual { return s.duals }

// Maximize returns a number that the form provably never exceeds, which is −∞ only if the set is
// provably empty. It stops early once the bound falls below enough.
func (s *Solver) Maximize(form []float64, enough float64) float64 {
	value := s.start(form)
	for range 50 + 10*min(len(s.lo), len(s.size)) + len(s.size) {
		if value < enough {
			break
		}
		leaving, violation := s.mostViolated()
		if violation == 0 {
			break
		}
		change, feasible := s.repair(leaving, violation)
		if !feasible {
			if s.provesEmpty(leaving) {
				return math.Inf(-1)
			}
			break
		}
		value += change
	}
	s.readDuals(s.cost)
	return s.certify(form)
}

// MaximizeOnBox is Maximize without the cuts.
func (s *Solver) MaximizeOnBox(form []float64) float64 {
	s.duals = s.duals[:0]
	return s.certify(form)
}

func (s *Solver) start(form []float64) float64 {
	value := form[0]
	for i, c := range form[1:] {
		x, sign := s.lo[i], 1.0
		if c > 0 {
			x, sign = s.hi[i], -1
		}
		s.x[i], s.cost[i], s.columns[i] = x, c*sign, column{i, sign, s.hi[i] - s.lo[i]}
		value += c * x
	}
	s.basic, s.tableau = s.basic[:0], s.tableau[:0]
	return value
}

// mostViolated returns a tableau row, or ^k for cut k, and sets s.entered to the rate at which
// each column repairs it.
func (s *Solver) mostViolated() (which int, violation float64) {
	const tolerance = 1e-11
	x, worst := s.x, tolerance
	d := len(x)
	if cuts := len(s.size); cuts > 0 {
		product := kernel.Product[float64]{
			M: 1, N: kernel.Padded[float64](cuts), K: d, A: x, AStep: 1,
			B: s.scaled[s.stride:], BRow: s.stride, C: s.margins, Start: s.scaled,
		}
		product.Run()
		for k, margin := range s.margins[:cuts] {
			if -margin > worst {
				worst, which = -margin, ^k
			}
		}
		if which < 0 {
			violation = worst / s.weight[^which]
		}
	}
	for r, i := range s.basic {
		v := s.lo[i] - x[i]
		if above := x[i] - s.hi[i]; above > v {
			v = above
		}
		if width := s.hi[i] - s.lo[i]; v > worst*width {
			worst, which, violation = v/width, r, v
		}
	}
	entered := s.entered[:d]
	switch {
	case violation == 0:
	case which < 0:
		a := s.Form(^which)[1:]
		for j, c := range s.columns[:d] {
			entered[j] = 0
			if c.index >= 0 {
				entered[j] = a[c.index] * c.sign
			}
		}
		for r, i := range s.basic {
			for j, t := range s.tableau[r*d:][:d] {
				entered[j] += a[i] * t
			}
		}
	default:
		sign := s.wayBack(s.basic[which])
		for j, t := range s.tableau[which*d:][:d] {
			entered[j] = sign * t
		}
	}
	return which, violation
}

// wayBack is the direction from a coordinate that has left its range into that range.
func (s *Solver) wayBack(i int) float64 {
	if s.x[i] < s.lo[i] {
		return 1
	}
	return -1
}

// repair moves the cheapest columns until the violation is gone. A column that runs out of room
// turns round, and the last one is exchanged for the violated constraint.
func (s *Solver) repair(leaving int, violation float64) (change float64, feasible bool) {
	d := len(s.x)
	entered, cost, columns := s.entered[:d], s.cost[:d], s.columns[:d]
	replacement := column{leaving, 0, math.Inf(1)}
	if leaving >= 0 {
		i := s.basic[leaving]
		replacement = column{i, s.wayBack(i), s.hi[i] - s.lo[i]}
	}
	noise := 1e-12 * violation // A column whose room just suffices must not look too short.
	// A category turns a column for each of its levels, and to look through all for each would cost their square.
	const turnsBeforeSorting = 16
	var queue []int
	for turned := 0; ; turned++ {
		if turned >= turnsBeforeSorting && len(queue) == 0 {
			queue = s.byPrice(violation)
		}
		var q int
		if len(queue) > 0 {
			q, queue = queue[0], queue[1:]
		} else {
			q = s.cheapest(violation)
		}
		if q < 0 {
			return change, false
		}
		rate, price := entered[q], cost[q]
		step := violation / rate
		turns := violation-noise > rate*columns[q].room
		if turns {
			step = columns[q].room
		}
		if c := columns[q]; c.index >= 0 {
			s.x[c.index] += c.sign * step
		}
		for r, i := range s.basic {
			s.x[i] += s.tableau[r*d+q] * step
		}
		change += price * step
		if !turns {
			s.pivot(leaving, q, replacement)
			return change, true
		}
		violation -= rate * step
		entered[q], cost[q], columns[q].sign = -rate, -price, -columns[q].sign
		for r := range s.basic {
			s.tableau[r*d+q] *= -1
		}
	}
}

// cheapest returns the column that repairs a violation at the least cost, or −1.
func (s *Solver) cheapest(violation float64) int {
	d := len(s.x)
	cost, columns := s.cost[:d], s.columns[:d]
	q, rate, price := -1, 0.0, -1.0
	for j, a := range s.entered[:d] {
		if a > 0 && cost[j]*rate > price*a && columns[j].room > 0 && s.isSafePivot(j, violation) {
			q, rate, price = j, a, cost[j]
		}
	}
	s.Looks += d
	return q
}

// byPrice returns a view of the columns that repair a violation, the cheapest first.
func (s *Solver) byPrice(violation float64) []int {
	s.queue = s.queue[:0]
	s.prices = resize(s.prices, len(s.x))
	for j, a := range s.entered[:len(s.x)] {
		if a > 0 && s.columns[j].room > 0 && s.isSafePivot(j, violation) {
			s.queue = append(s.queue, j)
			s.prices[j] = -s.cost[j] / a
		}
	}
	slices.SortFunc(s.queue, func(i, j int) int { return cmp.Compare(s.prices[i], s.prices[j]) })
	s.Looks += len(s.x)
	return s.queue
}

// isSafePivot refuses a rate that is only rounding noise: a slack would have to cross the box
// many times over.
func (s *Solver) isSafePivot(j int, violation float64) bool {
	k := s.columns[j].index
	return k >= 0 || s.entered[j] > 1e-6*violation*s.weight[^k]
}

func (s *Solver) pivot(leaving, q int, replacement column) {
	s.Pivots++
	d := len(s.x)
	if leaving >= 0 {
		last := len(s.basic) - 1
		copy(s.tableau[leaving*d:][:d], s.tableau[last*d:])
		s.basic[leaving] = s.basic[last]
		s.basic, s.tableau = s.basic[:last], s.tableau[:last*d]
	}
	entered := s.entered[:d]
	inverse := 1 / entered[q]
	eliminate := func(row []float64) {
		f := row[q] * inverse
		for j, a := range entered {
			row[j] -= f * a
		}
		row[q] = f
	}
	for r := range s.basic {
		eliminate(s.tableau[r*d:][:d])
	}
	eliminate(s.cost[:d])
	if c := s.columns[q]; c.index >= 0 {
		f, at := c.sign*inverse, len(s.tableau)
		s.basic, s.tableau = append(s.basic, c.index), slices.Grow(s.tableau, d)[:at+d]
		row := s.tableau[at:][:d]
		for j, a := range entered {
			row[j] = -f * a
		}
		row[q] = f
	}
	s.columns[q] = replacement
}

func (s *Solver) readDuals(rates []float64) {
	s.duals = s.duals[:0]
	for j, c := range s.columns {
		if c.index < 0 && rates[j] < 0 {
			s.duals = append(s.duals, Dual{^c.index, -rates[j]})
		}
	}
}

// provesEmpty checks the ray of a constraint that nothing repairs: a sum of cuts that is negative
// on the whole box.
func (s *Solver) provesEmpty(leaving int) bool {
	s.readDuals(s.entered)
	if leaving < 0 {
		s.duals = append(s.duals, Dual{^leaving, 1})
	}
	clear(s.sum)
	return s.certify(s.sum) < 0
}

const (
	// Roundoff is twice the unit roundoff. A sum of n products errs by less than n·Roundoff times
	// the sum of their absolute values, in any order, fused or not. The factor of two pays for the
	// rounding of that bound itself.
	Roundoff = 0x1p-52
	// Underflow covers 2⁴⁰ products that underflow, by 2⁻¹⁰⁷⁵ each, and then multiply a number of
	// size up to MaxSize.
	Underflow = 0x1p-600
	// MaxSize is the largest size of a coordinate for which bounds hold.
	MaxSize = 0x1p400
)

// certify bounds form + Σ weight·cut on the box. For any weights ≥ 0 that bounds the form where
// the cuts hold, so soundness rests on this function alone.
func (s *Solver) certify(form []float64) float64 {
	d := len(s.lo)
	lo, hi, reach := s.lo[:d], s.hi[:d], s.reach[:d]
	size := math.Abs(form[0])
	for i, c := range form[1:][:d] {
		size += math.Abs(c) * reach[i]
	}
	if len(s.duals) > 0 {
		sum := s.sum[:d+1]
		copy(sum, form)
		for _, dual := range s.duals {
			size += dual.Weight * s.size[dual.Cut]
			for i, a := range s.cuts[dual.Cut*(d+1):][:d+1] {
				sum[i] += dual.Weight * a
			}
		}
		form = sum
	}
	bound := form[0]
	for i, c := range form[1:][:d] {
		bound += c * [2]float64{hi[i], lo[i]}[math.Float64bits(c)>>63]
	}
	bound += float64(d+len(s.duals)+4)*Roundoff*size + Underflow
	if math.IsNaN(bound) || size > math.MaxFloat64/2 {
		return math.Inf(1)
	}
	return bound
}
