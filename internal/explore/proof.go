package explore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/notation"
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
	Repair    command   `json:"repair"` // the fit that builds a refuted trend in
}

type witness struct {
	Label  string   `json:"label"`
	Value  string   `json:"value"`
	Output int      `json:"output"`
	Row    floats   `json:"row"`   // with plica.MissingLevel for a missing level, and NaN for a missing number
	Cells  []string `json:"cells"` // the row with all its digits
	Replay command  `json:"replay"`
}

func (c *scene) newWitness(label, value string, output int, row []float64) witness {
	w := witness{Label: label, Value: value, Output: output, Row: slices.Clone(row), Replay: c.commandFor("show")}
	for i, in := range c.Schema().Inputs {
		cell := numeral.Plain(row[i], -1)
		switch {
		case in.Levels != nil && math.IsNaN(row[i]):
			w.Row[i], cell = plica.MissingLevel, notation.Missing
		case in.Levels != nil:
			cell = notation.LevelName(in, int(row[i]))
		case math.IsNaN(row[i]):
			cell = notation.Missing
		}
		w.Cells, w.Replay = append(w.Cells, cell), append(w.Replay, "--at", in.Name+"="+cell)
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
	if err != nil {
		return nil, err
	}
	if len(schema.Outputs) > 1 {
		p.Command = append(p.Command, "--of", schema.Outputs[request.Output].Name)
	}
	p.Command = append(p.Command, c.slice.boxFlags(c.heldModel, request.Whole)...)
	return p, nil
}

func rangeStatement(output string, e prove.Extent) string {
	return fmt.Sprintf("%s ≤ %s ≤ %s", numeral.Outward(e.Min.Proved, -1), output, numeral.Outward(e.Max.Proved, 1))
}

func (c *scene) proveRange(ctx context.Context, box plica.Box, output int) (*proof, error) {
	name := c.Schema().Outputs[output].Name
	r, err := prove.Range(ctx, c.Model, box, &prove.Options{Of: []string{name}})
	if err != nil {
		return nil, err
	}
	e := r.Outputs[0]
	p := &proof{
		Verdict: prove.Proved.String(), Statement: rangeStatement(name, e), Remarks: remarksOn(r.Report),
		Input: -1, Command: c.commandFor("range"), Witnesses: []witness{},
	}
	if !isFinite(e.Min.Proved) && !isFinite(e.Max.Proved) {
		p.Verdict = prove.Unknown.String()
	}
	labels := []string{"lowest", "highest"}
	if !r.Complete {
		labels = []string{"lowest so far", "highest so far"}
	}
	for i, b := range []prove.Bound{e.Min, e.Max} {
		if b.At != nil {
			p.Witnesses = append(p.Witnesses, c.newWitness(labels[i], numeral.Plain(b.Attained, numeral.ShownDigits), output, b.At))
		}
	}
	return p, nil
}

func (c *scene) proveTrend(ctx context.Context, box plica.Box, trend prove.Trend) (*proof, error) {
	all, err := prove.Trends(ctx, c.Model, box, []prove.Trend{trend}, nil)
	if err != nil {
		return nil, err
	}
	r := all.Trends[0]
	wanted := trend.Requirement(r.Schema)
	p := &proof{
		Verdict: r.Verdict.String(), Statement: wording.Trend(r), Remarks: remarksOn(r.Report),
		Input: trend.Input, Command: append(c.commandFor("monotone"), wording.RequirementFlags(wanted)...), Witnesses: []witness{},
	}
	if r.Everywhere {
		p.Remarks = []string{onEveryRow}
	}
	if r.Verdict != prove.Refuted {
		return p, nil
	}
	p.Repair = wording.Refit(r.Schema, c.Provenance(), []plica.Requirement{wanted})
	digits := numeral.ShownDigits
	if numeral.Plain(r.From.Outputs[trend.Output], digits) == numeral.Plain(r.To.Outputs[trend.Output], digits) {
		digits = -1
	}
	for i, w := range []*prove.Witness{r.From, r.To} {
		value := numeral.Plain(w.Outputs[trend.Output], digits)
		p.Witnesses = append(p.Witnesses, c.newWitness([]string{"from", "to"}[i], value, trend.Output, w.Row))
	}
	if r.From.Rounded {
		p.Remarks = append(p.Remarks, "Note: "+wording.RoundedWitness+".")
	}
	return p, nil
}

const onEveryRow = "The weights show this for every row: in the ranges, beyond them, and with missing values."

// requirementsOf proves anew each requirement that a model records.
func requirementsOf(model *plica.Model) []*proof {
	recorded, proofs := model.Requirements(), []*proof{}
	if recorded == nil {
		return proofs
	}
	for i, holds := range model.Meets(recorded...) {
		p := &proof{Verdict: prove.Proved.String(), Statement: wording.Requirement(recorded[i]), Remarks: []string{onEveryRow}, Input: -1, Witnesses: []witness{}}
		if !holds {
			p.Verdict, p.Remarks = prove.Unknown.String(), []string{"The model records this, but its weights do not show it."}
		}
		proofs = append(proofs, p)
	}
	return proofs
}

// remarksOn says what a result leaves open.
func remarksOn(r prove.Report) []string {
	var lines []string
	if !r.Complete {
		lines = append(lines, "Partial result: "+wording.Unfinished(r)+".")
	}
	for _, sentence := range wording.Uncovered(r) {
		if fact, _, hasRemedy := strings.Cut(sentence, "; --box"); hasRemedy {
			sentence = fact + "; “All the ranges” would cover it."
		}
		lines = append(lines, sentence)
	}
	return remarks(lines...)
}
