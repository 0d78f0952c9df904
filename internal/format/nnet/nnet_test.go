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
		"no trailing commas": strings.ReplaceAll(strings.ReplaceAll(sample, ",\n", "\n"), ",", ", "),
	} {
		model, err := Read([]byte(text))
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

func TestErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct{ old, changed, want string }{
		{"2,2,1,2,", "2,2,1e12,2,", "line 2: 1e+12 is not a whole number"},
		{"2,2,1,2,", "2,3,1,2,", "line 3: the sizes run from 2 to 1, but the header says 3 inputs"},
		{"2,2,1,\n", "2,1000000,1,\n", "line 11: expected a row of layer 1's weights"},
		{"2.0,4.0,", "0,4.0,", "line 8: a range cannot be 0"},
		{"-1.0,0.5,", "-1.0,half,", `line 10: "half" is not a number`},
		{"-1.0,0.5,", "-1.0,inf,", "line 10: a row of layer 1's weights has +Inf"},
		{"0.25,\n", "", "line 13: the file is cut short: it ends before a bias of layer 2"},
		{"0.25,\n", "0.25,\n1,\n", "line 15: the file goes on"},
	} {
		if _, err := Read([]byte(strings.Replace(sample, c.old, c.changed, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		if model, err := Read(data); err == nil && model.Network().Parameters() > len(data) {
			t.Fatalf("%d parameters from %d bytes", model.Network().Parameters(), len(data))
		}
	})
}
