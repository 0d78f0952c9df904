package train

import (
	"math"
	"slices"
	"time"

	"github.com/plica-nn/plica/table"
)

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006-01", "2/1/2006", "1/2/2006", "2.1.2006", "2-1-2006", "1-2-2006",
		"2/1/06", "1/2/06", "2.1.06", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "Jan 2, 2006", "Jan 2006",
	}
	clockLayouts = []string{
		"", " 15:04", " 15:04:05", " 15.04.05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00",
		" 15:04:05 MST", " 3:04 PM", " 3:04:05 PM",
	}
)

// timesOf returns a number for each row that grows with a column of numbers or dates, or nil if the
// column is neither. Of several ways to read dates such as 3/4/2024, only one that has the rows in order will do.
func timesOf(c *table.Column) []float64 {
	if c.Levels == nil {
		return c.Values
	}
	var readings [][]float64
	for _, layout := range dayLayouts {
		if times := readDates(c, layout); times != nil {
			readings = append(readings, times)
		}
	}
	if len(readings) > 1 {
		readings = slices.DeleteFunc(readings, func(times []float64) bool { return !isMonotone(times) })
	}
	if len(readings) == 0 {
		return nil
	}
	return readings[0]
}

// readDates returns each row's seconds, or nil unless every level is such a day, with or without a time.
func readDates(c *table.Column, day string) []float64 {
	seconds, clock := make([]float64, len(c.Levels)), 0
	for i, level := range c.Levels {
		at, err := time.Parse(day+clockLayouts[clock], level)
		for tried := 1; err != nil && tried < len(clockLayouts); tried++ {
			clock = (clock + 1) % len(clockLayouts)
			at, err = time.Parse(day+clockLayouts[clock], level)
		}
		if err != nil {
			return nil
		}
		seconds[i] = float64(at.Unix()) + float64(at.Nanosecond())/1e9
	}
	times := slices.Clone(c.Values)
	for row, level := range times {
		if !math.IsNaN(level) {
			times[row] = seconds[int(level)]
		}
	}
	return times
}

// isMonotone passes over missing values.
func isMonotone(values []float64) bool {
	rises, falls := countSteps(values)
	return rises == 0 || falls == 0
}

func countSteps(values []float64) (rises, falls int) {
	last := math.NaN()
	for _, v := range values {
		rises += count(v > last)
		falls += count(v < last)
		if !math.IsNaN(v) {
			last = v
		}
	}
	return rises, falls
}
