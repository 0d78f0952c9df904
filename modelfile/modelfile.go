// Package modelfile loads and saves models. A file's extension chooses its format.
package modelfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/atomicfile"
	"github.com/plica-nn/plica/internal/onnx"
)

// LoadOptions supplies what some formats do not record.
type LoadOptions struct {
	// Activation is the spelling of the hidden layers' activation in a safetensors file.
	Activation string
}

// SaveOptions adjusts what Save writes.
type SaveOptions struct {
	// Warn, if it is set, is told of each thing that the format cannot carry.
	Warn func(message string)
}

// Load reads the model at path. The options may be nil.
func Load(path string, _ *LoadOptions) (*plica.Model, error) {
	if strings.EqualFold(filepath.Ext(path), ".onnx") {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return onnx.Read(data, os.DirFS(filepath.Dir(path)))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	model, err := plica.ReadJSON(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

// Save writes the model to path, whole or not at all. The options may be nil.
func Save(path string, model *plica.Model, _ *SaveOptions) error {
	if err := CheckSave(path); err != nil {
		return err
	}
	return atomicfile.Write(path, model.WriteJSON)
}

// CheckSave reports whether path names a format and a place that Save can write.
// Call it before a long run whose result would otherwise be lost.
func CheckSave(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return fmt.Errorf("cannot write %s: the extension must be .json", path)
	}
	return atomicfile.Check(path)
}
