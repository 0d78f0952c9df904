package table_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/plica-nn/plica/table"
)

// describe writes a table as `name=1 2 _; other=<a> <b> _`.
func describe(t *table.Table) string {
	var columns []string
	for _, c := range t.Columns {
		cells := make([]string, len(c.Values))
		for row, v := range c.Values {
			switch {
			case math.IsNaN(v):
				cells[row] = "_"
			case c.Levels != nil:
				cells[row] = "<" + c.Levels[int(v)] + ">"
			default:
				cells[row] = fmt.Sprint(v)
			}
		}
		columns = append(columns, c.Name+"="+strings.Join(cells, " "))
	}
	return strings.Join(columns, "; ")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func utf16le(text string) string {
	var wide []byte
	for _, r := range text {
		wide = append(wide, byte(r), byte(r>>8))
	}
	return string(wide)
}

type readCase struct {
	name, text string
	options    table.Options
	want       string // the table, or "error: " and a part of the message
	said       string // a part of a note, or of a warning after "warning: "; "" means no warning
}

func runCases(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := table.Read(iotest.HalfReader(strings.NewReader(c.text)), &c.options)
			if part, fails := strings.CutPrefix(c.want, "error: "); fails {
				if err == nil {
					t.Fatalf("got %s, want an error with %q", describe(got), part)
				} else if !strings.Contains(err.Error(), part) {
					t.Fatalf("got the error %q, want one with %q", err, part)
				}
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if describe(got) != c.want {
				t.Errorf("got  %s\nwant %s", describe(got), c.want)
			}
			part, warns := strings.CutPrefix(c.said, "warning: ")
			said := got.Notes
			if warns {
				said = got.Warnings
			} else if got.Warnings != nil {
				t.Errorf("unexpected warnings %q", got.Warnings)
			}
			if !strings.Contains(strings.Join(said, "\n"), part) {
				t.Errorf("said %q, want %q", said, part)
			}
		})
	}
}

const (
	header = "rpm,temp,fluid\n"
	body   = "1200,20.5,oil\n2400,-3,water\n600,0.25,oil\n"
	clean  = "rpm=1200 2400 600; temp=20.5 -3 0.25; fluid=<oil> <water> <oil>"
)

func swap(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(header + body) }

