package table

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A word such as "Total" only makes a row worth checking. Its numbers decide whether it is data.

var totalWords = []string{
	"total", "totals", "subtotal", "sum", "average", "avg", "mean",
	"mittelwert", "durchschnitt", "moyenne", "promedio", "gemiddelde", "среднее", "平均",
	"summe", "gesamt", "totale", "totaal", "somme", "suma", "итого", "合计", "合計",
}

// totalLabel returns the position of a row's first cell if that begins or ends with such a word, or -1.
func totalLabel(cells [][]byte) int {
	at := slices.IndexFunc(cells, func(cell []byte) bool { return !isBlankCell(cell) })
	if at < 0 {
		return -1
	}
	cell := bytes.TrimSuffix(bytes.TrimSpace(cells[at]), []byte(":"))
	first, _, isPhrase := bytes.Cut(cell, []byte(" "))
	if isTotalWord(first) || isPhrase && isTotalWord(cell[bytes.LastIndexByte(cell, ' ')+1:]) {
		return at
	}
	return -1
}

// isStatistic is true of a row such as "Median", which is left out only below a total or a mean.
func isStatistic(cells [][]byte) bool {
	at := slices.IndexFunc(cells, func(cell []byte) bool { return !isBlankCell(cell) })
	return at >= 0 && statistic.Match(cells[at])
}

var statistic = regexp.MustCompile(`(?i)^\s*(min(imum)?|max(imum)?|median|count|var(iance)?|sd|std|` +
	`(std?|standard)[. ]*dev(iation)?)[.:\s]*$`)

func isTotalWord(text []byte) bool {
	for _, word := range totalWords {
		if len(text) == len(word) && bytes.EqualFold(text, []byte(word)) {
			return true
		}
	}
	return false
}

// tally sums up some of a column's numbers.
type tally struct {
	terms       int
	sum         float64
	least, most float64
}

func tallyOf(values []float64) tally {
	t := tally{least: math.Inf(1), most: math.Inf(-1)}
	for _, v := range values {
		if !isPresent(v) {
			continue
		}
		if v < t.least {
			t.least = v
		}
		if v > t.most {
			t.most = v
		}
		t.terms++
		t.sum += v
	}
	return t
}

func (t tally) plus(other tally) tally {
	if t.terms == 0 {
		return other
	}
	return tally{t.terms + other.terms, t.sum + other.sum, min(t.least, other.least), max(t.most, other.most)}
}

// isSum allows for terms that were rounded after they were added up.
func (t tally) isSum(v float64) bool {
	const rounding = 1e-4
	return t.terms > 0 && v != 0 && math.Abs(v-t.sum) <= rounding*math.Abs(v)
}

// isSummary is true of a sum or a mean, rounded to the step, and of a sum that is a little out of date.
func (t tally) isSummary(v, step float64) bool {
	if t.terms < 2 {
		return t.isSum(v)
	}
	const rounding, stale = 1e-4, 0.1
	slack := step/2 + rounding*math.Abs(v)
	outside := max(t.least-v, v-t.most)
	return math.Abs(v-t.sum) <= max(slack, stale*outside) || math.Abs(v-t.sum/float64(t.terms)) <= slack
}

// isCoarse is true if v could be the mean or the sum by chance, as in a column of constants or of 0 and 1.
func (t tally) isCoarse(v, step float64) bool {
	const fewestSteps = 5
	return t.terms > 1 && t.most-t.least < fewestSteps*step && t.least <= v && v <= t.most
}

// towersOver tells a sum from the end of a sweep that doubles, which also equals the steps before it.
func (t tally) towersOver(v float64) bool {
	const factor = 2.5
	return math.Abs(v) > factor*max(-t.least, t.most)
}

// running holds the tallies of a column, which are brought up to date only when a row is checked.
type running struct {
	all, group tally // of every row, and of those since the last subtotal
	counted    int   // values of the column's store
}

func (s *running) catchUp(values *store) {
	for block := range values.from(s.counted) {
		more := tallyOf(block)
		s.all, s.group = s.all.plus(more), s.group.plus(more)
		s.counted += len(block)
	}
}

// evidence counts the numbers of a row, and those that sum up their columns.
type evidence struct {
	numbers   int
	summaries int // sums or means
	sums      int // of all rows or of the last group
	towering  int // sums of all rows that are far larger than any term
}

