package modelfile_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
	"github.com/plica-nn/plica/modelfile"
)

func TestSaveThenLoad(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	model := modeltest.Random(t, random, op.ReLU)
	row, _ := modeltest.Row(random, model)
	for name, tolerance := range map[string]float64{"m.json": 0, "M.ONNX": 1e-5, "m.safetensors": 1e-5} {
		path := filepath.Join(t.TempDir(), name)
		if err := modelfile.Save(path, model, nil); err != nil {
			t.Fatal(err)
		}
		back, err := modelfile.Load(path, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := modeltest.Predict(t, back, row...), modeltest.Predict(t, model, row...); !modeltest.Close(got, want, tolerance) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestFailedSaveLeavesTheOldFiles(t *testing.T) {
	dir := t.TempDir()
	source := filepath.Join(dir, "net.c")
	if err := os.WriteFile(source, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	huge := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1e39}}, []float64{0}, "relu"))
	if err := modelfile.Save(source, huge, nil); err == nil {
		t.Error("a weight beyond float32 was written")
	}
	if err := os.Mkdir(filepath.Join(dir, "net.h"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := modelfile.Save(source, modeltest.Random(t, rand.New(rand.NewPCG(1, 1)), op.ReLU), nil); err == nil {
		t.Error("the header was written over a folder")
	}
	entries, _ := os.ReadDir(dir)
	if data, _ := os.ReadFile(source); string(data) != "old" || len(entries) != 2 {
		t.Errorf("the source is now %.20q, among %d files", data, len(entries))
	}
}

// withSideFile is y = MatMul(x, W), where x is [1, 1] and W is [1, 1] in the side file w.
const withSideFile = "\x3a\x49" +
	"\x0a\x11\x0a\x01x\x0a\x01W\x12\x01y\x22\x06MatMul" +
	"\x2a\x1a\x08\x01\x08\x01\x10\x01\x42\x01W\x6a\x0d\x0a\x08location\x12\x01w\x70\x01" +
	"\x5a\x13\x0a\x01x\x12\x0e\x0a\x0c\x08\x01\x12\x08\x0a\x02\x08\x01\x0a\x02\x08\x01" +
	"\x62\x03\x0a\x01y" +
	"\x42\x02\x10\x0d"

func TestSideFilesStayInTheFolder(t *testing.T) {
	inside, outside := t.TempDir(), t.TempDir()
	for path, data := range map[string]string{filepath.Join(inside, "m.onnx"): withSideFile, filepath.Join(outside, "m.onnx"): withSideFile, filepath.Join(outside, "w"): "\x00\x00\x40\x40"} {
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	model, err := modelfile.Load(filepath.Join(outside, "m.onnx"), nil)
	if err != nil || modeltest.Predict(t, model, 2)[0] != 6 {
		t.Fatalf("beside its side file: %v", err)
	}
	if err := os.Symlink(filepath.Join(outside, "w"), filepath.Join(inside, "w")); err != nil {
		t.Skipf("this test needs symbolic links: %v", err)
	}
	if _, err := modelfile.Load(filepath.Join(inside, "m.onnx"), nil); err == nil || !strings.Contains(err.Error(), "escapes") {
		t.Errorf("through a link that leaves the folder: %v", err)
	}
}

func TestDecodeErrorsNameTheFile(t *testing.T) {
	for _, c := range []struct{ name, data, want string }{
		{"m.pt", "PK", "m.pt: PyTorch's own files are not read"},
		{"m.onnx", "version https://git-lfs.github.com/spec/v1\n", "m.onnx: this is a Git LFS pointer"},
		{"m.onnx", "", "m.onnx: there is no graph"},
		{"m.onnx", withSideFile, `m.onnx: the tensor "W": its data is in the side file "w", which was not given`},
		{"m.nnet", "1,2", "m.nnet: line 1:"},
	} {
		if _, err := modelfile.Decode(c.name, []byte(c.data), nil); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
