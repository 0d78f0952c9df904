package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Side is one of two lists that are to be paired.
type Side struct {
	// Owner and Noun word the messages, as in "the second model" and "input".
	Owner, Noun string
	Names       []string
	// Unnamed says that the names are only the defaults; see [Numbered].
	Unnamed bool
	// AreLevels says that the names are levels or classes, and so are spelled as [Levels] allows.
	AreLevels bool
}

// Numbered reports whether the names are a prefix and 0, 1, … in order, as defaults are.
func Numbered(prefix string, names []string) bool {
	for i, name := range names {
		if name != prefix+strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func (s Side) index() *Index {
	if s.AreLevels {
		return Levels(s.Names)
	}
	return Names(s.Names)
}

// Pairs is how one side finds its partners on another.
type Pairs struct {
	// Places has, for each wanted name, its place among the offered ones.
	Places []int
	// ByPlace says that no name had a part in it.
	ByPlace bool
	// Note says what was assumed, if anything: that things pair by place, or by another spelling.
	Note string
}

// UnpairedError says that some wanted names are not offered. Renaming either side would mend it.
type UnpairedError struct {
	Wanted, Offered Side
	Absent          []string
}

func (e *UnpairedError) Error() string {
	return fmt.Sprintf("%s has the %s %s, but %s has no such %s, only %s",
		e.Wanted.Owner, e.Wanted.Noun, List(e.Absent), e.Offered.Owner, e.Offered.Noun, List(e.Offered.Names))
}

// Pair finds each wanted name among the offered ones, of which some may be left over. The sides pair
// by place instead if [ByPlace] allows it, and then they must be equally long.
func Pair(wanted, offered Side) (Pairs, error) {
	if ByPlace(wanted, offered) {
		return InOrder(wanted, offered)
	}
	pairs, err := ByName(wanted, offered)
	if err != nil {
		return Pairs{}, err
	}
	var absent []string
	for i, place := range pairs.Places {
		if place == None {
			absent = append(absent, wanted.Names[i])
		}
	}
	if absent != nil {
		return Pairs{}, &UnpairedError{wanted, offered, absent}
	}
	return pairs, nil
}

// ByPlace reports whether two sides pair in order: one has no names, and they have none in common.
// A default such as x0 is thus a name as soon as the other side has it too.
func ByPlace(a, b Side) bool {
	if !a.Unnamed && !b.Unnamed {
		return false
	}
	index := b.index()
	return !slices.ContainsFunc(a.Names, func(name string) bool { return index.Candidates(name) != nil })
}

// InOrder pairs by place, and says so unless neither side has names.
func InOrder(wanted, offered Side) (Pairs, error) {
	if len(wanted.Names) != len(offered.Names) {
		return Pairs{}, fmt.Errorf("%s has %s, but %s has %s", wanted.Owner, wanted.count(), offered.Owner, offered.count())
	}
	pairs := Pairs{Places: make([]int, len(wanted.Names)), ByPlace: true}
	for i := range pairs.Places {
		pairs.Places[i] = i
	}
	if !wanted.Unnamed || !offered.Unnamed {
		pairs.Note = describe("by place", wanted, offered, pairs.Places)
	}
	return pairs, nil
}

// ByName gives each wanted name a place of its own, or [None]. A name that is offered exactly keeps
// that place from other spellings, so that t does not find the T of a side that has both.
func ByName(wanted, offered Side) (Pairs, error) {
	index, places := offered.index(), make([]int, len(wanted.Names))
	takenBy := make(map[int]string, len(places))
	for i, name := range wanted.Names {
		found := index.Candidates(name)
		if len(found) > 1 {
			return Pairs{}, index.ambiguity(offered.Noun, name, found)
		}
		places[i] = index.Place(name)
		if places[i] != None && offered.Names[places[i]] == name {
			takenBy[places[i]] = name
		}
	}
	for i, name := range wanted.Names {
		other, taken := takenBy[places[i]]
		switch {
		case places[i] == None || other == name:
		case !taken:
			takenBy[places[i]] = name
		case other == offered.Names[places[i]]:
			places[i] = None
		default:
			return Pairs{}, fmt.Errorf("%s has both %s and %s, and either may mean the %s %s",
				wanted.Owner, Quote(other), Quote(name), offered.Noun, Quote(offered.Names[places[i]]))
		}
	}
	return Pairs{Places: places, Note: describe("by spelling", wanted, offered, places)}, nil
}

// describe words the pairs whose names differ, or returns "" if there are none.
func describe(how string, wanted, offered Side, places []int) string {
	pairs := differing(wanted.Names, " with ", offered.Names, places)
	if pairs == "" {
		return ""
	}
	return fmt.Sprintf("the %s of %s pair %s with the %s of %s: %s",
		wanted.plural(), wanted.Owner, how, offered.plural(), offered.Owner, pairs)
}

// Readings lists the texts that found a name spelled otherwise, as in `"Oil" as "oil"`, or returns "".
func Readings(texts, names []string, places []int) string {
	return differing(texts, " as ", names, places)
}

func differing(texts []string, joint string, names []string, places []int) string {
	const mostShown = 6
	var shown []string
	for i, place := range places {
		if place != None && texts[i] != names[place] {
			shown = append(shown, Quote(texts[i])+joint+Quote(names[place]))
		}
	}
	if more := len(shown) - mostShown; more > 0 {
		shown = append(shown[:mostShown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

func (s Side) plural() string {
	if strings.HasSuffix(s.Noun, "s") {
		return s.Noun + "es"
	}
	return s.Noun + "s"
}

func (s Side) count() string {
	if len(s.Names) == 1 {
		return "1 " + s.Noun
	}
	return fmt.Sprintf("%d %s", len(s.Names), s.plural())
}
