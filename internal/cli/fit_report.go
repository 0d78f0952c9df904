package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

type fitResult struct {
	File         string          `json:"file"`
	Model        string          `json:"model"`
	Task         train.Task      `json:"task"`
	Rows         int             `json:"rows"`
	Columns      []fitColumn     `json:"columns"`
	Architecture []int           `json:"architecture"`
	Optimizer    train.Optimizer `json:"optimizer"`
	Ensemble     int             `json:"ensemble"`
	Epochs       int             `json:"epochs"`
	Rate         float64         `json:"rate"`
	Decay        float64         `json:"decay"`
	Noise        float64         `json:"noise"`
	Dropout      float64         `json:"dropout"`
	Stop         train.Stop      `json:"stop"`
	Complete     bool            `json:"complete"`
	Split        train.Split     `json:"split,omitempty"`
	SplitBy      string          `json:"split_by,omitempty"`
	HeldOut      *scoreResult    `json:"held_out,omitempty"`
	Shuffled     *scoreResult    `json:"shuffled,omitempty"`
	Baseline     *scoreResult    `json:"baseline,omitempty"`
	Training     *scoreResult    `json:"training"`
	Importance   []importance    `json:"importance,omitempty"`
	Separation   *separation     `json:"separation,omitempty"`
	Formulas     []linearFormula `json:"formulas,omitempty"`
	requirementsResult
}

type fitColumn struct {
	Name    string     `json:"name"`
	Role    train.Role `json:"role"`
	Levels  []string   `json:"levels,omitempty"`
	Missing int        `json:"missing"`
	Note    string     `json:"note,omitempty"`
}

type separation struct {
	Separated bool      `json:"separated"`
	Separable *bool     `json:"separable"` // null if undecided
	Weights   []float64 `json:"weights,omitempty"`
	Bias      *float64  `json:"bias,omitempty"`
	Common    []float64 `json:"common,omitempty"`
	Rows      []int     `json:"rows,omitempty"`
}

func fitResultOf(r *train.Result, path string) fitResult {
	out := fitResult{
		File: path, Task: r.Task, Rows: r.Rows, Architecture: r.Model.Network().Architecture(),
		Optimizer: r.Optimizer, Ensemble: r.Ensemble, Epochs: r.Epochs, Rate: r.Rate, Decay: r.Decay, Noise: r.Noise,
		Dropout: r.Dropout, Stop: r.Stop, Complete: r.Stop != train.Interrupted,
		HeldOut: scoreResultOf(r.HeldOut), Baseline: scoreResultOf(r.Baseline), Training: scoreResultOf(r.Training),
		Split: r.Split, SplitBy: r.SplitBy, Shuffled: scoreResultOf(r.Shuffled), Importance: importancesOf(r.Importance),
		Formulas: linearFormulas(r.Model),
	}
	for _, c := range r.Columns {
		c.Note = wording.WithFlags(c.Note)
		out.Columns = append(out.Columns, fitColumn(c))
	}
	if s := r.Separation; s != nil {
		out.Separation = &separation{Separated: s.Separated, Weights: s.Weights, Common: s.Common, Rows: s.Rows}
		if s.Decided {
			out.Separation.Separable = &s.Separable
		}
		if s.Separable {
			out.Separation.Bias = &s.Bias
		}
	}
	return out
}

// printFit gives the columns what the rest, and the warnings, leave of one screen.
func (a *app) printFit(r *train.Result, t *table.Table, result fitResult) {
	const screenLines = 24
	var rest strings.Builder
	(&app{stdout: &rest}).printOutcome(r, t, result)
	taken := len(t.Notes) + len(t.Warnings) + len(r.Warnings) + strings.Count(rest.String(), "\n")
	a.printColumns(r, screenLines-taken)
	a.printf("%s", rest.String())
}

