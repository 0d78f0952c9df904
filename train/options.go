package train

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/table"
)

// Options says what to fit and how. Only Targets is needed: each zero field is chosen to suit the table.
// Messages call an option by the plica command's flag for it.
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

	// Holdout is the share of the rows on which to score, or 0 for none. The model then learns again
	// from all rows, unless NoRefit is set.
	Holdout *float64
	NoRefit bool
	// Validation takes the place of held-out rows. The model does not learn from it.
	Validation *table.Table
	// Patience stops training once the held-out loss has not fallen for so many epochs, and keeps the best.
	Patience int

	// Curve asks for [Result.Curve].
	Curve bool
	// Threads is the most to use, and 0 means all.
	Threads int
	// Progress is called now and then, one call at a time. Training waits while it runs.
	Progress func(Progress)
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

func oneOf[T ~string](flag string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s %q is not one of %s", flag, value, listOf(choices))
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

func within[T int | float64](flag string, value *T, least, most T) error {
	if value == nil || least <= *value && *value <= most {
		return nil
	}
	if float64(most) == math.MaxFloat64 {
		return fmt.Errorf("%s must be a finite number from %v up, not %v", flag, least, *value)
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", flag, least, most, *value)
}

func refuse(when bool, message string) error {
	if when {
		return errors.New(message)
	}
	return nil
}

// check finds what is wrong whatever the table is.
func (o *Options) check() error {
	err := cmp.Or(
		oneOf("--task", o.Task, Regress, Classify, Autoencode),
		oneOf("--loss", o.Loss, Squared, Absolute, Huber, CrossEntropy),
		oneOf("--optimizer", o.Optimizer, AdamW, SGD, GradientDescent, LBFGS, LevenbergMarquardt, LeastSquares, Hebb, Perceptron, Adaline),
		within("--ensemble", &o.Ensemble, 0, mostMembers), within("--epochs", &o.Epochs, 0, mostEpochs),
		within("--batch", &o.Batch, 0, math.MaxInt32), within("--patience", &o.Patience, 0, mostEpochs),
		within("--threads", &o.Threads, 0, 4096), within("--holdout", o.Holdout, 0, 0.95), within("--momentum", o.Momentum, 0, 0.9999),
		within("--rate", &o.Rate, 0, math.MaxFloat64), within("--decay", o.Decay, 0, math.MaxFloat64),
		within("--noise", o.Noise, 0, math.MaxFloat64), within("--huber-delta", &o.HuberDelta, 0, math.MaxFloat64),
		refuse(len(o.Targets) == 0 && o.Task != Autoencode && o.From == nil, "name the column to predict with --target"),
		refuse(len(o.Targets) > 0 && o.Task == Autoencode, "an autoencoder has no --target: it gives its inputs back"),
		refuse(o.Linear && len(o.Hidden) > 0, "--linear and --hidden exclude each other"),
		refuse(o.Validation != nil && o.Holdout != nil && *o.Holdout > 0, "--validation and --holdout exclude each other"),
		refuse(o.Patience > 0 && o.Validation == nil && o.Holdout != nil && *o.Holdout == 0, "--patience needs held-out rows or --validation"),
		refuse(o.From != nil && (len(o.Hidden) > 0 || o.Linear || len(o.Activations) > 0 || o.Ensemble > 1 || o.Unscaled || o.OutputActivation != plica.Identity),
			"--from fixes the architecture and the scaling, so --hidden, --linear, --activation, --output-activation, --ensemble and --unscaled do not apply"),
	)
	for _, width := range o.Hidden {
		err = cmp.Or(err, within("a width in --hidden", &width, 1, 1<<16))
	}
	for _, a := range append(slices.Clone(o.Activations), o.OutputActivation) {
		err = cmp.Or(err, refuse(op.Func(a).Jumps(),
			"heaviside has no slope to learn from; --optimizer perceptron trains one such neuron"))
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
	case !o.Linear:
		o.Optimizer = AdamW
	case closedForm:
		o.Optimizer = LeastSquares
	default:
		o.Optimizer = LBFGS
	}
	oneLayer := o.Optimizer == LeastSquares || o.Optimizer.isClassic()
	o.Linear = o.Linear || oneLayer
	name := "--optimizer " + string(o.Optimizer)
	return cmp.Or(
		refuse(task == Classify && o.Loss != CrossEntropy, "classes are learned with --loss cross-entropy"),
		refuse(o.Loss == CrossEntropy && o.OutputActivation != plica.Identity, "cross-entropy brings its own softmax or sigmoid, so --output-activation does not apply"),
		refuse(task != Classify && (o.Balance || len(o.ClassWeights) > 0), "class weights need classes; add --task classify"),
		refuse(oneLayer && (len(o.Hidden) > 0 || o.From != nil || o.Ensemble > 1 || o.Patience > 0),
			name+" fits one layer from the start, so --hidden, --from, --ensemble and --patience do not apply"),
		refuse(o.Linear && len(o.Activations) > 0, "a linear model has no hidden --activation; see --output-activation"),
		refuse(o.Optimizer == LeastSquares && !closedForm, name+" is for regression with the squared loss and no output activation"),
		refuse(o.Optimizer == LevenbergMarquardt && o.Loss != Squared, name+" is for regression with the squared loss; try lbfgs"),
		refuse(o.Optimizer.isClassic() && task != Classify, name+" is for two classes"),
		refuse(!o.Optimizer.takesBatches() && (o.Batch > 0 || o.Noise != nil || o.Momentum != nil),
			name+" takes no batches, so --batch, --noise and --momentum do not apply"),
	)
}
