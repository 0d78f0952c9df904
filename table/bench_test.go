package table_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/plica-nn/plica/table"
)

const benchColumns = 20

// syntheticCSV has normal numbers of so many digits, and a category in every column that isText picks.
func syntheticCSV(rows, digits int, isText func(column int) bool) []byte {
	random := rand.New(rand.NewPCG(7, 8))
	var text []byte
	for column := range benchColumns {
		text = fmt.Appendf(text, "c%d,", column)
	}
	for range rows {
		text[len(text)-1] = '\n'
		for column := range benchColumns {
			if isText(column) {
				text = append(text, []string{"oil", "water", "glycol", "sea water", "NA"}[random.IntN(5)]...)
			} else {
				text = strconv.AppendFloat(text, 100*random.NormFloat64(), 'g', digits, 64)
			}
			text = append(text, ',')
		}
	}
	return text[:len(text)-1]
}

// BenchmarkRead reads a million rows, or a tenth of that with -short.
func BenchmarkRead(b *testing.B) {
	rows := 1_000_000
	if testing.Short() {
		rows /= 10
	}
	never := func(int) bool { return false }
	for _, c := range []struct {
		name   string
		digits int
		isText func(int) bool
	}{
		{"6-digits", 6, never},
		{"17-digits", 17, never},
		{"categories", 6, func(column int) bool { return column%4 == 0 }},
	} {
		b.Run(c.name, func(b *testing.B) {
			text := syntheticCSV(rows, c.digits, c.isText)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if t, err := table.Read(bytes.NewReader(text), nil); err != nil || t.Len() != rows {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("6-digits-by-encoding-csv", func(b *testing.B) {
		text := syntheticCSV(rows, 6, never)
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			r, columns := csv.NewReader(bytes.NewReader(text)), make([][]float64, benchColumns)
			r.ReuseRecord = true
			for record, err := r.Read(); err == nil; record, err = r.Read() {
				for i, cell := range record {
					v, _ := strconv.ParseFloat(cell, 64)
					columns[i] = append(columns[i], v)
				}
			}
		}
	})
}
