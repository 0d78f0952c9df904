package plica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plica-nn/plica/internal/match"
)

// Accepted returns the levels for which a category has an answer, as [Side.Levels] lists them.
// It returns nil if the input refuses none.
func (in Input) Accepted() (levels []int) {
	refuses := in.refuses()
	if refuses == nil {
		return nil
	}
	for level := range in.Levels {
		if !refuses[1+level] {
			levels = append(levels, level)
		}
	}
	if !in.Required {
		levels = append(levels, MissingLevel)
	}
	return levels
}

// Accepting returns the category refusing every level that a side leaves out, and no other.
func (in Input) Accepting(side Side) Input {
	in.Refused, in.Required = nil, false
	if len(side.Levels) == 0 {
		return in
	}
	listed := make(map[int]bool, len(side.Levels))
	for _, level := range side.Levels {
		listed[level] = true
	}
	for level, name := range in.Levels {
		if !listed[level] {
			in.Refused = append(in.Refused, name)
		}
	}
	in.Required = !listed[MissingLevel]
	return in
}

// refuses has a flag for a missing level and then for each level, or is nil if none would be set.
func (in Input) refuses() []bool {
	if len(in.Refused) == 0 && !in.Required {
		return nil
	}
	refused := make(map[string]bool, len(in.Refused))
	for _, name := range in.Refused {
		refused[name] = true
	}
	flags := []bool{in.Required}
	for _, name := range in.Levels {
		flags = append(flags, refused[name])
	}
	return flags
}

// refusedAmong returns those of some other levels that the input would refuse in a table's cell.
func (in Input) refusedAmong(levels []string) (refused []string) {
	refuses := in.refuses()
	if refuses == nil {
		return nil
	}
	for k, place := range match.Levels(in.Levels).Places(levels) {
		if refuses[1+place] {
			refused = append(refused, levels[k])
		}
	}
	return refused
}

// completeRefusals puts the refused levels in their order, so that equal models have equal files.
func (in *Input) completeRefusals() error {
	refuses, given := in.refuses(), in.Refused
	in.Refused = nil
	switch {
	case refuses == nil:
		return nil
	case len(in.Levels) == 0:
		return errors.New("only a category refuses levels or is required; a number without a fill is required anyway")
	case !slices.Contains(refuses, false):
		return errors.New("it refuses every level, so no row has an answer")
	}
	for level, name := range in.Levels {
		if refuses[1+level] {
			in.Refused = append(in.Refused, name)
		}
	}
	if len(in.Refused) != len(given) {
		return fmt.Errorf("it refuses %s, which must be different ones among its levels", match.List(given))
	}
	return nil
}

// checkAccepted returns an error if a side holds a level that its category refuses.
func (s Side) checkAccepted(in Input) error {
	refuses := in.refuses()
	if refuses == nil {
		return nil
	}
	if len(s.Levels) > 0 && !slices.ContainsFunc(s.Levels, func(level int) bool { return refuses[1+level] }) {
		return nil
	}
	return fmt.Errorf("the box holds a level that the model refuses: %s", in.Refusal())
}

// Refusal says in words which levels a category refuses, or is empty if it refuses none.
func (in Input) Refusal() string {
	switch {
	case len(in.Refused) > 0 && in.Required:
		return fmt.Sprintf("%q must not be %s, missing or unknown", in.Name, match.List(in.Refused))
	case len(in.Refused) > 0:
		return fmt.Sprintf("%q must not be %s", in.Name, match.List(in.Refused))
	case in.Required:
		return fmt.Sprintf("%q must not be missing or unknown", in.Name)
	}
	return ""
}
