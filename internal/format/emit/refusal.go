package emit

import (
	"strings"

	"github.com/plica-nn/plica"
)

// refusal is a category that has no answer for some levels: those that are listed, or if Others is
// set for all but those.
type refusal struct {
	Input  int
	Levels []int
	Others bool
	Text   string // for a comment
}

// Refusals lists the categories that refuse a level.
func (p *program) Refusals() (all []refusal) {
	for i, in := range p.Inputs {
		if p.columns[i].Refuses == nil {
			continue
		}
		r := refusal{Input: i, Others: in.Required, Text: describeRefusal(in)}
		for level, refused := range p.columns[i].Refuses {
			if level > 0 && refused != r.Others {
				r.Levels = append(r.Levels, level-1)
			}
		}
		all = append(all, r)
	}
	return all
}

func describeRefusal(in plica.Input) string {
	var cases []string
	for _, level := range in.Refused {
		cases = append(cases, "is "+remark(level))
	}
	if in.Required {
		cases = append(cases, "is missing or unknown")
	}
	return "Every output is NaN if " + remark(in.Name) + " " + strings.Join(cases, ", or ") + "."
}
