package table

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// tidy drops a text's outer spaces and makes each inner run of them one space.
// Control characters, such as the NULs of a fixed-width export, count as spaces.
func tidy(text string) string {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return strings.Join(strings.FieldsFunc(norm.NFC.String(text), isBlank), " ")
		}
	}
	return text
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\uFEFF' || r == '\u200B'
}

// fold is the same for all spellings of a level. Going through upper case joins σ and ς.
func fold(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, width.Fold.String(tidy(text)))
}

var wordJoints = strings.NewReplacer(" ", "", "_", "", "-", "")

// foldName is the same for "Power W", "power_w", "power-w" and R's "power.w", but not for pm1.0 and pm10.
func foldName(name string) string {
	var key strings.Builder
	for i, part := range strings.Split(wordJoints.Replace(fold(name)), ".") {
		if i > 0 && startsAsNumber([]byte(part)) {
			key.WriteByte('.')
		}
		key.WriteString(part)
	}
	return key.String()
}

// nameIndex finds a column by the closest kind of match that there is.
type nameIndex struct {
	names []string
	tiers [len(nameKeys)]map[string][]int
}

var nameKeys = [...]func(string) string{func(name string) string { return name }, tidy, fold, foldName}

func newNameIndex(names []string) *nameIndex { return &nameIndex{names: names} }

// matches returns the columns that the name may mean.
func (x *nameIndex) matches(name string) []int {
	for tier, key := range nameKeys {
		if x.tiers[tier] == nil {
			x.tiers[tier] = make(map[string][]int, len(x.names))
			for i, other := range x.names {
				x.tiers[tier][key(other)] = append(x.tiers[tier][key(other)], i)
			}
		}
		if found := x.tiers[tier][key(name)]; found != nil {
			return found
		}
	}
	return nil
}

func (x *nameIndex) find(name string) (int, error) {
	switch found := x.matches(name); len(found) {
	case 0:
		return 0, fmt.Errorf("there is no column %q; the columns are %s", name, list(x.names))
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("%q may mean column %d (%q) or column %d (%q); rename one of them",
			name, found[0]+1, x.names[found[0]], found[1]+1, x.names[found[1]])
	}
}

// expand splits "a,b" into two names, unless a column is called that.
func (x *nameIndex) expand(names []string) (expanded []string) {
	for _, name := range names {
		if x.matches(name) != nil {
			expanded = append(expanded, name)
		} else {
			expanded = append(expanded, strings.Split(name, ",")...)
		}
	}
	return expanded
}

// list quotes the first few texts.
func list(texts []string) string {
	const mostListed = 20
	quoted := make([]string, min(len(texts), mostListed))
	for i := range quoted {
		quoted[i] = quote(texts[i])
	}
	if more := len(texts) - len(quoted); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), more)
	}
	return strings.Join(quoted, ", ")
}

// quote shows a cell in a message, cut short if it is long.
func quote(text string) string {
	const mostShown = 60
	if shown := fmt.Sprintf("%.*q", mostShown, text); shown != fmt.Sprintf("%.*q", mostShown+1, text) {
		return shown + "…"
	}
	return fmt.Sprintf("%q", text)
}

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