func (r *reader) weigh(next row) (e evidence) {
	for _, c := range r.columns {
		if c.bySpelling || c.position >= len(next.cells) {
			continue
		}
		text := string(next.cells[c.position])
		mark := c.numbers.mark
		if mark == 0 {
			mark = r.mark
		}
		w := readNumber(text).with(mark)
		if !w.ok {
			continue
		}
		s := &c.running
		s.catchUp(&c.values)
		step := lastPlace(w)
		if s.all.isCoarse(w.value, step) {
			continue
		}
		e.numbers++
		if s.all.isSummary(w.value, step) || s.group.isSummary(w.value, step) {
			e.summaries++
		}
		if s.all.isSum(w.value) || s.group.isSum(w.value) {
			e.sums++
		}
		if s.all.isSum(w.value) && s.all.towersOver(w.value) {
			e.towering++
		}
	}
	return e
}

// lastPlace returns 0.01 for 3.25, and 1 for a whole number.
func lastPlace(w written) float64 {
	_, fraction, _ := strings.Cut(formatNumber(w.value), ".")
	if w.unit == '%' {
		return math.Pow10(-max(2, len(fraction)))
	}
	return math.Pow10(-len(fraction))
}

// totals picks the rows that sum up others from those that [rowReader] has flagged.
type totals struct {
	isLevel    map[string]bool // labels that have proved to be data
	rows       int             // of data so far
	subtotals  skipped
	closing    skipped
	firstShown string // the first closing row
	doubted    string // a row that was read as data
}

// leavesOut is true of totals, and of the remarks that close a table.
func (r *reader) leavesOut(next row) bool {
	t := &r.totals
	isFootnote := next.isRemark && next.closes
	if !isFootnote && !r.sumsUp(next) {
		return false
	}
	if next.closes && t.closing.rows == 0 {
		t.firstShown = r.rows.describe(next)
	}
	if next.closes {
		t.closing.add(1, next.line)
	} else {
		t.subtotals.add(1, next.line)
	}
	for _, c := range r.columns {
		c.running.catchUp(&c.values)
		c.running.group = tally{}
	}
	return true
}

func (r *reader) sumsUp(next row) bool {
	t := &r.totals
	at := totalLabel(next.cells)
	if at < 0 {
		if !next.closes {
			return false
		}
		if next.isLabelled && t.closing.rows > 0 {
			return true
		}
		e := r.weigh(next)
		return e.towering > 0 && e.sums >= 2 && 2*e.sums > e.numbers
	}
	label := fold(string(next.cells[at]))
	if t.isLevel[label] || t.rows == 0 {
		t.markLevel(label)
		return false
	}
	e := r.weigh(next)
	amongNumbers := at < len(r.numeric) && r.numeric[at]
	switch {
	case next.closes && (amongNumbers || r.hasOnlyLabel(next, at)):
		return true // It cannot be data.
	case next.closes && t.rows > 1 && e.summaries > 0 && 2*e.summaries >= e.numbers && !r.recurs(label, at):
		return true
	case 2*e.sums > e.numbers && (e.sums > 1 && t.rows > 1 || e.towering > 0 || amongNumbers || t.subtotals.rows > 0):
		return true
	}
	isLoneEnd := next.closes && !r.recurs(label, at)
	if t.doubted == "" && (isLoneEnd || e.summaries > 0 && e.summaries == e.numbers) {
		t.doubted = r.rows.describe(next)
	}
	t.markLevel(label)
	return false
}

func (t *totals) markLevel(label string) {
	const mostRemembered = 1000
	if len(t.isLevel) < mostRemembered {
		t.isLevel[label] = true
	}
}

// recurs is true if another of the closing rows has the same label, as levels do and totals do not.
func (r *reader) recurs(label string, at int) bool {
	return slices.ContainsFunc(r.rows.released, func(other row) bool {
		return at < len(other.cells) && fold(string(other.cells[at])) == label
	})
}

// hasOnlyLabel is true if a row has no value in any other column that is read.
func (r *reader) hasOnlyLabel(next row, at int) bool {
	return !slices.ContainsFunc(r.columns, func(c *column) bool {
		if c.position == at || c.position >= len(next.cells) {
			return false
		}
		return c.gaps.kind(string(next.cells[c.position])) == notGap
	})
}

func (t *totals) report(to *reader) {
	if t.subtotals.rows > 0 {
		to.warn("left out %s among the data, first at %s"+allRowsHint,
			count(t.subtotals.rows, "subtotal"), to.origin.line(t.subtotals.firstLine))
	}
	if t.closing.rows > 0 {
		to.warn("left out %s of totals or remarks at the end, from %s"+allRowsHint,
			count(t.closing.rows, "row"), t.firstShown)
	}
	if t.doubted != "" {
		to.warn("read %s as data, since its numbers do not show that it sums up other rows; remove it if it does",
			t.doubted)
	}
}
