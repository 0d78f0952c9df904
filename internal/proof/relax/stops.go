package relax

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

// stop is a candidate for the greatest value on an axis: a share of the way from a station to the next.
type stop struct {
	column int
	share  float64
}

func stopValue[T float32 | float64](s stop, a []T) T {
	if s.share == 0 {
		return a[s.column]
	}
	return a[s.column] + T(s.share)*(a[s.column+1]-a[s.column])
}

// The next two functions compare floats as integers, whose maximum needs no branch. Which stop is
// best cannot be predicted, and a search spends much of its time here.

// bestStop returns the stop with the greatest value. There is at least one.
func bestStop(stops []stop, a []float32) stop {
	best := int64(math.MinInt64)
	for k, s := range stops {
		bits := int32(math.Float32bits(stopValue(s, a)))
		best = max(best, int64(bits^bits>>31&math.MaxInt32)<<32|int64(k))
	}
	return stops[uint32(best)]
}

// greatestStop returns the greatest value of at least one stop. The values are numbers.
func greatestStop(stops []stop, a []float64) float64 {
	best := int64(math.MinInt64)
	for _, s := range stops {
		best = max(best, inOrder(int64(math.Float64bits(stopValue(s, a)))))
	}
	return math.Float64frombits(uint64(inOrder(best)))
}

// inOrder turns a float's bits into an integer of the same order, and back.
func inOrder(bits int64) int64 { return bits ^ (bits >> 63 & math.MaxInt64) }

// appendStops lists the stops of an axis that is not plain. The range of its first column holds the
// places that are left, and that of a level's column has Hi = 1 while the level is.
func (x *Axis) appendStops(stops []stop, ranges []interval.Interval) []stop {
	if places := ranges[0]; len(x.Knots) > 0 && places.Lo <= places.Hi {
		first, share := x.Locate(places.Lo)
		stops = append(stops, stop{x.Column + first, share})
		last, share := x.Locate(places.Hi)
		for k := first + 1; k <= last; k++ {
			stops = append(stops, stop{column: x.Column + k})
		}
		if share > 0 {
			stops = append(stops, stop{x.Column + last, share})
		}
	}
	for k := len(x.Knots); k < x.Stations(); k++ {
		if ranges[k].Hi == 1 {
			stops = append(stops, stop{column: x.Column + k})
		}
	}
	return stops
}

// measureAxes sets how far along its axis each knot is, by how much the units' arguments move on the way.
// Knots are quantiles, so most of that way may lie between the last two.
func (n *Network) measureAxes() {
	n.along = make([]float64, n.firstUnit+1)
	for _, b := range n.blocks[firstUnitBlock:] {
		for _, l := range b.links {
			if l.source != stationBlock || l.double.starts != nil {
				continue
			}
			for i := range l.double.rows {
				row := l.double.values[i*l.double.stride:][:l.double.cols]
				for j := 1; j < len(row); j++ {
					n.along[l.from+j] += (row[j] - row[j-1]) * (row[j] - row[j-1])
				}
			}
		}
	}
	for _, x := range n.Axes[n.plain:] {
		along := n.along[x.Column:]
		along[0] = 0
		for k := 1; k < len(x.Knots); k++ {
			along[k] = along[k-1] + math.Sqrt(along[k]) + 0x1p-40*(x.Knots[k]-x.Knots[k-1])
		}
	}
}

// halfway returns the stop of a number that is nearest half the way along its stops, with its place
// in the list. It is one of the inner stops, which are knots, unless none is near. Then at is the
// last stop before it.
func (n *Network) halfway(stops []stop) (middle stop, at int) {
	first, last := stopValue(stops[0], n.along), stopValue(stops[len(stops)-1], n.along)
	half, near := first/2+last/2, nearShare*(last-first)
	for at+2 < len(stops) && stopValue(stops[at+1], n.along) < half {
		at++
	}
	before, after := half-stopValue(stops[at], n.along), stopValue(stops[at+1], n.along)-half
	switch {
	case before < min(after, near):
		return stops[at], at
	case after < near:
		return stops[at+1], at + 1
	}
	column := stops[at].column
	return stop{column, (half - n.along[column]) / (n.along[column+1] - n.along[column])}, at
}

// A knot within nearShare of an axis's width from its middle is the better place to split.
const nearShare = 0.2

// numberStops returns those of an axis's stops that are no levels.
func (x *Axis) numberStops(stops []stop) []stop {
	for len(stops) > 0 && stops[len(stops)-1].column >= x.Column+len(x.Knots) {
		stops = stops[:len(stops)-1]
	}
	return stops
}

// placeOf returns about the place of a stop that is no level.
func (x *Axis) placeOf(s stop) float64 {
	return stopValue(stop{s.column - x.Column, s.share}, x.Knots)
}
