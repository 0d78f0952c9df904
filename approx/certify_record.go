package approx

import (
	"bytes"
	"encoding/gob"
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/distance"
	"github.com/plica-nn/plica/internal/proof/search"
)

// question is what [Certify] is asked. A shard's record holds it, so that [Merge] needs no model.
type question struct {
	Model   string
	Schema  plica.Schema
	Box     plica.Box
	Formula string
	Outputs []int // the model's output for each of the formula's

	Gap, GapShare float64
	Decides       bool // Within takes the place of the gaps.
	Within        float64

	Warnings, Notes []string
}

func (q *question) isAnswered(b distance.Bound) bool {
	if q.Decides {
		return b.Proved <= q.Within || b.Attained > q.Within
	}
	return b.Proved-b.Attained <= max(q.Gap, q.GapShare*b.Attained, b.Noise)
}

func (q *question) certificate(o distance.Outcome) *Certificate {
	c := &Certificate{
		Proved: o.Proved, Attained: o.Attained, At: asRow(q.Schema.Inputs, o.At), Output: q.Outputs[o.Output],
		Model: q.Model, Schema: q.Schema, Box: q.Box, Formula: q.Formula,
		Complete: q.isAnswered(o.Bound), Cells: int64(o.Cells), Part: o.Part,
		Warnings: q.Warnings, Notes: q.Notes,
	}
	c.Interrupted = o.Interrupted && !c.Complete
	if q.Decides {
		within := q.Within
		c.Within = &within
	}
	return c
}

func (q *question) recording(f *Formula, options CertifyOptions) (distance.Recording, error) {
	var setup bytes.Buffer
	err := gob.NewEncoder(&setup).Encode(q)
	return distance.Recording{
		Options: search.Options{
			Shard:      search.Shard{Index: options.Shard, Count: options.Shards},
			Checkpoint: options.Checkpoint,
			Every:      options.CheckpointEvery,
		},
		// JSON has no infinities, so the numbers are spelled.
		Question: map[string]any{
			"model": q.Model, "box": fmt.Sprint(q.Box), "formula": q.Formula, "variables": f.Variables(),
			"gap": fmt.Sprint(q.Gap, q.GapShare), "within": fmt.Sprint(q.Decides, q.Within),
		},
		Setup: setup.Bytes(),
	}, err
}

// Merge joins the [Certificate.Part] of every shard of a search, in any order. It refuses parts that
// are missing, repeated or of another search.
func Merge(parts ...[]byte) (*Certificate, error) {
	whole, err := search.JoinBytes(distance.Command, parts)
	if err != nil {
		return nil, err
	}
	outcome, err := distance.Merge(whole)
	if err != nil {
		return nil, err
	}
	var q question
	if err := gob.NewDecoder(bytes.NewReader(outcome.Setup)).Decode(&q); err != nil {
		return nil, fmt.Errorf("the parts were written by another version of plica: %w", err)
	}
	return q.certificate(outcome), nil
}
