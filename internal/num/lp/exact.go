package lp

import (
	"context"
	"math/big"
	"slices"
)

// Constraint says that an affine form is at least 0, or above 0 if it is strict.
type Constraint struct {
	Form   []*big.Rat
	Strict bool
}

// Program is a polyhedron in rational numbers. Its coordinates are free.
type Program struct {
	Dimension   int
	Constraints []Constraint
}

// Inside returns a point that meets every constraint, or nil if there is none. Among such points
// it makes the least of the strict forms as large as it can, up to 1.
func (p Program) Inside(ctx context.Context) ([]*big.Rat, error) {
	if !slices.ContainsFunc(p.Constraints, func(c Constraint) bool { return c.Strict }) {
		point, _, err := p.feasible(ctx)
		return point, err
	}
	margin := p.Dimension + 1
	lifted := Program{Dimension: margin}
	for _, c := range p.Constraints {
		form := append(slices.Clone(c.Form), new(big.Rat))
		if c.Strict {
			form[margin].SetInt64(-1)
		}
		lifted.Constraints = append(lifted.Constraints, Constraint{Form: form})
	}
	limit, objective := ZeroForm(margin), ZeroForm(margin)
	limit[0].SetInt64(1)
	limit[margin].SetInt64(-1)
	objective[margin].SetInt64(1)
	lifted.Constraints = append(lifted.Constraints, Constraint{Form: limit})
	best, err := lifted.Maximize(ctx, objective)
	if err != nil || best == nil || best.Value.Sign() <= 0 {
		return nil, err
	}
	return best.Point[:p.Dimension], nil
}

// ZeroForm returns the form that is 0 in the given number of coordinates.
func ZeroForm(dimension int) []*big.Rat {
	form := make([]*big.Rat, dimension+1)
	for i := range form {
		form[i] = new(big.Rat)
	}
	return form
}

// Apply returns a form's value at a point.
func Apply(form, point []*big.Rat) *big.Rat {
	sum, term := new(big.Rat).Set(form[0]), new(big.Rat)
	for i, x := range point {
		sum.Add(sum, term.Mul(form[i+1], x))
	}
	return sum
}

// Optimum is the greatest value of a form, and a point that has it.
type Optimum struct {
	Value     *big.Rat
	Point     []*big.Rat
	Unbounded bool // there is no greatest value, and Point is just some point
}

// Maximize reads every constraint as weak, and returns nil if no point meets them.
func (p Program) Maximize(ctx context.Context, form []*big.Rat) (*Optimum, error) {
	d, err := p.dictionary(ctx, form)
	if err != nil {
		return nil, err
	}
	if blocked, err := d.makeFeasible(ctx); err != nil || blocked >= 0 {
		return nil, err
	}
	bounded, err := d.improve(ctx)
	if err != nil {
		return nil, err
	}
	point := d.point()
	return &Optimum{Apply(form, point), point, !bounded}, nil
}

// feasible reads every constraint as weak. It returns a point, or else weights ≥ 0 under which
// the constraints add up to a negative constant.
func (p Program) feasible(ctx context.Context) (point, weights []*big.Rat, err error) {
	d, err := p.dictionary(ctx, ZeroForm(p.Dimension))
	if err != nil {
		return nil, nil, err
	}
	blocked, err := d.makeFeasible(ctx)
	if err != nil {
		return nil, nil, err
	}
	if blocked < 0 {
		return d.point(), nil, nil
	}
	weights = ZeroForm(len(p.Constraints))[1:]
	weigh := func(variable int, w *big.Int) {
		k := variable - d.free
		weights[k].SetInt(new(big.Int).Mul(new(big.Int).Abs(w), d.scales[k]))
	}
	weigh(d.basic[blocked], d.denominator)
	for j, variable := range d.nonbasic {
		if variable >= d.free {
			weigh(variable, &d.rows[blocked][j+1])
		}
	}
	return nil, weights, nil
}

// dictionary gives each basic variable as a form in the nonbasic ones, over one denominator, so
// that a pivot divides exactly and needs no greatest common divisor. The coordinates are the
// variables below free, and the constraints' slacks follow. The last row is the objective.
type dictionary struct {
	rows            [][]big.Int
	denominator     *big.Int
	basic, nonbasic []int
	free            int
	scales          []*big.Int // what made each constraint whole
}

