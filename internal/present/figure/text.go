package figure

import (
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// Label makes a user's name fit to stand in a figure: one line of at most 32 characters.
func Label(name string) string {
	const longest = 32
	runes := []rune(printable(name))
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	return string(runes)
}

// printable replaces what no font draws and XML forbids.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
}

type printableCanvas struct{ vg.Canvas }

func (c printableCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Canvas.FillString(face, at, printable(text))
}

// pdfCanvas mends vgpdf's text, which embeds fonts in Windows-1252 but writes UTF-8.
// Text outside that code page is drawn as outlines.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if encoded, err := charmap.Windows1252.NewEncoder().String(text); err == nil {
		c.Canvas.FillString(face, at, encoded)
		return
	}
	for _, r := range text {
		c.Fill(outline(face, at, r))
		at.X += face.Width(string(r))
	}
}

// outline returns the shape of a character, or of the font's mark for one that it lacks.
func outline(face font.Face, at vg.Point, r rune) vg.Path {
	const em = 1024
	glyph, _ := face.Face.GlyphIndex(nil, r) // Glyph 0 is that mark.
	segments, _ := face.Face.LoadGlyph(nil, glyph, fixed.I(em), nil)
	place := func(p fixed.Point26_6) vg.Point {
		return at.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(face.Font.Size / (64 * em)))
	}
	var path vg.Path
	pen := at
	for _, segment := range segments {
		a, b, c := place(segment.Args[0]), place(segment.Args[1]), place(segment.Args[2])
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(a)
			pen = a
		case sfnt.SegmentOpLineTo:
			path.Line(a)
			pen = a
		case sfnt.SegmentOpQuadTo: // PDF has only cubic curves.
			path.CubeTo(pen.Add(a.Sub(pen).Scale(2.0/3)), b.Add(a.Sub(b).Scale(2.0/3)), b)
			pen = b
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(a, b, c)
			pen = c
		}
	}
	return path
}
