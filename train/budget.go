package train

// This file chooses an architecture for a budget of flash or of error.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/format/emit"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

// Sized is an architecture that was tried for a budget.
type Sized struct {
	// Name describes it, as in "linear", "12-12" or "ramps, 4 × 64-64".
	Name string
	// Bytes is the most that it can take, and Error the [Score.Headline] of its held-out rows.
	Bytes  int
	Error  float64
	Chosen bool
}

// family is a kind of architecture, which comes in sizes from 1 up.
type family int

const (
	linear family = iota
	oneLayer
	twoLayers
	narrowRecipe // one network with ramps
	wholeRecipe  // several of the usual width
)

// design is one architecture.
type design struct {
	family
	size int
}

func (f family) largest() int {
	return [...]int{1, usualWidth, usualWidth, usualWidth, usualMembers}[f]
}

func (d design) String() string {
	width := strconv.Itoa(d.size)
	return [...]string{
		"linear", width, width + "-" + width, "ramps, " + width + "-" + width,
		fmt.Sprintf("ramps, %d × %d-%[2]d", d.size, usualWidth),
	}[d.family]
}

func (d design) applyTo(o *Options) {
	switch d.family {
	case linear:
		o.Linear, o.Activations = true, nil
	case oneLayer:
		o.Hidden = []int{d.size}
	case twoLayers:
		o.Hidden = []int{d.size, d.size}
	case narrowRecipe:
		o.recipeWidth, o.Ensemble = d.size, 1
	case wholeRecipe:
		o.Ensemble = d.size
	}
}

// tried is a design and its score.
type tried struct {
	design
	bytes   int
	*Result // of its trial
}

// merit is less for a better score. In a log without times the shuffled rows have half the say, as in a trial.
func (t *tried) merit() float64 {
	if t.Shuffled != nil && t.SplitBy == "" {
		return math.Sqrt(errorOf(t.HeldOut) * errorOf(t.Shuffled))
	}
	return errorOf(t.HeldOut)
}

// errorOf counts several targets alike, whatever their units.
func errorOf(s *Score) float64 {
	if len(s.Outputs) < 2 {
		return s.Headline()
	}
	sum := 0.0
	for _, out := range s.Outputs {
		if !math.IsNaN(out.R2) {
			sum += 1 - out.R2
		}
	}
	return sum
}

// budget is the search.
type budget struct {
	Options
	table *table.Table
	plans map[family]*plan // by which designs are measured
	tried []*tried
}

func (o *Options) hasBudget() bool { return o.Flash != 0 || o.MaxError != 0 }

func (o *Options) checkBudget() error {
	fixesShape := len(o.Hidden) > 0 || o.Linear || o.From != nil || o.Ensemble > 0 || len(o.Activations) > 1 ||
		o.Optimizer == LeastSquares || o.Optimizer.isClassic()
	return cmp.Or(
		within("Options.Flash", &o.Flash, 0, math.MaxInt32), within("Options.MaxError", &o.MaxError, 0, math.MaxFloat64),
		refuse(o.Fixed != 0 && o.Fixed != 8 && o.Fixed != 16, "Options.Fixed is 8 or 16 bits"),
		refuse(o.hasBudget() && o.Task == Autoencode, "an autoencoder takes no Options.Flash or Options.MaxError"),
		refuse(o.hasBudget() && fixesShape, "Options.Flash and Options.MaxError choose the architecture, so Options.Hidden, "+
			"Options.Linear, Options.From, Options.Ensemble, a list in Options.Activations and the optimisers of one layer do not apply"),
	)
}

func (o *Options) sizeOf(model *plica.Model) (int, error) {
	if o.Fixed != 0 {
		return fixed.Flash(model, o.Fixed)
	}
	return emit.FootprintOf(model).Flash, nil
}

func fitToBudget(ctx context.Context, t *table.Table, o Options) (*Result, error) {
	b := &budget{Options: o, table: t, plans: map[family]*plan{}}
	if err := b.plan(ctx); err != nil {
		return nil, err
	}
	least, err := b.measure(design{linear, 1})
	if err != nil {
		return nil, err
	}
	if b.Flash > 0 && least > b.Flash {
		return nil, errorf(t, "even a linear model of these columns takes %d bytes, which is more than Options.Flash=%d", least, b.Flash)
	}
	err = b.try(ctx, design{linear, 1})
	if err == nil && b.MaxError > 0 {
		err = b.seekSmallest(ctx, least)
	} else if err == nil {
		err = b.seekBest(ctx)
	}
	if err != nil && (ctx.Err() == nil || len(b.tried) == 0) {
		return nil, err
	}
	return b.finish(ctx)
}

func (b *budget) optionsFor(d design) Options {
	o := b.Options
	o.chosenFor = &b.Options
	o.Flash, o.MaxError = 0, 0
	d.applyTo(&o)
	return o
}

// plan lays the columns out for each family that the optimiser suits.
func (b *budget) plan(ctx context.Context) error {
	for f := linear; f <= wholeRecipe; f++ {
		o := b.optionsFor(design{f, f.largest()})
		if f >= narrowRecipe && o.Optimizer != "" && !o.Optimizer.takesBatches() {
			break
		}
		p, err := newPlan(ctx, b.table, &o)
		if err != nil {
			return err
		}
		folds, err := p.folds()
		if err != nil {
			return err
		}
		if len(folds) == 0 || !p.scores() {
			return errorf(b.table, "Options.Flash and Options.MaxError compare models on held-out rows, so they need %d rows, "+
				"and Options.Holdout above 0 or Options.Validation", fewestToHoldOut)
		}
		if err := p.layOutFeatures(ctx, p.neverHeld(folds)); err != nil {
			return err
		}
		b.plans[f] = p
	}
	return nil
}