func TestWaysOfSaving(t *testing.T) {
	runCases(t, []readCase{
		{name: "plain", text: header + body, want: clean},
		{name: "BOM", text: "\uFEFF" + header + body, want: clean},
		{name: "UTF-16", text: utf16le("\uFEFF" + swap(",", "\t")), want: clean},
		{name: "gzip", text: gzipped("\uFEFF" + header + body), want: clean},
		{name: "joined gzip", text: gzipped(header) + gzipped(body), want: clean},
		{name: "CRLF", text: swap("\n", "\r\n"), want: clean},
		{name: "CR", text: swap("\n", "\r"), want: clean},
		{name: "doubled CR", text: swap("\n", "\r\r\n"), want: clean},
		{name: "no last line end", text: strings.TrimSpace(header + body), want: clean},
		{name: "blank lines", text: "\n \n" + swap("\n", "\n  \n"), want: clean},
		{name: "semicolons", text: swap(",", ";"), want: clean, said: "semicolons"},
		{name: "tabs", text: swap(",", "\t"), want: clean, said: "tabs"},
		{name: "pipes", text: swap(",", "|"), want: clean, said: `"|"`},
		{name: "aligned", text: swap(",", "   ", "\n", " \n "), want: clean, said: "spaces"},
		{name: "own separator", text: swap(",", ":"), options: table.Options{Separator: ':'}, want: clean},
		{name: "decimal comma", text: swap(",", ";", ".", ","), want: clean, said: "decimal comma"},
		{name: "quoted decimal comma", text: swap("20.5", `"20,5"`, "0.25", `"0,25"`), want: clean, said: "decimal comma"},
		{name: "spaces and quotes", text: swap(",", ` , `, "oil", `"oil"`), want: clean},
		{name: "sep line", text: "sep=;\r\n" + swap(",", ";"), want: clean},
		{name: "trailing separators", text: swap("\n", ",,\n"), want: clean},
		{name: "trailing separator in data", text: header + strings.ReplaceAll(body, "\n", ",\n"), want: clean},
		{name: "leading empty column", text: "," + strings.TrimSuffix(swap("\n", "\n,"), ","), want: clean},
		{name: "title", text: "Pump log\n" + header + body, want: clean, said: `1 title row above line 2, beginning with "Pump log"`},
		{name: "padded title", text: "Pump log,,\n,,\n" + header + body, want: clean, said: "title"},
		{name: "title with a comma", text: "Pumps, hall 2\n" + swap(",", ";"), want: clean, said: "title"},
		{name: "title as wide as the table", text: "Pumps, hall 2, May\n\n" + header + body, want: clean, said: "title"},
		{name: "export details", text: "Rows,3\nSite,A\nUser,B\nMode,C\nRate,50\n" + header + body, want: clean, said: "5 title rows"},
		{name: "comments", text: "# a, b, c\n# d\n" + header + body, want: clean, said: "2 title rows"},
		{name: "group names", text: "Drive,,Medium\n" + header + body, want: clean, said: "title"},
		{name: "title with a quote", text: "\"Pumps\n" + header + body, options: table.Options{TitleRows: new(1)}, want: clean},
		{name: "NumPy header", text: "# " + header + body, want: clean},
		{name: "NumPy defaults", text: "# a b\n1.5e+00 2.0e+00\n3.0e+00 4.0e+00\n", want: "a=1.5 3; b=2 4"},
		{name: "fence", text: "```csv\n" + header + body + "```\n", want: clean, said: "warning: remarks"},
		{name: "units", text: header + "1/min,°C,\n" + body, want: clean, said: "warning: line 2 (\"1/min °C\") as a row of units"},
		{name: "full units", text: header + "[1/min],[K],name\n" + body, want: clean, said: "warning: units"},
		{name: "no units", text: header + "-,-,-\n" + body, want: clean, said: "warning: units"},
		{name: "rule", text: swap("fluid\n", "fluid\n--- ---- -----\n", ",", " "), options: table.Options{Separator: ' '}, want: clean, said: "warning: units"},
		{name: "wide letters and a full stop", text: swap("0.25,oil", "0.25,ｏｉｌ."), want: clean, said: `read "ｏｉｌ." as "oil"`},
		{name: "totals", text: header + body + "Total,17.75,\n\nSource: us\n", want: clean, said: "warning: 2 rows of totals or remarks at the end, from line 5"},
		{name: "joined files", text: swap("water\n", "water\n\uFEFF"+header), want: clean, said: "warning: 1 repeat of the header, first at line 4"},
		{name: "empty rows at the end", text: header + body + ",,\n,,\n", want: clean, said: "2 empty rows at the end"},
		{name: "empty row inside", text: swap("water\n", "water\n,,\n"), want: clean, said: "warning: 1 empty row among the data, first at line 4"},
		{name: "spellings", text: swap("0.25,oil", "0.25, OIL\x00"), want: clean, said: `read "OIL" as "oil"`},
		{name: "encoding", text: "caf\xe9\n1\n", options: table.Options{Encoding: "windows-1252"}, want: "café=1"},
	})
}