// Whole returns a list of rationals times their least common denominator, and that denominator.
func Whole(values []*big.Rat) ([]big.Int, *big.Int) {
	scale, part := big.NewInt(1), new(big.Int)
	for _, v := range values {
		if !v.IsInt() {
			scale.Mul(scale, part.Quo(v.Denom(), part.GCD(nil, nil, scale, v.Denom())))
		}
	}
	whole := make([]big.Int, len(values))
	for i, v := range values {
		whole[i].Mul(v.Num(), part.Quo(scale, v.Denom()))
	}
	return whole, scale
}

func (p Program) dictionary(ctx context.Context, objective []*big.Rat) (*dictionary, error) {
	d := &dictionary{denominator: big.NewInt(1), free: p.Dimension}
	for k, c := range p.Constraints {
		row, scale := Whole(c.Form)
		d.rows, d.scales, d.basic = append(d.rows, row), append(d.scales, scale), append(d.basic, d.free+k)
	}
	row, _ := Whole(objective)
	d.rows = append(d.rows, row)
	for j := range d.free {
		d.nonbasic = append(d.nonbasic, j)
	}
	// A coordinate becomes basic and stays so. One that cannot is in no constraint.
	for j := range d.free {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for r, variable := range d.basic {
			if variable >= d.free && d.rows[r][j+1].Sign() != 0 {
				d.pivot(r, j)
				break
			}
		}
	}
	return d, nil
}

func (d *dictionary) pivot(r, column int) {
	row, q := d.rows[r], column+1
	pivot := new(big.Int).Set(&row[q])
	negative := pivot.Sign() < 0
	var left, right big.Int
	for i, other := range d.rows {
		for j := range other {
			if i != r && j != q {
				left.Sub(left.Mul(&other[j], pivot), right.Mul(&other[q], &row[j]))
				other[j].Quo(&left, d.denominator)
			}
		}
	}
	for j := range row {
		row[j].Neg(&row[j])
	}
	row[q].Set(d.denominator)
	if negative {
		for _, other := range d.rows {
			for j := range other {
				other[j].Neg(&other[j])
			}
		}
	}
	d.denominator = pivot.Abs(pivot)
	d.basic[r], d.nonbasic[column] = d.nonbasic[column], d.basic[r]
}

// makeFeasible is the dual method with no objective. It returns −1, or a row that nothing can
// raise to 0. Here and in improve, the least variable wins a tie, which rules out cycling.
func (d *dictionary) makeFeasible(ctx context.Context) (blocked int, err error) {
	for ctx.Err() == nil {
		r := least(d.basic, func(r int) bool { return d.basic[r] >= d.free && d.rows[r][0].Sign() < 0 })
		if r < 0 {
			return -1, nil
		}
		j := least(d.nonbasic, func(j int) bool { return d.rows[r][j+1].Sign() > 0 })
		if j < 0 {
			return r, nil
		}
		d.pivot(r, j)
	}
	return 0, ctx.Err()
}

// improve is the primal method.
func (d *dictionary) improve(ctx context.Context) (bounded bool, err error) {
	objective := d.rows[len(d.basic)]
	if least(d.nonbasic, func(j int) bool { return d.nonbasic[j] < d.free && objective[j+1].Sign() != 0 }) >= 0 {
		return false, nil
	}
	var left, right big.Int
	for ctx.Err() == nil {
		j := least(d.nonbasic, func(j int) bool { return objective[j+1].Sign() > 0 })
		if j < 0 {
			return true, nil
		}
		best := -1
		for r, variable := range d.basic {
			if variable < d.free || d.rows[r][j+1].Sign() >= 0 {
				continue
			}
			if best >= 0 {
				order := left.Mul(&d.rows[r][0], &d.rows[best][j+1]).Cmp(right.Mul(&d.rows[best][0], &d.rows[r][j+1]))
				if order < 0 || order == 0 && variable > d.basic[best] {
					continue
				}
			}
			best = r
		}
		if best < 0 {
			return false, nil
		}
		d.pivot(best, j)
	}
	return false, ctx.Err()
}

// least returns the place of the least variable among the places that qualify, or −1.
func least(variables []int, qualifies func(place int) bool) int {
	best := -1
	for place, variable := range variables {
		if (best < 0 || variable < variables[best]) && qualifies(place) {
			best = place
		}
	}
	return best
}

func (d *dictionary) point() []*big.Rat {
	point := ZeroForm(d.free)[1:]
	for r, variable := range d.basic {
		if variable < d.free {
			point[variable].SetFrac(&d.rows[r][0], d.denominator)
		}
	}
	return point
}
