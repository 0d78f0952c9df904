package explore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/approx"
	"github.com/plica-nn/plica/internal/present/numeral"
	"github.com/plica-nn/plica/region"
	"github.com/plica-nn/plica/table"
)

// Past these, a view is sampled.
const (
	mostRegions  = 150_000
	patientLimit = 10 * time.Second
	hurriedLimit = 400 * time.Millisecond
)

// subject is what the page has on show.
type subject struct {
	Model  modelRef `json:"model"`
	Table  string   `json:"table"`
	Target string   `json:"target"`
	Slice  *slice   `json:"slice"` // nil for the default
}

type viewRequest struct {
	subject
	Formula string `json:"formula"` // that the model approximates
	Hurried bool   `json:"hurried"` // while it trains
}

// view is all that the page draws.
type view struct {
	Model    modelInfo       `json:"model"`
	Slice    *slice          `json:"slice"`
	Ranges   [][2]number     `json:"ranges"` // the value of each side
	Usual    []side          `json:"usual"`  // the sides of the default slice
	Axes     []axisInfo      `json:"axes"`
	Diagram  []diagramColumn `json:"diagram"`
	Line     *lineView       `json:"line"`
	Plane    *planeView      `json:"plane"`
	Parts    []partView      `json:"parts"`
	Notes    []string        `json:"notes"`
	Commands []recipe        `json:"commands"`
	// Regions is nil in a sampled view. MostRegions bounds it for the architecture.
	Regions     *regionsView `json:"regions"`
	MostRegions string       `json:"mostRegions"`
	Smooth      bool         `json:"smooth"`
}

type axisInfo struct {
	Name  string  `json:"name"`
	Input int     `json:"input"`
	Min   float64 `json:"min"`
	Max   float64 `json:"max"`
}

// scene is a subject with its ids looked up.
type scene struct {
	*heldModel
	slice   *slice
	usual   []side
	frame   *frame
	data    *dataset // may be nil
	targets []string
	link    string // what follows the values that are drawn
	formula *approx.Formula
}

func (s *Server) scene(subject subject) (c *scene, err error) {
	c = &scene{slice: subject.Slice}
	if c.heldModel, err = s.model(subject.Model); err != nil {
		return nil, err
	}
	if c.data, err = s.table(subject.Table); err != nil {
		return nil, err
	}
	var whole *table.Table
	if c.data != nil {
		c.targets = c.data.targetsFor(c.Model, subject.Target)
		whole = laidOut(c.data.Table, c.Model, c.targets)
	}
	usual := defaultSlice(c.Model, whole)
	c.slice, c.usual = cmp.Or(c.slice, usual), slices.Clone(usual.Sides)
	if err := c.slice.check(c.Schema()); err != nil {
		return nil, err
	}
	if err := c.slice.holdWithin(c.Schema()); err != nil {
		return nil, err
	}
	if len(c.slice.Axes) == 0 && c.slice.Through == nil {
		return c, nil
	}
	if c.frame, err = newFrame(c.Model, c.slice, whole); err != nil {
		return nil, err
	}
	if c.frame.exact != nil {
		c.link = c.frame.exact.Link()
	}
	return c, nil
}

// linkAfterLogits names what a sampled plot leaves out. Regions also stop short of any other smooth last layer.
func linkAfterLogits(model *plica.Model) string {
	if model.Logits() == model {
		return ""
	}
	return cmp.Or(model.Schema().Link, plica.LinkSigmoid).String()
}

func (s *Server) view(ctx context.Context, request viewRequest) (*view, error) {
	c, err := s.scene(request.subject)
	if err != nil {
		return nil, err
	}
	if request.Formula != "" {
		var names []string
		for _, in := range c.Schema().Inputs {
			names = append(names, in.Name)
		}
		if c.formula, err = approx.Parse(request.Formula, names...); err != nil {
			return nil, err
		}
		if len(c.formula.Outputs()) != c.Network().Outputs() {
			return nil, errors.New("the formula and the model differ in their outputs")
		}
	}
	if request.Hurried {
		return c.view(ctx, hurriedLimit)
	}
	return c.view(ctx, patientLimit)
}

