package explore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// DefaultProofTime is how long a report's proofs may take in all.
const DefaultProofTime = 10 * time.Second

const (
	mostReportLines   = 8 // inputs that get a line and a trend
	mostReportOutputs = 4
)

// report is the answers that a page without a server has to show.
type report struct {
	Hash   string       `json:"hash"`
	Views  []titledView `json:"views"`
	Proofs []*proof     `json:"proofs"`
	Files  []*download  `json:"files"`
}

type titledView struct {
	Title string `json:"title"`
	View  *view  `json:"view"`
}

// Report returns one page that shows a model, with its proofs, and needs no server.
func Report(ctx context.Context, start Start, proofTime time.Duration) ([]byte, error) {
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
	return c.report(ctx, proofTime)
}

func (c *scene) report(ctx context.Context, proofTime time.Duration) ([]byte, error) {
	r := report{Hash: c.Hash()}
	for _, s := range c.reportSlices() {
		other, err := c.along(s)
		if err != nil {
			return nil, err
		}
		v, err := other.view(ctx, patientLimit)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, axis := range v.Axes {
			names = append(names, axis.Name)
		}
		v.Commands = []recipe{} // They name the sender's folders.
		r.Views = append(r.Views, titledView{v.Model.Outputs[s.Output] + " against " + strings.Join(names, " and "), v})
	}
	var err error
	if r.Proofs, err = c.reportProofs(ctx, proofTime); err != nil {
		return nil, err
	}
	for _, name := range []string{savedModel, "model.onnx"} {
		d := &download{Name: name, Warnings: []string{}}
		if err := c.encodeModel(d); err == nil { // Not every model has a float32 form.
			r.Files = append(r.Files, d)
		}
	}
	return inlinePage(c.title, r)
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

// reportProofs bounds the first outputs, and tries each trend of the one on show. A proof that ends
// early leaves its time to the others, and the ranges, which take longest, come last.
func (c *scene) reportProofs(ctx context.Context, limit time.Duration) ([]*proof, error) {
	var requests []proofRequest
	for _, input := range c.varyingInputs() {
		for _, claim := range []string{"increasing", "decreasing"} {
			requests = append(requests, proofRequest{Claim: claim, Input: input, Output: c.slice.Output, Whole: true})
		}
	}
	trends := len(requests)
	for output := range min(c.Network().Outputs(), mostReportOutputs) {
		requests = append(requests, proofRequest{Claim: "range", Output: output, Whole: true})
	}
	var proofs []*proof
	for i, end := 0, time.Now().Add(limit); i < len(requests); i++ {
		share, cancel := context.WithTimeout(ctx, time.Until(end)/time.Duration(len(requests)-i))
		p, err := c.prove(share, requests[i])
		cancel()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		p.Command, proofs = nil, append(proofs, p)
	}
	return slices.Concat(proofs[trends:], proofs[:trends]), nil
}
