package fixed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/quant"
)

// Options chooses the format. With neither set, weights have 16 bits.
type Options struct {
	// Fixed is the bits of a weight: 8 or 16. Inputs, outputs and the values between have 16 in both.
	Fixed int
	// Tolerance, if it is set, is the error that every output must be proved to keep to, in its own units.
	// Unless Fixed is set too, the narrowest format that does is chosen.
	Tolerance float64
}

// Program is a model in integers. It is safe for concurrent use. Its fields are for reading.
type Program struct {
	handle
	Bits            int // of a weight
	Inputs, Outputs []Scale
	// Errors bounds how far each output is from the model's at any real row of the model's box, the
	// rounding of that row to integers included. It covers missing values too.
	Errors []float64
	// Trends hold exactly of the integers, whatever the other inputs are. Those that the model records
	// come first. An output may have more trends than can be shown from the signs of the weights.
	Trends []plica.Requirement
	// FlashBytes and StackBytes are what the C takes for constants and for arrays.
	FlashBytes, StackBytes int

	trends [][]quant.Trend
}

type handle = quant.Handle

// Compile returns the program of a model on its box. The options may be nil.
// The same model and options give the same program on every machine.
func Compile(ctx context.Context, model *plica.Model, options *Options) (*Program, error) {
	o := *cmp.Or(options, &Options{})
	formats := []int{cmp.Or(o.Fixed, 16)}
	switch {
	case !(o.Tolerance >= 0):
		return nil, option.Errorf("Options.Tolerance must be above 0, not %v", o.Tolerance)
	case o.Tolerance > 0 && o.Fixed == 0:
		formats = []int{8, 16}
	}
	var misses []string
	for _, bits := range formats {
		p, err := compile(ctx, model, bits)
		if err != nil {
			return nil, err
		}
		worst := slices.Index(p.Errors, slices.Max(p.Errors))
		if o.Tolerance == 0 || p.Errors[worst] <= o.Tolerance {
			return p, nil
		}
		misses = append(misses, fmt.Sprintf("%.3g for %q with %d bits", p.Errors[worst], p.Outputs[worst].Name, bits))
	}
	return nil, option.Errorf("%w Options.Tolerance=%v: the proved error is %s; a narrower box or a smaller model has less",
		ErrTolerance, o.Tolerance, strings.Join(misses, ", and "))
}

// ErrTolerance is in the error of a [Compile] whose Tolerance is too small.
var ErrTolerance = errors.New("no integer format is proved to meet")

func compile(ctx context.Context, model *plica.Model, bits int) (*Program, error) {
	code, err := quant.Design(model, bits)
	if err != nil {
		return nil, err
	}
	storage := code.Storage()
	p := &Program{
		handle: quant.NewHandle(code), Bits: bits, FlashBytes: storage.Flash(), StackBytes: storage.Stack(),
		Errors: code.Analysis().Refine(ctx, quant.Box(model)), trends: code.Trends(),
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if math.IsInf(slices.Max(p.Errors), 1) {
		return nil, errors.New("the error of the integers has no bound on the box")
	}
	for _, in := range code.Inputs {
		p.Inputs = append(p.Inputs, Scale(in.Scale))
	}
	for _, out := range code.Outputs {
		p.Outputs = append(p.Outputs, Scale(out))
	}
	p.listTrends()
	return p, nil
}

// Flash returns the FlashBytes of a model's program. It is quick, since it bounds no error.
func Flash(model *plica.Model, bits int) (int, error) {
	code, err := quant.Design(model, bits)
	if err != nil {
		return 0, err
	}
	return code.Storage().Flash(), nil
}

// Model returns the model that the program was made of.
func (p *Program) Model() *plica.Model { return quant.Of(p).Model }

// Run reads rows of integers from in, one after another, and writes their outputs to out in the same way.
// A number outside the box is taken to be the nearer end. The outputs of a row that has no answer are [None].
func (p *Program) Run(out, in []int16) error {
	rows, err := p.countRows(len(out), len(in))
	for r := range rows {
		quant.Of(p).Run(out[r*len(p.Outputs):][:len(p.Outputs)], in[r*len(p.Inputs):])
	}
	return err
}

// Predict is [Program.Run] in the user's units, and takes the rows that a [plica.Evaluator] does.
// It rounds each number to its integer, and returns exactly what the outputs' integers stand for.
func (p *Program) Predict(out, in []float64) error {
	rows, err := p.countRows(len(out), len(in))
	code := quant.Of(p)
	x, y := make([]int16, len(p.Inputs)), make([]int16, len(p.Outputs))
	for r := range rows {
		row := in[r*len(x):][:len(x)]
		if _, err := code.Model.Encode(row); err != nil {
			return fmt.Errorf("row %d: %w", r, err)
		}
		for i, v := range row {
			x[i] = code.Inputs[i].Integer(v)
		}
		code.Run(y, x)
		for i, q := range y {
			out[r*len(y)+i] = p.Outputs[i].Decode(q)
		}
	}
	return err
}

func (p *Program) countRows(out, in int) (int, error) {
	rows := in / len(p.Inputs)
	if in != rows*len(p.Inputs) || out != rows*len(p.Outputs) {
		return 0, fmt.Errorf("the program maps rows of %d to rows of %d, but in has %d values and out has %d",
			len(p.Inputs), len(p.Outputs), in, out)
	}
	return rows, nil
}
