package explore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/numeral"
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
	Table      string    `json:"table"`
	Target     string    `json:"target"`
	Classify   bool      `json:"classify"` // a target of numbers
	Inputs     []string  `json:"inputs"`
	Hidden     []int     `json:"hidden"`
	Activation string    `json:"activation"`
	From       *modelRef `json:"from"` // takes the place of Inputs, Hidden and Activation
	Optimizer  string    `json:"optimizer"`
	Rate       float64   `json:"rate"`
	Epochs     int       `json:"epochs"`
	Holdout    float64   `json:"holdout"`
	Seed       uint32    `json:"seed"`
}

// plan returns the options of a fit, and the command that makes the same model if there is one.
func (s *Server) plan(t trainSettings, d *dataset) (o train.Options, c command, err error) {
	o = train.Options{
		Targets: []string{t.Target}, Optimizer: train.Optimizer(t.Optimizer), Rate: t.Rate, Epochs: t.Epochs,
		Holdout: &t.Holdout, NoRefit: true, Seed: uint64(t.Seed),
	}
	if err := within("the number of epochs", t.Epochs, 1, mostEpochs); err != nil {
		return o, nil, err
	}
	c = slices.Concat(command{"fit", asOperand(d.file)}, d.flags, command{"--target", t.Target})
	if t.Classify {
		o.Task, c = train.Classify, append(c, "--task", "classify")
	}
	var flags []string
	if t.From == nil {
		flags, err = t.planNetwork(&o, d)
	} else {
		flags, err = s.planFrom(*t.From, &o, d)
	}
	if err != nil || flags == nil {
		return o, nil, err
	}
	c = append(append(c, flags...), "--optimizer", t.Optimizer, "--epochs", strconv.Itoa(t.Epochs))
	if t.Rate != 0 {
		c = append(c, "--rate", numeral.Plain(t.Rate, -1))
	}
	return o, append(c, "--holdout", numeral.Plain(t.Holdout, -1), "--no-refit", "--seed", strconv.Itoa(int(t.Seed)), "-o", savedModel), nil
}

func (t trainSettings) planNetwork(o *train.Options, d *dataset) (flags []string, _ error) {
	for _, c := range d.Columns {
		switch used, hinted := slices.Contains(t.Inputs, c.Name), c.Hint != table.HintNone; {
		case c.Name == t.Target:
		case !used:
			o.Ignore, flags = append(o.Ignore, c.Name), append(flags, "--ignore", c.Name)
		case hinted && c.Levels != nil:
			o.Include, flags = append(o.Include, c.Name), append(flags, "--categorical", c.Name)
		case hinted:
			o.Include, flags = append(o.Include, c.Name), append(flags, "--numeric", c.Name)
		}
	}
	if o.Linear = len(t.Hidden) == 0; o.Linear {
		return append(flags, "--linear"), nil
	}
	hidden, err := plica.ParseActivation(t.Activation)
	err = cmp.Or(err, within("the number of hidden layers", len(t.Hidden), 0, mostDepth))
	var widths []string
	for _, width := range t.Hidden {
		widths, err = append(widths, strconv.Itoa(width)), cmp.Or(err, within("a layer's width", width, 1, mostWidth))
	}
	o.Hidden, o.Activations = t.Hidden, []plica.Activation{hidden}
	return append(flags, "--hidden", strings.Join(widths, ","), "--activation", t.Activation), err
}

// planFrom returns no flags unless the model is in a file that a command could start from.
func (s *Server) planFrom(ref modelRef, o *train.Options, d *dataset) (flags []string, _ error) {
	from, err := s.model(ref)
	if err != nil {
		return nil, err
	}
	o.From = from.Model
	if targets := d.targetsFor(from.Model, o.Targets[0]); len(targets) > 1 {
		o.Targets = targets
	} else if from.file != "" {
		flags = append([]string{"--from", from.file}, from.flags...)
	}
	return flags, nil
}