// measure returns the most bytes that a design can take.
func (b *budget) measure(d design) (int, error) {
	p := b.plans[d.family]
	d.applyTo(p.Options)
	if err := p.checkSize(); err != nil {
		return 0, err
	}
	model, err := p.sampleModel()
	if err != nil {
		return 0, err
	}
	return b.sizeOf(model)
}

// tryWithin tries the largest design of each family that takes at most so many bytes.
func (b *budget) tryWithin(ctx context.Context, bytes int, families ...family) error {
	for _, f := range families {
		if b.plans[f] == nil {
			continue
		}
		least := max(len(b.plans[f].shapedGroups()), [...]int{1, 1, 2, 4, 2}[f]) // Below these, another family does better.
		if f == wholeRecipe {
			least = 2
		}
		fitting := sort.Search(f.largest()-least+1, func(i int) bool {
			size, err := b.measure(design{f, least + i})
			return err != nil || size > bytes
		})
		if fitting == 0 {
			continue
		}
		if err := b.try(ctx, design{f, least + fitting - 1}); err != nil {
			return err
		}
	}
	return nil
}

func (b *budget) try(ctx context.Context, d design) error {
	if slices.ContainsFunc(b.tried, func(t *tried) bool { return t.design == d }) {
		return nil
	}
	bytes, err := b.measure(d)
	if err != nil {
		return err
	}
	r, err := fitOne(ctx, b.table, b.optionsFor(d).aside(fmt.Sprintf("trying %v, %d bytes", d, bytes)))
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	b.tried = append(b.tried, &tried{d, bytes, r})
	return nil
}

var networkFamilies = []family{oneLayer, twoLayers, narrowRecipe, wholeRecipe}

// seekBest fills the flash in each way, and then shrinks the best, since a smaller model may overfit less.
func (b *budget) seekBest(ctx context.Context) error {
	const halvings = 3
	if err := b.tryWithin(ctx, b.Flash, networkFamilies...); err != nil {
		return err
	}
	best := b.ranked()[0]
	for k := 1; k <= halvings; k++ {
		if err := b.tryWithin(ctx, best.bytes>>k, max(best.family, oneLayer)); err != nil {
			return err
		}
	}
	return nil
}

// seekSmallest grows the models until one meets the error, and then closes in on it from below.
func (b *budget) seekSmallest(ctx context.Context, bytes int) error {
	const growth, bisections = 4, 3
	most := cmp.Or(b.Flash, math.MaxInt32)
	below := bytes
	for !b.meets(b.ranked()[0]) && bytes < most {
		below, bytes = bytes, min(bytes, most/growth+1)*growth
		bytes = min(bytes, most)
		if err := b.tryWithin(ctx, bytes, networkFamilies...); err != nil {
			return err
		}
	}
	for k := 0; k < bisections && b.meets(b.ranked()[0]); k++ {
		best := b.ranked()[0]
		middle := int(math.Sqrt(float64(below) * float64(best.bytes)))
		if err := b.tryWithin(ctx, middle, best.family); err != nil {
			return err
		}
		if b.ranked()[0] == best {
			below = middle
		}
	}
	return nil
}

func (b *budget) meets(t *tried) bool { return b.MaxError > 0 && t.HeldOut.Headline() <= b.MaxError }

// ranked puts those that meet the error first, from the smallest, and then the others, from the best.
func (b *budget) ranked() []*tried {
	return slices.SortedStableFunc(slices.Values(b.tried), func(s, t *tried) int {
		switch {
		case b.meets(s) != b.meets(t):
			return count(b.meets(t)) - count(b.meets(s))
		case b.meets(s):
			return s.bytes - t.bytes
		}
		return cmp.Compare(s.merit(), t.merit())
	})
}

// finish trains the winner on all rows. Should its weights take more room than those of its sample, the next one follows.
func (b *budget) finish(ctx context.Context) (*Result, error) {
	for _, t := range b.ranked() {
		if b.MaxError > 0 && !b.meets(t) && ctx.Err() == nil {
			return nil, errorf(b.table, "no model meets Options.MaxError=%v: the best, %v in %d bytes, has a held-out error of %.4g",
				b.MaxError, t.design, t.bytes, t.HeldOut.Headline())
		}
		r, err := b.fitWinner(ctx, t)
		if err != nil {
			return nil, err
		}
		r.Bytes, err = b.sizeOf(r.Model)
		if err != nil || b.Flash == 0 || r.Bytes <= b.Flash {
			r.Sizes = b.sizes(t)
			return r, err
		}
	}
	return nil, option.Errorf("no model fits in Options.Flash=%d", b.Flash)
}

// fitWinner falls back on the network of the trial if time runs out.
func (b *budget) fitWinner(ctx context.Context, t *tried) (*Result, error) {
	r, err := fitOne(ctx, b.table, b.optionsFor(t.design))
	if ctx.Err() != nil && (err != nil || r.Stop == Interrupted) {
		t.Stop = Interrupted
		return t.Result, nil
	}
	return r, err
}

func (b *budget) sizes(chosen *tried) (sizes []Sized) {
	for _, t := range b.tried {
		sizes = append(sizes, Sized{Name: t.String(), Bytes: t.bytes, Error: t.HeldOut.Headline(), Chosen: t == chosen})
	}
	slices.SortStableFunc(sizes, func(s, t Sized) int { return s.Bytes - t.Bytes })
	return sizes
}
