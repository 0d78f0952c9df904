package explore

// This file writes a model for a download, with what is proved of that very file.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/fixed"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/modelfile"
	"github.com/plica-nn/plica/prove"
)

// encodeModel writes C in integers if bits is set.
func (c *scene) encodeModel(ctx context.Context, d *download, bits int) (err error) {
	name, part := d.Name, 0
	if stem, isHeader := strings.CutSuffix(name, ".h"); isHeader {
		name, part = stem+".c", 1
	}
	options := &modelfile.SaveOptions{Warn: d.note}
	model, format := c.Model, path.Ext(name)
	switch {
	case format == ".json":
		d.Name = c.savedAs()
	case bits != 0:
		options.Fixed, err = c.inIntegers(ctx, d, bits)
		if err == nil {
			model = options.Fixed.Model()
		}
	case c.approximates != nil && format != ".go":
		model, err = c.approximates.inFloat32(ctx, d)
	case format == ".c":
		model, err = c.inFloat32(ctx, d)
	case format != ".go":
		d.note("Its weights are rounded to float32. The proofs here are about the model before that.")
	}
	if err != nil {
		return err
	}
	files, err := modelfile.Encode(name, model, options)
	if err == nil {
		d.Data = files[part].Data
	}
	return err
}

// boxed returns the model with the page's ranges for its own.
func (c *scene) boxed() (*plica.Model, plica.Box, error) {
	box, err := c.slice.box(c.Schema(), true)
	if err != nil || c.slice.boxFlags(c.heldModel, true) == nil {
		return c.Model, box, err
	}
	model, err := plica.WithBox(c.Model, box)
	return model, box, err
}

func (c *scene) inFloat32(ctx context.Context, d *download) (*plica.Model, error) {
	model, box, err := c.boxed()
	if err != nil {
		return nil, err
	}
	rounding, err := prove.Rounding(ctx, model, box, nil)
	if err != nil {
		return nil, err
	}
	c.noteErrors(d, "float32", rounding.Outputs)
	c.noteRequirements(d, model.SurvivesRounding)
	return model, nil
}

func (c *scene) inIntegers(ctx context.Context, d *download, bits int) (*fixed.Program, error) {
	model, _, err := c.boxed()
	if err != nil {
		return nil, err
	}
	program, err := fixed.Compile(ctx, model, &fixed.Options{Fixed: bits})
	if err != nil {
		return nil, err
	}
	d.note(fmt.Sprintf("No sum overflows, and the constants take %d bytes.", program.FlashBytes))
	c.noteErrors(d, "integer", program.Errors)
	c.noteRequirements(d, program.Keeps)
	if c.approximates != nil {
		d.note("That error comes on top of the model's own distance from the formula.")
	}
	return program, nil
}

func (c *scene) noteErrors(d *download, arithmetic string, bounds []float64) {
	const mostOutputs = 8
	names := c.Schema().OutputNames()
	for k, bound := range bounds[:min(len(bounds), mostOutputs)] {
		d.note(fmt.Sprintf("In the ranges, the %s C is proved to be within %s of the model's %s.", arithmetic, numeral.Outward(bound, 1), names[k]))
	}
}

func (c *scene) noteRequirements(d *download, keeps func(plica.Requirement) bool) {
	for _, r := range c.Requirements() {
		status := "is not proved to hold exactly"
		if c.Meets(r)[0] && keeps(r) {
			status = "holds exactly"
		}
		d.note(fmt.Sprintf("That %s %s in this C.", wording.Requirement(r), status))
	}
}

// recipeOfFormula is what an approximation was built from.
type recipeOfFormula struct {
	formula *approx.Formula
	box     plica.Box
	options approx.Options
}

// inFloat32 builds the network anew with room for rounding, as the command does for such a file.
func (a *recipeOfFormula) inFloat32(ctx context.Context, d *download) (*plica.Model, error) {
	options := a.options
	options.Float32 = true
	r, err := approx.Build(ctx, a.formula, a.box, options)
	if err != nil {
		return nil, fmt.Errorf("%s holds float32: %w", d.Name, err)
	}
	bound := numeral.Outward(r.Bound, 1)
	if options.Tolerance > 0 && !(r.Bound <= options.Tolerance) {
		return nil, fmt.Errorf("%s holds float32, in which the error is proved only to be at most %s", d.Name, bound)
	}
	d.note(fmt.Sprintf("This file has a network of %d units that was built for float32. Rounding included, it is proved to be within %s of the formula.", r.Units, bound))
	return r.Model, nil
}

// encodeCertificate goes through a private folder, since a proof is written to disk as it grows.
func (c *scene) encodeCertificate(ctx context.Context, d *download, output int) (err error) {
	folder, err := os.MkdirTemp("", "plica-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	file := filepath.Join(folder, "proof.cert")
	if d.Name == "requirements.cert" {
		err = prove.CertifyRequirements(file, c.Model, c.Requirements()...)
	} else {
		err = c.certifyRange(ctx, d, file, output)
	}
	if err != nil {
		return err
	}
	d.note("Check it with: " + wording.CommandLine(slices.Insert(c.commandFor("check"), 1, d.Name)))
	d.Data, err = os.ReadFile(file)
	return err
}

func (c *scene) certifyRange(ctx context.Context, d *download, file string, output int) error {
	box, err := c.slice.box(c.Schema(), true)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, DefaultProofTime)
	defer cancel()
	name := c.Schema().Outputs[output].Name
	r, err := prove.Range(ctx, c.Model, box, &prove.Options{Certificate: file, Of: []string{name}, GapShare: 0.001})
	if err != nil {
		return err
	}
	if !r.Certified {
		return fmt.Errorf("there is no certificate: %s", r.CertificateNote)
	}
	d.note("It certifies about " + rangeStatement(name, r.Outputs[0]) + ", and the check prints the exact ends.")
	return nil
}
