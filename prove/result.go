package prove

import (
	"fmt"
	"time"

	"github.com/plica-nn/plica"
)

// Options adjusts a search. The zero value, or nil, gives the defaults.
type Options struct {
	// A search for a [Bound] ends when Proved is within Gap of Attained. If Gap is 0, it is GapShare
	// times the span of the values seen, by default a millionth.
	Gap, GapShare float64
	// Where limits [Range], [Monotone], [Diff] and [Lipschitz] to the rows that meet conditions, which
	// [ParseConditions] reads. If no row does, the error is [ErrNoRow].
	Where []string
	// Of limits [Range] to the outputs or classes of these names.
	Of []string
	// Rows are tried first by a search for a [Verdict], and a refutation near one of them is preferred.
	// They change no verdict.
	Rows [][]float64
	// Slopes makes [Lipschitz] also bound each output's slope by each input.
	Slopes bool
	// Rounding makes the proved ends of [Range] hold for the exported float32 C too.
	Rounding bool
	// Fixed, if it is 8 or 16, makes them hold instead for the integers that package fixed makes of the
	// model with the same box.
	Fixed int
	// AssumeReal lets [Verify] take the float types of VNN-LIB 2 for real numbers, as VNN-COMP does.
	AssumeReal bool

	// Certificate names a file for the proof of [Verify], [Class], [Range], [Diff] or [Trends], which package
	// check replays. The model has to be piecewise linear, and the box finite. A shard writes its part there, for
	// [MergeCertified]. With a Checkpoint the proof so far is kept in [JournalOf] that.
	Certificate string

	// Threads is the most threads to use. The default is one for each core.
	Threads int
	// Shards, if it is set, divides the search into that many parts, and does only the one numbered
	// Shard, from 0. Give each result's [Report.Part] to [Merge].
	Shard, Shards int
	// Checkpoint names a file that is resumed from if it exists, and written every CheckpointEvery
	// (by default 30 s) and at the end.
	Checkpoint      string
	CheckpointEvery time.Duration
	// Progress, if it is set, is called a few times a second. It must be quick.
	Progress func(Progress)

	opening  int      // the visits of the opening, if a test shortens it
	strategy strategy // if a test chooses it
	deliver  delivery // takes the proof in place of the file
}

// Progress is where a search stands.
type Progress struct {
	Done  float64 // an estimate of the share of the work that is done, from 0 to 1
	Cells int64
	Gap   float64 // the widest of any Bound, or 0 in a search for a Verdict
}

// Report says what a result is about, and how far its search got.
type Report struct {
	Model  string // the model's hash
	Schema plica.Schema
	Box    plica.Box // nil after Verify, where the property has the boxes
	// Where has the conditions. Those on one input have also narrowed the Box.
	Where []Condition
	// CoversMissing says that the box holds every input's fill, and so rows with missing numbers.
	CoversMissing bool

	// Complete says that each Bound is within its gap, or that a Verdict was reached.
	Complete bool
	// Interrupted says that the context ended first. A search that is neither Complete nor
	// Interrupted met a tie that it cannot settle, so more time would not help.
	Interrupted bool
	// Cells counts the parts of the box that were bounded.
	Cells int64
	// Part is a shard's record, for [Merge]. The rest of a shard's result holds only for its own
	// part of the box.
	Part []byte
	// Certified says that [Options.Certificate] was written. CertificateNote says why not, or how what it
	// proves falls short of this result.
	Certified       bool
	CertificateNote string
}

func (r *Report) report() *Report { return r }

// Result is a pointer to one of this package's results, each of which embeds a [Report].
type Result interface{ report() *Report }

// Bound encloses an extreme: the true one lies between Attained and Proved.
type Bound struct {
	Proved, Attained float64
	// At is a row of the box that meets the conditions and reaches Attained. If Rounded is set, that was
	// confirmed at a point that is no float64, and At is the nearest row.
	At      []float64
	Rounded bool
}

// Extent is the least and the greatest value of something.
type Extent struct{ Min, Max Bound }

// Verdict says whether a claim holds.
type Verdict int

// The verdicts.
const (
	Unknown Verdict = iota
	Proved
	Refuted
)

func (v Verdict) String() string {
	if v < Unknown || v > Refuted {
		return fmt.Sprintf("Verdict(%d)", int(v))
	}
	return [...]string{"unknown", "proved", "refuted"}[v]
}

// MarshalText returns "unknown", "proved" or "refuted".
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads what [Verdict.MarshalText] writes.
func (v *Verdict) UnmarshalText(text []byte) error {
	for known := Unknown; known <= Refuted; known++ {
		if string(text) == known.String() {
			*v = known
			return nil
		}
	}
	return fmt.Errorf("there is no verdict %q", text)
}

// Witness is a row that refutes a claim, with the model's outputs there in plain float64.
type Witness struct {
	Row, Outputs []float64
	// Rounded says that the point that was replayed is no float64, and that Row is the nearest one.
	Rounded bool
}
