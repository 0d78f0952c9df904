package explore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/prove"
)

const mostProofSeconds = 600

type proofRequest struct {
	subject
	Claim   string `json:"claim"` // range, increasing or decreasing
	Input   int    `json:"input"`
	Output  int    `json:"output"`
	Whole   bool   `json:"whole"` // the whole box, and not just the slice
	Seconds int    `json:"seconds"`
}

// proof is a result in words, with the rows that bear it out.
type proof struct {
	Verdict   string    `json:"verdict"` // proved, refuted or unknown
	Statement string    `json:"statement"`
	Remarks   []string  `json:"remarks"`
	Witnesses []witness `json:"witnesses"`
	Input     int       `json:"input"` // along which the witnesses differ, or −1
	Command   command   `json:"command"`
}

type witness struct {
	Label string `json:"label"`
	Value string `json:"value"`
	Row   floats `json:"row"` // with plica.MissingLevel for a missing level
}

func newWitness(label, value string, row []float64) witness {
	w := witness{label, value, slices.Clone(row)}
	for i, v := range row {
		if math.IsNaN(v) {
			w.Row[i] = plica.MissingLevel
		}
	}
	return w
}

func (s *Server) prove(ctx context.Context, request proofRequest) (*proof, error) {
	c, err := s.scene(request.subject)
	if err == nil {
		err = within("the time limit", request.Seconds, 1, mostProofSeconds)
	}
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(request.Seconds)*time.Second)
	defer cancel()
	return c.prove(ctx, request)
}

func (c *scene) prove(ctx context.Context, request proofRequest) (p *proof, _ error) {
	schema := c.Schema()
	box, err := c.slice.box(schema, request.Whole)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(within("the input", request.Input, 0, len(schema.Inputs)-1), within("the output", request.Output, 0, len(schema.Outputs)-1)); err != nil {
		return nil, err
	}
	switch {
	case !request.Whole && c.slice.Through != nil:
		return nil, errors.New("a proof is about a box, and the plane through rows is none: choose the whole box, or inputs as axes")
	case request.Claim == "range":
		p, err = c.proveRange(ctx, box, request.Output)
	case request.Claim == "increasing" || request.Claim == "decreasing":
		p, err = c.proveTrend(ctx, box, prove.Trend{Input: request.Input, Output: request.Output, Decreasing: request.Claim == "decreasing"})
	default:
		return nil, fmt.Errorf("there is no claim %q", request.Claim)
	}
	if err == nil {
		p.Command = append(p.Command, c.slice.boxFlags(c.heldModel, request.Whole)...)
	}
	return p, err
}

func (c *scene) proveRange(ctx context.Context, box plica.Box, output int) (*proof, error) {
	r, err := prove.Range(ctx, c.Model, box, nil)
	if err != nil {
		return nil, err
	}
	e := r.Outputs[output]
	p := &proof{
		Verdict: prove.Proved.String(), Input: -1, Command: c.commandFor("range"), Witnesses: []witness{}, Remarks: remarksOn(r.Report),
		Statement: fmt.Sprintf("%s ≤ %s ≤ %s", numeral.Outward(e.Min.Proved, -1), r.Schema.Outputs[output].Name, numeral.Outward(e.Max.Proved, 1)),
	}
	if !isFinite(e.Min.Proved) && !isFinite(e.Max.Proved) {
		p.Verdict = prove.Unknown.String()
	}
	for i, b := range []prove.Bound{e.Min, e.Max} {
		if b.At != nil {
			p.Witnesses = append(p.Witnesses, newWitness([]string{"lowest", "highest"}[i], numeral.Plain(b.Attained, numeral.ShownDigits), b.At))
		}
	}
	return p, nil
}

func (c *scene) proveTrend(ctx context.Context, box plica.Box, trend prove.Trend) (*proof, error) {
	r, err := prove.Monotone(ctx, c.Model, box, trend, nil)
	if err != nil {
		return nil, err
	}
	flag := "--increasing"
	if trend.Decreasing {
		flag = "--decreasing"
	}
	p := &proof{
		Verdict: r.Verdict.String(), Input: trend.Input, Witnesses: []witness{}, Remarks: remarksOn(r.Report),
		Statement: wording.Trend(r), Command: append(c.commandFor("monotone"), flag, r.Schema.Inputs[trend.Input].Name),
	}
	if len(r.Schema.Outputs) > 1 {
		p.Command = append(p.Command, "--of", r.Schema.Outputs[trend.Output].Name)
	}
	if r.Verdict != prove.Refuted {
		return p, nil
	}
	digits := numeral.ShownDigits
	if numeral.Plain(r.From.Outputs[trend.Output], digits) == numeral.Plain(r.To.Outputs[trend.Output], digits) {
		digits = -1
	}
	for i, w := range []*prove.Witness{r.From, r.To} {
		p.Witnesses = append(p.Witnesses, newWitness([]string{"from", "to"}[i], numeral.Plain(w.Outputs[trend.Output], digits), w.Row))
	}
	if r.From.Rounded {
		p.Remarks = append(p.Remarks, "Note: "+wording.RoundedWitness+".")
	}
	return p, nil
}

// remarksOn says what a result leaves open.
func remarksOn(r prove.Report) []string {
	remarks := []string{}
	if !r.Complete {
		remarks = append(remarks, "Partial result: "+wording.Unfinished(r)+".")
	}
	return append(remarks, wording.Uncovered(r)...)
}
