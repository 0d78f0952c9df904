package table_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/table"
)

func TestTotalsAreToldByTheirNumbers(t *testing.T) {
	const (
		text = "c,x,y\na,1.5,10\nb,2.5,30\na,4.25,20\nb,3,41\n"
		data = "c=<a> <b> <a> <b>; x=1.5 2.5 4.25 3; y=10 30 20 41"
		left = "warning: of totals or remarks at the end, from line 6"
	)
	runCases(t, []readCase{
		{name: "sums", text: text + "Total,11.25,101\n", want: data, said: left},
		{name: "rounded means", text: text + "Average,2.8,25\n", want: data, said: left},
		{name: "a sum and a mean", text: text + "Grand total:,2.81,101\nMean,2.81,25.25\n", want: data, said: left},
		{name: "statistics", text: text + "Mean,2.81,25.25\nStd. dev.,1.1,13\nMax,4.25,41\n", want: data, said: left},
		{
			name: "a mean by chance", text: "c,year,on,x\na,2024,1,1.5\nb,2024,0,2.5\nAverage,2024,1,7.5\n",
			want: "c=<a> <b> <Average>; year=2024 2024 2024; on=1 0 1; x=1.5 2.5 7.5", said: "warning: as data",
		},
		{name: "one sum", text: text + "Total,,101\n", want: data, said: left},
		{name: "a stale sum", text: text + "Total,11,99\n", want: data, said: left},
		{name: "any label", text: text + "Yhteensä,11.25,101\n,,\n", want: data, said: left},
		{name: "no label", text: text + ",11.25,101\n", want: data, said: left},
		{
			name: "a label among numbers", text: "x,y\n1,5\n2,7\nMean,1234\n",
			want: "x=1 2; y=5 7", said: "warning: at the end, from line 4",
		},
		{
			name: "subtotals", text: "c,x,y\na,1,5\na,2,7\na Total,3,12\nb,4,1\nb Total,4,1\nGrand Total,7,13\n",
			want: "c=<a> <a> <b>; x=1 2 4; y=5 7 1", said: "warning: 1 subtotal among the data, first at line 4",
		},
		{
			name: "a grade at the end", text: "c,x\nGood,10\nGood,30\nAverage,20\nAverage,7\n",
			want: "c=<Good> <Good> <Average> <Average>; x=10 30 20 7", said: "warning: read line 4",
		},
		{
			name: "a grade met before", text: "c,x\nAverage,1\nGood,3\nAverage,2\n",
			want: "c=<Average> <Good> <Average>; x=1 3 2",
		},
		{name: "only a grade", text: "c,x\nAverage,1.5\n", want: "c=<Average>; x=1.5"},
		{
			name: "no sum", text: "loss,x\nPartial,1.5\nMinor,3.5\nTotal,1.25\n",
			want: "loss=<Partial> <Minor> <Total>; x=1.5 3.5 1.25", said: `warning: read line 4 ("Total 1.25") as data`,
		},
		{name: "a doubling sweep", text: "a,b\n1,3\n1,3\n2,6\n4,12\n8,24\n", want: "a=1 1 2 4 8; b=3 3 6 12 24"},
	})
}

// However long a table is, its closing sums are left out and its closing grades are not.
func TestTotalsOfStreamedTables(t *testing.T) {
	model := parseModel(t, `{"inputs": [{"name": "x"}], "layers": [{"A": [[1]], "b": [0]}]}`)
	random := rand.New(rand.NewPCG(3, 4))
	for _, rows := range []int{3, 150, 70_000} {
		var text strings.Builder
		text.WriteString("grade,x\n")
		sum := 0
		for row := range rows {
			x := 1 + random.IntN(1000)
			sum += x
			fmt.Fprintf(&text, "%s,%d\n", []string{"Good", "Average"}[2*row/rows], x)
		}
		for _, end := range []string{"", fmt.Sprintf("Total,%d\n", sum)} {
			got, _, err := streamRows(strings.NewReader(text.String()+end), table.Options{Model: model})
			if err != nil || len(got) != rows {
				t.Errorf("%d rows and %q give %d rows, %v", rows, end, len(got), err)
			}
		}
	}
}

func TestLetterCase(t *testing.T) {
	for cells, want := range map[string]string{
		"AA,Aa,aa":           "AA,Aa,aa",
		"AABB,Aabb,aabb":     "AABB,Aabb,aabb",
		"mA,MA,amp,Amp":      "amp,MA,mA",
		"mPa,MPa":            "MPa,mPa",
		"mOhm,MOhm":          "MOhm,mOhm",
		"Co,CO":              "CO,Co",
		"b,B":                "B,b",
		"TP53,Tp53":          "TP53,Tp53",
		"1.1,1.10,1.0,1":     "1,1.1,1.10",
		"oil,Oil,OIL,oil.":   "oil",
		"Yes,yes,No,no":      "no,yes",
		"HomeImp,homeimp":    "homeimp",
		"New York,new  york": "new york",
	} {
		text := "c\n" + strings.ReplaceAll(cells, ",", "\n")
		options := &table.Options{Categorical: []string{"c"}}
		if got := strings.Join(read(t, text, options).Columns[0].Levels, ","); got != want {
			t.Errorf("%s has the levels %s, want %s", cells, got, want)
		}
		options.ExactLevels = true
		if got := read(t, text, options).Columns[0].Levels; len(got) != 1+strings.Count(cells, ",") {
			t.Errorf("%s has the exact levels %q", cells, got)
		}
	}
	runCases(t, []readCase{
		{name: "said", text: "c\nmA\nMA\n", want: "c=<mA> <MA>", said: `warning: kept "MA", "mA" apart`},
		{
			name: "versions", text: "v\n1.1\n1.10\n1.1\n1.10\n",
			want: "v=1.1 1.1 1.1 1.1", said: `warning: if they are labels, give Options.Categorical="v"`,
		},
	})
}