func TestHeaders(t *testing.T) {
	runCases(t, []readCase{
		{name: "none", text: "1.5,2\n3,4\n", want: "x0=1.5 3; x1=2 4", said: "no header"},
		{name: "none, one row", text: "1.5,2\n", want: "x0=1.5; x1=2", said: "no header"},
		{name: "none, with classes", text: "1,2,a\n3,4,b\n5,6,a\n", want: "x0=1 3 5; x1=2 4 6; x2=<a> <b> <a>", said: "no header"},
		{name: "none, with a gap", text: ",2\n3,4\n5,6\n", want: "x0=_ 3 5; x1=2 4 6", said: "no header"},
		{name: "none, with a gap at the end", text: "1,\n3,4\n5,6\n", want: "x0=1 3 5; x1=_ 4 6", said: "no header"},
		{name: "none, decimal commas", text: "1,5;2,5\n3,5;4,5\n", want: "x0=1.5 3.5; x1=2.5 4.5"},
		{name: "none, under a comment", text: "# run 4 of 5\n1,2\n3,4\n", want: "x0=1 3; x1=2 4", said: "title"},
		{name: "none, by flag", text: "a,b\nc,d\n", options: table.Options{NoHeader: true}, want: "x0=<a> <c>; x1=<b> <d>"},
		{name: "numbers, by flag", text: "5,7\n1,2\n", options: table.Options{TitleRows: new(0)}, want: "5=1; 7=2"},
		{name: "years", text: "land,2019,2020\nA,1,2\nB,3,4\n", want: "land=<A> <B>; 2019=1 3; 2020=2 4", said: "warning: as the header"},
		{name: "pandas numbering", text: "0,1\n0.5,1.0\n", want: "0=0.5; 1=1", said: "warning: as the header"},
		{name: "truth table", text: "0,1\n1,0\n", want: "x0=0 1; x1=1 0", said: "warning: as data"},
		{name: "pandas index", text: ",x\n0,5\n1,6\n", want: "column1=0 1; x=5 6"},
		{name: "unnamed column", text: "a,,c\n1,2,3\n4,5,6\n", want: "a=1 4; column2=2 5; c=3 6"},
		{name: "remarks beside the table", text: "a,b,,\n1,2,,\n3,4,,see\n5,6,,\n", want: "a=1 3 5; b=2 4 6", said: "warning: left out column 4"},
		{name: "remarks that are asked for", text: "a,b,\n1,2,\n3,4,x\n5,6,\n", options: table.Options{Categorical: []string{"column3"}}, want: "a=1 3 5; b=2 4 6; column3=_ <x> _"},
		{name: "only text", text: "a,b\nx,y\nz,y\n", want: "a=<x> <z>; b=<y> <y>"},
		{name: "only text, under a title", text: "Pets\na,b\nx,y\nz,y\n", want: "a=<x> <z>; b=<y> <y>"},
		{name: "two columns under a title", text: "Log,\na,b\n1,2\n3,4\n", want: "a=1 3; b=2 4", said: "title"},
		{name: "hash", text: "#,a\n1,2\n", want: "#=1; a=2"},
		{name: "line end in a name", text: "\"a\r\n(kg)\",b\n1,2\n", want: "a (kg)=1; b=2"},
		{name: "commas in names", text: "t, C;p, bar\n1,5;2,5\n", want: "t, C=1.5; p, bar=2.5"},
		{name: "no rows", text: "a,b\n", want: "a=; b="},
		{name: "twice", text: "a,b,a\n1,2,3\n", want: `error: columns 1 and 3 are both named "a"`},
		{name: "twice, ignored", text: "a,b,a\n1,2,3\n", options: table.Options{Ignore: []string{"A"}}, want: "b=2"},
		{name: "too short", text: "a,b\n1,2,3\n4,5,6\n", want: "error: line 2: the row has 3 cells, but the header has 2"},
		{name: "too long", text: "a,b,c\n1,2\n4,5\n", want: "error: line 2: the row has 2 cells, but the header has 3"},
	})
}

