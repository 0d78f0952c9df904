package plica_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

func TestANewActivationRaisesTheFileVersion(t *testing.T) {
	for spelling, want := range map[string]string{"square": `"version": 1,`, "mish": `"version": 2,`} {
		text := `{"layers": [{"A": [[1], [2]], "b": [0, 0], "activation": ["relu", "` + spelling + `"]}]}`
		var file bytes.Buffer
		if err := must(plica.ReadJSON(strings.NewReader(text))).WriteJSON(&file); err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(file.String(), want) {
			t.Errorf("a model with %s lacks %s", spelling, want)
		}
	}
}
