package train

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
)

// record gives the result's model its provenance.
func (p *plan) record(r *Result) (err error) {
	record := &plica.Provenance{Rows: r.Rows, Data: p.dataHash, Seed: p.Seed, Settings: p.settingsOf(r)}
	if p.From != nil {
		record.From = p.fromHash
	}
	if !p.hasSeenRows() {
		record.Scores = append(p.recordedScores(r.HeldOut, r.Split), p.recordedScores(r.Shuffled, ShuffledRows)...)
		record.Intervals = p.intervals(r.HeldOut, r.Split)
		// Without a column that says so, nothing promises that new rows will come later.
		if r.Shuffled != nil && r.SplitBy == "" {
			record.Intervals = p.intervals(r.Shuffled, ShuffledRows)
		}
	}
	r.Model, err = r.Model.WithProvenance(record)
	return err
}

// hasSeenRows is whether the model to go on from is known to have learned from the rows that are held out.
func (p *plan) hasSeenRows() bool {
	if p.From == nil || p.Validation != nil {
		return false
	}
	before := p.From.Provenance()
	return before != nil && before.Data == p.dataHash
}

// hashData hashes the columns that have a use, and warns if the model to go on from has seen them.
func (p *plan) hashData() error {
	hash := sha256.New()
	w := bufio.NewWriter(hash)
	for i, column := range p.columns {
		c := &p.table.Columns[i]
		if column.Role == RoleUnused {
			continue
		}
		if column.Role == RoleTarget && p.Task == Classify {
			c = c.Categories() // whether it was read as numbers or as text
		}
		_, _ = fmt.Fprintf(w, "%q %q %d\n", c.Name, c.Levels, len(c.Values))
		for _, v := range c.Values {
			if math.IsNaN(v) {
				v = math.Inf(1) // NaN has many spellings, and a table has no infinity.
			}
			_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), math.Float64bits(v)))
		}
	}
	err := w.Flush()
	p.dataHash = hex.EncodeToString(hash.Sum(nil))
	if p.hasSeenRows() && p.scores() {
		p.warn("the model in Options.From has learned from these rows, so the held-out score is too good, and is not recorded")
	}
	return err
}

func (p *plan) settingsOf(r *Result) map[string]string {
	settings := map[string]string{
		"task": string(p.Task), "loss": string(p.Loss), "optimizer": string(p.Optimizer), "stop": string(r.Stop),
		"ensemble": strconv.Itoa(r.Ensemble), "epochs": strconv.Itoa(r.Epochs), "weight": p.Weight,
	}
	numbers := map[string]float64{"rate": r.Rate, "decay": r.Decay, "noise": r.Noise, "dropout": r.Dropout}
	if p.Optimizer.takesBatches() {
		numbers["batch"] = float64(p.batchSize())
	}
	if p.Loss == Huber {
		numbers["huber_delta"] = p.HuberDelta
	}
	if p.Momentum != nil {
		numbers["momentum"] = *p.Momentum
	}
	for name, v := range numbers {
		if v != 0 {
			settings[name] = strconv.FormatFloat(v, 'g', 6, 64)
		}
	}
	if p.split.by != nil {
		settings[map[Split]string{WholeGroups: "group", LaterRows: "time"}[p.split.kind]] = p.split.by.Name
	}
	p.addArchitecture(settings)
	if p.classWeights != nil {
		settings["class_weights"] = p.spellClassWeights()
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings
}

// addArchitecture records what the user said of it, as the command spells that.
func (p *plan) addArchitecture(settings map[string]string) {
	join := func(list any) string { return strings.Join(strings.Fields(strings.Trim(fmt.Sprint(list), "[]")), ",") }
	given := cmp.Or(p.chosenFor, p.Options)
	settings["hidden"], settings["activation"] = join(given.Hidden), join(given.Activations)
	if given.Flash > 0 {
		settings["flash"] = strconv.Itoa(given.Flash)
	}
	if given.Flash > 0 && given.Fixed > 0 {
		settings["fixed"] = strconv.Itoa(given.Fixed)
	}
}

func (p *plan) recordedScores(s *Score, split Split) []plica.HeldOutScore {
	if s == nil {
		return nil
	}
	var scores []plica.HeldOutScore
	add := func(output string, measures map[string]float64) {
		maps.DeleteFunc(measures, func(_ string, v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
		for name, v := range measures {
			measures[name] = rounded(v)
		}
		scores = append(scores, plica.HeldOutScore{Split: string(split), Rows: s.Rows, Output: output, Measures: measures})
	}
	if s.Classes != nil {
		add(p.schema.Target, map[string]float64{"accuracy": s.Accuracy, "log_loss": s.LogLoss, "auc": s.AUC, "brier": s.Brier})
	}
	for _, out := range s.Outputs {
		add(out.Name, map[string]float64{"rmse": out.RMSE, "mae": out.MAE, "r2": out.R2})
	}
	return scores
}

// rounded keeps five digits, which is more than any held-out figure means.
func rounded(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 5, 64), 64)
	return short
}

// intervals is split conformal prediction: a new row's error is at most the k-th least of n held-out
// errors with a chance of k/(n+1) or more. It returns nil if there are too few.
func (p *plan) intervals(s *Score, split Split) *plica.Intervals {
	const fewestRows = 10
	if s == nil || p.Task != Regress || p.Loss == CrossEntropy || s.Rows < fewestRows {
		return nil
	}
	intervals := &plica.Intervals{Split: string(split), Rows: s.Rows}
	var ranks []int
	for _, perMille := range []int{500, 550, 600, 650, 683, 700, 750, 800, 850, 900, 925, 950, 975, 980, 990, 995, 999} {
		if rank := (perMille*(s.Rows+1) + 999) / 1000; rank <= s.Rows {
			intervals.Coverage, ranks = append(intervals.Coverage, float64(perMille)/1000), append(ranks, rank)
		}
	}
	for i, out := range s.Outputs {
		errors := make([]float64, s.Rows)
		for r, truth := range out.Truth {
			errors[r] = math.Abs(out.Predicted[r] - truth)
			if p.isLog(i) {
				errors[r] = math.Abs(math.Log(out.Predicted[r] / truth))
			}
			if !(errors[r] < math.MaxFloat64/2) {
				return nil
			}
		}
		slices.Sort(errors)
		within := make([]float64, len(ranks))
		for k, rank := range ranks {
			const roundUp = 1.0001
			within[k] = rounded(roundUp * errors[rank-1])
		}
		intervals.Outputs = append(intervals.Outputs, plica.Errors{Relative: p.isLog(i), Within: within})
	}
	return intervals
}