func TestOneColumn(t *testing.T) {
	runCases(t, []readCase{
		{name: "numbers", text: "x\n1.125\n2\n", want: "x=1.125 2"},
		{name: "no header", text: "0\n0.5\n", want: "x0=0 0.5", said: "no header"},
		{name: "decimal commas", text: "x\n1,5\n2\n2,5\n", want: "x=1.5 2 2.5"},
		{name: "words", text: "home town\nNew York\nSan Juan\n", want: "home town=<New York> <San Juan>"},
		{name: "under a title", text: "My log\n\nx\n1\n2\n3\n", want: "x=1 2 3", said: "title"},
		{name: "under a comment", text: "# log\nx\n1\n2\n3\n", want: "x=1 2 3", said: "title"},
		{name: "text in the first row", text: "x\nabc\n1\n2\n3\n", want: `error: line 2, column "x": "abc" is not a number`},
		{name: "quoted gap", text: "x\n1\n\"\"\n2\n", want: "x=1 _ 2"},
		{name: "blank line", text: "x\n1\n\n2\n", want: "x=1 2", said: "warning: 1 empty row among the data, first at line 3"},
		{name: "blank line kept", text: "x\n1\n\n2\n", options: table.Options{AllRows: true}, want: "x=1 _ 2"},
	})
}

