package distance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/approximate/formula"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

// The most cells that are spent on showing a formula bounded, and on showing it defined.
const (
	maxPoleCells = 1 << 19
	maxEdgeCells = 1 << 13
)

// CheckDomain returns an error that names the place if a formula is undefined or unbounded on a box.
//
// Rounding cannot always tell an argument that touches the edge of its domain, as in sqrt(sin(x)) at π,
// from one that crosses it. Such a formula passes, with a warning.
func CheckDomain(ctx context.Context, program *formula.Program, names []string, box plica.Box) (warning string, err error) {
	f := newFrame(outer(box), program.Uses)
	d := &domain{frame: f, program: program, names: names, work: f.space.NewWork()}
	// Poles are chased depth first, since one is enough. Edges wait their turn, the largest first.
	stack, queue := [][]interval.Interval{f.root}, [][]interval.Interval{}
	for poles, edges := 0, 0; len(stack)+len(queue) > 0; {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		var sides []interval.Interval
		if len(stack) > 0 {
			sides, stack = stack[len(stack)-1], stack[:len(stack)-1]
		} else {
			sides, queue = queue[0], queue[1:]
		}
		trouble := d.trouble(sides)
		if trouble.Kind == formula.Sound {
			continue
		}
		axis := f.widest(sides, func(i int) bool { return d.isWide(sides, i) })
		switch {
		case trouble.Kind == formula.Undefined:
			return "", errors.New(trouble.Explain(d.place("at", sides)))
		case trouble.Kind == formula.Edge && (axis < 0 || edges > maxEdgeCells):
			if err := d.checkCorners(sides); err != nil {
				return "", err
			}
			if warning == "" {
				warning = trouble.Explain(d.place("close to", sides)) + "; the bound holds wherever it is defined"
			}
		case trouble.Kind == formula.Edge:
			parts := halves(sides, axis, sides[axis].Mid())
			queue, edges = append(queue, parts[:]...), edges+2
		case axis < 0:
			return "", errors.New(trouble.Explain(d.place("near", sides)))
		case poles > maxPoleCells:
			return "", fmt.Errorf("cannot show that %v is bounded%s", trouble.Expr, d.place("near", sides))
		default:
			parts := halves(sides, axis, sides[axis].Mid())
			stack, poles = append(stack, parts[1], parts[0]), poles+2
		}
	}
	return warning, nil
}

type domain struct {
	*frame
	program       *formula.Program
	names         []string
	work          *taylor.Work
	models, slots []taylor.Model
}

func (d *domain) trouble(sides []interval.Interval) (trouble formula.Trouble) {
	d.models = d.inputs(d.work, d.models[:0], sides)
	_, d.slots, trouble = d.program.Models(d.work, d.models, d.slots)
	return trouble
}

// A box's end may lie a few last places outside the number meant, and a fault there is not the user's.
const endSlack = 16 * interval.Unit

// isWide reports whether a side is worth halving.
func (d *domain) isWide(sides []interval.Interval, i int) bool {
	const (
		ofItself = 4 * endSlack // Each half keeps room for the slack at both of its ends.
		ofRoot   = 0x1p-70      // Floats crowd at 0, where a chase would otherwise take a thousand halvings.
		least    = 0x1p-1000    // Halves stay normal numbers.
	)
	return sides[i].Width() > max(ofItself*sides[i].Mag(), ofRoot*d.root[i].Mag(), least)
}

// checkCorners looks for a fault that is too thin to fill a cell.
func (d *domain) checkCorners(sides []interval.Interval) error {
	low := slices.Clone(sides)
	high := slices.Clone(sides)
	for _, i := range d.free {
		low[i] = interval.Point(min(sides[i].Lo+endSlack*math.Abs(sides[i].Lo), sides[i].Mid()))
		high[i] = interval.Point(max(sides[i].Hi-endSlack*math.Abs(sides[i].Hi), sides[i].Mid()))
	}
	for _, corner := range [][]interval.Interval{low, high} {
		if trouble := d.trouble(corner); trouble.Kind == formula.Undefined {
			return errors.New(trouble.Explain(d.place("at", corner)))
		}
	}
	return nil
}

// place names a point of a cell. Unless the point itself is at fault, a tidy one close by will do.
func (d *domain) place(preposition string, sides []interval.Interval) string {
	const closeBy = 1e-7 // so a place has about seven digits
	var parts []string
	for i, side := range sides {
		if !d.program.Uses(i) {
			continue
		}
		if preposition != "at" {
			side = side.Add(interval.Around(0, side.Width()+closeBy*min(side.Mag(), d.root[i].Width())))
		}
		parts = append(parts, d.names[i]+" = "+shortest(side))
	}
	if parts == nil {
		return ""
	}
	return " " + preposition + " " + strings.Join(parts, ", ")
}

// shortest returns a number in the interval that has few digits.
func shortest(side interval.Interval) string {
	if side.Contains(0) {
		return "0"
	}
	for digits := 1; ; digits++ {
		v, _ := strconv.ParseFloat(strconv.FormatFloat(side.Mid(), 'g', digits, 64), 64)
		if side.Contains(v) {
			return strconv.FormatFloat(v, 'g', -1, 64)
		}
	}
}
