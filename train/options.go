package train

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

// Options says what to fit and how. Only Targets is needed: each zero field is chosen to suit the table.
type Options struct {
	Targets []string
	Task    Task
	// Ignore names columns to leave out. Include names id-like and date columns to use even so.
	Ignore, Include []string
	// Weight names a column of row weights. ClassWeights multiplies them by class, and so does
	// Balance, by what gives each class the same total.
	Weight       string
	ClassWeights map[string]float64
	Balance      bool

	// Hidden gives exactly these hidden layers, and Linear none. With neither, the model is an
	// ensemble of 64-64 networks that also read ramps between each number's quantiles.
	Hidden []int
	Linear bool
	// Activations has one for all hidden layers, or one for each. The default is ReLU.
	Activations []plica.Activation
	// OutputActivation ends a regression, and keeps its predictions in that activation's range.
	OutputActivation plica.Activation
	// Ensemble is the number of networks to train and average.
	Ensemble int
	// From is a model to go on training. It fixes the columns, their encoding and the architecture.
	From *plica.Model
	// Unscaled gives the network the table's numbers as they are, and not standardised.
	Unscaled bool
	// TargetScale says whether a regression's targets are learned as logarithms. By default those
	// are that are positive and span decades.
	TargetScale TargetScale

	// Requirements are built into the model, proved of its weights and recorded in it. One without an
	// Output is about each of Of, or else about the only target. A class's name will do for its probability.
	Requirements []plica.Requirement
	Of           []string
	// NoCompare skips the second fit, behind [Result.Unconstrained].
	NoCompare bool
	// Flash chooses the architecture with the least held-out error among those whose constants take at most so many
	// bytes in C. MaxError chooses the smallest whose held-out [Score.Headline] is at most that.
	Flash    int
	MaxError float64
	// Fixed measures those bytes in the integer C with weights of 8 or 16 bits, and 0 in float32.
	Fixed int

	Loss Loss
	// HuberDelta is where the Huber loss turns linear, in standard deviations of the target.
	HuberDelta float64
	Optimizer  Optimizer
	// Epochs is exactly the number of passes over the rows. For LBFGS, LevenbergMarquardt and
	// Perceptron, which stop when they are done, it is the most iterations.
	Epochs int
	Batch  int
	// Rate is the learning rate. AdamW and SGD warm up to it and then fall linearly to zero.
	Rate float64
	// Momentum is SGD's momentum or AdamW's first β.
	Momentum *float64
	// Decay shrinks the weights by Rate·Decay at each step, or adds Decay/2 times their squares to
	// the loss where there is no rate. Noise is the standard deviation of what AdamW and SGD add to
	// the standardised inputs. Unless Epochs, Patience, Decay or Noise is set, AdamW chooses those by trial.
	Decay, Noise *float64
	Seed         uint64

	// Group names a column of runs, sites or people, and whole groups are then held out. Time names
	// one of numbers or dates, and without a Group the latest rows are then held out. Neither is an
	// input. By default Fit looks for such columns and for a log in the rows' order, unless Shuffle is set.
	Group, Time string
	Shuffle     bool
	// Holdout is the share of the rows on which to score, or 0 for none. The model then learns again
	// from all rows, unless NoRefit is set.
	Holdout *float64
	NoRefit bool
	// Validation takes the place of held-out rows. The model does not learn from it.
	Validation *table.Table
	// Patience stops training once the held-out loss has not fallen for so many epochs, and keeps the best.
	Patience int

	// Curve asks for [Result.Curve], and Importance for [Result.Importance].
	Curve, Importance bool
	// Threads is the most to use, and 0 means all.
	Threads int
	// Progress is called now and then, one call at a time. Training waits while it runs.
	Progress func(Progress)

	onlyScores  bool     // The fit is there for its held-out score, and ends with its trial.
	recipeWidth int      // of the default model's layers, if it is not the usual one
	chosenFor   *Options // the budget that chose the architecture, if any
}

// Task is the kind of model to fit. By default numbers are regressed and text is classified.
type Task string

// The tasks.
const (
	Regress  Task = "regress"
	Classify Task = "classify"
	// Autoencode has no targets, and gives the numeric columns back through a narrow layer.
	Autoencode Task = "autoencode"
)

