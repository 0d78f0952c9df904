package graph

import (
	"fmt"
	"math"
)

// Column is one value of a row: a number, or a category if it has levels.
type Column struct {
	Name   string
	Levels []string
	// Refuses, unless it is nil, says whether there is no answer for a missing level, and then for each level.
	Refuses []bool

	Fill    float64 // stands in for a missing number
	HasFill bool
	Flagged bool // a second feature is 1 where the number is missing

	First int // its first feature

	// Centre is the number that reaches the network as 0, and Gain about how fast that grows with it.
	// They guide searches and plots. A bound goes through the steps.
	Centre, Gain float64
}

// Width returns the number of the column's features.
func (c Column) Width() int {
	if c.Flagged {
		return 2
	}
	return max(1, len(c.Levels))
}

// Level returns the level that a category's value stands for, or −1 if it is missing or unknown.
func (c *Column) Level(v float64) int {
	if v >= 0 && v < float64(len(c.Levels)) && v == math.Trunc(v) {
		return int(v)
	}
	return -1
}

// CheckLevel returns an error if there is no answer for a result of [Column.Level].
func (c *Column) CheckLevel(level int) error {
	switch {
	case c.Refuses == nil || !c.Refuses[1+level]:
		return nil
	case level < 0:
		return fmt.Errorf("input %q is missing or unknown, and the model has no answer for that", c.Name)
	}
	return fmt.Errorf("input %q is %q, a level for which the model has no answer", c.Name, c.Levels[level])
}

// Feature is one number that a column expands to.
type Feature struct {
	Column int
	Kind   FeatureKind
	Level  int // of a feature of the kind IsLevel
}

// FeatureKind says how a feature follows from its column.
type FeatureKind uint8

// The kinds. Only a Number is ever scaled.
const (
	Number    FeatureKind = iota // the column's value, or its fill
	IsLevel                      // 1 if the category has this level, and otherwise 0
	IsMissing                    // 1 if the number is missing, and otherwise 0
)

func (c Column) appendFeatures(features []Feature, index int) []Feature {
	for level := range c.Levels {
		features = append(features, Feature{index, IsLevel, level})
	}
	if c.Levels == nil {
		features = append(features, Feature{Column: index, Kind: Number})
	}
	if c.Flagged {
		features = append(features, Feature{Column: index, Kind: IsMissing})
	}
	return features
}
