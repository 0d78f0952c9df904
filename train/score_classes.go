package train

import (
	"cmp"
	"math"
	"slices"
)

// ClassScore is how well one class is told from the others. A figure that the rows leave undefined is NaN.
type ClassScore struct {
	// Precision is the share of the rows predicted to have the class that have it, and Recall the
	// share of those that have it that are predicted to.
	Precision, Recall float64
	// AUC is the chance that a row of the class gets a higher probability for it than another row does.
	AUC float64
}

// Bin is some rows with similar probabilities, whose mean is Predicted. Observed is how often the event occurred.
type Bin struct {
	Rows                int
	Predicted, Observed float64
}

// forecast is a probability, or its logarithm, and whether its event occurred.
type forecast struct {
	chance   float64
	occurred bool
}

// mostRanked bounds the memory of the AUC, in rows times classes.
const mostRanked = 1 << 25

// addClass takes the logarithm of each class's probability.
func (s *scorer) addClass(class, predicted int, logs []float64) {
	s.Confusion[class][predicted]++
	s.LogLoss -= logs[class]
	for other, v := range logs {
		miss := math.Exp(v) - float64(count(other == class))
		s.Brier += miss * miss
	}
	about := predicted
	if len(logs) == 2 {
		about = 1
	}
	s.forecasts = append(s.forecasts, forecast{math.Exp(logs[about]), class == about})
	if len(s.logs) < mostRanked {
		s.logs, s.truths = append(s.logs, logs...), append(s.truths, class)
	}
}

// toLogProbabilities takes outputs of neither known kind as probabilities if they look like them, and
// otherwise as logits.
func toLogProbabilities(y []float64, logits, probabilities bool) {
	sum := 0.0
	for _, v := range y {
		sum += v
	}
	if probabilities || !logits && slices.Min(y) >= 0 && math.Abs(sum-1) < 1e-6 {
		for i, v := range y {
			y[i] = math.Log(v / sum)
		}
		return
	}
	top, others := slices.Max(y), 0.0
	first := slices.Index(y, top)
	for i, v := range y {
		if i != first {
			others += math.Exp(v - top)
		}
	}
	for i, v := range y {
		y[i] = v - top - math.Log1p(others)
	}
}

func (s *scorer) finishClasses() {
	rows, ranked := float64(s.Rows), 0
	for class, counts := range s.Confusion {
		actual, predicted := 0, 0
		for other := range counts {
			actual += counts[other]
			predicted += s.Confusion[other][class]
		}
		right := float64(counts[class])
		s.Accuracy += right
		auc := s.auc(class)
		s.PerClass = append(s.PerClass, ClassScore{right / float64(predicted), right / float64(actual), auc})
		if !math.IsNaN(auc) {
			s.AUC += auc
			ranked++
		}
	}
	s.Accuracy /= rows
	s.LogLoss /= rows
	s.Brier /= rows
	s.AUC /= float64(ranked)
	if len(s.Classes) == 2 {
		s.Brier /= 2
	}
	if s.thresholds {
		s.LogLoss, s.Brier = math.NaN(), math.NaN()
		return
	}
	s.Calibration = calibration(s.forecasts)
}

func byChance(a, b forecast) int { return cmp.Compare(a.chance, b.chance) }

// auc is the Mann-Whitney statistic, in which a tie counts for half.
func (s *scorer) auc(class int) float64 {
	if s.thresholds || len(s.truths) < s.Rows {
		return math.NaN()
	}
	var inside, outside []float64
	for row, truth := range s.truths {
		if v := s.logs[row*len(s.Classes)+class]; truth == class {
			inside = append(inside, v)
		} else {
			outside = append(outside, v)
		}
	}
	slices.Sort(inside)
	slices.Sort(outside)
	wins, below, through := 0.0, 0, 0
	for _, v := range inside {
		for below < len(outside) && outside[below] < v {
			below++
		}
		for through < len(outside) && outside[through] <= v {
			through++
		}
		wins += float64(below+through) / 2
	}
	return wins / (float64(len(inside)) * float64(len(outside)))
}

// calibration parts the rows into up to ten bins of about one size. Equal probabilities share a bin.
func calibration(forecasts []forecast) []Bin {
	const mostBins, fewestRows = 10, 20
	slices.SortFunc(forecasts, byChance)
	n := len(forecasts)
	parts := min(mostBins, max(1, n/fewestRows))
	var bins []Bin
	for part, from := 1, 0; from < n; part++ {
		to := part * n / parts
		if to <= from {
			continue
		}
		for to < n && forecasts[to].chance == forecasts[to-1].chance {
			to++
		}
		bin := Bin{Rows: to - from}
		for _, f := range forecasts[from:to] {
			bin.Predicted += f.chance
			bin.Observed += float64(count(f.occurred))
		}
		bin.Predicted /= float64(bin.Rows)
		bin.Observed /= float64(bin.Rows)
		bins, from = append(bins, bin), to
	}
	return bins
}
