package modelfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
)

func zipped(t *testing.T, data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestGzippedModelsReadLikePlainOnes(t *testing.T) {
	model, err := plica.ReadJSON(strings.NewReader(`{"layers": [{"A": [[1, 2]], "b": [3]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a.json", "a.ONNX"} {
		files, err := Encode(name, model, nil)
		if err != nil {
			t.Fatal(err)
		}
		data := files[0].Data
		packed := zipped(t, data)
		if read, err := Decode(name+".GZ", packed, nil); err != nil || read.Hash() != model.Hash() {
			t.Errorf("%s.GZ: %v", name, err)
		}
		for _, damaged := range [][]byte{data, packed[:len(packed)-3], nil} {
			if _, err := Decode(name+".gz", damaged, nil); err == nil || !strings.Contains(err.Error(), "cannot be unpacked") {
				t.Errorf("%s.gz, damaged: got %v", name, err)
			}
		}
	}
}

func TestUnzipStopsAtTheLimit(t *testing.T) {
	packed := zipped(t, make([]byte, 1000))
	if data, err := unzip(packed, 1000); len(data) != 1000 || err != nil {
		t.Errorf("at the limit: %d bytes, %v", len(data), err)
	}
	if _, err := unzip(packed, 999); err == nil || !strings.Contains(err.Error(), "more than 999 bytes") {
		t.Errorf("past the limit: %v", err)
	}
}
