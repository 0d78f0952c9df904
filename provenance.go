package plica

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Provenance records the fit that made a model. It holds no path and no row of the table.
//
// It is true of that model alone, so whatever makes a new model from another leaves it behind.
type Provenance struct {
	// Rows is how many rows the model learned from.
	Rows int `json:"rows"`
	// Data is the SHA-256 of the names and values of the columns that were used, in hexadecimal.
	// It does not depend on the format in which they were saved.
	Data string `json:"data"`
	// From is the hash of the model that training went on from, if any.
	From     string            `json:"from,omitempty"`
	Seed     uint64            `json:"seed"`
	Settings map[string]string `json:"settings,omitempty"`
	// Scores has the held-out score first, and then any on other rows.
	Scores []HeldOutScore `json:"scores,omitempty"`
	// Intervals is set for a regression that held out enough rows.
	Intervals *Intervals `json:"intervals,omitempty"`
}

// HeldOutScore is one output's errors, or a classifier's, on rows that were not learned from.
type HeldOutScore struct {
	// Split is "shuffled", "later", "groups" or "validation".
	Split  string `json:"split"`
	Rows   int    `json:"rows"`
	Output string `json:"output"`
	// Measures has such keys as "rmse" and "log_loss".
	Measures map[string]float64 `json:"measures"`
}

// Intervals holds conformal quantiles of a regression's held-out errors. They hold for new rows
// that are like those of the split.
type Intervals struct {
	Split string `json:"split"`
	Rows  int    `json:"rows"`
	// Coverage rises, between 0 and 1.
	Coverage []float64 `json:"coverage"`
	// Outputs has an entry for each of the model's.
	Outputs []Errors `json:"outputs"`
}

// Errors says how far from the truth an output is, for each coverage of its [Intervals].
type Errors struct {
	// Relative says that the errors are those of the output's logarithm.
	Relative bool      `json:"relative,omitempty"`
	Within   []float64 `json:"within"`
}

// Margin is how far an interval reaches on either side of a prediction.
type Margin struct {
	Width    float64
	Relative bool // whether Width is that of the logarithm
}

// Around returns the ends of the interval around a prediction.
func (m Margin) Around(y float64) (low, high float64) {
	if m.Relative {
		return y * math.Exp(-m.Width), y * math.Exp(m.Width)
	}
	return y - m.Width, y + m.Width
}

// Margins returns, for each output, the margin within which a share of new rows have their truth.
// A share between two recorded ones gets the wider margin.
func (m *Model) Margins(coverage float64) ([]Margin, error) {
	switch {
	case !(coverage > 0 && coverage < 1):
		return nil, fmt.Errorf("an interval covers more than 0%% and less than 100%%, not %g%%", 100*coverage)
	case m.schema.Classes != nil:
		return nil, errors.New("a classifier has probabilities, and no intervals")
	case m.provenance == nil || m.provenance.Intervals == nil:
		return nil, errors.New("the model records no held-out errors, which only a fit that holds out rows gives it")
	}
	intervals := m.provenance.Intervals
	at, _ := slices.BinarySearch(intervals.Coverage, coverage)
	if at == len(intervals.Coverage) {
		return nil, fmt.Errorf("the model's %d held-out rows give intervals of up to %.4g%%, not %.4g%%",
			intervals.Rows, 100*intervals.Coverage[at-1], 100*coverage)
	}
	margins := make([]Margin, len(intervals.Outputs))
	for i, out := range intervals.Outputs {
		margins[i] = Margin{Width: out.Within[at], Relative: out.Relative}
	}
	return margins, nil
}

// Provenance returns a copy of the record of the fit that made the model, or nil if it has none.
func (m *Model) Provenance() *Provenance { return m.provenance.clone() }

// WithProvenance returns the same model with the given record, or with none if that is nil.
func (m *Model) WithProvenance(provenance *Provenance) (*Model, error) {
	if err := provenance.check(len(m.schema.Outputs)); err != nil {
		return nil, fmt.Errorf("the model's provenance: %w", err)
	}
	recorded := m.copied()
	recorded.provenance = provenance.clone()
	return recorded, nil
}

func (p *Provenance) clone() *Provenance {
	if p == nil {
		return nil
	}
	c := *p
	c.Settings, c.Scores = maps.Clone(p.Settings), slices.Clone(p.Scores)
	for i := range c.Scores {
		c.Scores[i].Measures = maps.Clone(c.Scores[i].Measures)
	}
	if p.Intervals != nil {
		c.Intervals = new(*p.Intervals)
		c.Intervals.Coverage, c.Intervals.Outputs = slices.Clone(p.Intervals.Coverage), slices.Clone(p.Intervals.Outputs)
		for i, out := range c.Intervals.Outputs {
			c.Intervals.Outputs[i].Within = slices.Clone(out.Within)
		}
	}
	return &c
}

func (p *Provenance) check(outputs int) error {
	if _, err := json.Marshal(p); err != nil {
		return errors.New("its numbers must be finite")
	}
	if p == nil || p.Intervals == nil {
		return nil
	}
	coverage := p.Intervals.Coverage
	if len(coverage) == 0 || !slices.IsSorted(coverage) || coverage[0] <= 0 || coverage[len(coverage)-1] >= 1 {
		return errors.New("the coverage of its intervals must rise, between 0 and 1")
	}
	if len(p.Intervals.Outputs) != outputs {
		return fmt.Errorf("it has intervals for %d outputs, but the model has %d", len(p.Intervals.Outputs), outputs)
	}
	for i, out := range p.Intervals.Outputs {
		if len(out.Within) != len(coverage) || !slices.IsSorted(out.Within) || out.Within[0] < 0 {
			return fmt.Errorf("output %d needs %d errors that rise from 0 or more, one for each coverage", i, len(coverage))
		}
	}
	return nil
}
