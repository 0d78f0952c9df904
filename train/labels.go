package train

import (
	"math"
	"regexp"
	"slices"

	"github.com/plica-nn/plica/table"
)

const labelSuffix = `([ _.-]?(id|no|nr|num|number|name|code|label|#))?$`

var (
	// These name what new rows will have others of,
	labelName = regexp.MustCompile(`(?i)^(patient|subject|participant|person|speaker|volunteer|donor|` +
		`run|session|experiment|recording|specimen|flight)` + labelSuffix)
	// and these what may also be one of a few kinds, as a treatment group is.
	kindName = regexp.MustCompile(`(?i)^(batch|trial|group|site|station|hospital|clinic|school|lab|` +
		`device|sensor|machine|unit|engine|cell|animal)` + labelSuffix)
)

// areLabelledBy is whether a column names the runs, sites or people that the rows belong to. That its
// values come in blocks is not enough, since a table may be sorted by a category.
func (s sequence) areLabelledBy(c *table.Column, inputs []*table.Column, isLog bool) bool {
	const fewestNamed, fewestBlocks, fewestUnsure = 3, 5, 8
	isID, isLabel, isKind := c.Hint == table.HintID, labelName.MatchString(c.Name), kindName.MatchString(c.Name)
	hasFractions := slices.ContainsFunc(c.Values, func(v float64) bool { return v-math.Floor(v) > 0 })
	isCandidate := isID || isLabel || isKind || isLog || c.Levels != nil
	if c.Hint == table.HintDate || hasFractions || !isCandidate {
		return false
	}
	groupOf, groups, stretches := s.groups(c)
	inBlocks := stretches == groups && groups >= fewestBlocks
	switch {
	case groups < fewestNamed || 3*groups > 2*len(s):
		return false
	case isID || isLabel:
		return true
	case isKind:
		return inBlocks || groups >= fewestUnsure
	case isLog:
		return inBlocks && (c.Levels != nil || s.countsUp(c))
	}
	return inBlocks && groups >= fewestUnsure && s.areToldApart(groupOf, groups, inputs)
}

// countsUp is whether a column starts at 0 or 1 and only ever rises by 1, as no setting in an experiment does.
func (s sequence) countsUp(c *table.Column) bool {
	for i := 1; i < len(s); i++ {
		if step := c.Values[s[i]] - c.Values[s[i-1]]; step != 0 && step != 1 {
			return false
		}
	}
	return c.Values[s[0]] == 0 || c.Values[s[0]] == 1
}

// areToldApart is whether most of the numbers differ far more between the groups than within them, as
// repeated measurements of people do. A network would then recognise the groups.
func (s sequence) areToldApart(groupOf []int32, groups int, inputs []*table.Column) bool {
	const mostWithin, fewestNumbers, mostTried = 0.25, 2, 64
	numbers, telling := 0, 0
	for _, c := range inputs[:min(len(inputs), mostTried)] {
		all := summarize(c, s)
		if c.Levels != nil || all.deviation == 0 || all.count <= groups {
			continue
		}
		counts, means, within := make([]float64, groups), make([]float64, groups), 0.0
		for i, row := range s {
			if v, g := (c.Values[row]-all.mean)/all.deviation, groupOf[i]; !math.IsNaN(v) {
				counts[g]++
				within += (v - means[g]) * (v - means[g]) * (counts[g] - 1) / counts[g]
				means[g] += (v - means[g]) / counts[g]
			}
		}
		numbers++
		telling += count(within/float64(all.count-groups) < mostWithin)
	}
	return telling >= fewestNumbers && 2*telling > numbers
}
