package figure

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/plica-nn/plica/internal/format/atomicfile"
)

// Format is a kind of picture file, spelled as its extension.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// The size of one panel: a column of a two-column paper.
const (
	PanelWidth  = 3.5 * vg.Inch
	PanelHeight = 2.7 * vg.Inch
)

const (
	pngDPI = 300
	margin = vg.Length(6)
)

// Figure is a picture that has yet to be written.
type Figure struct {
	Width, Height vg.Length
	paint         func(draw.Canvas)
}

// New returns the figure that paint draws on a white page, inside a small margin.
func New(width, height vg.Length, paint func(draw.Canvas)) *Figure {
	return &Figure{width, height, paint}
}

// Single returns a figure of one panel.
func Single(panel *plot.Plot) *Figure { return New(1.25*PanelWidth, 1.2*PanelHeight, panel.Draw) }

// Grid returns a figure that lays panels out by rows, with their axes lined up.
func Grid(columns int, panels ...*plot.Plot) *Figure {
	if len(panels) == 1 {
		return Single(panels[0])
	}
	columns = max(1, min(columns, len(panels)))
	cells := make([][]*plot.Plot, max(1, (len(panels)+columns-1)/columns))
	for row := range cells {
		cells[row] = make([]*plot.Plot, columns)
		copy(cells[row], panels[row*columns:])
	}
	tiles := draw.Tiles{Rows: len(cells), Cols: columns, PadX: 2 * margin, PadY: 2 * margin}
	return New(vg.Length(columns)*PanelWidth, vg.Length(len(cells))*PanelHeight, func(page draw.Canvas) {
		canvases := plot.Align(cells, tiles, page)
		for i, panel := range panels {
			panel.Draw(canvases[i/columns][i%columns])
		}
	})
}

// FormatOf returns the format that the extension of path names.
func FormatOf(path string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); format {
	case SVG, PNG, PDF:
		return format, nil
	}
	return "", fmt.Errorf("cannot write %s: a figure's extension must be .svg, .png or .pdf", path)
}

// Save writes the figure to path, whole or not at all, in the format that its extension names.
func (f *Figure) Save(path string) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return f.Write(w, format) })
}

// Write writes the figure to w.
func (f *Figure) Write(w io.Writer, format Format) (err error) {
	var sheet vg.CanvasWriterTo
	switch format {
	case SVG:
		sheet = vgsvg.New(f.Width, f.Height)
	case PNG:
		sheet = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(f.Width, f.Height), vgimg.UseDPI(pngDPI))}
	case PDF:
		sheet = pdfCanvas{vgpdf.New(f.Width, f.Height)}
	default:
		return fmt.Errorf("unknown figure format %q; choose from svg, png, pdf", format)
	}
	defer func() {
		// gonum/plot reports data that it cannot draw by panicking.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the figure cannot be drawn: %v", cause)
		}
	}()
	page := draw.NewCanvas(printableCanvas{sheet}, f.Width, f.Height)
	page.SetColor(Paper)
	page.Fill(page.Path())
	f.paint(draw.Crop(page, margin, -margin, margin, -margin))
	_, err = sheet.WriteTo(w)
	return err
}
