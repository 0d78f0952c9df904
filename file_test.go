package plica_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
)

func modelFile(m *plica.Model) string {
	var file strings.Builder
	if err := m.WriteJSON(&file); err != nil {
		panic(err)
	}
	return file.String()
}

func readModel(text string) (*plica.Model, error) { return plica.ReadJSON(strings.NewReader(text)) }

// anyFloat favours the numbers that a careless format loses.
func (g generator) anyFloat() float64 {
	awkward := []float64{0, math.Copysign(0, -1), 1, 0.1, 1e21, 5e-324, -math.MaxFloat64, 1 << 53, math.Nextafter(1, 2)}
	if v := math.Float64frombits(g.Uint64()); g.IntN(2) == 0 && v-v == 0 {
		return v
	}
	return awkward[g.IntN(len(awkward))]
}

func (g generator) anyActivation() plica.Activation {
	kind := op.Kind(g.IntN(len(op.Kinds())))
	f, err := op.New(kind, []float64{g.anyFloat(), math.Inf(1)}[:kind.Parameters()]...)
	return plica.Activation(must(f, err))
}

func (g generator) anyLayer(inputs, units int) plica.Layer {
	a, b, density := make([][]float64, units), make([]float64, units), g.Float64()
	activations := make([]plica.Activation, []int{0, 1, units}[g.IntN(3)])
	for i := range a {
		a[i], b[i] = make([]float64, inputs), g.anyFloat()
		for j := range a[i] {
			if g.Float64() < density*density {
				a[i][j] = g.anyFloat()
			}
		}
	}
	for i := range activations {
		activations[i] = g.anyActivation()
	}
	return must(plica.NewLayer(a, b, activations...))
}

