package figure

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/plica-nn/plica/region"
)

// Up to this count, a logarithmic axis would have too few labels.
const mostOnLinearAxis = 1000

// RegionBounds draws the most regions that ReLU networks can have against their width. For one
// hidden layer there is a curve for each of a few numbers of inputs, and otherwise for each of a few
// depths. A count above 0 is marked at the full width.
func RegionBounds(inputs, width, depth int, count int64) (*Figure, error) {
	type curve struct {
		name          string
		inputs, depth int
	}
	var curves []curve
	title := "Zaslavsky's maximum for one hidden layer"
	if depth == 1 {
		fewer := slices.DeleteFunc([]int{1000, 100, 50, 10, 5, 2, 1}, func(n int) bool { return n >= inputs })
		for _, n := range append([]int{inputs}, fewer[:min(len(fewer), 4)]...) {
			curves = append(curves, curve{counted(n, "input"), n, 1})
		}
	} else {
		title = "Upper bounds for " + counted(inputs, "input")
		for _, n := range slices.Compact([]int{depth, (2*depth + 1) / 3, (depth + 2) / 3, 1}) {
			curves = append(curves, curve{counted(n, "hidden layer"), inputs, n})
		}
	}
	p := NewPlot(title, "units in a hidden layer", "regions")
	WholeAxis(&p.X)
	p.Legend.Left = true
	most, err := region.MaxRegions(inputs, slices.Repeat([]int{width}, depth)...)
	if err != nil {
		return nil, err
	}
	height := log10
	p.Y.Tick.Marker = powerTicks{}
	if most.Cmp(big.NewInt(mostOnLinearAxis)) <= 0 && count <= mostOnLinearAxis {
		height = func(n *big.Int) float64 { return float64(n.Int64()) }
		WholeAxis(&p.Y)
	}
	p.Add(GridLines())
	steps := min(width, 64)
	if inputs*depth > 1000 { // Each point is then slow to work out.
		steps = min(width, 8)
	}
	for i, c := range curves {
		points := plotter.XYs{{Y: height(big.NewInt(1))}}
		for step := 1; step <= steps; step++ {
			units := (width*step*step + steps*steps - 1) / (steps * steps) // The curves bend most on the left.
			bound, err := region.MaxRegions(c.inputs, slices.Repeat([]int{max(units, step)}, c.depth)...)
			if err != nil {
				return nil, err
			}
			points = append(points, plotter.XY{X: float64(max(units, step)), Y: height(bound)})
		}
		p.Add(Line(i, points))
		p.Legend.Add(c.name, Line(i, points))
	}
	if count > 0 {
		mark := Dots(7, plotter.XYs{{X: float64(width), Y: height(big.NewInt(count))}})
		p.Add(mark)
		p.Legend.Add(fmt.Sprintf("this model: %d", count), mark)
	}
	p.Y.Min, p.Y.Max = 0, max(1, 1.3*p.Y.Max) // This leaves room for the legend.
	return Single(p), nil
}

// log10 returns the logarithm of a positive integer of any size.
func log10(n *big.Int) float64 {
	var fraction big.Float
	exp := new(big.Float).SetInt(n).MantExp(&fraction)
	f, _ := fraction.Float64()
	return math.Log10(f) + float64(exp)*math.Log10(2)
}

// powerTicks labels an axis of logarithms with the powers of ten.
type powerTicks struct{}

func (powerTicks) Ticks(lo, hi float64) []plot.Tick {
	ticks := roundTicks{whole: true}.Ticks(lo, hi)
	for i, tick := range ticks {
		if ticks[i].Label = fmt.Sprintf("1e%.0f", tick.Value); tick.Value == 0 || hi < 6 {
			ticks[i].Label = fmt.Sprintf("%.0f", math.Pow(10, tick.Value))
		}
	}
	return ticks
}
