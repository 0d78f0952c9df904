package cli

import (
	"fmt"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/region"
)

type placeResult struct {
	Model       string         `json:"model"`
	Pattern     string         `json:"pattern"`
	Axes        []string       `json:"axes"`
	At          []number       `json:"at"`
	Map         []affineResult `json:"map"`
	Link        string         `json:"link,omitempty"`
	Reach       [][2]number    `json:"reach"`
	Distance    number         `json:"distance"`
	NearestWall *wallResult    `json:"nearest_wall,omitempty"`
}

type wallResult struct {
	affineResult
	Layer int `json:"layer"`
	Unit  int `json:"unit"`
}

// locateRegion describes the region of one row.
func (a *app) locateRegion(model *plica.Model, at []string) error {
	row, err := notation.ParseRow(model.Schema().Inputs, at)
	if err == nil {
		_, err = model.Encode(row)
	}
	if err != nil {
		return fmt.Errorf("--at: %w", err)
	}
	place, err := region.Locate(model, row)
	if err != nil {
		return err
	}
	r := placeResult{
		Model: model.Hash(), Pattern: place.Pattern, Axes: axisNames(place.Axes), At: asNumbers(place.Point),
		Map: asAffineResults(place.Map...), Link: place.Link, Reach: [][2]number{}, Distance: number(place.Distance),
	}
	for _, axis := range place.Axes {
		r.Reach = append(r.Reach, [2]number{number(axis.Min), number(axis.Max)})
	}
	if wall := place.Nearest; wall != nil {
		r.NearestWall = &wallResult{asAffineResults(wall.Affine)[0], wall.Layer + 1, wall.Unit}
	}
	return a.report(r, func() { a.printPlace(model, place) })
}

func (a *app) printPlace(model *plica.Model, place *region.Place) {
	const mostDigits, mostRows = 100, 40
	names := axisNames(place.Axes)
	for i, name := range mapNames(model, place.Link) {
		a.printf("%s = %s\n", name, formatAffine(place.Map[i], names))
	}
	if place.Pattern != "" {
		a.printf("\nThe pattern is %s.\n", string(wording.WithoutMiddle([]rune(place.Pattern), mostDigits, '…')))
	}
	switch wall := place.Nearest; {
	case wall == nil:
		a.printf("There is no wall: this holds everywhere.\n")
		return
	case place.Distance == 0:
		a.printf("The row lies on the wall of %s. This is one of the regions that meet there.\n", graph.UnitName(wall.Layer+1, wall.Unit))
	default:
		a.printf("The nearest wall is %s away, where %s switches.\n", formatDigits(place.Distance, numeral.ShownDigits), graph.UnitName(wall.Layer+1, wall.Unit))
	}
	var rows [][]string
	for k, axis := range place.Axes {
		rows = append(rows, []string{displayName(axis.Name), formatDigits(place.Point[k], 0), formatDigits(axis.Min, numeral.ShownDigits), formatDigits(axis.Max, numeral.ShownDigits)})
	}
	a.printSection([]string{"input", "value", "can move alone from", "to"}, wording.WithoutMiddle(rows, mostRows, []string{"…", "…", "…", "…"}))
}
