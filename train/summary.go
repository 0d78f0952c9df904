package train

import (
	"math"
	"math/rand/v2"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// summary describes the numbers that a column has in some rows.
type summary struct {
	count           int
	least, most     float64
	mean, deviation float64
	whole           bool
}

func summarize(c *table.Column, rows []int32) summary {
	s := summary{least: math.Inf(1), most: math.Inf(-1), whole: true}
	for _, row := range rows {
		if v := c.Values[row]; !math.IsNaN(v) {
			if v < s.least {
				s.least = v
			}
			if v > s.most {
				s.most = v
			}
			s.count, s.whole = s.count+1, s.whole && v == math.Trunc(v)
		}
	}
	if s.mean = s.least; !(s.least < s.most) {
		return s
	}
	// Within a span of 1 around its middle, no square overflows or vanishes.
	middle, span := s.least/2+s.most/2, s.most-s.least
	sum, squares, shrink := 0.0, 0.0, 1/span
	for _, row := range rows {
		if v := (c.Values[row] - middle) * shrink; !math.IsNaN(v) {
			sum, squares = sum+v, squares+v*v
		}
	}
	mean := sum / float64(s.count)
	s.mean, s.deviation = middle+span*mean, span*math.Sqrt(max(squares/float64(s.count)-mean*mean, 0))
	return s
}

// centre and spread are the mean and the deviation, as float32 holds them where that is near
// enough, so that an export need not round them.
func (s summary) centre() float64 { return nearSingle(s.mean, s.deviation) }

func (s summary) spread() float64 {
	if s.deviation == 0 {
		return 1
	}
	return nearSingle(s.deviation, s.deviation)
}

func nearSingle(v, scale float64) float64 {
	if single := float64(float32(v)); math.Abs(single-v) <= 1e-3*scale {
		return single
	}
	return v
}

func (p *plan) describeNumber(c *table.Column, sample []int32) (plica.Input, error) {
	s := summarize(c, p.rows)
	in := plica.Input{Name: c.Name, Scale: 1, Min: s.least, Max: s.most, HasRange: true, Fill: s.mean, HasFill: true}
	if values := presentNumbers(c, sample); len(values) > 0 {
		in.Fill = median(values)
	}
	if !p.Unscaled {
		in.Offset, in.Scale = s.centre(), nearSingle(1/s.spread(), 1/s.spread())
	}
	if !(in.Scale > 0) || math.IsInf(in.Scale, 0) || math.IsNaN(in.Offset) {
		return in, errorf(p.table, "the numbers in %q, from %v to %v, are too far apart or too close together to scale", c.Name, s.least, s.most)
	}
	return in, nil
}

// sample returns the rows that medians and quantiles come from: all of them, unless sorting would take long.
func (p *plan) sample(rows []int32) []int32 {
	return someOf(rows, max(1<<12, (1<<20)/len(p.table.Columns)))
}

// someOf returns at most n of the rows, in their order, chosen at random but always alike.
func someOf(rows []int32, n int) []int32 {
	if len(rows) <= n {
		return rows
	}
	random, some := rand.New(rand.NewPCG(0, 0)), make([]int32, n)
	for i := range some {
		from, to := i*len(rows)/n, (i+1)*len(rows)/n
		some[i] = rows[from+random.IntN(to-from)]
	}
	return some
}

func presentNumbers(c *table.Column, rows []int32) []float64 {
	values := make([]float64, 0, len(rows))
	for _, row := range rows {
		if v := c.Values[row]; !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

func countMissing(c *table.Column, rows []int32) int {
	n := 0
	for _, row := range rows {
		if math.IsNaN(c.Values[row]) {
			n++
		}
	}
	return n
}

// levelShares returns the share of the rows at each level, and last that of missing cells.
func levelShares(c *table.Column, rows []int32) []float64 {
	shares := make([]float64, len(c.Levels)+1)
	for _, row := range rows {
		shares[levelIndex(c.Values[row], len(c.Levels))] += 1 / float64(len(rows))
	}
	return shares
}

// levelIndex makes a missing level the one after the last.
func levelIndex(v float64, levels int) int {
	if v >= 0 {
		return int(v)
	}
	return levels
}
