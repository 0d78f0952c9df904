package modelfile_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/modelfile"
)

func TestDescribeTellsOfWhatIsWritten(t *testing.T) {
	model, err := modelfile.Load("../testdata/models/v1-sigmoid.json", nil)
	if err != nil {
		t.Fatal(err)
	}
	for path, function := range map[string]string{"out/my-pump.c": "my_pump", "pump.go": "pump.Pump", "pump.onnx": ""} {
		d, err := modelfile.Describe(path, model, nil)
		if err != nil {
			t.Fatal(err)
		}
		if d.Function != function || !slices.Equal(d.Files, modelfile.FileNames(path)) || (d.FlashBytes > 0) != strings.HasSuffix(path, ".c") {
			t.Errorf("%s is described as %+v", path, d)
		}
		files, err := modelfile.Encode(path, model, nil)
		name := strings.TrimPrefix(function, "pump.")
		if err != nil || name != "" && !bytes.Contains(files[0].Data, []byte(" "+name+"(")) {
			t.Errorf("%s lacks the function %s: %v", path, name, err)
		}
	}
	if _, err := modelfile.Describe("pump.txt", model, nil); err == nil {
		t.Error("an unknown format is described")
	}
}
