package notation_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
)

func pump(t testing.TB) *plica.Model {
	t.Helper()
	model, err := plica.ReadJSON(strings.NewReader(`{"inputs": [
		{"name": "rpm", "range": [600, 3600], "fill": 2000},
		{"name": "a=b", "range": [0, 1], "fill": 0.5, "flagged": true},
		{"name": "fluid", "levels": ["oil", "salt, water", "missing"]}],
		"layers": [{"A": [[1, 1, 1, 1, 1, 1]], "b": [0]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestSides(t *testing.T) {
	model := pump(t)
	for text, want := range map[string]struct {
		input int
		side  plica.Side
	}{
		"rpm=700:900":           {0, plica.Side{Min: 700, Max: 900}},
		"RPM = 1e-3":            {0, plica.Side{Min: 1e-3, Max: 1e-3}},
		"rpm=-2^-1":             {0, plica.Side{Min: -0.5, Max: -0.5}},
		"rpm=0.1:0.10":          {0, plica.Side{Min: 0.1, Max: 0.1}},
		"rpm=pi:pi":             {0, plica.Side{Min: math.Pi, Max: math.Pi}},
		"rpm=3-2:3+2":           {0, plica.Side{Min: 1, Max: 5}},
		"rpm=0.1:0.3":           {0, plica.Side{Min: 0.1, Max: 0.3, WidenMin: true, WidenMax: true}},
		"rpm=-1e-400:0":         {0, plica.Side{WidenMin: true}},
		"rpm=-1e-99999999:0":    {0, plica.Side{WidenMin: true}},
		"rpm=0:exp(-999)":       {0, plica.Side{WidenMax: true}},
		"rpm=missing":           {0, plica.Side{Min: 2000, Max: 2000}},
		"rpm=0:2000,missing":    {0, plica.Side{Max: 2000}},
		"a=b=0:1":               {1, plica.Side{Max: 1}},
		"a=b=0:0.25,(missing)":  {1, plica.Side{Max: 0.25, Missing: plica.MaybeMissing}},
		"a=b=missing":           {1, plica.Side{Min: 0.5, Max: 0.5, Missing: plica.AlwaysMissing}},
		"fluid=Oil,oil,missing": {2, plica.Side{Levels: []int{0, 2}}},
		"fluid=(missing), oil":  {2, plica.Side{Levels: []int{plica.MissingLevel, 0}}},
		"fluid=salt, water":     {2, plica.Side{Levels: []int{1}}},
	} {
		box, _, err := notation.BoxOptions{Box: []string{text}}.For(model)
		wanted := model.Box()
		wanted[want.input] = want.side
		if err != nil || !reflect.DeepEqual(box, wanted) {
			t.Errorf("%s gave %v (%v), want %v", text, box, err, wanted)
		}
	}
}

func TestRefusedSides(t *testing.T) {
	for text, want := range map[string]string{
		"rpm=1500-3000":                   "as in 1500:3000",
		"rpm=1500 – 3000":                 "as in 1500:3000",
		"rpm=1500—3000":                   "as in 1500:3000",
		"rpm=1500−3000":                   "as in 1500:3000",
		"rpm=1.5e3-3e3":                   "as in 1.5e3:3e3",
		"rpm=1e-3-1e-2":                   "as in 1e-3:1e-2",
		"rpm=-5--1":                       "as in -5:-1",
		"rpm=0-2*pi":                      "as in 0:2*pi",
		"rpm=-pi-pi":                      "as in -pi:pi",
		"rpm=(1500-3000)":                 "subtraction",
		"rpm=2000+-50":                    "subtraction",
		"0-1":                             "as in 0:1",
		"rpm=1500..3000":                  "not a number",
		"rpm=1500,3000":                   "not a number",
		"rpm=1e-400:0":                    "empty",
		"rpm=0.100000000000000000001:0.1": "empty",
		"rpm=inf:inf":                     "empty",
		"rpm=0:1,missing":                 "filled with 2000",
		"rpm=0:1,fluid=oil":               "repeat it",
		"fluid=gas":                       `no level "gas"`,
		"fluid=":                          "no level",
		"speed=1":                         `no input "speed"`,
	} {
		box, _, err := notation.BoxOptions{Box: []string{text}}.For(pump(t))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v and the error %v, want %q", text, box, err, want)
		}
	}
}

func TestASideCoversBothEndsHoweverClose(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 3))
	exact := func(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }
	for range 2000 {
		lead, digits, power := random.IntN(199)-99, strings.Repeat("0", random.IntN(30)), random.IntN(640)-340
		from := fmt.Sprintf("%d.%s1e%d", lead, digits, power)
		to := fmt.Sprintf("%d.%s2e%d", lead, digits, power)
		if lead < 0 {
			from, to = to, from
		}
		side, err := notation.ParseEnds(from, to)
		lo, hi := side.Outer()
		least, _ := new(big.Rat).SetString(from)
		most, _ := new(big.Rat).SetString(to)
		if err != nil || exact(lo).Cmp(least) > 0 || exact(hi).Cmp(most) < 0 {
			t.Fatalf("%s:%s gave %+v (%v)", from, to, side, err)
		}
		if side, err := notation.ParseEnds(to, from); err == nil {
			t.Fatalf("%s:%s gave %+v", to, from, side)
		}
	}
}

func TestRows(t *testing.T) {
	inputs := pump(t).Schema().Inputs
	for text, want := range map[string]string{
		"700,0.5,oil":           "[700 0.5 0] <nil>",
		"fluid=salt, water":     "[NaN 0.5 1] <nil>", // A flagged number that is left out has its fill.
		"rpm=2*350,a=b=missing": "[700 NaN NaN] <nil>",
		",1,(missing)":          "[NaN 1 NaN] <nil>",
		"rpm=1,rpm=2":           `[] "rpm" is given twice`,
		"rpm=1-2":               `[] rpm: "1-2" would be a subtraction; a range is LO:HI, as in 1:2`,
	} {
		if got := fmt.Sprint(notation.ParseRow(inputs, []string{text})); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestAFormulasVariablesFollowTheBox(t *testing.T) {
	f, box, err := notation.BoxOptions{Box: []string{"-1:1", "z=2", "X=0:3"}}.Formula("x + z*y + X")
	want := plica.Box{{Min: 2, Max: 2}, {Max: 3}, {Min: -1, Max: 1}, {Min: -1, Max: 1}}
	if err != nil || strings.Join(f.Variables(), " ") != "z X x y" || !reflect.DeepEqual(box, want) {
		t.Errorf("got %v on %v (%v)", f, box, err)
	}
}

// Whatever is accepted is a box of the model, and its numbers read back as they are written.
func FuzzBox(f *testing.F) {
	for _, seed := range []string{"rpm=1:2*pi", "a=b=0:1,missing", "fluid=oil,(missing)", "all", "1e-3-2", "−1e−3"} {
		f.Add(seed)
	}
	model := pump(f)
	inputs := model.Schema().Inputs
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = notation.ParseRow(inputs, []string{text})
		box, _, err := notation.BoxOptions{Box: []string{text}}.For(model)
		if err != nil {
			return
		}
		for i, side := range box[:2] {
			again, err := notation.ParseSide(inputs[i], notation.FormatNumbers(side))
			if err != nil || again.Min > side.Min || again.Max < side.Max || again.Missing != side.Missing {
				t.Errorf("%+v reads back as %+v (%v)", side, again, err)
			}
		}
	})
}