// TargetScale is the scale on which a regression learns. It predicts in the target's own units on either.
type TargetScale string

// The scales.
const (
	LinearScale TargetScale = "linear"
	LogScale    TargetScale = "log"
)

// Loss is what training lowers. The default is Squared, or CrossEntropy for classes.
type Loss string

// The losses.
const (
	Squared  Loss = "squared"
	Absolute Loss = "absolute"
	Huber    Loss = "huber"
	// CrossEntropy also suits numbers from 0 to 1, each of which then gets a sigmoid.
	CrossEntropy Loss = "cross-entropy"
)

// Optimizer is a way to find the weights. The default is AdamW; for a linear model it is
// LeastSquares where that applies, and LBFGS otherwise.
type Optimizer string

// The optimisers. AdamW and SGD take batches in float32, and the others all rows in float64.
const (
	AdamW              Optimizer = "adamw"
	SGD                Optimizer = "sgd"
	GradientDescent    Optimizer = "gd"
	LBFGS              Optimizer = "lbfgs"
	LevenbergMarquardt Optimizer = "lm"
	// LeastSquares is linear regression in closed form.
	LeastSquares Optimizer = "least-squares"
	// Hebb, Perceptron and Adaline train one threshold neuron on two classes, a row at a time.
	Hebb       Optimizer = "hebb"
	Perceptron Optimizer = "perceptron"
	Adaline    Optimizer = "adaline"
)

func (o Optimizer) takesBatches() bool { return o == AdamW || o == SGD }
func (o Optimizer) isClassic() bool    { return o == Hebb || o == Perceptron || o == Adaline }

const (
	mostParameters = 100_000_000
	mostMembers    = 256
	mostEpochs     = 1_000_000_000
)

func oneOf[T ~string](name string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return option.Errorf("%s %q is not one of %s", name, value, listOf(choices))
}

func listOf[T ~string](items []T) string {
	const mostShown = 12
	text := ""
	for i, item := range items {
		if i == mostShown {
			return text + ", …"
		}
		if i > 0 {
			text += ", "
		}
		text += string(item)
	}
	return text
}

func within[T int | float64](name string, value *T, least, most T) error {
	if value == nil || least <= *value && *value <= most {
		return nil
	}
	if float64(most) == math.MaxFloat64 {
		return option.Errorf("%s must be a finite number from %v up, not %v", name, least, *value)
	}
	return option.Errorf("%s must be from %v to %v, not %v", name, least, most, *value)
}

func refuse(when bool, message string) error {
	if when {
		return option.Errorf("%s", message)
	}
	return nil
}

// check finds what is wrong whatever the table is.
func (o *Options) check() error {
	err := cmp.Or(
		oneOf("Options.Task", o.Task, Regress, Classify, Autoencode),
		oneOf("Options.TargetScale", o.TargetScale, LinearScale, LogScale),
		refuse(o.Shuffle && (o.Group != "" || o.Time != ""), "Options.Shuffle excludes Options.Group and Options.Time"),
		oneOf("Options.Loss", o.Loss, Squared, Absolute, Huber, CrossEntropy),
		oneOf("Options.Optimizer", o.Optimizer, AdamW, SGD, GradientDescent, LBFGS, LevenbergMarquardt, LeastSquares, Hebb, Perceptron, Adaline),
		within("Options.Ensemble", &o.Ensemble, 0, mostMembers), within("Options.Epochs", &o.Epochs, 0, mostEpochs),
		within("Options.Batch", &o.Batch, 0, math.MaxInt32), within("Options.Patience", &o.Patience, 0, mostEpochs),
		within("Options.Threads", &o.Threads, 0, 4096), within("Options.Holdout", o.Holdout, 0, 0.95), within("Options.Momentum", o.Momentum, 0, 0.9999),
		within("Options.Rate", &o.Rate, 0, math.MaxFloat64), within("Options.Decay", o.Decay, 0, math.MaxFloat64),
		within("Options.Noise", o.Noise, 0, math.MaxFloat64), within("Options.HuberDelta", &o.HuberDelta, 0, math.MaxFloat64),
		refuse(len(o.Targets) == 0 && o.Task != Autoencode && o.From == nil, "name the column to predict with Options.Targets"),
		refuse(len(o.Targets) > 0 && o.Task == Autoencode, "an autoencoder has no Options.Targets: it gives its inputs back"),
		refuse(o.Linear && len(o.Hidden) > 0, "Options.Linear and Options.Hidden exclude each other"),
		refuse(o.Validation != nil && o.Holdout != nil && *o.Holdout > 0, "Options.Validation and Options.Holdout exclude each other"),
		refuse(o.Patience > 0 && o.Validation == nil && o.Holdout != nil && *o.Holdout == 0, "Options.Patience needs held-out rows or Options.Validation"),
		refuse(o.From != nil && (len(o.Hidden) > 0 || o.Linear || len(o.Activations) > 0 || o.Ensemble > 1 || o.Unscaled || o.OutputActivation != plica.Identity),
			"Options.From fixes the architecture and the scaling, so Options.Hidden, Options.Linear, Options.Activations, Options.OutputActivation, Options.Ensemble and Options.Unscaled do not apply"),
	)
	err = cmp.Or(err, o.checkRequirements())
	for _, width := range o.Hidden {
		err = cmp.Or(err, within("a width in Options.Hidden", &width, 1, 1<<16))
	}
	for _, a := range append(slices.Clone(o.Activations), o.OutputActivation) {
		err = cmp.Or(err, refuse(op.Func(a).Jumps(),
			"heaviside has no slope to learn from; Options.Optimizer=perceptron trains one such neuron"))
	}
	return err
}

