package modelfile

import (
	"cmp"
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/emit"
	"github.com/plica-nn/plica/internal/format/safetensors"
)

// Description says how another program uses what [Save] writes. A field that does not suit the format is empty.
type Description struct {
	Files []string
	// Function is the name to call in C, or in Go with its package.
	Function string
	// Torch is the PyTorch module that loads a safetensors file.
	Torch string
	// FlashBytes and StackBytes are what the C takes for constants and for arrays.
	FlashBytes, StackBytes int
}

// Describe tells of the files that [Save] writes for a path, and writes none. The options may be nil.
// Package prove bounds the rounding of the C.
func Describe(path string, model *plica.Model, options *SaveOptions) (Description, error) {
	o := *cmp.Or(options, &SaveOptions{})
	d := Description{Files: FileNames(path)}
	err := o.check(path, model)
	if err != nil {
		return Description{}, fmt.Errorf("cannot write %s: %w", path, err)
	}
	switch extension(path) {
	case ".safetensors":
		d.Torch, err = safetensors.Sequential(model)
	case ".go":
		d.Function = o.packageFor(path) + "." + emit.GoName(o.nameFor(path))
	case ".c":
		footprint := o.footprint(model)
		d.Function, d.FlashBytes, d.StackBytes = o.nameFor(path), footprint.Flash, footprint.Stack
	}
	return d, err
}

func (o SaveOptions) footprint(model *plica.Model) emit.Footprint {
	if o.Fixed != nil {
		return emit.Footprint{Flash: o.Fixed.FlashBytes, Stack: o.Fixed.StackBytes}
	}
	return emit.FootprintOf(model)
}

func (o SaveOptions) nameFor(path string) string { return cmp.Or(o.Name, emit.NameFor(stem(path))) }

func (o SaveOptions) packageFor(path string) string {
	return cmp.Or(o.Package, emit.PackageFor(stem(path)))
}
