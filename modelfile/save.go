package modelfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/format/emit"
	"github.com/plica-nn/plica/internal/format/onnx"
	"github.com/plica-nn/plica/internal/format/overwrite"
	"github.com/plica-nn/plica/internal/format/safetensors"
	"github.com/plica-nn/plica/internal/quant"
)

// SaveOptions adjusts what [Save] and [Encode] write. An option that the format cannot honour is an error.
type SaveOptions struct {
	// Name is the function's name in C and Go, and the prefix of all other names there.
	// The default comes from the file's name.
	Name string
	// Package is the name of the Go package. The default comes from the file's name.
	Package string
	// Clamp makes C, Go and ONNX hold each number to the model's box.
	Clamp bool
	// SelfTest adds a function to the C that checks the compiled code against the model.
	SelfTest bool
	// Jacobian adds a function to C and Go that gives the derivatives, as [plica.Model.Jacobian] does.
	Jacobian bool
	// Fixed makes C use only integers. It is the program that [fixed.Compile] made of the model.
	Fixed *fixed.Program
	// Force lets [Save] replace a file that is write-protected or of another kind, or source that
	// plica did not write.
	Force bool
	// Warn, if it is set, is told of each thing that the format cannot carry.
	Warn func(message string)
}

// File is one of the files that a model is written as.
type File struct {
	Name string
	Data []byte
}

// Encode returns the files that [Save] would write for that name: the file itself, and for C then
// its header. The options may be nil.
func Encode(name string, model *plica.Model, options *SaveOptions) ([]File, error) {
	o := *cmp.Or(options, &SaveOptions{})
	files, err := encode(name, model, o)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, err)
	}
	return files, nil
}

func encode(name string, model *plica.Model, o SaveOptions) (files []File, err error) {
	if err := o.check(name, model); err != nil {
		return nil, err
	}
	names := FileNames(name)
	for _, name := range names {
		files = append(files, File{Name: name})
	}
	source := emit.Options{Name: o.nameFor(name), Clamp: o.Clamp, SelfTest: o.SelfTest, Jacobian: o.Jacobian}
	switch extension(name) {
	case ".json":
		var text bytes.Buffer
		err = model.WriteJSON(&text)
		files[0].Data = text.Bytes()
	case ".onnx":
		files[0].Data, err = onnx.Write(model, o.Clamp)
	case ".safetensors":
		files[0].Data, err = safetensors.Write(model)
	case ".c":
		source.Header = filepath.Base(names[1])
		if o.Fixed != nil {
			files[0].Data, files[1].Data, err = emit.FixedC(quant.Of(o.Fixed), o.Fixed.Errors, o.Fixed.Trends, source)
		} else {
			files[0].Data, files[1].Data, err = emit.C(model, source)
		}
	case ".go":
		source.Package = o.packageFor(name)
		files[0].Data, err = emit.Go(model, source)
	}
	if err == nil && o.Warn != nil {
		warnOfLosses(extension(name), model, o.Warn)
	}
	return files, err
}

// kinds has the extensions that can be written.
var kinds = map[string]overwrite.Kind{
	".json": overwrite.Model, ".onnx": overwrite.ONNX, ".safetensors": overwrite.Safetensors,
	".c": overwrite.Source, ".go": overwrite.Source,
}

// FileNames returns the files that [Save] writes for a path: the path itself, and for C then its
// header. It returns nil if the extension is that of no format.
func FileNames(path string) []string {
	switch format := extension(path); {
	case kinds[format] == "":
		return nil
	case format == ".c":
		return []string{path, strings.TrimSuffix(path, filepath.Ext(path)) + ".h"}
	}
	return []string{path}
}

