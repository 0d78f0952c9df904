package figure

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// LogAxis makes an axis logarithmic. All of its data must be above zero.
func LogAxis(axis *plot.Axis) { axis.Scale, axis.Tick.Marker = plot.LogScale{}, logTicks{} }

// WholeAxis makes an axis label only whole numbers.
func WholeAxis(axis *plot.Axis) { axis.Tick.Marker = roundTicks{whole: true} }

// roundTicks marks three to seven multiples of 1, 2 or 5 times a power of ten, at any magnitude.
type roundTicks struct{ whole bool }

func (t roundTicks) Ticks(lo, hi float64) []plot.Tick {
	const most = 7
	least := hi/(most-0.5) - lo/(most-0.5)
	if t.whole {
		least = max(least, 1)
	}
	if !(least > 1e-15*max(-lo, hi, 1e-290)) || math.IsInf(least, 0) {
		return []plot.Tick{{Value: lo, Label: tickLabel(lo, true)}}
	}
	power, factor := int(math.Floor(math.Log10(least))), 1
	for _, factor = range []int{1, 2, 5, 10} {
		if decimal(int64(factor), power) >= least {
			break
		}
	}
	var ticks []plot.Tick
	step, size := decimal(int64(factor), power), max(-lo, hi)
	for k := int64(math.Floor(lo / step)); k <= int64(math.Ceil(hi/step)); k++ {
		if v := decimal(k*int64(factor), power); lo <= v && v <= hi {
			ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v, size < 1e-3 || size >= 1e6)})
		}
	}
	return ticks
}

// logTicks labels powers of ten, and the 2 and 5 between them if there are few.
type logTicks struct{}

func (logTicks) Ticks(lo, hi float64) []plot.Tick {
	decades := math.Log10(hi) - math.Log10(lo)
	if !(decades >= 1) || math.IsInf(decades, 0) {
		return roundTicks{}.Ticks(lo, hi)
	}
	var ticks []plot.Tick
	stride := int(decades/7) + 1
	for power := int(math.Floor(math.Log10(lo))); power <= int(math.Ceil(math.Log10(hi))); power++ {
		for digit := int64(1); digit <= 9; digit++ {
			tick := plot.Tick{Value: decimal(digit, power)}
			if digit == 1 && power%stride == 0 || decades < 2 && (digit == 2 || digit == 5) {
				tick.Label = tickLabel(tick.Value, lo < 1e-4 || hi >= 1e6)
			}
			if lo <= tick.Value && tick.Value <= hi && (tick.Label != "" || stride == 1) {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// decimal returns the float64 nearest digits·10^power, which prints with no stray digits.
func decimal(digits int64, power int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(power), 64) // Too large is ±Inf.
	return v
}

var tidyExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

func tickLabel(v float64, scientific bool) string {
	if scientific && v != 0 {
		return tidyExponent.Replace(strconv.FormatFloat(v, 'e', -1, 64))
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}
