package match

import (
	"fmt"
	"strconv"
	"strings"
)

// None is the place of a text that means no name, or several. It equals plica.MissingLevel.
const None = -1

// Index finds texts in a list by the closest spelling that there is. It is not safe for concurrent use.
type Index struct {
	names []string
	tiers []tier // from the strictest to the loosest
}

type tier struct {
	key func(string) string
	// textKey, if there is one, takes the place of key for the text that is looked up.
	textKey func(string) string
	// skips is true of a text that this tier and the looser ones must not read.
	skips  func(string) bool
	places map[string][]int // made when it is first needed
}

func exact(text string) string { return text }

func isBlankText(text string) bool { return Tidy(text) == "" }

// Names indexes columns, inputs or outputs. If no name is exact then spaces are ignored, then letter
// case, and then underscores, hyphens and full stops. Last, either may be what an exporter made of the
// other, as temp__C_ is of "temp (C)". Two names that it would make the same are still not each other.
func Names(names []string) *Index {
	return &Index{names, []tier{
		{key: exact},
		{key: Tidy},
		{key: Fold},
		{key: NameKey},
		{key: exported, textKey: exact},
		{key: exact, textKey: exported},
	}}
}

// Levels indexes levels or classes. If no level is exact then spaces are ignored, then letter case, and
// then the spelling of a number. A mark for a missing value finds only itself, so NA is not sodium.
func Levels(levels []string) *Index {
	return &Index{levels, []tier{
		{key: exact},
		{key: Tidy, skips: isBlankText},
		{key: Fold, skips: MarksMissing},
		{key: LevelKey},
		{key: numberKey},
	}}
}

// Candidates returns the places of the names that a text may mean. The caller must not change them.
func (x *Index) Candidates(text string) []int {
	for k := range x.tiers {
		t := &x.tiers[k]
		if t.skips != nil && t.skips(text) {
			break
		}
		if t.places == nil {
			t.places = make(map[string][]int, len(x.names))
			for i, name := range x.names {
				key := t.key(name)
				t.places[key] = append(t.places[key], i)
			}
		}
		key := t.key
		if t.textKey != nil {
			key = t.textKey
		}
		if found := t.places[key(text)]; found != nil {
			return found
		}
	}
	return nil
}

// Place returns the place of the one name that a text means, or [None].
func (x *Index) Place(text string) int {
	if found := x.Candidates(text); len(found) == 1 {
		return found[0]
	}
	return None
}

// Places returns the [Index.Place] of each text.
func (x *Index) Places(texts []string) []int {
	places := make([]int, len(texts))
	for i, text := range texts {
		places[i] = x.Place(text)
	}
	return places
}

// Find is [Index.Place] with an error that lists the choices. A name is a noun such as "input".
func (x *Index) Find(noun, text string) (int, error) {
	switch found := x.Candidates(text); len(found) {
	case 0:
		return None, fmt.Errorf("there is no %s %s; choose from %s", noun, Quote(text), List(x.names))
	case 1:
		return found[0], nil
	default:
		return None, x.ambiguity(noun, text, found)
	}
}

func (x *Index) ambiguity(noun, text string, found []int) error {
	return fmt.Errorf("%s may mean %s %d (%s) or %[2]s %[5]d (%[6]s)",
		Quote(text), noun, found[0]+1, Quote(x.names[found[0]]), found[1]+1, Quote(x.names[found[1]]))
}

// Split returns the names in a text such as "a,b", which is one name if the index has it.
func (x *Index) Split(text string) []string {
	if x.Candidates(text) != nil {
		return []string{text}
	}
	return strings.Split(text, ",")
}

// List quotes the first few texts for a message.
func List(texts []string) string {
	const mostListed = 20
	quoted := make([]string, min(len(texts), mostListed))
	for i := range quoted {
		quoted[i] = Quote(texts[i])
	}
	if more := len(texts) - len(quoted); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), more)
	}
	return strings.Join(quoted, ", ")
}

// Quote shows a text in a message, cut short if it is long.
func Quote(text string) string {
	const mostShown = 60
	shown := fmt.Sprintf("%.*q", mostShown, text)
	if shown != fmt.Sprintf("%.*q", mostShown+1, text) {
		return shown + "…"
	}
	return strconv.Quote(text)
}
