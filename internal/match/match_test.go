package match_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/match"
)

func TestLevels(t *testing.T) {
	levels := []string{"red", "red ", " ?", "AA", "Aa", "Na", "oil", "3", "1.1", "1.10", "2.5", " ", "inf", "16", "0.1"}
	index := match.Levels(levels)
	for text, want := range map[string]string{
		"red": "red", "red ": "red ", " red": "", "RED": "", " ?": " ?", "?": " ?", "Aa": "Aa", "aa": "",
		"NA": "", "Na ": "Na", "Oil.": "oil", "3.0": "3", "03": "3", "1.10": "1.10", "1.100": "", "2,50": "2.5",
		" ": " ", "": "", "infinity": "", "0x1p4": "", "0.10000000149011612": "0.1", "0.1000000014901161": "",
	} {
		got := ""
		if place := index.Place(text); place != match.None {
			got = levels[place]
		}
		if got != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	index := match.Names([]string{"temp C", "T", "t", "pm1.0", "Ab", "aB"})
	for text, want := range map[string]string{
		"Temp_C": "0 <nil>", "temp.c": "0 <nil>", "\u00a0t": "2 <nil>", "T": "1 <nil>",
		"ab":   `-1 "ab" may mean input 5 ("Ab") or input 6 ("aB")`,
		"pm10": `-1 there is no input "pm10"; choose from "temp C", "T", "t", "pm1.0", "Ab", "aB"`,
	} {
		if got := fmt.Sprint(index.Find("input", text)); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestNamesThatAnExporterChanged(t *testing.T) {
	for _, c := range []struct {
		name, text string
		same       bool
	}{
		{"temp (C)", "temp__C_", true}, {"pm2.5", "pm2_5", true}, {"2nd [µm]", "_2nd__µm_", true}, {"a+b/c", "a+b_c", true},
		{"price ($)", "price (€)", false}, {"x<1", "x>1", false}, {"temp (C)", "temp__F_", false},
	} {
		there, back := match.Names([]string{c.name}).Place(c.text), match.Names([]string{c.text}).Place(c.name)
		if (there == 0) != c.same || (back == 0) != c.same {
			t.Errorf("%q and %q find each other at %d and %d", c.name, c.text, there, back)
		}
	}
	if _, err := match.Names([]string{"x<1", "x>1"}).Find("column", "x_1"); err == nil {
		t.Error("a name that two columns come to was given to one")
	}
}

func TestPair(t *testing.T) {
	side := func(owner, list string) match.Side {
		names := strings.Fields(list)
		return match.Side{Owner: owner, Noun: "input", Names: names, Unnamed: match.Numbered("x", names)}
	}
	for _, c := range []struct{ wanted, offered, want string }{
		{"x0 x1", "x0 x1", "[0 1]"},
		{"x0 x1", "x1 x0", "[1 0]"},
		{"u", "v u", "[1]"},
		{"x0 x1", "u v", `[0 1] the inputs of A pair by place with the inputs of B: "x0" with "u", "x1" with "v"`},
		{"u V", "v u", `[1 0] the inputs of A pair by spelling with the inputs of B: "V" with "v"`},
		{"x0 x1", "u", "A has 2 inputs, but B has 1 input"},
		{"x0 x1", "x1 x2", `A has the input "x0", but B has no such input, only "x1", "x2"`},
		{"x0 x1", "x0 y", `A has the input "x1", but B has no such input, only "x0", "y"`},
		{"u", "v", `A has the input "u", but B has no such input, only "v"`},
		{"t T", "T", `A has the input "t", but B has no such input, only "T"`},
		{"ab", "Ab aB", `"ab" may mean input 1 ("Ab") or input 2 ("aB")`},
		{"Ab aB", "ab", `A has both "Ab" and "aB", and either may mean the input "ab"`},
	} {
		pairs, err := match.Pair(side("A", c.wanted), side("B", c.offered))
		got := strings.TrimSpace(fmt.Sprint(pairs.Places, " ", pairs.Note))
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s against %s:\ngot  %s\nwant %s", c.wanted, c.offered, got, c.want)
		}
	}
}

func TestUnitedLevelsMeanTheSameToEachReader(t *testing.T) {
	if got := match.UniteLevels([]string{"oil"}, []string{"Oil", "gas"}); !slices.Equal(got, []string{"oil", "gas"}) {
		t.Errorf("a respelling gave %q", got)
	}
	spellings := []string{"oil", "Oil", "OIL", "oil ", "oil.", "NA", "Na", "na", "1", "1.0", "01", "1.00", "?", " ?"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		readers := make([][]string, 1+random.IntN(4))
		for i := range readers {
			for _, k := range random.Perm(len(spellings))[:1+random.IntN(4)] {
				readers[i] = append(readers[i], spellings[k])
			}
		}
		united := match.UniteLevels(readers...)
		if !slices.Equal(united[:len(readers[0])], readers[0]) {
			t.Fatalf("%q gave %q", readers, united)
		}
		for _, cell := range slices.Concat(readers...) {
			through := united[match.Levels(united).Place(cell)]
			for _, levels := range readers {
				if index := match.Levels(levels); index.Place(cell) != index.Place(through) {
					t.Fatalf("%q gave %q, in which %q becomes %q", readers, united, cell, through)
				}
			}
		}
	}
}
