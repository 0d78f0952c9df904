package nnet

import (
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

const sample = `// A synthetic network
2,2,1,2,
2,2,1,
0,
0.0,-5.0,
10.0,5.0,
4.0,1.0,100.0,
2.0,4.0,10.0,
1.0,2.0,
-1.0,0.5,
0.5,
0.0,
3.0,-1.0,
0.25,
`

func TestReadsInTheUsersUnits(t *testing.T) {
	for name, text := range map[string]string{
		"clean":              sample,
		"from Windows":       "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n\r\n"),
		"bare returns":       strings.ReplaceAll(sample, "\n", "\r"),
		"spare inputs":       strings.NewReplacer("-5.0,", "-5.0,7,", "0,5.0,", "0,5.0,9,", ",100.0", ",3,100", "4.0,10.0", "4,8,10").Replace(sample),
		"spare sizes":        strings.NewReplacer("2,2,1,2,", "2,2,1,2,0", "2,2,1,\n", "2,2,1,1\n").Replace(sample),
		"no trailing commas": strings.ReplaceAll(strings.ReplaceAll(sample, ",\n", "\n"), ",", ", "),
	} {
		model, err := Read([]byte(text), "")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// (8, 5) is scaled to (2, 1); the hidden layer gives (4.5, 0), and the output is 13.75·10 + 100.
		if got := modeltest.Predict(t, model, 8, 5); got[0] != 237.5 {
			t.Errorf("%s: got %v", name, got)
		}
		if side := model.Box()[1]; side.Min != -5 || side.Max != 5 {
			t.Errorf("%s: the second side is %+v", name, side)
		}
	}
}

// formula is what the sample computes, in scaled units.
func formula(a, b float64) float64 { return 3*max(a+2*b+0.5, 0) - max(b/2-a, 0) + 0.25 }

func TestComputesTheFilesFunction(t *testing.T) {
	const header = "0.0,-5.0,\n10.0,5.0,\n4.0,1.0,100.0,\n2.0,4.0,10.0,"
	clip := func(v, lo, hi float64) float64 { return min(max(v, lo), hi) }
	physical := func(a, b float64) float64 { return 100 + 10*formula((a-4)/2, (b-1)/4) }
	for _, c := range []struct {
		header, units string
		want          func(a, b float64) float64
	}{
		{header, "", func(a, b float64) float64 { return physical(clip(a, 0, 10), clip(b, -5, 5)) }},
		{header, Physical, func(a, b float64) float64 { return physical(clip(a, 0, 10), clip(b, -5, 5)) }},
		{header, Scaled, func(a, b float64) float64 { return formula(clip(a, -2, 3), clip(b, -1.5, 1)) }},
		{"0,-inf\n3.4e38,inf\n4,1,100\n2,4,10", "", func(a, b float64) float64 { return physical(max(a, 0), b) }},
		{"3,-5\n3,5\n4,1,100\n2,4,10", "", func(_, b float64) float64 { return physical(3, clip(b, -5, 5)) }},
		{"-inf,-inf\ninf,inf\n4,1,100\n2,4,10", "", physical},
		{"0,0\n0,0\n4,1,100\n2,4,10", "", physical},
		{"0\n0\n0\n0", "", formula},
	} {
		model, err := Read([]byte(strings.Replace(sample, header, c.header, 1)), c.units)
		if err != nil {
			t.Fatalf("%q: %v", c.header, err)
		}
		for a := -20.0; a < 20; a += 1.25 {
			for b := -20.0; b < 20; b += 1.25 {
				if got := modeltest.Predict(t, model, a, b)[0]; got != c.want(a, b) {
					t.Fatalf("%q in %q units at %v, %v: got %v, want %v", c.header, c.units, a, b, got, c.want(a, b))
				}
			}
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"2,2,1,2,", "2,2,1e12,2,", "line 2: 1e+12 is not a whole number"},
		{"2,2,1,2,", "2,3,1,2,", "line 3: the sizes run from 2 to 1, but the header says 3 inputs"},
		{"2,2,1,\n", "2,1000000,1,\n", "line 11: expected a row of layer 1's weights"},
		{"10.0,5.0,", "10.0,-6,", "line 6: input 1 cannot run from -5 to -6"},
		{"4.0,1.0,100.0,", "4,1,", "line 7: expected the means, which is 3 values"},
		{"100.0,\n2.0,4.0,10.0,", "100,7\n2,4,10,3", "line 8: there are 4 means and ranges for 2 inputs"},
		{"2.0,4.0,", "0,4.0,", "line 8: a range cannot be 0"},
		{"-1.0,0.5,", "-1.0,half,", `line 10: "half" is not a number`},
		{"-1.0,0.5,", "-1.0,inf,", "line 10: a row of layer 1's weights has +Inf"},
		{"0.25,\n", "", "line 13: the file is cut short: it ends before a bias of layer 2"},
		{"0.25,\n", "0.25,\n1,\n", "line 15: the file goes on"},
	} {
		if _, err := Read([]byte(strings.Replace(sample, c.old, c.changed, 1)), ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		if model, err := Read(data, ""); err == nil && model.Network().Parameters() > 4*len(data) {
			t.Fatalf("%d parameters from %d bytes", model.Network().Parameters(), len(data))
		}
	})
}
