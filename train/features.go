package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/learn"
	"github.com/plica-nn/plica/table"
)

// features says how the trainer reads a model's inputs. Its rows have the categories, the numbers, and
// then the rank of each number that has knots.
type features struct {
	graph      *graph.Graph // of a model that has the plan's columns
	numbers    []number
	categories []category
	ramps      []learn.Ramp // of the ranks, in order, each centred and of height 1
}

// number is a numeric column, in the units in which the network gets it.
type number struct {
	column, input int // among the model's columns, and among its network's inputs
	constant      bool
	limit         float64 // Outliers are held within ±limit.

	// The rank counts the knots that the number has passed, and rises evenly between them.
	knots          []float64
	centre, spread float64 // of the rank
}

// category is a categorical column, or the flag of a number, which has one level. The trainer
// gives it one more, the last, for rows that have none of them.
type category struct {
	column, input, levels int
	shares                []float64 // of the rows at each level, or nil if the model knows what none means
	embedded              bool
}

// width is the number of features that the trainer's first layer reads of the category.
func (c category) width() int {
	if c.embedded {
		return learn.EmbeddingWidth
	}
	return c.levels + 1
}

// gains damps the rare levels, which would otherwise learn their few rows by heart.
func (c category) gains() []float64 {
	const common = 0.05
	gains := make([]float64, len(c.shares))
	for level, share := range c.shares {
		gains[level] = min(1, math.Sqrt(share/common))
	}
	return gains
}

func (n *number) rank(x float64) float64 {
	k, _ := slices.BinarySearch(n.knots, x)
	k = min(max(k, 1), len(n.knots)-1)
	return float64(k-1) + min(max((x-n.knots[k-1])/(n.knots[k]-n.knots[k-1]), 0), 1)
}

func (f *features) embeds() bool {
	return slices.ContainsFunc(f.categories, func(c category) bool { return c.embedded })
}

// allNumbers counts the ranks too.
func (f *features) allNumbers() int {
	n := len(f.numbers)
	for _, number := range f.numbers {
		n += count(number.knots != nil)
	}
	return n
}

// featureCount is the number of features that the trainer's first layer reads.
func (f *features) featureCount() int {
	n := f.allNumbers() + len(f.ramps)
	for _, c := range f.categories {
		n += c.width()
	}
	return n
}

// layOutFeatures looks at the targets of the given rows alone.
func (p *plan) layOutFeatures(ctx context.Context, neverHeld []int32) error {
	const mostOneHot = 64
	blank, err := p.blankModel()
	if err != nil {
		return err
	}
	p.features = features{graph: graph.Of(blank)}
	for i, c := range p.graph.Columns {
		if c.Levels != nil {
			added := category{column: i, input: c.First, levels: len(c.Levels)}
			if p.From == nil {
				source, _ := p.table.Column(c.Name)
				added.shares = sharesAmong(source.Categories(), c.Levels, p.rows)
				added.embedded = len(c.Levels) > mostOneHot && p.Optimizer.takesBatches()
			}
			p.categories = append(p.categories, added)
			continue
		}
		in := p.schema.Inputs[i]
		isConstant := p.From == nil && in.Min == in.Max
		p.numbers = append(p.numbers, number{column: i, input: c.First, constant: isConstant, limit: math.Inf(1)})
		if c.Flagged {
			p.categories = append(p.categories, category{column: i, input: c.First + 1, levels: 1})
		}
	}
	if !p.shapesInputs() {
		return nil
	}
	sample, told := p.sample(p.rows), p.sample(neverHeld)
	targets := p.knotTargets(told)
	for i := 0; i < len(p.numbers) && ctx.Err() == nil; i++ {
		if !p.readsPlainly(p.numbers[i].column) {
			p.shapeNumber(&p.numbers[i], sample, told, targets)
		}
	}
	return ctx.Err()
}

