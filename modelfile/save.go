package modelfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/format/emit"
	"github.com/plica-nn/plica/internal/format/onnx"
	"github.com/plica-nn/plica/internal/format/safetensors"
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
	names, err := fileNames(name)
	if err != nil {
		return nil, err
	}
	if model == nil || model.Network() == nil {
		return nil, errors.New("there is no model")
	}
	if err := o.check(extension(name), model); err != nil {
		return nil, err
	}
	for _, name := range names {
		files = append(files, File{Name: name})
	}
	source := emit.Options{Name: cmp.Or(o.Name, emit.NameFor(stem(name))), Clamp: o.Clamp, SelfTest: o.SelfTest}
	switch extension(name) {
	case ".json":
		var text bytes.Buffer
		err = model.WriteJSON(&text)
		files[0].Data = text.Bytes()
	case ".onnx":
		files[0].Data, err = onnx.Write(model, o.Clamp)
	case ".safetensors":
		if files[0].Data, err = safetensors.Write(model); err == nil && o.Warn != nil {
			warnOfEncoding(model, o.Warn)
		}
	case ".c":
		source.Header = filepath.Base(names[1])
		files[0].Data, files[1].Data, err = emit.C(model, source)
	case ".go":
		source.Package = cmp.Or(o.Package, emit.PackageFor(stem(name)))
		files[0].Data, err = emit.Go(model, source)
	}
	return files, err
}

func fileNames(name string) ([]string, error) {
	switch extension(name) {
	case ".json", ".onnx", ".safetensors", ".go":
		return []string{name}, nil
	case ".c":
		return []string{name, strings.TrimSuffix(name, filepath.Ext(name)) + ".h"}, nil
	}
	return nil, errors.New("the extension must be .json, .onnx, .safetensors, .c or .go")
}

func (o SaveOptions) check(format string, model *plica.Model) error {
	isSource := format == ".c" || format == ".go"
	switch {
	case o.Name != "" && !isSource:
		return errors.New("only .c and .go have a function to name")
	case o.Package != "" && format != ".go":
		return errors.New("only .go has a package")
	case o.SelfTest && format != ".c":
		return errors.New("only .c has a self-test")
	case o.Clamp && !isSource && format != ".onnx":
		return errors.New("only .c, .go and .onnx can clamp their inputs")
	case o.Clamp && !slices.ContainsFunc(model.Schema().Inputs, func(in plica.Input) bool { return in.HasRange }):
		return errors.New("the model has no box to clamp its inputs to")
	}
	return nil
}

func warnOfEncoding(model *plica.Model, warn func(string)) {
	inputs := model.Schema().Inputs
	if slices.ContainsFunc(inputs, func(in plica.Input) bool { return in.HasFill }) {
		warn("safetensors cannot fill missing numbers: the fills are in the file's metadata, and PyTorch needs rows that are filled")
	}
	if slices.ContainsFunc(inputs, func(in plica.Input) bool { return in.Levels != nil }) {
		warn("safetensors cannot encode categories: the levels are in the file's metadata, and PyTorch needs them one-hot")
	}
}

// Save writes the model to path, whole or not at all. The options may be nil.
func Save(path string, model *plica.Model, options *SaveOptions) error {
	if err := CheckSave(path); err != nil {
		return err
	}
	files, err := Encode(path, model, options)
	if err != nil {
		return err
	}
	return writeAll(files)
}

// writeAll nests the writes, so that no file is replaced until the data of all has been written.
func writeAll(files []File) error {
	if len(files) == 0 {
		return nil
	}
	return atomicfile.Write(files[0].Name, func(w io.Writer) error {
		if _, err := w.Write(files[0].Data); err != nil {
			return err
		}
		return writeAll(files[1:])
	})
}

// CheckSave reports whether path names a format and a place that Save can write.
// Call it before a long run whose result would otherwise be lost.
func CheckSave(path string) error {
	names, err := fileNames(path)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	for _, name := range names {
		if err := atomicfile.Check(name); err != nil {
			return err
		}
	}
	if len(names) > 1 && isSomeoneElses(names[1]) {
		return fmt.Errorf("cannot write %s: its header would replace %s, which plica did not write; choose another name, or move that file", path, names[1])
	}
	return nil
}

// isSomeoneElses guards a header, which is the one file that Save writes without being given its name.
func isSomeoneElses(header string) bool {
	if info, err := os.Stat(header); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := os.ReadFile(header)
	return err != nil || len(text) > 0 && !bytes.Contains(text, []byte("Generated by plica"))
}
