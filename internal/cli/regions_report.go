package cli

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/prove"
	"github.com/plica-nn/plica/region"
)

type regionsResult struct {
	Regions    int64       `json:"regions"`
	Complete   bool        `json:"complete"`
	Axes       []string    `json:"axes"`
	MaxRegions string      `json:"max_regions"`
	Model      string      `json:"model"`
	Box        namedValues `json:"box"`
	*lineResult

	scope   prove.Report // gives Model and Box
	pieces  []region.Piece
	outputs []string
}

// lineResult is what a slice with one axis adds.
type lineResult struct {
	LinearPieces int           `json:"linear_pieces"`
	Joints       []number      `json:"joints"`
	Pieces       []pieceResult `json:"pieces"`
}

type pieceResult struct {
	From number         `json:"from"`
	To   number         `json:"to"`
	Map  []affineResult `json:"map"`
}

type affineResult struct {
	Slopes []number `json:"slopes"`
	Offset number   `json:"offset"`
}

func asAffineResults(maps ...region.Affine) []affineResult {
	results := make([]affineResult, len(maps))
	for i, f := range maps {
		results[i] = affineResult{asNumbers(f.Slopes), number(f.Offset)}
	}
	return results
}

func axisNames(axes []region.Axis) []string {
	names := make([]string, len(axes))
	for k, axis := range axes {
		names[k] = axis.Name
	}
	return names
}

// mapNames says what a region's maps give: the outputs, or the scores before a link.
func mapNames(model *plica.Model, link string) []string {
	schema := model.Schema()
	names := schema.OutputNames()
	for i := range names {
		if schema.Classes != nil {
			names[i] = "score of " + schema.Classes[i]
		} else if link != "" {
			names[i] += " before " + link
		}
		names[i] = displayName(names[i])
	}
	return names
}

func (r *regionsRun) result(tally region.Tally) regionsResult {
	domain, inputs := r.slice.domain, r.slice.model.Schema().Inputs
	if r.slice.through != nil {
		inputs = throughAxes
	}
	return regionsResult{
		Regions: tally.Regions, Complete: tally.Complete, Axes: axisNames(domain.Axes()), MaxRegions: domain.MaxRegions().String(),
		outputs: mapNames(r.slice.model, domain.Link()), scope: boxScope(r.slice.model.Hash(), inputs, r.slice.box),
	}
}

func (r *regionsResult) describePieces() {
	r.lineResult = &lineResult{LinearPieces: len(r.pieces), Joints: []number{}}
	for i, piece := range r.pieces {
		if r.Pieces = append(r.Pieces, pieceResult{number(piece.From), number(piece.To), asAffineResults(piece.Map...)}); i > 0 {
			r.Joints = append(r.Joints, number(piece.From))
		}
	}
}

func (a *app) reportRegions(r regionsResult) error {
	r.Model, r.Box = r.scope.Model, newProofScope(r.scope).Box
	err := a.report(r, func() {
		switch count := countOf(r.Regions, "region"); {
		case !r.Complete:
			a.printf("At least %s (partial: the search did not finish).\n", count)
		case r.lineResult != nil:
			a.printf("%s, in %s.\n", count, countOf(int64(r.LinearPieces), "linear piece"))
		default:
			a.printf("%s.\n", count)
		}
		a.printf("With %s, this architecture has at most %s.\n", countOf(int64(len(r.Axes)), "free input"), numeral.Count(r.MaxRegions))
		if r.lineResult != nil {
			a.printPieces(&r)
		}
		a.printScope(r.scope)
	})
	if err == nil && !r.Complete {
		return errUndecided
	}
	return err
}

func (a *app) printPieces(r *regionsResult) {
	const mostRows, mostOutputs = 40, 4
	outputs := r.outputs[:min(len(r.outputs), mostOutputs)]
	header := append([]string{displayName(r.Axes[0]) + " from", "to"}, outputs...)
	var rows [][]string
	for _, piece := range r.pieces {
		row := []string{formatDigits(piece.From, numeral.ShownDigits), formatDigits(piece.To, numeral.ShownDigits)}
		for _, f := range piece.Map[:len(outputs)] {
			row = append(row, formatAffine(f, r.Axes))
		}
		rows = append(rows, row)
	}
	a.printSection(header, wording.WithoutMiddle(rows, mostRows, slices.Repeat([]string{"…"}, len(header))))
	if len(rows) > mostRows || len(outputs) < len(r.outputs) {
		a.note("--json gives all pieces and outputs.")
	}
}

// formatAffine writes a function such as 3 - 2*x, and leaves out the middle of a long one.
func formatAffine(f region.Affine, names []string) string {
	const mostTerms = 24
	var terms []string
	for k, slope := range f.Slopes {
		if slope != 0 {
			sign := map[bool]string{false: "+ ", true: "- "}[slope < 0]
			terms = append(terms, sign+strings.TrimPrefix(formatDigits(math.Abs(slope), numeral.ShownDigits)+"*", "1*")+displayName(names[k]))
		}
	}
	text := strings.Join(wording.WithoutMiddle(terms, mostTerms, "+ …"), " ")
	if f.Offset != 0 || text == "" {
		return strings.TrimSpace(formatDigits(f.Offset, numeral.ShownDigits) + " " + text)
	}
	return strings.TrimPrefix(text[:1], "+") + text[2:]
}

func countOf(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return groupDigits(n) + " " + noun + "s"
}

func groupDigits(n int64) string { return numeral.Count(strconv.FormatInt(n, 10)) }

// boundRegions answers for an architecture.
func (a *app) boundRegions(f *regionsFlags) error {
	bound, err := region.MaxRegions(f.inputs, f.hidden...)
	if err != nil {
		return err
	}
	if f.output != "" {
		picture, err := figure.RegionBounds(f.inputs, slices.Max(f.hidden), len(f.hidden), 0)
		if err == nil {
			err = a.saveFigure(f.output, picture)
		}
		if err != nil {
			return err
		}
	}
	result := struct {
		MaxRegions string `json:"max_regions"`
		Tight      bool   `json:"tight"`
	}{bound.String(), len(f.hidden) == 1}
	return a.report(result, func() {
		if a.printf("At most %s regions", numeral.Count(result.MaxRegions)); result.Tight {
			a.printf(" (Zaslavsky's sum). Units in general position reach that over all of space.\n")
		} else {
			a.printf(". That is an upper bound, which no network need reach.\n")
		}
	})
}
