package tablefile

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// outline is what excelize tells of a sheet only by loading all of it. Rows and columns count from 0.
type outline struct {
	merges       []area // by their top rows
	texts        cellSet
	uncalculated cellSet
}

type area struct{ top, left, bottom, right int }

// cellSet has a bit for each cell, in words of 64 rows.
type cellSet map[[2]int]uint64

func (s cellSet) add(row, column int) { s[[2]int{row / 64, column}] |= 1 << (row % 64) }

func (s cellSet) has(row, column int) bool { return s[[2]int{row / 64, column}]>>(row%64)&1 != 0 }

// archive is the parts of a workbook.
type archive struct {
	*zip.Reader
	charset func(name string, text io.Reader) (io.Reader, error)
}

func (a archive) decode(ctx context.Context, name string, read func(*xml.Decoder) error) error {
	at := slices.IndexFunc(a.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name)
	})
	if at < 0 {
		return fmt.Errorf("it lacks the part %s", name)
	}
	part, err := a.File[at].Open()
	if err != nil {
		return err
	}
	defer part.Close() //nolint:errcheck // It was only read.
	decoder := xml.NewDecoder(interruptible{ctx, part})
	decoder.CharsetReader = a.charset
	return read(decoder)
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// related returns the part to which the owner's first fitting relationship leads.
func (a archive) related(ctx context.Context, owner string, fits func(relationship) bool) (string, error) {
	var list struct{ Relationship []relationship }
	folder, name := path.Split(owner)
	err := a.decode(ctx, folder+"_rels/"+name+".rels", func(d *xml.Decoder) error { return d.Decode(&list) })
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(list.Relationship, fits)
	if at < 0 {
		return "", errors.New("no part holds it")
	}
	target := strings.ReplaceAll(list.Relationship[at].Target, `\`, "/")
	if path.IsAbs(target) {
		return target[1:], nil
	}
	return path.Join(folder, target), nil
}

func (a archive) outline(ctx context.Context, sheet string) (*outline, error) {
	bookPart, err := a.related(ctx, "", func(r relationship) bool { return path.Base(r.Type) == "officeDocument" })
	if err != nil {
		return nil, err
	}
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := a.decode(ctx, bookPart, func(d *xml.Decoder) error { return d.Decode(&book) }); err != nil {
		return nil, err
	}
	ids := map[string]string{}
	for _, s := range book.Sheets {
		ids[s.Name] = s.ID
	}
	sheetPart, err := a.related(ctx, bookPart, func(r relationship) bool { return r.ID == ids[sheet] })
	if err != nil {
		return nil, err
	}
	w := &outlineWalk{outline: outline{texts: cellSet{}, uncalculated: cellSet{}}, formulas: cellSet{}, row: -1}
	if err := a.decode(ctx, sheetPart, w.walk); err != nil {
		return nil, err
	}
	// XlsxWriter saves 0 with every formula, and asks the spreadsheet to calculate them.
	if book.Calculation.OnLoad && !w.anyResult {
		w.uncalculated = w.formulas
	}
	slices.SortFunc(w.merges, func(a, b area) int { return cmp.Compare(a.top, b.top) })
	return &w.outline, nil
}

// outlineWalk is the state of one pass over a sheet's XML.
type outlineWalk struct {
	outline
	formulas  cellSet
	anyResult bool // a formula has a value other than 0

	row, column int
	cell        walkedCell
}

type walkedCell struct {
	kind                         string
	isFormula, hasValue, inValue bool
	filled, nonzero              bool
}

func (w *outlineWalk) walk(d *xml.Decoder) error {
	for depth := 0; ; {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			return errors.New("it is cut short")
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if err := w.start(token); err != nil {
				return err
			}
		case xml.CharData:
			if w.cell.inValue {
				w.cell.filled, w.cell.nonzero = true, string(token) != "0"
			}
		case xml.EndElement:
			depth--
			w.cell.inValue = false
			if token.Name.Local == "c" {
				w.endCell()
			}
			if depth == 0 {
				return nil
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (w *outlineWalk) start(element xml.StartElement) (err error) {
	switch element.Name.Local {
	case "row":
		w.row, w.column = w.row+1, -1
		number, _ := strconv.Atoi(attribute(element, "r")) // Without one, it is the next row.
		if number > 0 {
			w.row = number - 1
		}
	case "c":
		w.column++
		w.cell = walkedCell{kind: attribute(element, "t")}
		if name := attribute(element, "r"); name != "" {
			_, w.column, err = cellPlace(name)
		}
	case "f":
		w.cell.isFormula = true
	case "v", "t":
		w.cell.hasValue, w.cell.inValue = true, true
	case "mergeCell":
		err = w.addMerge(attribute(element, "ref"))
	}
	return err
}

func (w *outlineWalk) endCell() {
	c, row := w.cell, max(w.row, 0)
	isText := c.kind == "s" || c.kind == "str" || c.kind == "inlineStr"
	if isText {
		w.texts.add(row, w.column)
	}
	if !c.isFormula {
		return
	}
	w.formulas.add(row, w.column)
	// A formula may give an empty text, but not an empty number.
	if !c.hasValue || !c.filled && !isText {
		w.uncalculated.add(row, w.column)
	} else if c.nonzero || isText {
		w.anyResult = true
	}
}

func (w *outlineWalk) addMerge(ref string) error {
	from, to, isArea := strings.Cut(ref, ":")
	if !isArea {
		return nil
	}
	top, left, errFrom := cellPlace(from)
	bottom, right, errTo := cellPlace(to)
	w.merges = append(w.merges, area{min(top, bottom), min(left, right), max(top, bottom), max(left, right)})
	return cmp.Or(errFrom, errTo)
}

func cellPlace(name string) (row, column int, err error) {
	column, row, err = excelize.CellNameToCoordinates(name)
	return row - 1, column - 1, err
}