func TestCells(t *testing.T) {
	runCases(t, []readCase{
		{name: "missing", text: "x,c\n1,a\nNA,NA\nnan,\n#N/A,null\n?,?\n-,-\nNone,None\n", want: "x=1 _ _ _ _ _ _; c=<a> _ _ _ _ <-> <None>"},
		{name: "sodium", text: "c\nNa\nK\nNA\n", want: "c=<Na> <K> _"},
		{name: "own marks", text: "x,c\n1,a\n-999.0,void\n2,b\n", options: table.Options{Missing: []string{"-999", "Void"}}, want: "x=1 _ 2; c=<a> _ <b>"},
		{name: "no values", text: "x,y\n1,\n2,NA\n", want: "x=1 2; y=_ _"},
		{name: "spreadsheet error", text: "x,y\n1,2\n#DIV/0!,3\n", want: "x=1 _; y=2 3", said: "warning: line 3, column \"x\": read the spreadsheet error"},
		{name: "errors in other languages", text: "x,c\n1,#wow!\n#WERT!,a\n#¡DIV/0!,a\nErr:502,#NOM?\n", want: "x=1 _ _ _; c=<#wow!> <a> <a> _", said: "warning: spreadsheet error"},
		{name: "signs", text: "x\n−1\n(2.5)\n3-\n+4\n１２\n", want: "x=-1 -2.5 -3 4 12", said: `read "(2.5)" as -2.5`},
		{name: "thousands", text: "a;b;c\n1,234.5;1 234;1'234\n12,34,567;1\u00a0000.5;2\n", want: "a=1234.5 1.234567e+06; b=1234 1000.5; c=1234 2", said: `read "1,234.5" as 1234.5`},
		{name: "thousands points", text: "a;b\n1.234;2,5\n13.292;1.000,5\n", want: "a=1234 13292; b=2.5 1000.5", said: `read "1.234" as 1234`},
		{name: "ambiguous point", text: "a;b\n1.234;2\n", want: `error: line 2, column "a": "1.234" may mean 1.234 or 1234; give Options.Decimal`},
		{name: "ambiguous comma", text: "a,b\n\"1,234\",2\n", want: `error: "1,234" may mean 1234 or 1.234`},
		{name: "settled by flag", text: "a;b\n1.234;2\n", options: table.Options{Decimal: ','}, want: "a=1234; b=2"},
		{name: "settled further down", text: "a;b\n1,234;2\n0,5;3\n", want: "a=1.234 0.5; b=2 3"},
		{name: "settled by an ignored column", text: "a;b\n1,234;2,5\n", options: table.Options{Ignore: []string{"b"}}, want: "a=1.234"},
		{name: "point in TSV", text: "a\tb\n1.234\t2\n", want: "a=1.234; b=2", said: "warning: with a decimal point"},
		{name: "two marks", text: "a;b\n1.5;1\n2,5;1\n", want: `error: line 3, column "a": "2,5" does not go with the decimal point of "1.5"`},
		{name: "wrong flag", text: "a;b\n1.5;1\n", options: table.Options{Decimal: ','}, want: "error: is not a number with a decimal comma"},
		{name: "percent", text: "x\n12.3%\n0\n7 %\n", want: "x=0.123 0 0.07", said: `read "12.3%" as 0.123`},
		{name: "some percent", text: "x\n12\n7%\n", want: "error: only some"},
		{name: "currency", text: "x;y\n$1,200.50;3,5 €\n-$3;4\n", want: "x=1200.5 -3; y=3.5 4"},
		{name: "accounting", text: "x,y\n\" $(3,703.50)\",\"(2,5) €\"\n $-   , -   € \n\" $2,469.00 \",1 €\n", want: "x=-3703.5 0 2469; y=-2.5 0 1"},
		{name: "a dash is not 0%", text: "x\n1%\n2%\n-%\n", want: `error: "-%" is not a number`},
		{name: "two currencies", text: "x\n$1\n£2\n", want: "error: is in £, but numbers above it are in $"},
		{name: "units", text: "x,y\n1.5 kg,1\n2 kg,2\n", want: `error: line 2, column "x": "1.5 kg" is not a number; take the unit "kg" out`},
		{name: "few sizes", text: "x,y\n36 months,1\n60 months,2\n", want: "x=<36 months> <60 months>; y=1 2"},
		{name: "stray text", text: "x,y\n1,2\n3,oops\n5,6\n", want: `error: line 3, column "y": "oops" is not a number; correct it, or read it as missing with Options.Missing="oops" (or give Options.Categorical="y"`},
		{name: "stray text first", text: "x,y\nabout 1,2\n3,4\n5,6\n", want: `error: line 2, column "x": "about 1"`},
		{name: "a number among text", text: "x\nlow\n0\nhigh\n", want: "x=<low> <0> <high>"},
		{name: "infinite", text: "x,y\n1,2\n3,-Inf\n", want: `error: line 3, column "y": "-Inf" is infinite`},
		{name: "too large", text: "x\n1\n1e999\n", want: "error: is infinite"},
		{name: "Go's forms", text: "x\n1\n2\n0x10\n", want: `error: "0x10" is not a number`},
		{name: "labels", text: "x\n010\n9\n9.0\n3.10\n3.1\n", options: table.Options{Categorical: []string{"X"}}, want: "x=<010> <9> <9> <3.10> <3.1>"},
		{name: "truth as numbers", text: "x\nTRUE\nfalse\n", options: table.Options{Numeric: []string{"x"}}, want: "x=1 0"},
		{name: "quotes", text: "a,b\n\"x, \"\"y\"\"\nz\",5\" pipe\n\"big\" one,b\n", want: `a=<x, "y" z> <"big" one>; b=<5" pipe> <b>`},
		{name: "accents", text: "c\ncafé\ncafe\u0301\n", want: "c=<café> <café>"},
		{name: "mean is a level", text: "how,x\nmean,1\nmax,2\nmean,3\n", want: "how=<mean> <max> <mean>; x=1 2 3"},
		{name: "perhaps a subtotal", text: "how,x\na,1\nTotal,1\nb,3\n", want: "how=<a> <Total> <b>; x=1 1 3", said: "warning: as data"},
		{name: "bare sums", text: "a,b\n1,5\n2,6\n4,7\n8,8\n15,26\n", want: "a=1 2 4 8; b=5 6 7 8", said: "warning: at the end, from line 6"},
		{name: "all rows", text: "c,x\na,1\n,\nTotal,1\n\n", options: table.Options{AllRows: true}, want: "c=<a> _ <Total>; x=1 _ 1"},
		{name: "ignored cells are not parsed", text: "a,b,c\n1,inf,\xff\n", options: table.Options{Ignore: []string{"b,c"}}, want: "a=1"},
	})
}