func (c *scene) view(ctx context.Context, limit time.Duration) (*view, error) {
	v := &view{Slice: c.slice, Usual: c.usual, Axes: []axisInfo{}, Diagram: diagramOf(c.Model), Parts: []partView{}, Notes: []string{}, Commands: c.recipes()}
	box, err := c.slice.box(c.Schema(), true)
	if err != nil {
		return nil, err
	}
	for _, side := range box {
		v.Ranges = append(v.Ranges, [2]number{drawable(side.Min), drawable(side.Max)})
	}
	if slices.ContainsFunc(c.Schema().Inputs, func(in plica.Input) bool { return in.Levels == nil && !in.HasRange }) {
		v.Notes = append(v.Notes, "The model records no range for its inputs, so check the ranges that are set here.")
	}
	if c.frame == nil {
		v.Notes = append(v.Notes, "No input is a number that varies, so there is nothing to plot.")
	} else if err := c.plot(ctx, v, limit); err != nil {
		return nil, err
	}
	if v.Model, err = describeModel(c.heldModel, c.link); err != nil {
		return nil, err
	}
	c.addRows(ctx, v)
	v.Notes = remarks(v.Notes...)
	return v, ctx.Err()
}

// plot draws the exact regions if there are any and they come within the limits, and otherwise samples.
func (c *scene) plot(ctx context.Context, v *view, limit time.Duration) (err error) {
	for _, axis := range c.frame.axes {
		v.Axes = append(v.Axes, axisInfo{axis.Name, axis.Input, axis.Min, axis.Max})
	}
	exactly, bySampling := c.exactLine, c.sampledLine
	if len(v.Axes) == 2 {
		exactly, bySampling = c.exactPlane, c.sampledPlane
	}
	if v.Smooth = c.frame.exact == nil; !v.Smooth {
		timed, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		switch err := exactly(timed, v); {
		case err == nil:
			v.MostRegions = numeral.Count(c.frame.exact.MaxRegions().String())
			return c.addFormula(ctx, v)
		case errors.Is(err, errTooManyRegions):
			v.Notes = append(v.Notes, fmt.Sprintf("There are more than %d regions, so the plot is sampled. Narrow the ranges to see them.", mostRegions))
		case timed.Err() != nil && ctx.Err() == nil:
			v.Notes = append(v.Notes, fmt.Sprintf("The regions take more than %v to find, so the plot is sampled.", limit))
		default:
			return err
		}
	}
	v.Regions, c.link = nil, linkAfterLogits(c.Model)
	if err := bySampling(ctx, v); err != nil {
		return err
	}
	return c.addFormula(ctx, v)
}

// regionsView has each region's formula and pattern.
type regionsView struct {
	Count int `json:"count"`
	// Maps has, for each region, the chosen output's slopes and then its offset.
	Maps  floats `json:"maps"`
	Sizes floats `json:"sizes"`
	// Neighbours differ in few of their Digits, so Changes has only those: 4·place + digit, from a
	// pattern of zeros. Region i's changes end at Ends[i].
	Digits  int     `json:"digits"`
	Changes indices `json:"changes"`
	Ends    indices `json:"ends"`

	pattern []byte
}

func (v *regionsView) add(r *region.Region, output int) {
	if v.Count++; v.pattern == nil {
		v.Digits, v.pattern = len(r.Pattern), slices.Repeat([]byte("0"), len(r.Pattern))
	}
	v.Maps, v.Sizes = append(append(v.Maps, r.Map[output].Slopes...), r.Map[output].Offset), append(v.Sizes, r.Size)
	for place := range v.pattern {
		if digit := r.Pattern[place]; digit != v.pattern[place] {
			v.pattern[place], v.Changes = digit, append(v.Changes, int32(4*place)+int32(digit-'0'))
		}
	}
	v.Ends = append(v.Ends, int32(len(v.Changes)))
}

var errTooManyRegions = fmt.Errorf("there are more than %d regions: narrow the ranges", mostRegions)

func (f *frame) eachRegion(ctx context.Context, visit func(*region.Region)) error {
	count := 0
	for r, err := range f.exact.Regions(ctx, nil) {
		if err != nil {
			return err
		}
		if count++; count > mostRegions {
			return errTooManyRegions
		}
		visit(&r)
	}
	return nil
}

// evaluate returns the values that are drawn, for points whose coordinates follow one another.
func (c *scene) evaluate(ctx context.Context, points []float64) ([]float64, error) {
	model := c.Logits()
	evaluator, err := plica.Compile[float64](model, 0)
	if err != nil {
		return nil, err
	}
	const block = 1024
	axes, outputs := len(c.frame.axes), model.Network().Outputs()
	values := make([]float64, len(points)/axes*outputs)
	var rows []float64
	for done := 0; done*axes < len(points); done += block {
		some := points[done*axes : min(len(points), (done+block)*axes)]
		rows = rows[:0]
		for point := range slices.Chunk(some, axes) {
			rows = append(rows, c.frame.Row(point)...)
		}
		if err := errors.Join(ctx.Err(), evaluator.Predict(values[done*outputs:][:len(some)/axes*outputs], rows)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// column picks one of each row's width values.
func column(values []float64, width, k int) floats {
	picked := make(floats, len(values)/width)
	for i := range picked {
		picked[i] = values[i*width+k]
	}
	return picked
}
