package tablefile

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe reads data from standard input, and writes it as `name=1 NaN; other=<a> <b>`.
func describe(data []byte, source Source) (description string, said []string) {
	source.Path, source.Stdin = "-", bytes.NewReader(data)
	t, err := source.Read(context.Background())
	if err != nil {
		return err.Error(), nil
	}
	var columns []string
	for _, c := range t.Columns {
		var cells []string
		for _, v := range c.Values {
			if c.Levels != nil && !math.IsNaN(v) {
				cells = append(cells, "<"+c.Levels[int(v)]+">")
			} else {
				cells = append(cells, fmt.Sprint(v))
			}
		}
		columns = append(columns, c.Name+"="+strings.Join(cells, " "))
	}
	return strings.Join(columns, "; "), slices.Concat(t.Notes, t.Warnings)
}

func expect(t *testing.T, data []byte, source Source, want string, remarks ...string) {
	t.Helper()
	got, said := describe(data, source)
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, remark := range remarks {
		if !strings.Contains(strings.Join(said, "\n"), remark) {
			t.Errorf("said %q, want %q", said, remark)
		}
	}
}

// workbook has a sheet for each list of rows. Every float is shown rounded.
func workbook(t testing.TB, sheets ...[][]any) []byte {
	book := excelize.NewFile()
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 2})
	must(t, err)
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, err := book.NewSheet(name)
		must(t, err)
		for row, cells := range rows {
			for column, value := range cells {
				at := fmt.Sprintf("%c%d", 'A'+column, row+1)
				must(t, book.SetCellValue(name, at, value))
				if _, ok := value.(float64); ok {
					must(t, book.SetCellStyle(name, at, at, rounded))
				}
			}
		}
	}
	data, err := book.WriteToBuffer()
	must(t, err)
	return data.Bytes()
}

var noon = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

func TestWorkbook(t *testing.T) {
	data := workbook(t, [][]any{
		{nil, "Pump log"},
		{},
		{nil, "when", "x", "on", "pasted", "note\nby hand"},
		{nil, noon, 0.123456789, true, "1.234,5", `a,"b"`},
		{nil, noon.Add(12 * time.Hour), nil, false, 1.234},
		{nil, "Total", 0.123456789},
	})
	expect(t, data, Source{}, `when=<2024-03-01 12:00:00> <2024-03-02>; x=0.123456789 NaN; on=<true> <false>; pasted=1234.5 1.234; note by hand=<a,"b"> NaN`,
		"1 title row above row 3", "decimal comma", "totals or remarks at the end, from row 6")
	expect(t, workbook(t, [][]any{{"a\nb", "c"}, {1, 2}, {3, "oops"}, {5, 6}}), Source{Options: table.Options{Numeric: []string{"c"}}},
		`standard input, row 3, column "c": "oops" is not a number; correct it, or read it as missing with Options.Missing="oops"`)
	expect(t, data, Source{Options: table.Options{Separator: ';'}},
		"standard input: it is not a text file, so Options.Separator and Options.Encoding do not apply")
}

func TestCoverPageWithNumbersIsPassedOver(t *testing.T) {
	cover := [][]any{{"Revision", 3}, {"Hall", 2}}
	expect(t, workbook(t, cover, [][]any{{"x", "y"}, {1, 2}}), Source{}, "x=1; y=2", `read the sheet "Sheet2"`)
}

func TestOpenDocumentIsRefusedByName(t *testing.T) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: "mimetype", Method: zip.Store})
	must(t, err)
	_, err = entry.Write([]byte("application/vnd.oasis.opendocument.spreadsheet"))
	must(t, errors.Join(err, archive.Close()))
	expect(t, data.Bytes(), Source{}, "standard input: it is an OpenDocument file, such as .ods; save it as .xlsx or CSV")
}

func TestSheets(t *testing.T) {
	cover := [][]any{{"Read me"}, {"Made by us"}}
	data := workbook(t, nil, cover, [][]any{{"x"}, {1}}, [][]any{{"y"}, {2}})
	expect(t, data, Source{}, "x=1", `read the sheet "Sheet3"`)
	expect(t, data, Source{Sheet: "sheet4"}, "y=2")
	expect(t, data, Source{Sheet: "4"}, "y=2")
	expect(t, data, Source{Sheet: "5"}, `standard input: there is no sheet "5"; choose from "Sheet1", "Sheet2", "Sheet3", "Sheet4"`)
	expect(t, workbook(t, nil, cover), Source{}, "Read me=<Made by us>")
	expect(t, workbook(t, nil), Source{}, "standard input: its visible sheets are empty")
	expect(t, []byte("x\n1\n"), Source{Sheet: "1"}, "standard input: it is not a workbook, so Options.Sheet does not apply")
}

