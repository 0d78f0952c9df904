package exploretest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/explore/example"
	"github.com/plica-nn/plica/internal/format/tablefile"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

// Clock reads Unix time and nine other numbers. Its first output falls only in the last of them.
const Clock = `{"inputs": [{"name": "t", "range": [1700000000, 1700000060]}, {"name": "b", "range": [0, 1]}, {"name": "rpm", "range": [3000, 3000], "fill": 2091},
	{"name": "d", "range": [0, 1]}, {"name": "e", "range": [0, 1]}, {"name": "f", "range": [0, 1]}, {"name": "g", "range": [0, 1]},
	{"name": "h", "range": [0, 1]}, {"name": "i", "range": [0, 1]}, {"name": "last", "range": [0, 1]}],
	"layers": [{"A": [[0.125, 0, 0, 0, 0, 0, 0, 0, 0, -1], [0, 1, 0, 0, 0, 0, 0, 0, 0, 0]], "b": [-212500001, 0]}]}`

// Example returns the model of one of the explorer's examples.
func Example(t testing.TB, id string) *plica.Model {
	return Must(Must(example.Find(id))(t).Model())(t)
}

// PumpTable reads the synthetic pump log, from a test in any folder of the repository.
func PumpTable(t testing.TB) *table.Table {
	const name = "examples/pump.csv"
	for folder := Must(os.Getwd())(t); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err == nil {
			return Must(tablefile.Source{Path: path}.Read(t.Context()))(t)
		}
	}
	t.Fatalf("no folder above this one has %s", name)
	return nil
}

// FluidClassifier returns the pump log, and a model of its fluid with one trend.
func FluidClassifier(t testing.TB) (*plica.Model, *table.Table) {
	rows := PumpTable(t)
	options := train.Options{
		Targets: []string{"fluid"}, Hidden: []int{8}, Epochs: 30, Of: []string{"oil"}, NoCompare: true,
		Requirements: []plica.Requirement{{Kind: plica.Increasing, Inputs: []string{"power_w"}}},
	}
	return Must(train.Fit(t.Context(), rows, options))(t).Model, rows
}

// PatternAt has a 1 for each hidden unit that is active at the point, and a 0 for the others.
func PatternAt(t testing.TB, net *plica.Network, point ...float64) (pattern string) {
	pre, _, err := net.Trace(point)
	if err != nil {
		t.Fatal(err)
	}
	for _, z := range slices.Concat(pre[:len(pre)-1]...) {
		pattern += map[bool]string{false: "0", true: "1"}[z > 0]
	}
	return pattern
}
