package op

import (
	"fmt"
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

var clipRules = family{
	name:         "clip",
	formula:      "min(max(z, a), b)",
	defaults:     []float64{-1, 1},
	check:        checkClip,
	value:        func(f Func, z float64) float64 { return min(max(z, f.p), f.q) },
	slope:        clipSlope,
	enclose:      encloseClip,
	pieces:       clipPieces,
	float32Error: clipFloat32Error,
	traits:       neverFalls | straightens,
	affine:       func(f Func) bool { return f.p == -unbounded && f.q == unbounded },
	step:         func(f Func) Step { return Step{Centre: f.p/2 + f.q/2, Width: (f.q - f.p) / 4, Low: f.p, High: f.q} },
	liveStart:    clipStart,
}

func checkClip(f Func) error {
	if f.p >= f.q {
		return fmt.Errorf("the lower end %v is not below the upper end %v", f.p, f.q)
	}
	return nil
}

func clipSlope(f Func, z float64) float64 {
	if f.p < z && z <= f.q {
		return 1
	}
	return 0
}

func clipPieces(f Func) pieceList {
	return pieceList{{-unbounded, f.p, 0, f.p}, {f.p, f.q, 1, 0}, {f.q, unbounded, 0, f.q}}
}

func encloseClip(f Func, order int, z interval.Interval) interval.Interval {
	if order == 0 {
		return below(above(z, f.p), f.q)
	}
	var flat interval.Interval
	fromLo := join(order, above(z, f.p), f.q, interval.Point(-1), line(1, order, z), flat)
	return join(order, z, f.p, interval.Point(1), flat, fromLo)
}

// clipFloat32Error counts only the rounding of the ends, which multiply nothing.
func clipFloat32Error(f Func, z, y float64) float64 {
	isKept := func(end float64) bool {
		return float64(float32(end)) == end && (end == 0 || math.Abs(end) >= tiny32)
	}
	if isKept(f.p) && isKept(f.q) {
		return exact(f, z, y)
	}
	return accuracy{ofValue: 2}.bound(Func{}, z, y)
}

func clipStart(f Func) float64 {
	margin := min(0.5, (f.q-f.p)/2)
	return min(max(0, f.p+margin), f.q-margin)
}