func TestBadInput(t *testing.T) {
	many := header + strings.Repeat(body, 10_000)
	runCases(t, []readCase{
		{name: "empty", text: " \n", options: table.Options{Name: "f.csv"}, want: "error: f.csv: it is empty"},
		{name: "short row", text: header + "1,2\n" + body, options: table.Options{Name: "f.csv"}, want: "error: f.csv, line 2: the row has 2 cells, but the header has 3"},
		{name: "cut off", text: header + body + "12", want: "error: line 5: the row has 1 cell,"},
		{name: "cut off in text", text: "c,x\noil,1\noil,2\nwat", want: "error: line 4: the row has 1 cell,"},
		{name: "long row", text: header + body + "1,2,5,oil\n", want: "error: line 5: the row has 4 cells"},
		{name: "remark inside", text: header + body + "\nSecond run\n" + body, want: "error: line 6: the row has 1 cell"},
		{name: "line after a quoted line end", text: "a,b\n\"x\r\ny\",1\nz\n", want: "error: line 4:"},
		{name: "open quote", text: header + "1,2,\"oil\n" + body, want: "error: line 2: a quote is opened and never closed"},
		{name: "open quote, then another", text: header + "1,2,\"oil\n3,4,\"gas\"\n", want: "error: line 2: a quote is opened and not closed"},
		{name: "late text", text: many + "1,x,oil\n", want: `error: line 30002, column "temp": "x" is not a number`},
		{name: "Latin-1", text: header + "1,2,\xd6l\n", want: `error: line 2, column "fluid": "\xd6l" is not UTF-8; name the file's encoding`},
		{name: "Latin-1 header", text: "\xb0C\n1\n", want: "error: Options.Encoding"},
		{name: "UTF-16 without a mark", text: utf16le(header + body), want: "error: Options.Encoding=utf-16le"},
		{name: "cut gzip", text: gzipped(many)[:500], want: "error: the gzip data is damaged or cut short"},
		{name: "workbook", text: "PK\x03\x04rest", want: "error: not CSV or TSV"},
		{name: "too wide", text: strings.Repeat("a,", 100_001), options: table.Options{Separator: ','}, want: "error: more than 100000 cells"},
		{name: "unknown column", text: header + body, options: table.Options{Ignore: []string{"id"}}, want: `error: there is no column "id"; the columns are "rpm", "temp", "fluid"`},
		{name: "both types", text: header + body, options: table.Options{Numeric: []string{"rpm"}, Categorical: []string{"rpm"}}, want: "error: both"},
		{name: "unknown encoding", text: header, options: table.Options{Encoding: "klingon"}, want: "error: unknown"},
		{name: "bad separator", text: header, options: table.Options{Separator: '"'}, want: "error: cannot be the separator"},
		{name: "too many title rows", text: header + body, options: table.Options{TitleRows: new(9)}, want: "error: nothing below its 9 title rows"},
	})
}

