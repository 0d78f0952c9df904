package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

var expRules = family{
	name:         "exp",
	formula:      "exp z",
	value:        plain(math.Exp),
	slope:        plain(math.Exp),
	enclose:      func(_ Func, _ int, z interval.Interval) interval.Interval { return interval.Exp(z) },
	bends:        bendsAt(),
	series:       seriesOf(taylor.Exp),
	float32Error: accuracy{ofValue: 5}.bound,
	traits:       alwaysRises | scalesFreely | exponential,
}
