package explore

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultProofTime is how long a report's proofs may take in all.
const DefaultProofTime = 10 * time.Second

const (
	mostReportLines   = 8 // inputs that get a plot of their own
	mostReportOutputs = 4
)

// report is the answers that a page without a server has to show.
type report struct {
	Hash   string       `json:"hash"`
	Views  []titledView `json:"views"`
	Proofs []*proof     `json:"proofs"`
	Files  []*download  `json:"files"`

	Sheets   []sheet  `json:"sheets"`
	Effects  []effect `json:"effects"`
	Affected string   `json:"affected"` // the output that the effects are on
}

// ReportOptions says how long a report's proofs may take in all, and whether it may hold rows of its table.
type ReportOptions struct {
	ProofTime time.Duration
	Rows      bool
}

type titledView struct {
	Title string `json:"title"`
	View  *view  `json:"view"`
}

// Report returns one page that shows a model, with its proofs, and needs no server.
func Report(ctx context.Context, start Start, options ReportOptions) ([]byte, error) {
	if start.Model == nil {
		return nil, errors.New("a report needs a model")
	}
	s := New(start)
	b, err := s.begin(ctx, struct{}{})
	if err != nil {
		return nil, err
	}
	shown := subject{Model: modelRef{ID: b.Model}}
	if b.Table != nil {
		shown.Table, shown.Target = b.Table.ID, b.Table.Target
	}
	c, err := s.scene(shown)
	if err != nil {
		return nil, err
	}
	return c.report(ctx, options)
}

// forStrangers returns the scene as a report shows it: its model is the file in the report, and no folder is named.
func (c *scene) forStrangers(withRows bool) (*scene, error) {
	public := *c
	public.heldModel = &heldModel{Model: c.Model, title: c.title, approximates: c.approximates}
	if c.data != nil {
		if _, err := c.rowsOf(laidOut(c.data.parts[0].Table, c.Model, c.targets)); err != nil {
			return nil, fmt.Errorf("the table does not suit the model: %w", err)
		}
	}
	if c.slice.Through == nil || withRows {
		return &public, nil
	}
	alongInputs := *c.slice
	alongInputs.Through, public.frame = nil, nil
	return public.along(&alongInputs)
}

func (c *scene) report(ctx context.Context, options ReportOptions) (_ []byte, err error) {
	if c, err = c.forStrangers(options.Rows); err != nil {
		return nil, err
	}
	output, shown := c.reviewedOutput(), *c.slice
	shown.Output = output
	c.slice = &shown
	r := report{Hash: c.Hash(), Sheets: originOf(c.Provenance()), Affected: c.Schema().Outputs[output].Name}
	calibration, err := c.calibration(ctx)
	if err != nil {
		return nil, err
	}
	r.Sheets = append(r.Sheets, calibration...)
	if r.Effects, err = c.effects(ctx, output); err != nil {
		return nil, err
	}
	if r.Views, err = c.reportViews(ctx, options.Rows); err != nil {
		return nil, err
	}
	if r.Proofs, err = c.reportRanges(ctx, options.ProofTime); err != nil {
		return nil, err
	}
	for _, name := range []string{savedModel, "model.onnx"} {
		d := &download{Name: name, Notes: []string{}}
		if err := c.encodeModel(ctx, d, 0); err == nil { // Not every model has a float32 form.
			r.Files = append(r.Files, d)
		}
	}
	return inlinePage(c.title, r)
}

// reviewedOutput is that of the model's first requirement, or the second of two classes, or the one on show.
func (c *scene) reviewedOutput() int {
	schema := c.Schema()
	switch requirements := c.Requirements(); {
	case requirements != nil:
		return max(slices.Index(schema.OutputNames(), requirements[0].Output), 0)
	case len(schema.Classes) == 2:
		return 1
	}
	return c.slice.Output
}

func (c *scene) reportViews(ctx context.Context, withRows bool) (views []titledView, _ error) {
	for _, s := range c.reportSlices() {
		other, err := c.along(s)
		if err != nil {
			return nil, err
		}
		v, err := other.view(ctx, patientLimit)
		if err != nil {
			return nil, err
		}
		v.Commands = []recipe{}
		for i := 0; c.data != nil && i < len(v.Notes); i++ {
			v.Notes[i] = strings.ReplaceAll(v.Notes[i], c.data.file, filepath.Base(c.data.file))
		}
		for i := 0; !withRows && i < len(v.Parts); i++ {
			v.Parts[i].dropRows()
		}
		var names []string
		for _, axis := range v.Axes {
			names = append(names, axis.Name)
		}
		views = append(views, titledView{v.Model.Outputs[s.Output] + " against " + strings.Join(names, " and "), v})
	}
	return views, nil
}

// reportSlices is the slice on show, the same for other outputs, and a line along each of the first numbers.
func (c *scene) reportSlices() []*slice {
	all := []*slice{c.slice}
	for output := 0; output < min(c.Network().Outputs(), mostReportOutputs) && len(c.slice.Axes) == 2 && classesOf(c.Model) == nil; output++ {
		if other := *c.slice; output != other.Output {
			other.Output = output
			all = append(all, &other)
		}
	}
	for _, input := range c.varyingInputs() {
		if other := *c.slice; !slices.Equal(other.Axes, []int{input}) {
			other.Axes, other.Through = []int{input}, nil
			all = append(all, &other)
		}
	}
	return all
}

func (c *scene) varyingInputs() (inputs []int) {
	for i, in := range c.Schema().Inputs {
		if side := c.slice.Sides[i]; in.Levels == nil && side.Lo != side.Hi && len(inputs) < mostReportLines {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

// along returns the scene on another slice through the same box.
func (c *scene) along(s *slice) (_ *scene, err error) {
	other := *c
	if other.slice = s; s.Through == nil && len(s.Axes) > 0 {
		if other.frame, err = newFrame(c.Model, s, nil); err != nil {
			return nil, err
		}
	}
	return &other, nil
}

// reportRanges bounds the output on show and the first others. A proof that ends early leaves its time to the rest.
func (c *scene) reportRanges(ctx context.Context, limit time.Duration) (proofs []*proof, _ error) {
	outputs, end := []int{c.slice.Output}, time.Now().Add(limit)
	mirrored := len(c.Schema().Classes) == 2 // One probability says all of the other.
	for output := 0; output < c.Network().Outputs() && len(outputs) < mostReportOutputs && !mirrored; output++ {
		if output != c.slice.Output {
			outputs = append(outputs, output)
		}
	}
	for done, output := range outputs {
		share, cancel := context.WithTimeout(ctx, time.Until(end)/time.Duration(len(outputs)-done))
		p, err := c.prove(share, proofRequest{Claim: "range", Output: output, Whole: true})
		cancel()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		proofs = append(proofs, p)
	}
	return proofs, nil
}
