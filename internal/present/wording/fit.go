package wording

import (
	"fmt"

	"github.com/plica-nn/plica/train"
)

// Split says which rows a fit's held-out score is about.
func Split(r *train.Result) string {
	switch {
	case r.Split == train.Validation:
		return "The held-out score is for the rows of --validation."
	case r.Split == train.WholeGroups:
		return fmt.Sprintf("The held-out score is for new groups: all rows of some values of %q were held out.", r.SplitBy)
	case r.Split == train.LaterRows && r.SplitBy != "":
		return fmt.Sprintf("The held-out score is for later rows: the latest by %q were held out.", r.SplitBy)
	case r.Split == train.LaterRows:
		return "The held-out score is for later rows: neighbours are alike, as in a log, so the last were held out."
	}
	return "The held-out score is for new rows like these: they were drawn at random."
}
