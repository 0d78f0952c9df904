package npy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plica-nn/plica/table"
)

func file(descr, order, shape, data string) string {
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", descr, order, shape)
	return string(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text)))) + text + data
}

// spelled returns each column as its name and its cells, and the number of parts.
func spelled(contents string, whole bool) (text string, parts int, _ error) {
	var columns [][]string
	for part, err := range Columns(strings.NewReader(contents), whole) {
		if err != nil {
			return "", 0, err
		}
		for i, c := range part {
			if parts == 0 {
				columns = append(columns, []string{c.Name})
			}
			columns[i] = append(columns[i], cells(c)...)
		}
		parts++
	}
	return fmt.Sprintf("%q", columns), parts, nil
}

func cells(c table.Column) (texts []string) {
	for _, v := range c.Values {
		if c.Levels == nil || math.IsNaN(v) {
			texts = append(texts, fmt.Sprint(v))
		} else {
			texts = append(texts, c.Levels[int(v)])
		}
	}
	return texts
}

var samples = []struct{ file, want string }{
	{file("'|u1'", "False", "(2, 2)", "\x01\x02\x03\xff"), `[["" "1" "3"] ["" "2" "255"]]`},
	{file("'|i1'", "True", "(2, 2)", "\x01\x02\x03\xff"), `[["" "1" "2"] ["" "3" "-1"]]`},
	{file("'>i2'", "False", "(1,)", "\xff\xfe"), `[["" "-2"]]`},
	{file("'<f4'", "False", "(1,)", "\xcd\xcc\xcc\x3d"), `[["" "0.10000000149011612"]]`},
	{file("'<f8'", "True", "(0, 1)", ""), `[[""]]`},
	{file("[('\xb0C\\n', '|b1'), ('', '|V1'), (\"it's\", '|S2')]", "False", "(2,)", "\x01. a\x00.\x00\x00"), `[["°C\n" "1" "0"] ["it's" " a" "NaN"]]`},
	{file(`[('\xe9\u20ac', '>U2')]`, "False", "(1,)", "\x00\x00\x20\xac\x00\x00\x00\x00"), `[["é€" "€"]]`},

	{file("'<f8'", "False", "(1000000000000,)", "1234"), "cut short"},
	{file("'<f8'", "True", "(1000000000000, 2)", "1234"), "cut short"},
	{file("'<f8'", "False", "(9000000000000000000,)", ""), "damaged"},
	{file("'<f8'", "False", "(1, 1000000000000)", ""), "100000 columns"},
	{file("'|V0'", "False", "(1, 1000000000000)", ""), "100000 columns"},
	{file("'<f8'", "False", "(1, 0)", ""), "no columns"},
	{file("'<f8'", "False", "(1, 1, 1)", ""), "3 axes"},
	{file("'|O'", "False", "(1,)", ""), "no objects"},
	{file("[('t', '<M8[s]')]", "False", "(1,)", ""), `column "t": the type "<M8[s]" is not read`},
	{file("[('a', '<f8', (2,))]", "False", "(1,)", ""), "field 1 is not"},
	{file(strings.Repeat("[", 1000), "False", "(1,)", ""), "damaged"},
	{file("'<i8'", "False", "(1,)", "\x01\x00\x00\x00\x00\x00\x20\x00"), "row 1, column 1: the integer is beyond"},
	{file("'|S1'", "False", "(2,)", "a\xff"), "row 2, column 1: the text is not valid"},
	{Magic + "\x02\x00\xff\xff\xff\xff", "16 MiB"},
	{Magic + "\x04\x00", "version"},
}

func TestColumns(t *testing.T) {
	for _, sample := range samples {
		got, _, err := spelled(sample.file, true)
		if err == nil && got != sample.want || err != nil && !strings.Contains(err.Error(), sample.want) {
			t.Errorf("%.100q: got %s, %v, want %s", sample.file, got, err, sample.want)
		}
	}
}

func TestRowsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"a", " a", "NA", "😀", `"'\`, "é\n\x7f"}
	rows := Rows{Names: odd[4:]}
	want := [][]string{{odd[4]}, {odd[5]}}
	for range 30_000 {
		text, v := odd[random.IntN(len(odd))], math.Float64frombits(random.Uint64())
		rows.Add([]string{text}, []float64{v})
		want[0], want[1] = append(want[0], text), append(want[1], fmt.Sprint(v))
	}
	var written bytes.Buffer
	if err := rows.Write(&written); err != nil {
		t.Fatal(err)
	}
	for _, whole := range []bool{true, false} {
		got, parts, err := spelled(written.String(), whole)
		if err != nil || got != fmt.Sprintf("%q", want) || (parts == 1) != whole {
			t.Errorf("whole is %t: got %d parts, %v, %.200s", whole, parts, err, got)
		}
	}
}

func FuzzColumns(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.file)
	}
	f.Fuzz(func(t *testing.T, contents string) {
		whole, _, wholeErr := spelled(contents, true)
		streamed, _, err := spelled(contents, false)
		if whole != streamed || (wholeErr == nil) != (err == nil) {
			t.Errorf("whole: %s, %v; in parts: %s, %v", whole, wholeErr, streamed, err)
		}
	})
}
