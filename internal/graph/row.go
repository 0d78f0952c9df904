package graph

// This file runs the columns and the scaling steps on one row of floats, fused for speed.

import (
	"fmt"
	"math"
)

// Encodes reports whether a row of finite numbers needs any work before the network.
func (g *Graph) Encodes() bool {
	return len(g.Before) > 0 || len(g.Features) > len(g.Columns) || g.hasCategory()
}

func (g *Graph) hasCategory() bool {
	for _, c := range g.Columns {
		if c.Levels != nil {
			return true
		}
	}
	return false
}

// Decodes reports whether the network's outputs need any work.
func (g *Graph) Decodes() bool { return len(g.After) > 0 || g.Link != NoLink }

// Scales reports whether any input or output is scaled.
func (g *Graph) Scales() bool { return len(g.Steps) > len(g.Network) }

// OutputGain returns how fast an output grows, before the link, with the network's. It guides plots.
func (g *Graph) OutputGain(output int) float64 { return g.outputs[output].Scale }

// EncodeRow sets x to the network's input for a row.
// It works in float64 whatever T is, so that a large offset costs no accuracy.
func EncodeRow[T float32 | float64](g *Graph, x, row []T) error {
	for i := range g.Columns {
		c, v := &g.Columns[i], float64(row[i])
		if n := len(c.Levels); n > 0 {
			clear(x[c.First:][:n])
			level := c.Level(v)
			if level >= 0 {
				x[c.First+level] = 1
			}
			if c.Refuses != nil && c.Refuses[1+level] {
				return c.CheckLevel(level)
			}
			continue
		}
		var missing T
		if v-v != 0 {
			if math.IsInf(v, 0) {
				return fmt.Errorf("input %q is infinite", c.Name)
			}
			if !c.HasFill {
				return fmt.Errorf("input %q is missing, and the model has no fill for it", c.Name)
			}
			v, missing = c.Fill, 1
		}
		x[c.First] = T(g.EncodeNumber(i, v))
		if c.Flagged {
			x[c.First+1] = missing
		}
	}
	return nil
}

// EncodeNumber returns what the network gets for a value of a column that is a number.
func (g *Graph) EncodeNumber(column int, v float64) float64 {
	s := &g.inputs[column]
	return (v - s.Offset) * s.Scale
}

// EncodeTarget returns the network's output from which a given score follows. Training aims at it.
func (g *Graph) EncodeTarget(output int, score float64) float64 {
	s := &g.outputs[output]
	return (score - s.Offset) / s.Scale
}

// DecodeRow takes the network's outputs to the model's, in place.
func DecodeRow[T float32 | float64](g *Graph, y []T) {
	for i, s := range g.outputs {
		if s.changes() {
			y[i] = T(float64(float64(y[i])*s.Scale) + s.Offset)
		}
	}
	applyLink(g.Link, y)
}
