package figure

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
)

// DiagramOptions chooses what a network's diagram shows.
type DiagramOptions struct {
	// Biases draws each bias as the weight from a node that holds 1.
	Biases bool
	// Values, if it is set, has the network's inputs and then each layer's outputs, to write in the nodes.
	Values [][]float64
	// Outputs, if it is set, has the model's outputs after scaling and the link, to write beside their names.
	Outputs []float64
}

const (
	mostNodes   = 9  // in a column, with the mark for those left out
	mostColumns = 10 // likewise
	// Beyond these, weights written on the edges would collide or make the figure too wide.
	mostLabelledEdges, mostLabelledColumns = 16, 6

	leftOut = -1 // stands for the nodes or columns that are not drawn

	nodeRadius vg.Length = 11
	rowPitch   vg.Length = 36
	lineHeight vg.Length = 10
)

// diagram is a model's layout. Column 0 holds the inputs, and column k the units of layer k.
type diagram struct {
	DiagramOptions
	layers          []plica.Layer
	columns         []diagramColumn
	inputs, outputs []string
	notes           []string
	labelled        bool
	rowPitch        vg.Length
	middle          vg.Length // the height of each column's centre
	captionTop      vg.Length
}

type diagramColumn struct {
	index   int
	units   []int
	caption []string
	x       vg.Length
}

// InputLabels names each input of a model's network: a number by its name, and a level as name=level.
func InputLabels(inputs []plica.Input) []string {
	var labels []string
	for _, in := range inputs {
		if in.Levels == nil {
			labels = append(labels, in.Name)
		}
		for _, level := range in.Levels {
			labels = append(labels, in.Name+"="+level)
		}
		if in.Flagged {
			labels = append(labels, in.Name+" is missing")
		}
	}
	return labels
}

// Diagram draws a model's units and its non-zero weights. Of a wide layer it draws the first and last
// four units, and of a deep network the first and last layers.
func Diagram(m *plica.Model, options DiagramOptions) *Figure {
	schema, widths := m.Schema(), m.Network().Architecture()
	d := &diagram{DiagramOptions: options, layers: m.Network().Layers(), rowPitch: rowPitch}
	for _, name := range InputLabels(schema.Inputs) {
		d.inputs = append(d.inputs, Label(name))
	}
	for i, out := range schema.Outputs {
		if d.outputs = append(d.outputs, Label(out.Name)); options.Outputs != nil {
			d.outputs[i] += " = " + shortNumber(options.Outputs[i], 4)
		}
	}
	for _, k := range ends(len(widths), mostColumns) {
		column := diagramColumn{index: k}
		switch k {
		case leftOut:
			column.caption = []string{fmt.Sprint(len(widths)-mostColumns+1, " more"), "layers"}
		case 0:
			column.units, column.caption = ends(widths[0], mostNodes), []string{"input", fmt.Sprint(widths[0])}
		default:
			kinds := strings.Split(layer.Layer(d.layers[k-1]).Describe(), ", ")
			if len(kinds) > 3 {
				kinds = []string{fmt.Sprint(widths[k], " mixed")}
			}
			column.units, column.caption = ends(widths[k], mostNodes), append([]string{fmt.Sprint("layer ", k)}, kinds...)
		}
		d.columns = append(d.columns, column)
	}
	d.labelled = len(d.columns) <= mostLabelledColumns
	for i := 1; i < len(d.columns); i++ {
		d.labelled = d.labelled && len(d.edges(i)) <= mostLabelledEdges && len(d.columns[i].units) <= 6 && len(d.columns[i-1].units) <= 6
	}
	d.notes = diagramNotes(graph.Of(m))
	width, height := d.layOut()
	return New(width+2*margin, height+2*margin, d.paint)
}

// ends returns 0 to n−1, or the first and the last of them around leftOut if there are more than most.
func ends(n, most int) []int {
	shown := make([]int, min(n, most))
	for i := range shown {
		switch {
		case n <= most || i < most/2:
			shown[i] = i
		case i == most/2:
			shown[i] = leftOut
		default:
			shown[i] = n - most + i
		}
	}
	return shown
}

