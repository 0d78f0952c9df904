package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
)

var (
	dashedRange  = regexp.MustCompile(`^\s*(-?[\d.]+)\s*-\s*(-?[\d.]+)\s*$`)
	groupedPoint = regexp.MustCompile(`\d\.\d{3}\b`)
)

// boxDoubts describes the sides that are valid but probably not what was meant. The texts are those
// that were given by name for each input, and for all the others.
func boxDoubts(inputs []plica.Input, box plica.Box, named []string, unnamed string) (doubts []string) {
	for i, in := range inputs {
		if in.Levels != nil {
			continue
		}
		side, text := box[i], cmp.Or(named[i], unnamed)
		meets := func(scale float64) bool { return side.Min*scale <= in.Max && side.Max*scale >= in.Min }
		doubt, outside := fmt.Sprintf("the box has %s=%s", displayName(in.Name), sideText(side.Min, side.Max)), in.HasRange && !meets(1)
		if outside {
			doubt += ", wholly outside the model's recorded range " + sideText(in.Min, in.Max)
		}
		switch ends := dashedRange.FindStringSubmatch(text); {
		case ends != nil:
			doubt += fmt.Sprintf("; %s is a subtraction, and a range is LO:HI, as in %s:%s", text, ends[1], ends[2])
		case !outside:
			continue
		case groupedPoint.MatchString(text) && meets(1000):
			doubt += "; a point is the decimal mark here, so write thousands without one"
		case meets(0.01) && max(-in.Min, in.Max) <= 2:
			doubt += "; if these are percents, write 10% as 0.1"
		}
		doubts = append(doubts, doubt)
	}
	const mostDoubts = 5
	if more := len(doubts) - mostDoubts; more > 1 {
		doubts = slices.Replace(doubts, mostDoubts, len(doubts), fmt.Sprintf("%d more sides of the box are in doubt likewise", more))
	}
	return doubts
}

func sideText(lo, hi float64) string {
	if lo == hi {
		return numeral.Plain(lo, -1)
	}
	return numeral.Plain(lo, -1) + ":" + numeral.Plain(hi, -1)
}
