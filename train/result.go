package train

import (
	"errors"

	"github.com/plica-nn/plica"
)

// ErrDiverged is in the error of a fit whose loss grew out of bounds.
var ErrDiverged = errors.New("training diverged")

// Result is a fitted model, and what is known of it.
type Result struct {
	Model *plica.Model
	Task  Task
	// Rows is how many rows the model learned from.
	Rows    int
	Columns []Column
	// Warnings say what was left out or looks unintended.
	Warnings []string

	// Split says which rows were held out, and SplitBy names any column of times or groups that chose them.
	Split   Split
	SplitBy string
	// HeldOut is the score on rows that were not learned from, and Baseline a linear model's on the
	// same rows. Where the model then learned from all rows, HeldOut is the score of its trial
	// networks. Both are nil if no rows were held out, and Baseline is nil beside a linear model.
	HeldOut, Baseline *Score
	// Shuffled is the score on rows drawn at random, where later rows or whole groups were held out.
	Shuffled *Score
	// Unconstrained is the held-out score of the same fit without its requirements, and Contradictions
	// has those that the data speak against. Warnings tells of each too.
	Unconstrained  *Score
	Contradictions []Contradiction
	// Sizes lists, from the smallest, the architectures that were tried for a budget. Bytes is then the model's size.
	Sizes []Sized
	Bytes int
	// Importance is measured on held-out rows, if [Options.Importance] asks for it.
	Importance []Importance
	// Training is the model's score on the rows that it learned from, or on 5,000 of them.
	Training *Score
	// Curve follows the first network behind HeldOut, or else the model's first.
	Curve []Point
	// Separation is set by the Perceptron.
	Separation *Separation

	// How the model was trained, with each default filled in.
	Optimizer                   Optimizer
	Ensemble, Epochs            int
	Rate, Decay, Noise, Dropout float64
	Stop                        Stop
}

// Stop is why training ended.
type Stop string

// The reasons to stop.
const (
	Finished  Stop = "finished"  // after its last epoch
	Converged Stop = "converged" // no step helped any more
	Early     Stop = "early"     // the held-out loss stopped falling
	// Interrupted means that the context ended. The model is then the best so far.
	Interrupted Stop = "interrupted"
)

// Column says what Fit made of one column of the table.
type Column struct {
	Name string
	Role Role
	// Levels has a category's levels or a target's classes.
	Levels  []string
	Missing int
	// Note is a remark for people, such as why the column is unused.
	Note string
}

// Role is what a column is used as.
type Role string

// The roles.
const (
	RoleNumber   Role = "number"
	RoleCategory Role = "category"
	RoleTarget   Role = "target"
	RoleWeight   Role = "weight"
	RoleGroup    Role = "group"
	RoleTime     Role = "time"
	RoleUnused   Role = "unused"
)

// Point is the loss after some epochs, on standardised targets. HeldOut is NaN if no rows were held out.
type Point struct{ Epoch, Training, HeldOut float64 }

// Progress is the state of one of the networks in training.
type Progress struct {
	// Trial is set while networks learn from part of the rows, before the model itself is trained.
	Trial bool
	// Aside is set in a fit that is only for comparison, and says which, as in "without the requirements".
	Aside string
	// Done is the share of the trial, or of what follows it, that is done.
	Done        float64
	Epoch, Loss float64

	model func() (*plica.Model, error)
	held  []int32
}

// HeldOutRows lists the rows of the table, counted from 0, that the network is judged on and does
// not learn from. Rows of [Options.Validation] are counted on from the table's last.
func (p Progress) HeldOutRows() []int {
	rows := make([]int, len(p.held))
	for i, row := range p.held {
		rows[i] = int(row)
	}
	return rows
}

// Model returns the network as it is now. It is valid only during the call that brought p.
func (p Progress) Model() (*plica.Model, error) { return p.model() }

// Separation says whether a hyperplane parts the two classes.
type Separation struct {
	// Separated is whether the perceptron found one.
	Separated bool
	// Decided is whether exact linear programming settled the question, and Separable is its answer.
	Decided, Separable bool
	// If Separable, Bias + Weights·x is positive on the second class and negative on the first, up to
	// the rounding of the exact plane to float64. x is in the table's units, with categories one-hot.
	Weights []float64
	Bias    float64
	// If not, Common is a mixture of the first class's rows among Rows, and also of the second's.
	Common []float64
	Rows   []int
}