// diagramNotes says what the model does outside the network that is drawn.
func diagramNotes(g *graph.Graph) []string {
	var notes, after []string
	if len(g.Before) > 0 {
		notes = append(notes, "The inputs are scaled first.")
	}
	if len(g.After) > 0 {
		after = append(after, "scaling")
	}
	if g.Link != graph.NoLink {
		after = append(after, g.Link.String())
	}
	if after != nil {
		notes = append(notes, "The outputs then pass through "+strings.Join(after, " and ")+".")
	}
	return notes
}

// layOut places the columns, and returns the size of the whole.
func (d *diagram) layOut() (width, height vg.Length) {
	widest := func(size vg.Length, texts ...string) (most vg.Length) {
		for _, text := range texts {
			most = max(most, TextStyle(size).Width(text))
		}
		return most
	}
	room := func(column diagramColumn, names []string) vg.Length {
		most := widest(SmallSize, column.caption...) / 2
		for _, unit := range column.units {
			if unit != leftOut {
				most = max(most, nodeRadius+nameGap+widest(LabelSize, names[unit]))
			}
		}
		return most
	}
	pitch, tallest, captionLines := vg.Length(62), 0, 0
	if d.labelled {
		pitch, d.rowPitch = 116, 48
	} else if len(d.columns) <= mostLabelledColumns {
		pitch = 84
	}
	for _, column := range d.columns {
		pitch = max(pitch, widest(SmallSize, column.caption...)+8)
		tallest, captionLines = max(tallest, len(column.units)), max(captionLines, len(column.caption))
	}
	left := room(d.columns[0], d.inputs)
	drawn := left + pitch*vg.Length(len(d.columns)-1) + room(d.columns[len(d.columns)-1], d.outputs)
	width = max(drawn, widest(SmallSize, d.notes...), keyWidth)
	for i := range d.columns {
		d.columns[i].x = (width-drawn)/2 + left + pitch*vg.Length(i)
	}
	d.captionTop = lineHeight*vg.Length(len(d.notes)+1+captionLines) + 6
	half := d.rowPitch*vg.Length(tallest-1)/2 + nodeRadius
	d.middle = d.captionTop + 6 + half
	if height = d.middle + half + 1; d.Biases {
		height += d.rowPitch
	}
	return width, height
}

// node returns the centre of a column's node, counted from the top.
func (d *diagram) node(column diagramColumn, place int) vg.Point {
	return vg.Point{X: column.x, Y: d.middle + d.rowPitch*(vg.Length(len(column.units)-1)/2-vg.Length(place))}
}

// biasNode returns the centre of the 1 that feeds the column after the given one. All stand in one row.
func (d *diagram) biasNode(column diagramColumn) vg.Point {
	tallest := slices.MaxFunc(d.columns, func(a, b diagramColumn) int { return len(a.units) - len(b.units) })
	return vg.Point{X: column.x, Y: d.node(tallest, -1).Y}
}

type edge struct {
	from, to vg.Point
	weight   float64
}

// edges returns the non-zero weights that are drawn into column i.
func (d *diagram) edges(i int) []edge {
	before, column := d.columns[i-1], d.columns[i]
	if before.index == leftOut || column.index == leftOut {
		return nil
	}
	var edges []edge
	l := d.layers[column.index-1]
	for place, unit := range column.units {
		if unit == leftOut {
			continue
		}
		if d.Biases && l.Bias(unit) != 0 {
			edges = append(edges, edge{d.biasNode(before), d.node(column, place), l.Bias(unit)})
		}
		for from, input := range before.units {
			if input != leftOut && l.Weight(unit, input) != 0 {
				edges = append(edges, edge{d.node(before, from), d.node(column, place), l.Weight(unit, input)})
			}
		}
	}
	return edges
}
