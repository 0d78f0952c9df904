package explore

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

const mostDots = 1000 // of each part

// partView is the rows of a table, or its training or held-out rows, beside the model.
type partView struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Points has each drawn row's coordinates, and Targets its value or the index of its class.
	Points  floats `json:"points"`
	Targets floats `json:"targets"`
	// Hidden has the rows as a last hidden layer of two units sees them.
	Hidden floats     `json:"hidden"`
	Score  *scoreView `json:"score"`
}

type scoreView struct {
	Rows    int  `json:"rows"`
	Sampled bool `json:"sampled"` // They stand for more.
	// Loss is the chosen output's RMSE, or a classifier's log loss.
	Loss         number `json:"loss"`
	SumOfSquares number `json:"sumOfSquares"`
	Accuracy     number `json:"accuracy"`
	Truth        floats `json:"truth"`
	Predicted    floats `json:"predicted"`
}

// dropRows leaves the count and the scores, which tell of no single row.
func (p *partView) dropRows() {
	p.Points, p.Targets, p.Hidden = nil, nil, nil
	if p.Score != nil {
		p.Score.Truth, p.Score.Predicted = nil, nil
	}
}

// addRows only notes a table that does not suit the model, since the model can still be shown.
func (c *scene) addRows(ctx context.Context, v *view) {
	if c.data == nil {
		return
	}
	for _, part := range c.data.parts {
		t := laidOut(part.Table, c.Model, c.targets)
		p, err := c.placeRows(t)
		if err != nil {
			v.Parts, v.Notes = []partView{}, append(v.Notes, fmt.Sprintf("The table is not shown, since it does not suit the model: %v", err))
			return
		}
		p.Name, p.Rows = part.name, part.of
		if c.targets != nil {
			if p.Score, err = c.score(ctx, t); err != nil {
				v.Notes = append(v.Notes, fmt.Sprintf("The model is not scored: %v", err))
			} else {
				p.Score.Sampled = t.Len() < part.of
			}
		}
		v.Parts = append(v.Parts, p)
	}
}

func (c *scene) rowsOf(t *table.Table) ([][]float64, error) {
	values, err := table.NewMatcher(c.Model).AppendRows(nil, t, 0, t.Len())
	return slices.Collect(slices.Chunk(values, len(c.Schema().Inputs))), err
}

func (c *scene) placeRows(t *table.Table) (p partView, _ error) {
	rows, err := c.rowsOf(t)
	if err != nil {
		return p, err
	}
	rows, p.Targets = spaced(rows, mostDots), spaced(c.truthsOf(t), mostDots)
	net := c.Network()
	showsHidden := net.Depth() > 1 && net.Architecture()[net.Depth()-1] == 2 && len(rows)*net.Weights() <= panelBudget
	for _, row := range rows {
		if c.frame != nil {
			p.Points = append(p.Points, c.frame.Project(row)...)
		}
		if showsHidden {
			_, post, err := c.trace(row)
			if err != nil {
				return p, err
			}
			p.Hidden = append(p.Hidden, post[net.Depth()-2]...)
		}
	}
	return p, nil
}

// truthsOf returns each row's class, or its target for the chosen output. It is NaN where there is
// none that can stand beside the values that are drawn.
func (c *scene) truthsOf(t *table.Table) []float64 {
	truths, classes := slices.Repeat([]float64{math.NaN()}, t.Len()), classesOf(c.Model)
	if c.targets == nil {
		return truths
	}
	target, err := t.Column(c.targets[min(c.slice.Output, len(c.targets)-1)])
	switch {
	case err != nil:
	case classes != nil:
		return target.Among(classes)
	case target.Levels == nil && c.link == "" && len(c.targets) == c.Network().Outputs():
		return target.Values
	}
	return truths
}

func (c *scene) score(ctx context.Context, t *table.Table) (*scoreView, error) {
	score, err := train.Evaluate(ctx, c.Model, t, c.targets...)
	if err != nil {
		return nil, err
	}
	none := number(math.NaN())
	if score.Classes != nil {
		return &scoreView{Rows: score.Rows, Loss: drawable(score.LogLoss), Accuracy: drawable(score.Accuracy), SumOfSquares: none}, nil
	}
	out := score.Outputs[c.slice.Output]
	return &scoreView{
		Rows: score.Rows, Loss: drawable(out.RMSE), SumOfSquares: drawable(out.RMSE * out.RMSE * float64(len(out.Truth))), Accuracy: none,
		Truth: spaced(out.Truth, mostDots), Predicted: spaced(out.Predicted, mostDots),
	}, nil
}
