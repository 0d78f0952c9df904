package tablefile

import (
	"archive/zip"
	"bytes"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/plica-nn/plica/table"
)

// edited returns a workbook with some of its XML replaced, as other programs would have written it.
func edited(t testing.TB, data []byte, pairs ...string) []byte {
	parts, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var out bytes.Buffer
	packer := zip.NewWriter(&out)
	for _, file := range parts.File {
		part, err := file.Open()
		must(t, err)
		text, err := io.ReadAll(part)
		must(t, err)
		entry, err := packer.Create(file.Name)
		must(t, err)
		_, err = strings.NewReplacer(pairs...).WriteString(entry, string(text))
		must(t, err)
	}
	must(t, packer.Close())
	return out.Bytes()
}

func TestMergedCells(t *testing.T) {
	data := workbook(t, [][]any{
		{"Pump log"},
		{"site", "flow"},
		{nil, "in", "out"},
		{"north", 1, 2},
		{nil, 3},
		{"south", 5, 6},
		{nil, 7, nil},
	})
	merges := "</sheetData><mergeCells>"
	for ref := range strings.FieldsSeq("A6:A7 A1:C1 A2:A3 B2:C2 A4:A5 B5:C5") {
		merges += `<mergeCell ref="` + ref + `"/>`
	}
	expect(t, edited(t, data, "</sheetData>", merges+"</mergeCells>"), Source{},
		"site=<north> <north> <south> <south>; in=1 3 5 7; out=2 3 6 NaN")
}

func TestFormulasWithoutValues(t *testing.T) {
	const refused = `standard input, row 3, column "y": the cell is a formula that was saved without its value; ` +
		"open the workbook in a spreadsheet and save it again"
	data := workbook(t, [][]any{{"x", "y"}, {1, 2}, {3, 77}})
	const cell = `<c r="B3"><v>77</v></c>`
	for saved, want := range map[string]string{
		`<c r="B3"><f>A3+1</f><v>4</v></c>`:      "x=1 3; y=2 4",
		`<c r="B3"><f>A3-3</f><v>0</v></c>`:      "x=1 3; y=2 0",
		`<c r="B3" t="str"><f>""</f><v></v></c>`: "x=1 3; y=2 NaN",
		`<c r="B3"><f>A3+1</f><v/></c>`:          refused,
		`<c r="B3" t="str"><f>A3+1</f></c>`:      refused,
	} {
		expect(t, edited(t, data, cell, saved), Source{}, want)
		expect(t, edited(t, data, cell, saved), Source{Options: table.Options{Ignore: []string{"y"}}}, "x=1 3")
	}
	placeholder := edited(t, data, cell, `<c r="B3"><f>A3+1</f><v>0</v></c>`, "<calcPr ", `<calcPr fullCalcOnLoad="1" `)
	expect(t, placeholder, Source{}, refused)
	expect(t, placeholder, Source{Options: table.Options{Categorical: []string{"y"}}}, refused)
}

func TestNumbersPastedAsText(t *testing.T) {
	expect(t, workbook(t, [][]any{{"a", "b", "c", "d"}, {"59,08", "1.968", 1.968, "4,088"}, {"1", "2.470 €", 2, "0"}}),
		Source{}, "a=59.08 1; b=1968 2470; c=1.968 2; d=4.088 0", "decimal comma")
	expect(t, workbook(t, [][]any{{"a", "b", "c"}, {"59.08", "1.968", "4,088"}}), Source{}, "a=59.08; b=1.968; c=4088")
	ambiguous := workbook(t, [][]any{{"a", "b"}, {2.5, "4,088"}})
	expect(t, ambiguous, Source{}, `standard input: cell B2 holds the text "4,088", `+
		"whose decimal mark is not clear; give Options.Decimal=point or Options.Decimal=comma")
	expect(t, ambiguous, Source{Options: table.Options{Decimal: ','}}, "a=2.5; b=4.088")
	expect(t, ambiguous, Source{Options: table.Options{Decimal: '.'}}, "a=2.5; b=4088")
}

func TestStoredNumbersAreShortAsLevels(t *testing.T) {
	data := edited(t, workbook(t, [][]any{{"v"}, {77}}), "<v>77</v>", "<v>1.1000000000000001</v>")
	expect(t, data, Source{Options: table.Options{Categorical: []string{"v"}}}, "v=<1.1>")
}

func TestSheetThatIsCutShort(t *testing.T) {
	data := edited(t, workbook(t, [][]any{{"x"}, {1}}), "</sheetData></worksheet>", "")
	expect(t, data, Source{}, `standard input: sheet "Sheet1" is damaged: it is cut short`)
}

func FuzzOutline(f *testing.F) {
	f.Add(`<row r="3"><c r="B3"><f>1</f></c></row></sheetData><mergeCells><mergeCell ref="A2:B3"/></mergeCells>`)
	data := workbook(f, [][]any{{"x", "c"}, {1.5, "a"}})
	f.Fuzz(func(t *testing.T, end string) {
		got, err := Source{Path: "-", Stdin: bytes.NewReader(edited(t, data, "</sheetData>", end))}.Read(t.Context())
		if err == nil {
			must(t, got.Check())
		} else if !strings.HasPrefix(err.Error(), "standard input") || strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
	})
}

func TestFloat32KeepsItsBitsAndItsName(t *testing.T) {
	type row struct{ X, Level float32 }
	data := parquetOf(t, []row{{0.1, 0.1}, {-999.9, 2}, {7.038531e-26, 0.1}})
	options := table.Options{Categorical: []string{"Level"}, Missing: []string{"-999.9"}}
	expect(t, data, Source{Options: options},
		"X=0.10000000149011612 NaN 7.038530691851209e-26; Level=<0.1> <2> <0.1>")
}

func TestEveryHalfFloatComesBack(t *testing.T) {
	for bits := range uint16(0x7c00) {
		v := widenHalf(bits)
		if got := nearestHalf(shortest(v, nearestHalf)); got != v {
			t.Fatalf("%v comes back as %v", v, got)
		}
	}
	if got := shortest(widenHalf(0x2e66), nearestHalf); got != 0.1 || !math.IsNaN(nearestHalf(math.NaN())) {
		t.Errorf("the half float nearest to 0.1 is written as %v", got)
	}
}

// sparing writes nothing for nothing, as Java's Parquet writer does for a page of nulls.
type sparing struct{ compress.Codec }

func (c sparing) Encode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Encode(dst, src)
}

func TestEmptyDataPages(t *testing.T) {
	type row struct {
		X float64
		Y *float64
	}
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Brotli, &parquet.Lz4Raw} {
		data := parquetOf(t, []row{{1, nil}, {2, nil}}, parquet.DataPageVersion(2), parquet.Compression(sparing{codec}))
		expect(t, data, Source{}, "X=1 2; Y=NaN NaN")
	}
}