// settle fills in the defaults that depend on the task, and checks that the choices go together.
func (o *Options) settle(task Task) error {
	o.Task, o.Threads, o.HuberDelta = task, cmp.Or(o.Threads, runtime.GOMAXPROCS(0)), cmp.Or(o.HuberDelta, 0.25)
	if o.Loss == "" {
		if o.Loss = Squared; task == Classify || o.From != nil && o.From.Schema().Link == plica.LinkSigmoid {
			o.Loss = CrossEntropy
		}
	}
	closedForm := o.Loss == Squared && o.OutputActivation == plica.Identity
	switch {
	case o.Optimizer != "":
	case !o.Linear || o.constrainsWeights():
		o.Optimizer = AdamW
	case closedForm && o.TargetScale != LogScale:
		o.Optimizer = LeastSquares
	default:
		o.Optimizer = LBFGS
	}
	oneLayer := o.Optimizer == LeastSquares || o.Optimizer.isClassic()
	o.Linear = o.Linear || oneLayer
	name := "Options.Optimizer=" + string(o.Optimizer)
	return cmp.Or(
		refuse(task == Classify && o.Loss != CrossEntropy, "classes are learned with Options.Loss=cross-entropy"),
		refuse(o.Loss == CrossEntropy && o.OutputActivation != plica.Identity, "cross-entropy brings its own softmax or sigmoid, so Options.OutputActivation does not apply"),
		refuse(o.TargetScale == LogScale && (task != Regress || !closedForm || o.From != nil || o.Optimizer == LeastSquares),
			"Options.TargetScale=log is for a new regression with the squared loss and no output activation, and not by least squares"),
		refuse(task != Classify && (o.Balance || len(o.ClassWeights) > 0), "class weights need classes; add Options.Task=classify"),
		refuse(oneLayer && (len(o.Hidden) > 0 || o.From != nil || o.Ensemble > 1 || o.Patience > 0),
			name+" fits one layer from the start, so Options.Hidden, Options.From, Options.Ensemble and Options.Patience do not apply"),
		refuse(o.Linear && len(o.Activations) > 0, "a linear model has no hidden Options.Activations; see Options.OutputActivation"),
		refuse(o.Optimizer == LeastSquares && !closedForm, name+" is for regression with the squared loss and no output activation"),
		refuse(o.Optimizer == LevenbergMarquardt && o.Loss != Squared, name+" is for regression with the squared loss; try lbfgs"),
		refuse(o.Optimizer.isClassic() && task != Classify, name+" is for two classes"),
		refuse(!o.Optimizer.takesBatches() && (o.Batch > 0 || o.Noise != nil || o.Momentum != nil),
			name+" takes no batches, so Options.Batch, Options.Noise and Options.Momentum do not apply"),
	)
}
