package graph

// Column is one value of a row: a number, or a category if it has levels.
type Column struct {
	Name   string
	Levels []string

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
