package notation

import (
	"fmt"
	"regexp"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/wording"
)

var groupedPoint = regexp.MustCompile(`\d\.\d{3}\b`)

// doubtAbout describes a side that misses the input's recorded range, with the likely cause.
func doubtAbout(in plica.Input, side typedSide) string {
	meets := func(scale float64) bool { return side.Min*scale <= in.Max && side.Max*scale >= in.Min }
	if !in.HasRange || side.Missing == plica.AlwaysMissing || meets(1) {
		return ""
	}
	doubt := fmt.Sprintf("the box has %s=%s, wholly outside the model's recorded range %s",
		wording.Name(in.Name), FormatNumbers(side.Side), FormatNumbers(plica.Side{Min: in.Min, Max: in.Max}))
	switch {
	case groupedPoint.MatchString(side.text) && meets(1000):
		doubt += "; a point is the decimal mark here, so write thousands without one"
	case meets(0.01) && max(-in.Min, in.Max) <= 2:
		doubt += "; if these are percents, write 10% as 0.1"
	}
	return doubt
}

func firstDoubts(doubts []string) []string {
	const mostDoubts = 5
	more := len(doubts) - mostDoubts
	if more <= 1 {
		return doubts
	}
	return append(doubts[:mostDoubts], fmt.Sprintf("%d more sides of the box are in doubt likewise", more))
}