func (a *app) printOutcome(r *train.Result, t *table.Table, result fitResult) {
	a.printf("\n")
	scores := []namedScore{{"held out", r.HeldOut}, {"held out, no requirements", r.Unconstrained}, {"held out, linear model", r.Baseline}}
	if r.Shuffled != nil && differ(r.HeldOut, r.Shuffled) {
		scores = append(scores, namedScore{"shuffled rows", r.Shuffled})
	}
	scores = append(scores, namedScore{"training", r.Training})
	if r.Task == train.Autoencode {
		a.printReconstruction(scores)
	} else {
		a.printScores(scores)
	}
	if r.HeldOut != nil {
		a.printf("%s\n", wording.Split(r))
	}
	if r.Separation != nil {
		a.printSeparation(r, t)
	}
	if r.Sizes == nil { // Whoever gives a budget has not asked for coefficients.
		for _, formula := range result.Formulas {
			a.printFormula(formula)
		}
	}
	a.printRequirements(result.Requirements)
	why := map[train.Stop]string{
		train.Converged:   ", converged",
		train.Early:       ", stopped early",
		train.Interrupted: ".\nPartial: training was interrupted, and this is the best model so far",
	}
	a.printf("\nSaved %s: %s, from %d rows by %s%s.\n", result.File, whatWasFitted(r), r.Rows, howItWasFitted(r), why[r.Stop])
	if r.Sizes != nil {
		a.printf("Its constants take %d bytes of flash. --size-plot draws the %s tried.\n", r.Bytes, countOf(int64(len(r.Sizes)), "size"))
	}
}

func whatWasFitted(r *train.Result) string {
	net := r.Model.Network()
	var widths []string
	for _, width := range net.Architecture() {
		widths = append(widths, strconv.Itoa(width))
	}
	switch {
	case r.Optimizer == train.Hebb, r.Optimizer == train.Perceptron, r.Optimizer == train.Adaline:
		return "one threshold neuron of " + countOf(int64(net.Inputs()), "input") // Its second layer only names the class.
	case r.Ensemble > 1:
		return fmt.Sprintf("%d networks as one, %s", r.Ensemble, strings.Join(widths, "-"))
	case net.Depth() == 1:
		return "one layer, " + strings.Join(widths, "-")
	}
	return "a network, " + strings.Join(widths, "-")
}

func howItWasFitted(r *train.Result) string {
	switch {
	case r.Optimizer == train.LeastSquares:
		return "least squares"
	case r.Epochs == 1:
		return fmt.Sprintf("1 epoch of %s", r.Optimizer)
	}
	return fmt.Sprintf("%d epochs of %s", r.Epochs, r.Optimizer)
}

// differ is whether two scores of one model lie more than a tenth apart.
func differ(s, t *train.Score) bool {
	apart := func(x, y float64) bool { return max(x, y) > 1.1*min(x, y) }
	for i, out := range s.Outputs {
		if apart(out.RMSE, t.Outputs[i].RMSE) {
			return true
		}
	}
	return apart(s.LogLoss, t.LogLoss) || apart(1-s.Accuracy, 1-t.Accuracy)
}

// printReconstruction sums an autoencoder's scores up, since it has an output for each column.
func (a *app) printReconstruction(scores []namedScore) {
	rows := [][]string{{"", "rows", "mean R²", "least R²", "in"}}
	for _, s := range scores {
		if s.Score == nil {
			continue
		}
		varied := slices.DeleteFunc(slices.Clone(s.Outputs), func(o train.OutputScore) bool { return math.IsNaN(o.R2) })
		if len(varied) == 0 {
			continue
		}
		mean, worst := 0.0, slices.MinFunc(varied, func(x, y train.OutputScore) int { return cmp.Compare(x.R2, y.R2) })
		for _, o := range varied {
			mean += o.R2 / float64(len(varied))
		}
		rows = append(rows, []string{s.name, strconv.Itoa(s.Rows), fmt.Sprintf("%.4f", mean), fmt.Sprintf("%.4f", worst.R2), worst.Name})
	}
	a.printTable(rows)
}

func (a *app) printSeparation(r *train.Result, t *table.Table) {
	s, schema := r.Separation, r.Model.Schema()
	if s.Separated {
		a.printf("\nThe perceptron separated the classes.\n")
	} else {
		a.printf("\nThe perceptron did not separate the classes.\n")
	}
	var terms []string
	names := r.Model.FeatureNames()
	switch {
	case !s.Decided:
		a.printf("Whether a line or plane can is unknown.\n")
	case s.Separable:
		for j, weight := range s.Weights {
			terms = append(terms, fmt.Sprintf("%v·%s", weight, names[j]))
		}
		plane := strings.ReplaceAll(strings.Join(append(terms, fmt.Sprint(s.Bias)), " + "), "+ -", "- ")
		a.printf("They are linearly separable: %s is %s where %s > 0.\n", schema.Target, schema.Classes[1], plane)
	default:
		for j, v := range s.Common {
			terms = append(terms, fmt.Sprintf("%s = %.6g", names[j], v))
		}
		a.printf("They are not linearly separable: %s lies between rows of one class, and also between rows of the other:\n", strings.Join(terms, ", "))
		for _, row := range slices.Sorted(slices.Values(s.Rows)) {
			a.printf("  %s\n", t.Place(row))
		}
	}
}