func (o SaveOptions) check(path string, model *plica.Model) error {
	format := extension(path)
	isSource := format == ".c" || format == ".go"
	switch {
	case kinds[format] == "":
		return errors.New("the extension must be .json, .onnx, .safetensors, .c or .go")
	case model == nil || model.Network() == nil:
		return errors.New("there is no model")
	case o.Name != "" && !isSource:
		return errors.New("only .c and .go have a function to name")
	case o.Package != "" && format != ".go":
		return errors.New("only .go has a package")
	case o.Jacobian && !isSource:
		return errors.New("only .c and .go can have a Jacobian")
	case o.Fixed != nil && format != ".c":
		return errors.New("only .c can be written in integers")
	case o.Fixed != nil && o.Jacobian:
		return errors.New("code in integers has no Jacobian")
	case o.Fixed != nil && (quant.Of(o.Fixed) == nil || o.Fixed.Model().Hash() != model.Hash()):
		return errors.New("the program of integers was not compiled from this model")
	case o.SelfTest && format != ".c":
		return errors.New("only .c has a self-test")
	case o.Clamp && !isSource && format != ".onnx":
		return errors.New("only .c, .go and .onnx can clamp their inputs")
	case o.Clamp && !slices.ContainsFunc(model.Schema().Inputs, func(in plica.Input) bool { return in.HasRange }):
		return errors.New("the model has no box to clamp its inputs to")
	}
	return nil
}

// warnOfLosses tells what other programs will not do with a file, though its metadata has it.
func warnOfLosses(format string, model *plica.Model, warn func(string)) {
	var fills, flags, levels bool
	for _, in := range model.Schema().Inputs {
		fills, flags, levels = fills || in.HasFill, flags || in.Flagged, levels || in.Levels != nil
		if rule := in.Refusal(); rule != "" && format == ".safetensors" {
			warn(rule + ", which only the file's metadata says: other programs give wrong values for such a row")
		}
	}
	if format != ".safetensors" {
		return
	}
	if fills {
		warn("safetensors cannot fill missing numbers: " +
			"the fills are in the file's metadata, and PyTorch needs rows that are filled")
	}
	if flags {
		warn("safetensors cannot flag missing numbers: the file's metadata names those that are flagged, " +
			"and PyTorch needs a column after each that is 1 where it is missing")
	}
	if levels {
		warn("safetensors cannot encode categories: the levels are in the file's metadata, and PyTorch needs them one-hot")
	}
}

// Save writes the model to path, whole or not at all. It replaces only a model of the same format,
// or source that plica wrote, unless Force is set. The options may be nil.
func Save(path string, model *plica.Model, options *SaveOptions) error {
	if err := cmp.Or(options, &SaveOptions{}).checkFiles(path); err != nil {
		return err
	}
	files, err := Encode(path, model, options)
	if err != nil {
		return err
	}
	writes := make([]atomicfile.File, len(files))
	for i, file := range files {
		writes[i] = atomicfile.File{Path: file.Name, Write: func(w io.Writer) error {
			_, err := w.Write(file.Data)
			return err
		}}
	}
	return atomicfile.WriteAll(writes...)
}

// CheckSave is [SaveOptions.Check] with the default options.
func CheckSave(path string) error { return new(SaveOptions).Check(path) }

// Check reports what would keep [Save] from writing to path a model whose units have the given
// activations. Call it before a long run whose result would otherwise be lost.
func (o *SaveOptions) Check(path string, activations ...plica.Activation) error {
	probe, err := probeModel(activations)
	if err != nil {
		return err
	}
	quiet := *o
	quiet.Warn, quiet.Fixed = nil, nil // The program is of the real model.
	if _, err := Encode(path, probe, &quiet); err != nil {
		return err
	}
	return o.checkFiles(path)
}

// probeModel returns the least model that has a box, and a layer of each activation.
func probeModel(activations []plica.Activation) (*plica.Model, error) {
	var layers []plica.Layer
	for _, activation := range append(slices.Clip(activations), plica.Identity) {
		l, err := plica.NewLayer([][]float64{{1}}, []float64{0}, activation)
		if err != nil {
			return nil, err
		}
		layers = append(layers, l)
	}
	net, err := plica.NewNetwork(layers...)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, plica.Schema{Inputs: []plica.Input{{Max: 1, HasRange: true}}})
}

func (o *SaveOptions) checkFiles(path string) error {
	for _, name := range FileNames(path) {
		if err := overwrite.Check(name, kinds[extension(path)], o.Force); err != nil {
			return err
		}
	}
	return nil
}
