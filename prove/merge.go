package prove

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/proof/rounding"
	"github.com/plica-nn/plica/internal/proof/search"
)

// Merge joins the [Report.Part] of every shard of a search, in any order, and returns the kind of
// result that the shards had. It refuses parts that are missing, repeated or of another search.
func Merge(parts ...[]byte) (Result, error) {
	return merge(parts, func(*search.Record, *findings) error { return nil })
}

// merge lets a function add to the findings before they become a result.
func merge(parts [][]byte, amend func(*search.Record, *findings) error) (Result, error) {
	records := make([]*search.Record, len(parts))
	for i, part := range parts {
		var err error
		if records[i], err = search.ParseRecord(fmt.Sprintf("part %d", i), part); err != nil {
			return nil, err
		}
	}
	whole, err := search.Join(records)
	if err != nil {
		return nil, err
	}
	if whole.Command == rounding.Command {
		return mergeRounding(whole)
	}
	readers := map[string]func(findings) Result{
		rangeCommand:     func(f findings) Result { return f.rangeResult() },
		lipschitzCommand: func(f findings) Result { return f.lipschitzResult() },
		monotoneCommand:  func(f findings) Result { return f.monotoneResult() },
		diffCommand:      func(f findings) Result { return f.diffResult() },
		verifyCommand:    func(f findings) Result { return f.verifyResult() },
		classCommand:     func(f findings) Result { return f.verifyResult() },
	}
	if readers[whole.Command] == nil {
		return nil, fmt.Errorf("the parts are of %q, not of %s", whole.Command, strings.Join(slices.Sorted(maps.Keys(readers)), ", "))
	}
	outcome, err := search.Load[node](whole, (*state).merge)
	if err != nil {
		return nil, err
	}
	f := newFindings(outcome)
	if err := amend(whole, &f); err != nil {
		return nil, err
	}
	return readers[whole.Command](f), nil
}
