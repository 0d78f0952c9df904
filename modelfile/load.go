package modelfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/nnet"
	"github.com/plica-nn/plica/internal/format/onnx"
	"github.com/plica-nn/plica/internal/format/safetensors"
)

const maxFileSize = onnx.MaxSize

// LoadOptions supplies what some formats do not record. Each field concerns one format, and the
// others pass over it.
type LoadOptions struct {
	// Activation is the hidden layers' activation in a safetensors file, or a list with commas that
	// has one for each hidden layer.
	Activation string
	// OutputActivation follows the last layer of a safetensors file: an activation, a link (sigmoid,
	// softmax or log_softmax), or one of each with a comma.
	OutputActivation string
	// Layers lists the modules of a safetensors file that are to run, in order: linear layers, the
	// slopes of a PReLU, or modules that hold those. The default is all, if their order is certain.
	Layers []string
	// Outputs names the values of an ONNX graph that the model puts out, in order. The default is
	// the graph's outputs.
	Outputs []string
	// NnetUnits says in which units a .nnet file is read: "physical", or "scaled" for those of the
	// network itself. The default is physical, but a VNN-LIB property must then leave no doubt of it.
	NnetUnits string
	// SideFiles holds an ONNX file's external data. For [Load], the default is the model's folder.
	SideFiles fs.FS
}

type decoder func(data []byte, options LoadOptions) (*plica.Model, error)

func decodeONNX(data []byte, o LoadOptions) (*plica.Model, error) {
	return onnx.Read(data, o.SideFiles, o.Outputs...)
}

func decodeSafetensors(data []byte, o LoadOptions) (*plica.Model, error) {
	options := safetensors.Options{Activation: o.Activation, OutputActivation: o.OutputActivation, Layers: o.Layers}
	return safetensors.Read(data, options)
}

func decodeNnet(data []byte, o LoadOptions) (*plica.Model, error) {
	return nnet.Read(data, o.NnetUnits)
}

// decoderFor takes a name with an unknown extension, such as /dev/stdin, to be plica's own format.
func decoderFor(name string) (decoder, error) {
	switch Format(name) {
	case ".onnx":
		return decodeONNX, nil
	case ".safetensors":
		return decodeSafetensors, nil
	case ".nnet":
		return decodeNnet, nil
	case ".pt", ".pth", ".ckpt":
		return nil, errors.New("PyTorch's own files are not read: use torch.onnx.export, or safetensors.torch.save_file on the state dict")
	case ".h5", ".keras", ".tflite", ".pb":
		return nil, errors.New(`the files of Keras and TensorFlow are not read: use model.export("model.onnx", format="onnx")`)
	case ".pkl", ".pickle", ".joblib":
		return nil, errors.New("pickles are not read: convert a scikit-learn model with skl2onnx")
	case ".c", ".h", ".go", ".csv", ".tsv", ".xlsx", ".parquet", ".vnnlib", ".data", ".gz":
		return nil, errors.New("this is no model that plica reads: a model is .json, .onnx, .safetensors or .nnet")
	}
	return func(data []byte, _ LoadOptions) (*plica.Model, error) { return plica.ReadJSON(bytes.NewReader(data)) }, nil
}

// Load reads the model at path, which may be gzipped and have up to 2 GiB unpacked. The options may be nil.
// [plica.Model.Origin] says what the reader worked out or left out.
func Load(path string, options *LoadOptions) (*plica.Model, error) {
	if _, err := decoderFor(path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	o := *cmp.Or(options, &LoadOptions{})
	if o.SideFiles == nil {
		// A Root keeps a symbolic link from leading out of the folder.
		if root, err := os.OpenRoot(filepath.Dir(path)); err == nil {
			defer root.Close() //nolint:errcheck // It was only read.
			o.SideFiles = root.FS()
		}
	}
	return Decode(path, data, &o)
}

// Decode is [Load] for the contents of a file. The name chooses the format, and stands in errors.
// The model keeps no reference to data.
func Decode(name string, data []byte, options *LoadOptions) (model *plica.Model, err error) {
	decode, err := decoderFor(name)
	switch {
	case err != nil:
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		err = errors.New("this is a Git LFS pointer, not the model: run git lfs pull")
	case extension(name) == ".gz":
		data, err = unzip(data, maxFileSize)
	}
	if err == nil {
		model, err = decode(data, *cmp.Or(options, &LoadOptions{}))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return model, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := fmt.Errorf("%s: a model file has at most %d bytes", path, maxFileSize)
	if info.Size() > maxFileSize-bytes.MinRead {
		return nil, tooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(file, maxFileSize)) // A pipe does not tell its size.
	if n == maxFileSize {
		return nil, tooLarge
	}
	return data.Bytes(), err
}
