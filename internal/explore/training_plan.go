package explore

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/internal/present/wording"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

const (
	mostWidth  = 256
	mostDepth  = 8
	mostEpochs = 100_000
)

// trainSettings is the Train panel.
type trainSettings struct {
	Table    string   `json:"table"`
	Target   string   `json:"target"`
	Classify bool     `json:"classify"` // a target of numbers
	Inputs   []string `json:"inputs"`
	Seed     uint32   `json:"seed"`

	Trends [][2]string `json:"trends"` // an input, and increasing or decreasing
	Least  *float64    `json:"least"`
	Most   *float64    `json:"most"`
	Of     string      `json:"of"`

	// The default recipe takes a budget, and none of the fields after that.
	Recipe bool `json:"recipe"`
	Flash  int  `json:"flash"`

	Hidden     []int     `json:"hidden"`
	Activation string    `json:"activation"`
	From       *modelRef `json:"from"` // takes the place of the columns, the network, the requirements and the split
	Optimizer  string    `json:"optimizer"`
	Rate       float64   `json:"rate"`
	Epochs     int       `json:"epochs"`
	Holdout    float64   `json:"holdout"`
}

// plannedFit is a fit that has yet to run.
type plannedFit struct {
	data    *dataset
	options train.Options
	made    command // that makes the same model, if there is one
	source  string  // the file of the model that it goes on from

	goesOn bool     // from a model that the page has trained on this table,
	before *holdout // with these rows held out
}

// holdout is the rows of a table that a model has never learned from, and what chose them.
type holdout struct {
	table *table.Table
	seed  uint64
	share float64
	rows  []int
}

func (s *Server) plan(t trainSettings) (*plannedFit, error) {
	d, err := s.tables.get(t.Table)
	if err != nil {
		return nil, err
	}
	p := &plannedFit{data: d, options: train.Options{Targets: []string{t.Target}, Seed: uint64(t.Seed)}}
	p.made = slices.Concat(command{"fit", asOperand(d.file)}, d.flags, command{"--target", t.Target})
	if t.Classify {
		p.options.Task = train.Classify
		p.say("--task", "classify")
	}
	switch {
	case t.Recipe:
		p.chooseColumns(t)
		p.require(t)
		if t.Flash != 0 {
			p.options.Flash = t.Flash
			p.say("--flash", strconv.Itoa(t.Flash))
		}
	case t.From == nil:
		p.chooseColumns(t)
		p.require(t)
		err = cmp.Or(p.chooseNetwork(t), p.chooseSteps(t))
	default:
		err = cmp.Or(s.goOn(p, &t), p.chooseSteps(t))
	}
	p.say("--seed", strconv.FormatUint(p.options.Seed, 10), "-o", apartFrom(p.source, savedModel))
	return p, err
}

// say adds to the command, if there is one.
func (p *plannedFit) say(words ...string) {
	if p.made != nil {
		p.made = append(p.made, words...)
	}
}

func (p *plannedFit) chooseColumns(t trainSettings) {
	o := &p.options
	for _, c := range p.data.Columns {
		switch used, hinted := slices.Contains(t.Inputs, c.Name), c.Hint != table.HintNone; {
		case c.Name == t.Target:
		case !used && hinted && t.Recipe: // It is no input, but may say which rows to hold out.
		case !used:
			o.Ignore = append(o.Ignore, c.Name)
			p.say("--ignore", c.Name)
		case hinted && c.Levels != nil:
			o.Include = append(o.Include, c.Name)
			p.say("--categorical", c.Name)
		case hinted:
			o.Include = append(o.Include, c.Name)
			p.say("--numeric", c.Name)
		}
	}
}

func (p *plannedFit) require(t trainSettings) {
	o := &p.options
	for _, trend := range t.Trends {
		o.Requirements = append(o.Requirements, plica.Requirement{Kind: plica.RequirementKind(trend[1]), Inputs: []string{trend[0]}})
	}
	if t.Least != nil || t.Most != nil {
		least, most := cmp.Or(t.Least, new(math.Inf(-1))), cmp.Or(t.Most, new(math.Inf(1)))
		o.Requirements = append(o.Requirements, plica.Requirement{Kind: plica.OutputRange, Min: *least, Max: *most})
	}
	for _, r := range o.Requirements {
		p.say(wording.RequirementFlags(r)...)
	}
	if o.Requirements != nil && t.Of != "" {
		o.Of = []string{t.Of}
		p.say("--of", t.Of)
	}
}

func (p *plannedFit) chooseNetwork(t trainSettings) error {
	o := &p.options
	if len(t.Hidden) == 0 {
		o.Linear = true
		p.say("--linear")
		return nil
	}
	hidden, err := plica.ParseActivation(t.Activation)
	err = cmp.Or(err, within("the number of hidden layers", len(t.Hidden), 0, mostDepth))
	var widths []string
	for _, width := range t.Hidden {
		widths = append(widths, strconv.Itoa(width))
		err = cmp.Or(err, within("a layer's width", width, 1, mostWidth))
	}
	o.Hidden, o.Activations = t.Hidden, []plica.Activation{hidden}
	p.say("--hidden", strings.Join(widths, ","), "--activation", t.Activation)
	return err
}

func (p *plannedFit) chooseSteps(t trainSettings) error {
	o := &p.options
	o.Optimizer, o.Rate, o.Epochs, o.Holdout = train.Optimizer(t.Optimizer), t.Rate, t.Epochs, &t.Holdout
	o.NoRefit, o.NoCompare = true, o.Requirements != nil
	p.say("--optimizer", t.Optimizer, "--epochs", strconv.Itoa(t.Epochs), "--holdout", numeral.Plain(t.Holdout, -1), "--no-refit")
	if t.Rate != 0 {
		p.say("--rate", numeral.Plain(t.Rate, -1))
	}
	return within("the number of epochs", t.Epochs, 1, mostEpochs)
}

// goOn starts from a model, and holds out the rows that it has always held out. Of any other rows nobody
// knows whether it has seen them, so then none are held out.
func (s *Server) goOn(p *plannedFit, t *trainSettings) error {
	from, err := s.model(*t.From)
	if err != nil {
		return err
	}
	p.options.From, p.source, t.Holdout = from.Model, cmp.Or(from.file, from.source), 0
	if h := from.holdout; h != nil && h.table == p.data.Table {
		p.goesOn, p.before = true, h
		p.options.Seed, t.Holdout = h.seed, h.share
	}
	targets := p.data.targetsFor(from.Model, t.Target)
	if len(targets) > 1 {
		p.options.Targets = targets
	}
	if len(targets) > 1 || from.file == "" {
		p.made = nil
	}
	p.say(append([]string{"--from", from.file}, from.flags...)...)
	return nil
}

// accountOf says what a fit's score is about, and what its requirements and its budget came to.
func accountOf(r *train.Result) (lines []string) {
	if r.HeldOut == nil {
		return nil
	}
	measure := "RMSE"
	if r.HeldOut.Classes != nil {
		measure = "log loss"
	}
	lines = append(lines, wording.Split(r))
	for _, other := range []struct {
		what  string
		score *train.Score
	}{{"This model", r.HeldOut}, {"Without its requirements", r.Unconstrained}, {"A linear model", r.Baseline}, {"On shuffled rows", r.Shuffled}} {
		if other.score != nil {
			lines = append(lines, fmt.Sprintf("%s: %s %s.", other.what, measure, numeral.Plain(other.score.Headline(), 4)))
		}
	}
	if r.Bytes > 0 {
		lines = append(lines, fmt.Sprintf("Its constants take %d bytes in float32 C.", r.Bytes))
	}
	return lines
}