func parquetOf[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) []byte {
	var data bytes.Buffer
	must(t, parquet.Write(&data, rows, options...))
	return data.Bytes()
}

type everyType struct {
	Double   *float64
	Single   float32
	Unsigned uint32
	Text     string
	Truth    bool
	Cents    int64     `parquet:"Cents,decimal(2:18)"`
	Wide     [2]byte   `parquet:"Wide,decimal(1:4)"`
	Day      int32     `parquet:"Day,date"`
	When     time.Time `parquet:"When,timestamp(microsecond)"`
	Raw      []byte
	List     []int32
	Inner    struct{ N int64 }
}

var everyTypeRows = []everyType{
	{new(0.1), 0.1, math.MaxUint32, "a,\"b\"\nc", true, -12345, [2]byte{0xff, 0xfe}, 1, noon, []byte{0xff}, []int32{1, 2}, struct{ N int64 }{-7}},
	{When: noon.Add(time.Millisecond), Wide: [2]byte{1, 0}},
}

func TestParquetTypes(t *testing.T) {
	expect(t, parquetOf(t, everyTypeRows), Source{}, `Double=0.1 NaN; Single=0.10000000149011612 0; Unsigned=4.294967295e+09 0; Text=<a,"b" c> NaN; `+
		`Truth=<true> <false>; Cents=-123.45 0; Wide=-0.2 25.6; Day=<1970-01-02> <1970-01-01>; When=<2024-03-01 12:00:00> <2024-03-01 12:00:00.001>; Raw=<0xff> NaN; Inner.N=-7 0`,
		`left out the columns of lists or maps: "List"`)
	type one struct{ X *float64 }
	expect(t, parquetOf(t, []one{{nil}, {new(1.234)}, {nil}}), Source{}, "X=NaN 1.234 NaN")
	expect(t, parquetOf(t, []one{{new(1.0)}, {new(math.Inf(1))}}), Source{},
		`standard input, row 2, column "X": "+Inf" is infinite; correct it, or read it as missing with Options.Missing="+Inf"`)
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint16]float64{0x3c00: 1, 0xc000: -2, 0x0001: 0x1p-24, 0x0400: 0x1p-14, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		if got := widenHalf(bits); got != want {
			t.Errorf("%#04x is %v, want %v", bits, got, want)
		}
	}
}

func TestParquetKeepsEveryBit(t *testing.T) {
	type row struct{ X0 float64 }
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]row, 10_000)
	var want, got []float64
	for i := range rows {
		rows[i].X0 = math.Ldexp(random.NormFloat64(), random.IntN(200)-100)
		want = append(want, rows[i].X0)
	}
	path := filepath.Join(t.TempDir(), "rows.parquet")
	must(t, os.WriteFile(path, parquetOf(t, rows, parquet.MaxRowsPerRowGroup(4500), parquet.Compression(&parquet.Zstd)), 0o600))
	model, err := plica.ReadJSON(strings.NewReader(`{"layers": [{"A": [[1]], "b": [0]}]}`))
	must(t, err)
	for part, err := range (Source{Path: path, Options: table.Options{Model: model}}).Stream(t.Context()) {
		must(t, err)
		got = append(got, part.Columns[0].Values...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the %d values differ from the %d that were written", len(got), len(want))
	}
}

func TestCutFilesAreRefused(t *testing.T) {
	for want, data := range map[string][]byte{
		"standard input: it cannot be read as an .xlsx workbook":   workbook(t, [][]any{{"x"}, {1}}),
		"standard input: the Parquet data is damaged or cut short": parquetOf(t, everyTypeRows),
	} {
		for size := 8; size < len(data); size += 97 {
			if got, _ := describe(data[:size], Source{}); !strings.HasPrefix(got, want) {
				t.Fatalf("%d of %d bytes give %s", size, len(data), got)
			}
		}
	}
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Source{Path: "-", Stdin: strings.NewReader("x\n1\n")}).Read(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzDamage changes one byte of a good file, which must then give a valid table or an error that names it.
func FuzzDamage(f *testing.F) {
	files := [][]byte{parquetOf(f, everyTypeRows), workbook(f, [][]any{{"x", "c"}, {1.5, "a"}})}
	for at := range uint16(20) {
		f.Add(uint8(at), 131*at, uint8(0x80))
	}
	f.Fuzz(func(t *testing.T, file uint8, at uint16, flip uint8) {
		data := slices.Clone(files[int(file)%len(files)])
		data[int(at)%len(data)] ^= flip
		got, err := Source{Path: "-", Stdin: bytes.NewReader(data)}.Read(t.Context())
		if err == nil {
			must(t, got.Check())
		} else if !strings.HasPrefix(err.Error(), "standard input") {
			t.Fatal(err)
		}
	})
}
