package explore

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/internal/present/notation"
	"github.com/plica-nn/plica/internal/present/numeral"
)

const exportLimit = 2 * time.Minute

type exportRequest struct {
	subject
	// File is model, model_fixed, range, requirements, regions, network, table or report, with the extension of a format.
	File  string `json:"file"`
	Fixed int    `json:"fixed"` // the bits of integer C
	Rows  bool   `json:"rows"`  // in a report
}

type download struct {
	Name  string   `json:"name"`
	Data  []byte   `json:"data"`
	Notes []string `json:"notes"`
}

func (d *download) note(message string) { d.Notes = append(d.Notes, inPageWords(message)) }

func (s *Server) export(ctx context.Context, request exportRequest) (*download, error) {
	c, err := s.scene(request.subject)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, exportLimit)
	defer cancel()
	d := &download{Name: request.File, Notes: []string{}}
	switch strings.TrimSuffix(d.Name, path.Ext(d.Name)) {
	case "model", "model_fixed":
		err = c.encodeModel(ctx, d, request.Fixed)
	case "range", "requirements":
		err = c.encodeCertificate(ctx, d, c.slice.Output)
	case "regions":
		var picture *figure.Figure
		if picture, err = c.regionFigure(ctx); err == nil {
			err = encodeFigure(d, picture)
		}
	case "network":
		err = encodeFigure(d, figure.Diagram(c.Model, figure.DiagramOptions{}))
	case "table":
		err = c.encodeTable(d)
	case "report":
		d.Data, err = c.report(ctx, ReportOptions{ProofTime: DefaultProofTime, Rows: request.Rows})
	default:
		err = fmt.Errorf("there is no file %q", d.Name)
	}
	return d, err
}

func encodeFigure(d *download, picture *figure.Figure) error {
	format, err := figure.FormatOf(d.Name)
	if err != nil {
		return err
	}
	var out bytes.Buffer
	err = picture.Write(&out, format)
	d.Data = out.Bytes()
	return err
}

func (c *scene) regionFigure(ctx context.Context) (*figure.Figure, error) {
	if c.frame == nil || c.frame.exact == nil {
		return nil, errors.New("the model has no linear regions to draw")
	}
	domain, classes := c.frame.exact, classesOf(c.Model)
	view := figure.RegionView{Model: c.Model, Domain: domain, Output: c.slice.Output}
	if classes != nil && len(c.frame.axes) == 2 {
		view.Output = -1
	}
	if c.slice.Through == nil {
		box, err := c.slice.box(c.Schema(), false)
		if err != nil {
			return nil, err
		}
		view.Note = figure.PinNote(notation.Pins(c.Schema().Inputs, box))
	}
	for i := 0; c.data != nil && i < len(c.data.parts); i++ {
		// The page leaves out a table that does not suit the model, and so does the figure.
		t := laidOut(c.data.parts[i].Table, c.Model, c.targets)
		if rows, err := c.rowsOf(t); err == nil && (classes == nil || len(c.frame.axes) == 2) {
			for _, row := range rows {
				view.Data = append(view.Data, domain.Project(row))
			}
			view.Targets = append(view.Targets, c.truthsOf(t)...)
		}
	}
	return figure.Regions(ctx, view, figure.RegionPlan{Boundary: classes != nil})
}

// encodeTable writes only a synthetic table, whose text is ours or a formula's identifiers.
func (c *scene) encodeTable(d *download) error {
	if c.data == nil || !c.data.synthetic {
		return errors.New("only a synthetic table can be saved")
	}
	records := make([][]string, c.data.Len()+1)
	for _, column := range c.data.Columns {
		records[0] = append(records[0], column.Name)
		for row, value := range column.Values {
			cell := numeral.Plain(value, -1)
			if column.Levels != nil {
				cell = column.Levels[int(value)]
			}
			records[row+1] = append(records[row+1], cell)
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(records)
	d.Name, d.Data = c.data.file, out.Bytes()
	return err
}