func (g generator) anyModel() *plica.Model {
	names := []string{"temp °C", `"quoted"\`, "<b>&", "two\nlines\x00", "水 🌊", " ", "%d", "\u2028"}
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	schema, width := plica.Schema{Link: plica.Link(g.IntN(4))}, 0
	for _, name := range names[:g.width()] {
		a, b := g.anyFloat(), g.anyFloat()
		in := plica.Input{Name: name, Offset: g.anyFloat(), Scale: g.anyFloat(), Fill: g.anyFloat(), HasFill: g.IntN(2) == 0, Min: min(a, b), Max: max(a, b), HasRange: g.IntN(2) == 0}
		if g.IntN(3) == 0 {
			in = plica.Input{Name: name, Levels: names[:g.width()]}
		}
		if g.IntN(8) == 0 {
			in.Missing = names[:g.width()]
		}
		schema.Inputs, width = append(schema.Inputs, in), width+in.Width()
	}
	hidden, outputs := 1+g.IntN(40), g.width()
	for _, name := range names[:outputs] {
		schema.Outputs = append(schema.Outputs, plica.Output{Name: name, Offset: g.anyFloat(), Scale: g.anyFloat()})
	}
	if g.IntN(2) == 0 {
		schema.Classes, schema.Target = names[:outputs], names[7]
	}
	return must(plica.NewModel(must(plica.NewNetwork(g.anyLayer(width, hidden), g.anyLayer(hidden, outputs))), schema))
}

// bitsOf lists every number of a model, so that −0 differs from 0.
func bitsOf(m *plica.Model) []uint64 {
	numbers := must(plica.Flatten(m))
	for _, in := range m.Schema().Inputs {
		numbers = append(numbers, in.Offset, in.Scale, in.Fill, in.Min, in.Max)
	}
	for _, out := range m.Schema().Outputs {
		numbers = append(numbers, out.Offset, out.Scale)
	}
	for _, l := range m.Network().Layers() {
		for unit := range l.Outputs() {
			f := op.Func(l.Activation(unit))
			p, q := f.Params()
			numbers = append(numbers, float64(f.Kind()), p, q)
		}
	}
	bits := make([]uint64, len(numbers))
	for i, v := range numbers {
		bits[i] = math.Float64bits(v)
	}
	return bits
}

func TestModelFileRestoresEveryBit(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		m := g.anyModel()
		back, err := readModel(modelFile(m))
		if err != nil {
			t.Fatalf("%v in\n%s", err, modelFile(m))
		}
		if !slices.Equal(bitsOf(back), bitsOf(m)) || !reflect.DeepEqual(back.Schema(), m.Schema()) || back.Hash() != m.Hash() {
			t.Errorf("the model\n%s\ncame back as\n%s", modelFile(m), modelFile(back))
		}
	})
}

// The files in testdata/models stand for users' files. Add to them, but never change one.
func TestEarlierModelFilesStillLoad(t *testing.T) {
	ln2, ln3, nan := math.Ln2, math.Log(3), math.NaN()
	cases := map[string][][2][]float64{
		"by-hand.json":         {{{-1}, {2.5}}, {{2}, {-3}}},
		"v1-regression.json":   {{{66, 0}, {1850}}, {{nan, 1}, {1050}}, {{42, nan}, {850}}},
		"v1-softmax.json":      {{{ln2}, {1.0 / 7, 2.0 / 7, 4.0 / 7}}},
		"v1-log-softmax.json":  {{{ln3}, {-2 * ln2, ln3 - 2*ln2}}},
		"v1-sigmoid.json":      {{{ln3}, {0.75, 0.25}}},
		"v1-sparse-mixed.json": {{{-1, 6, -2, -3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, {-1, -1, 1, 0, 9}}},
		"v1-no-link.json":      {{{1, 1}, {0, 1}}, {{1, 0}, {1, 0}}},
		"v2-refused.json":      {{{1, 1, 0}, {11}}, {{0.5, 2, nan}, {4.5}}},
		"v2-missing.json":      {{{3, 1}, {27}}, {{nan, nan}, {9}}},
		"v1-activations.json": {{{-1}, {
			-1, 0, -0.1, -0.25, 0, 0, 0.2689414213699951, -0.7615941559557649, 0.3132616875182228,
			-0.15865525393145705, -0.1588080093917233, -0.2689414213699951, -0.19781611144141828, -0.31606027941427883, -1.1113307378125628,
			-0.3333333333333333, -0.8414709848078965, 0.5403023058681398, 0.36787944117144233, 1,
		}}},
	}
	paths := must(filepath.Glob("testdata/models/*.json"))
	wantCount(t, "the number of files", len(paths), len(cases))
	for name, rows := range cases {
		text := strings.ReplaceAll(string(must(os.ReadFile(filepath.Join("testdata/models", name)))), "\r\n", "\n")
		m, err := readModel(text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, row := range rows {
			wantNear(t, name, must(m.Predict(row[0])), row[1])
		}
		// A model's hash is that of its file, and checkpoints record it.
		if strings.HasPrefix(name, "v") && modelFile(m) != text {
			t.Errorf("%s is now written as\n%s", name, modelFile(m))
		}
	}
}

func TestModelFileAsEditorsSaveIt(t *testing.T) {
	clean := string(must(os.ReadFile("testdata/models/v1-regression.json")))
	for name, text := range map[string]string{
		"a byte-order mark": "\uFEFF" + clean,
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"tabs":              strings.ReplaceAll(clean, "  ", "\t"),
		"UTF-16":            must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"other spellings":   strings.NewReplacer(`"relu"`, `" ReLU"`, "0.125", "1.25E-1", "°", `\u00b0`).Replace(clean),
	} {
		if m, err := readModel(text); err != nil || m.Hash() != must(readModel(clean)).Hash() {
			t.Errorf("with %s the model differs, or the error is %v", name, err)
		}
	}
}

func TestModelFileErrorsNameThePlace(t *testing.T) {
	const layers = `"layers": [{"A": [[1, 2]], "b": [0]}]}`
	oneLayer := func(fields string) string { return "{\"layers\": [\n{" + fields + "}]}" }
	for text, want := range map[string]string{
		"":                 "the file is empty",
		"[]":               "line 1, column 1: expected an object",
		"{}":               "at least one layer",
		`{"layers": [{"A"`: "the file ends too early",
		"{\n'layers': []}": "line 2, column 1: this is not valid JSON",
		"{" + layers + "}": "line 1, column 40: this is not valid JSON",

		`{"format": "keras"}`:    `line 1, column 12 (format): the format is "keras"`,
		`{"version": 3}`:         "(version): the file has format version 3, and this plica reads up to 2",
		`{"version": 0.5}`:       "there is no format version 0.5",
		`{"Layers": []}`:         `line 1, column 2: unknown key "Layers"; the keys here are classes, format`,
		`{"link": "probit"}`:     `(link): unknown link "probit"; choose from none, sigmoid`,
		"{\"target\": \"\xb0\"}": "line 1, column 13: the file is not UTF-8",

		oneLayer(`"A": [[1], [2, 3]], "b": [0, 0]`):                     "line 2, column 13 (layers[0].A[1]): this row has 2 entries, but the first has 1",
		oneLayer(`"A": [1, 2], "b": [0]`):                               "line 2, column 8 (layers[0].A[0]): expected a list of numbers",
		oneLayer(`"A": [[1, null]], "b": [0]`):                          "line 2, column 12 (layers[0].A[0]): expected a number, not null",
		oneLayer(`"A": [["1"]], "b": [0]`):                              `expected a number, not "1"`,
		oneLayer(`"A": [[NaN]], "b": [0]`):                              "line 2, column 9: this is not valid JSON",
		oneLayer(`"A": [[1e999]], "b": [0]`):                            "the number 1e999 is too large",
		oneLayer(`"A": [[]], "b": [0]`):                                 "line 2, column 1 (layers[0]): A is 1 × 0",
		oneLayer(`"A": [[1, 2]], "b": [0, 0]`):                          "line 2, column 1 (layers[0]): A is 1 × 2 (outputs × inputs), so b needs 1 entries, not 2",
		oneLayer(`"A": [[1]], "b": [0], "b": [1]`):                      `line 2, column 24 (layers[0]): the key "b" stands twice`,
		oneLayer(`"W": [[1]]`):                                          `unknown key "W"; the keys here are A, activation, b`,
		oneLayer(`"b": [0]`):                                            `a layer needs either "A"`,
		oneLayer(`"A": [[1]], "inputs": 1, "b": [0]`):                   `a layer needs either "A"`,
		oneLayer(`"A": [[1]], "b": [0], "activation": "rleu"`):          `line 2, column 38 (layers[0].activation): unknown activation "rleu"`,
		oneLayer(`"A": [[1]], "b": [0], "activation": null`):            "(layers[0].activation): expected text",
		oneLayer(`"A": [[1]], "b": [0], "activation": []`):              "(layers[0].activation): the list is empty",
		oneLayer(`"A": [[1]], "b": [0], "activation": ["sin", "cos"]`):  "2 activations for 1 units",
		oneLayer(`"inputs": 2, "sparse": [[[2, 1]]], "b": [0]`):         "(layers[0]): the entry A[0][2] is outside A",
		oneLayer(`"inputs": 2, "sparse": [[[1, 1], [1, 2]]], "b": [0]`): "A[0][1] is given twice",
		oneLayer(`"inputs": 2, "sparse": [[[0.5, 1]]], "b": [0]`):       "(layers[0].sparse[0][0]): expected a whole number",
		oneLayer(`"inputs": 2, "sparse": [[[0]]], "b": [0]`):            "expected two numbers, [input, weight]",
		oneLayer(`"inputs": 1e12, "sparse": [[]], "b": [0]`):            "(layers[0].inputs): expected a whole number from 0 to 1048576",

		`{"layers": [{"A": [[1], [2]], "b": [0, 0]}, {"A": [[1, 2, 3]], "b": [0]}]}`: "layer 2 is 1 × 3 and cannot follow layer 1, which is 2 × 1",

		`{"inputs": [{"scale": 0}, {}], ` + layers:             "(inputs[0].scale): a scale cannot be 0",
		`{"inputs": [{}, {"range": [1]}], ` + layers:           "(inputs[1].range): expected two numbers",
		`{"inputs": [{}, {"range": [2, 1]}], ` + layers:        `input "x1": its range runs backward`,
		`{"inputs": [{"levels": []}, {}], ` + layers:           "(inputs[0].levels): the list is empty",
		`{"inputs": [{"levels": [1, 2]}], ` + layers:           "(inputs[0].levels[0]): expected text",
		`{"inputs": ["a", "b"], ` + layers:                     "(inputs[0]): expected an object",
		`{"inputs": [{"name": "a"}], ` + layers:                "the inputs make 1 numbers",
		`{"inputs": [{"name": "a"}, {"name": "a"}], ` + layers: `the input "a" stands twice`,
		`{"classes": ["a", "b"], ` + layers:                    "2 classes for 1 outputs",
	} {
		if _, err := readModel(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave the error %v\nwant one with  %s", text, err, want)
		}
	}
}

func TestEveryCutOfAModelFileIsRefused(t *testing.T) {
	whole := bytes.TrimSpace(must(os.ReadFile("testdata/models/v1-regression.json")))
	for length := 1; length < len(whole); length++ {
		wantError(t, errorOf(plica.ReadJSON(bytes.NewReader(whole[:length]))), "ends too early")
	}
}

type brokenWriter struct{ error }

func (w brokenWriter) Write([]byte) (int, error) { return 0, w.error }

func TestModelFileReportsFailedInputAndOutput(t *testing.T) {
	broken := errors.New("the disk is gone")
	wantError(t, errorOf(plica.ReadJSON(iotest.ErrReader(broken))), broken.Error())
	wantError(t, dense(2, 1).Model().WriteJSON(brokenWriter{broken}), broken.Error())
}

func FuzzReadJSON(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/models/*.json")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := plica.ReadJSON(bytes.NewReader(data))
		if err != nil || m.Network().Parameters() > 10_000 {
			return
		}
		back, err := readModel(modelFile(m))
		if err != nil || back.Hash() != m.Hash() || !slices.Equal(bitsOf(back), bitsOf(m)) {
			t.Fatalf("the model does not read back (%v):\n%s", err, modelFile(m))
		}
		row := make([]float64, len(m.Schema().Inputs))
		for i, in := range m.Schema().Inputs {
			switch accepted := in.Accepted(); {
			case len(accepted) == 0:
			case accepted[0] == plica.MissingLevel:
				row[i] = math.NaN()
			default:
				row[i] = float64(accepted[0])
			}
		}
		if _, err := m.Predict(row); err != nil {
			t.Fatal(err)
		}
	})
}

func TestModelInsideOtherJSON(t *testing.T) {
	net, err := plica.NewRandom([]int{2, 3, 1}, plica.ReLU, 1)
	if err != nil {
		t.Fatal(err)
	}
	type settings struct{ Model *plica.Model }
	text, err := json.Marshal(settings{net.Model()})
	var back settings
	if err != nil || json.Unmarshal(text, &back) != nil || back.Model.Hash() != net.Model().Hash() {
		t.Errorf("%s did not come back: %v", text, err)
	}
	if _, err := plica.Compile[float32](new(plica.Model), 1); err == nil {
		t.Error("the zero model compiled")
	}
}
