package jsonwalk

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

type document struct {
	Name   string
	Size   float64
	Tags   []string
	Values []float64
}

func walk(text string) (d document, err error) {
	w, err := New([]byte(text))
	if err != nil {
		return d, err
	}
	err = w.Object(Fields{
		"name":   func() error { return w.Text(&d.Name) },
		"size":   func() error { return w.Number(&d.Size) },
		"tags":   func() error { return w.Texts(&d.Tags) },
		"values": func() error { return w.Numbers(&d.Values) },
		"rows":   func() error { return w.List(func() error { return w.Numbers(new([]float64)) }) },
	})
	return d, err
}

var faults = map[string]string{
	" \n":                              "the file is empty",
	"{\"name\": \"a\",\n":              "line 1, column 14: the file ends too early",
	"{\"name\": \"a\",\n}":             "line 2, column 1: this is not valid JSON",
	"{} {}":                            "line 1, column 4: this is not valid JSON",
	"{\n\"name\": \"é\xe9\"}":          "line 2, column 11: the file is not UTF-8",
	"3":                                "line 1, column 1: expected an object",
	`{"Name": "a"}`:                    `line 1, column 2: unknown key "Name"; the keys here are name, rows, size, tags, values`,
	`{"size": 1, "size": 2}`:           `line 1, column 13: the key "size" stands twice`,
	`{"name": "水水", "size": null}`:     "line 1, column 24 (size): expected a number, not null",
	`{"size": -1e400}`:                 "line 1, column 10 (size): the number -1e400 is too large",
	`{"name": 5}`:                      "line 1, column 10 (name): expected text",
	`{"tags": "a"}`:                    "line 1, column 10 (tags): expected a list",
	`{"tags": ["a", null]}`:            "line 1, column 16 (tags[1]): expected text",
	`{"values": [1, "2,3"]}`:           "line 1, column 16 (values): expected a number",
	`{"values": [1, [2]]}`:             "line 1, column 16 (values): expected a number, not [2]",
	"{\"rows\": [[1],\r\n [2, true]]}": "line 2, column 6 (rows[1]): expected a number, not true",
	`{"rows": ` + strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000) + "}": "exceeded max depth",
}

func TestErrorsNameThePlace(t *testing.T) {
	for text, want := range faults {
		if _, err := walk(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave the error %v, want %q", text, err, want)
		}
	}
}

// FuzzWalk holds the walker to json.Unmarshal on whatever it accepts.
func FuzzWalk(f *testing.F) {
	for _, text := range []string{
		`{}`, `{"values": [ ], "tags": []}`,
		"{ \"n\\u0061me\" : \"a\\\"\\n\",\t\"size\":-1.5E-3,\r\n\"tags\":[\"\",\"é\"],\"values\":[ 1 ,-0,\n1e-400, 0.1 ],\"rows\":[[],[1]]}",
	} {
		if _, err := walk(text); err != nil {
			f.Errorf("%q: %v", text, err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := walk(text)
		if err != nil {
			return
		}
		var want document
		err = json.Unmarshal([]byte(text), &want)
		if err != nil || got.Name != want.Name || got.Size != want.Size || !slices.Equal(got.Tags, want.Tags) || !slices.Equal(got.Values, want.Values) {
			t.Errorf("%q reads as %v, but json.Unmarshal gives %v, %v", text, got, want, err)
		}
	})
}
