package safetensors

import (
	"regexp"
	"strings"
)

// place is where in a chain the words of a name put its layers.
type place int

const (
	unplaced place = iota // The name has a word of its own, such as critic or mu.
	start
	middle
	end
)

var placesOfWords = func() map[string]place {
	places := map[string]place{}
	for where, words := range map[place]string{
		start: "in input inp first initial stem enc encoder embed embedding lift pre",
		middle: "l fc fcs lin linear linears dense layer layers hidden hiddens h mid middle block blocks stage stages " +
			"body trunk backbone features net network mlp model module seq sequential stack main ff ffn proj",
		end: "out output last final head classifier regressor readout dec decoder post",
	} {
		for word := range strings.FieldsSeq(words) {
			places[word] = where
		}
	}
	return places
}()

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// placeOf returns the place on which all the words of a name agree. Those of the middle yield.
func placeOf(name string) place {
	found := middle
	for _, w := range word.FindAllString(name, -1) {
		switch own := placesOfWords[strings.ToLower(w)]; {
		case own == middle || own == found && own != unplaced:
		case own == unplaced || found != middle:
			return unplaced
		default:
			found = own
		}
	}
	return found
}

var (
	// namesBranches matches a series such as heads.0, heads.1 or q1, q2.
	namesBranches = regexp.MustCompile(`(?i)(^|[^a-z])((head|out|output|expert|branch|member|critic|q|qf)_?|` +
		`(heads|outs|outputs|experts|branches|members|critics)\.)#$`)
	// namesHalf matches what may be the first or the second half of a block.
	namesHalf = regexp.MustCompile(`(?i)(^|[^a-z])(in|out|input|output|pre|post|first|last)([^a-z]|$)`)
)