// sharesAmong is [levelShares] for some of a column's levels, where the others count as missing.
func sharesAmong(c *table.Column, levels []string, rows []int32) []float64 {
	all, shares := levelShares(c, rows), make([]float64, len(levels)+1)
	for own, level := range append(c.Recode(levels), -1) {
		shares[levelIndex(float64(level), len(levels))] += all[own]
	}
	return shares
}

// shapesInputs is whether the model gets a first layer that holds outliers in and has ramps.
func (p *plan) shapesInputs() bool { return p.usesRecipe() && !p.Unscaled }

// knotTargets returns the targets of the rows, or for classes whether each row has one, with variances that sum to 1.
func (p *plan) knotTargets(rows []int32) [][]float64 {
	const most = 16
	truths, _ := truthsOf(p.table, p.targets, p.schema.Classes) // The plan has read them.
	targets, variance := make([][]float64, min(most, p.outputs())), 0.0
	for i := range targets {
		for _, row := range rows {
			if p.Task == Classify {
				targets[i] = append(targets[i], float64(count(int(truths[0].at(row)) == i)))
			} else {
				targets[i] = append(targets[i], p.encodeTarget(i, truths[i].at(row)))
			}
		}
		_, deviation := meanAndDeviation(targets[i])
		variance += deviation * deviation
	}
	for _, target := range targets {
		for r := range target {
			target[r] /= cmp.Or(math.Sqrt(variance), 1)
		}
	}
	return targets
}

// shapeNumber holds a number's outliers in, and gives it a ramp between each two neighbouring knots.
// With ramps a network finds a column's fine detail much sooner. The targets are those of the rows in told.
func (p *plan) shapeNumber(n *number, sample, told []int32, targets [][]float64) {
	const outlier = 3
	in := p.schema.Inputs[n.column]
	if max(-p.graph.EncodeNumber(n.column, in.Min), p.graph.EncodeNumber(n.column, in.Max)) > outlier {
		n.limit = outlier
	}
	quantiles, jumps := knotCounts(len(p.numbers))
	if quantiles == 0 {
		return
	}
	sorted := p.observations(n, sample)
	if len(sorted) == 0 {
		return
	}
	knots := append(quantileKnots(sorted, quantiles), jumpKnots(p.observations(n, told), targets, jumps)...)
	slices.Sort(knots)
	// The outer ramps reach the ends of the box, which rows outside the sample may have set.
	knots[0], knots[len(knots)-1] = p.graph.EncodeNumber(n.column, in.Min), p.graph.EncodeNumber(n.column, in.Max)
	if knots = spacedKnots(knots); len(knots) <= 2 {
		return
	}
	at := p.allNumbers()
	n.knots = knots
	ranks := make([]float64, len(sorted))
	for i, o := range sorted {
		ranks[i] = n.rank(o.value)
	}
	n.centre, n.spread = meanAndDeviation(ranks)
	n.spread = max(n.spread, 0.5)
	for k := range len(knots) - 1 {
		from, mean := float64(k), 0.0
		for _, rank := range ranks {
			mean += min(max(rank-from, 0), 1) / float64(len(ranks))
		}
		p.ramps = append(p.ramps, learn.Ramp{
			Number: at, From: (from - n.centre) / n.spread, To: (from + 1 - n.centre) / n.spread,
			Low: -mean, High: 1 - mean,
		})
	}
}

// observations returns a number's values in the rows that have one, in rising order.
func (p *plan) observations(n *number, rows []int32) []observation {
	c, _ := p.table.Column(p.graph.Columns[n.column].Name)
	var sorted []observation
	for r, row := range rows {
		if v := c.Values[row]; !math.IsNaN(v) {
			sorted = append(sorted, observation{p.graph.EncodeNumber(n.column, v), r})
		}
	}
	slices.SortFunc(sorted, func(a, b observation) int { return cmp.Or(cmp.Compare(a.value, b.value), a.row-b.row) })
	return sorted
}

func meanAndDeviation(values []float64) (mean, deviation float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		deviation += (v - mean) * (v - mean) / float64(len(values))
	}
	return mean, math.Sqrt(deviation)
}