func read(t *testing.T, text string, options *table.Options) *table.Table {
	t.Helper()
	got, err := table.Read(strings.NewReader(text), options)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestFindingsPastTheSample(t *testing.T) {
	const rows = 40_000
	got := read(t, "a;b;c\n"+strings.Repeat("10;None;\n", rows)+"2,5;good;7\n1,125;;8\n", nil)
	for i := range got.Columns {
		got.Columns[i].Values = got.Columns[i].Values[rows-1:]
	}
	if want := "a=10 2.5 1.125; b=<None> <good> _; c=_ 7 8"; describe(got) != want {
		t.Errorf("got %s, want %s", describe(got), want)
	}
}

func TestLevelOrder(t *testing.T) {
	got := read(t, "n,c\n10,bus\n9,C\n-1,a\n9,Bus\n9,Bus\n", &table.Options{Categorical: []string{"n"}})
	if levels := fmt.Sprint(got.Columns[0].Levels, got.Columns[1].Levels); levels != "[-1 9 10] [a Bus C]" {
		t.Errorf("the levels are %s", levels)
	}
}

func TestPlace(t *testing.T) {
	got := read(t, "Title\nc,x\na,1\n\n\"b\nb\",2\nc,3\nd,4\n", &table.Options{Name: "f.csv"})
	for row, line := range []int{3, 5, 7, 8} {
		if want := fmt.Sprintf("f.csv, line %d", line); got.Place(row) != want {
			t.Errorf("row %d is at %q, want %q", row, got.Place(row), want)
		}
	}
}

func TestHints(t *testing.T) {
	var text strings.Builder
	text.WriteString(",n,order_id,name,day,clock,Start Date,grid,shop_id,index,year\n")
	for i := range 30 {
		fmt.Fprintf(&text, "%d,%d,%d,p%d,%d Jan 2024,2024-03-01T10:%02d:00Z,%d,%d,s%d,1.%d,%d\n", 7*i%30, i+1, 20_000+3*i, i, i+1, i, 45000+i, i%4, i%3, i+1, 1990+i)
	}
	id, date, none := table.HintID, table.HintDate, table.HintNone
	got := read(t, text.String(), nil)
	for i, want := range []table.Hint{id, none, id, id, date, date, date, none, none, none, none} {
		if c := got.Columns[i]; c.Hint != want {
			t.Errorf("column %q has hint %d, want %d", c.Name, c.Hint, want)
		}
	}
}

func TestSerialNumbersAreIDsIfDistinct(t *testing.T) {
	text := "Prüf-Nr.;Seriennummer;serial_no;cylinder no;Reynolds number\n"
	for i := range 30 {
		text += fmt.Sprintf("%d;%[1]d;%[1]d;%d;%[1]d\n", 10401+7*i, i%4)
	}
	got := read(t, text+"Mittelwert;;;2;10500\n", nil)
	for i, c := range got.Columns {
		if (c.Hint == table.HintID) != (i < 3) || len(c.Values) != 30 {
			t.Errorf("column %q has hint %d and %d rows", c.Name, c.Hint, len(c.Values))
		}
	}
}

func TestDatesAreNeverPlainCategories(t *testing.T) {
	for cell, isDate := range map[string]bool{
		"1-Mar": true, "Mar-23": true, "1.2.24": true, "01.02.2024": true, "1. 2. 2024": true, "2024. 1. 5.": true, "01. Mrz 24": true,
		"5 février 2024": true, "5 de enero de 2024": true, "2024-Q1": true, "Q3 2024": true, "2024-W05": true, "20240301": true,
		"3/1/24 5:30 PM": true, "Monday, January 1, 2024": true,
		"1.2.3": false, "20241301": false, "Q1": false, "may": false, "10-20": false, "12 ABC 34": false,
	} {
		got := read(t, fmt.Sprintf("c,x\n%q,1\n%[1]q,2\n", cell), nil)
		if (got.Columns[0].Hint == table.HintDate) != isDate {
			t.Errorf("%q has hint %d", cell, got.Columns[0].Hint)
		}
	}
	got := read(t, "Sale date,date type\nR6/3/1,fixed\n", nil)
	if got.Columns[0].Hint != table.HintDate || got.Columns[1].Hint != table.HintNone {
		t.Errorf("the hints under the name of a date are %d and %d", got.Columns[0].Hint, got.Columns[1].Hint)
	}
}

func TestPump(t *testing.T) {
	got, err := table.ReadFile("../examples/pump.csv", nil)
	if err != nil {
		t.Fatal(err)
	}
	fluid, err := got.Column(" Fluid")
	if err != nil {
		t.Fatal(err)
	}
	if first := got.Columns[0]; got.Len() != 1500 || first.Name != "id" || first.Hint != table.HintID || fmt.Sprint(fluid.Levels) != "[glycol oil water]" {
		t.Errorf("%d rows, first column %q with hint %d, levels %q", got.Len(), first.Name, first.Hint, fluid.Levels)
	}
}