func TestWordsThatMayBeMissing(t *testing.T) {
	for _, c := range []struct {
		text    string
		options table.Options
		want    string
		doubt   bool
	}{
		{text: "EU,1\nNA,2\nAPAC,NA", want: "c=<EU> <NA> <APAC>; x=1 2 _", doubt: true},
		{text: "Gd,1\nNA,2\n,3", want: "c=<Gd> <NA> _; x=1 2 3", doubt: true},
		{text: "present,1\nnull,2", want: "c=<present> _; x=1 2", doubt: true},
		{text: "male,1\nNA,2\nmale,NA", want: "c=<male> _ <male>; x=1 2 _"},
		{text: "EU,1\nNA,2", options: table.Options{Missing: []string{"NA"}}, want: "c=<EU> _; x=1 2"},
		{text: "?,NA\nNA,2\n,3", options: table.Options{ExactLevels: true}, want: "c=<?> <NA> _; x=_ 2 3"},
		{text: "a,1\n-9.0,2\nb,3", options: table.Options{Missing: []string{"-9"}}, want: "c=<a> _ <b>; x=1 2 3"},
	} {
		got := read(t, "c,x\n"+c.text, &c.options)
		if describe(got) != c.want || (got.Columns[0].Doubt != "") != c.doubt {
			t.Errorf("%q is %s with the doubt %q, want %s", c.text, describe(got), got.Columns[0].Doubt, c.want)
		}
	}
}

func TestAModelRemembersItsMarks(t *testing.T) {
	model := parseModel(t, `{"inputs": [{"name": "a", "fill": 0, "missing": ["-999", "off"]}, {"name": "b"},
		{"name": "c", "levels": [" ?", "red ", "red"], "missing": ["void"]}],
		"classes": ["NA"], "layers": [{"A": [[1, 1, 1, 1, 1]], "b": [0]}]}`)
	const text = "a,b,c,y,class\n-999.0,-999,?,-999,NA\nOff,2,red ,1,null\n3,4,void,2,NA\n5,6,red,3,NA\n"
	got := read(t, text, &table.Options{Model: model, Numeric: []string{"y"}, Categorical: []string{"class"}})
	const want = "a=_ _ 3 5; b=-999 2 4 6; c=< ?> <red > _ <red>; y=_ 1 2 3; class=<NA> _ <NA> <NA>"
	if describe(got) != want {
		t.Errorf("got  %s\nwant %s", describe(got), want)
	}
	marks := read(t, "a\n1\n", &table.Options{Missing: []string{" -999", "", "-999"}}).Columns[0].Missing
	if !slices.Equal(marks, []string{"-999"}) {
		t.Errorf("the column has the marks %q", marks)
	}
}

func TestSentinelsArePointedOut(t *testing.T) {
	for text, want := range map[string]string{
		"12,900\n-2,1400\n-200,-200\n30,650":   `-200 stands far below the other numbers of "a", "b"; if it marks`,
		"12,1\n5000000,2\n-999,3":              `-999 stands far below the other numbers of "a";`,
		"12,1\n14,2\n9999,3":                   `9999 stands far above the other numbers of "a";`,
		"12,1\n14,2\n-200,3":                   "",
		"-1,-1\n0,1\n1,0":                      "",
		"-200,-200\n-100,-100\n0,0\n100,100\n": "",
		"-20,-20\n0,0\n20,20\n40,40":           "",
		"-40,-40\n25,25\n85,85":                "",
	} {
		got := strings.Join(read(t, "a,b\n"+text, nil).Warnings, "\n")
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestIDsAndDatesAreToldByTheirValues(t *testing.T) {
	counter := func(row int) any { return row }
	sizes := func(row int) any { return []int{1, 2, 3, 4, 6}[row%5] }
	for _, c := range []struct {
		name  string
		cell  func(row int) any
		want  table.Hint
		doubt bool
	}{
		{name: "id", cell: counter, want: table.HintID},
		{name: "Sample", cell: counter, want: table.HintID},
		{name: "Unnamed: 0", cell: sizes, want: table.HintID},
		{name: "order_id", cell: func(row int) any { return 710_000 + 31*row }, want: table.HintID},
		{name: "patientId", cell: func(row int) any { return row / 2 }, want: table.HintID},
		{name: "angle", cell: counter, doubt: true},
		{name: "I_d", cell: counter, doubt: true},
		{name: "pipe ID", cell: sizes, doubt: true},
		{name: "ID", cell: func(row int) any { return 20 + 5*row }, doubt: true},
		{name: "Id", cell: func(row int) any { return float64(row) / 4 }},
		{name: "timestamp", cell: func(row int) any { return 1_700_000_000 + 60*row }, want: table.HintDate},
		{name: "sales to date", cell: func(row int) any { return 7 * row }},
		{name: "datum", cell: func(row int) any { return 101.5 + float64(row) }},
		{name: "date code", cell: func(row int) any { return fmt.Sprint("Q", 1+row%4) }},
		{name: "dilution", cell: func(row int) any { return fmt.Sprint("1:", 10*(1+row%4)) }},
	} {
		text := c.name + ",x,y\n"
		for row := range 30 {
			text += fmt.Sprint(c.cell(row), ",0.5,0.5\n")
		}
		got := read(t, text, nil).Columns[0]
		if got.Hint != c.want || (got.Doubt != "") != c.doubt {
			t.Errorf("%q has hint %d and the doubt %q", c.name, got.Hint, got.Doubt)
		}
	}
}
