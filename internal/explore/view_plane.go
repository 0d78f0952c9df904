package explore

import (
	"context"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/region"
)

const (
	gridSteps      = 96
	classGridSteps = 320
	sampleBudget   = 2e9 // multiplications, to which a large model's grid is thinned
)

// planeView is a model over two axes.
type planeView struct {
	Surface mesh `json:"surface"` // the regions in order, or the cells of a grid
	// Areas has a class in place of each corner's value, and Error the model less the formula.
	Areas *mesh `json:"areas"`
	Error *mesh `json:"error"`
	// Boundary has x, y, x, y for each stretch between two classes.
	Boundary floats `json:"boundary"`
	// Walls has two corners of Surface and a layer for each wall.
	Walls indices `json:"walls"`
}

// mesh is convex polygons. Polygon i's corners end at Ends[i], and each is x, y and a value.
type mesh struct {
	Corners floats  `json:"corners"`
	Ends    indices `json:"ends"`
}

func (m *mesh) corner(x, y, value float64) { m.Corners = append(m.Corners, x, y, value) }
func (m *mesh) next() int32                { return int32(len(m.Corners) / 3) }
func (m *mesh) close()                     { m.Ends = append(m.Ends, m.next()) }

func (c *scene) exactPlane(ctx context.Context, v *view) error {
	plane := &planeView{}
	v.Plane, v.Regions = plane, &regionsView{}
	err := c.frame.eachRegion(ctx, func(r *region.Region) {
		first := plane.Surface.next()
		for _, vertex := range r.Vertices {
			plane.Surface.corner(vertex[0], vertex[1], r.Map[c.slice.Output].At(vertex))
		}
		for _, wall := range r.Walls {
			// The region on the other side has the same wall, with the other sign.
			if slices.Compare(wall.Slopes, []float64{0, 0}) > 0 && len(wall.Corners) == 2 {
				plane.Walls = append(plane.Walls, first+int32(wall.Corners[0]), first+int32(wall.Corners[1]), int32(wall.Layer))
			}
		}
		plane.Surface.close()
		v.Regions.add(r, c.slice.Output)
	})
	if err != nil || classesOf(c.Model) == nil {
		return err
	}
	decision, err := c.frame.exact.Decision(ctx, nil)
	if err != nil {
		return err
	}
	plane.Areas = &mesh{}
	for _, area := range decision.Areas {
		for _, vertex := range area.Vertices {
			plane.Areas.corner(vertex[0], vertex[1], float64(area.Class))
		}
		plane.Areas.close()
	}
	for _, s := range decision.Boundary {
		plane.Boundary = append(append(plane.Boundary, s.From...), s.To...)
	}
	return nil
}

func (c *scene) affordableSteps(steps int) int {
	net := c.Network()
	const costOfAnEnd = 50 // Inputs and outputs are copied one by one, outside the vector kernels.
	return max(8, min(steps, int(math.Sqrt(sampleBudget/float64(net.Weights()+costOfAnEnd*(net.Inputs()+net.Outputs()))))))
}

// planeGrid returns the corners of steps × steps cells, row by row.
func (c *scene) planeGrid(steps int) (points []float64) {
	for j := range steps + 1 {
		for i := range steps + 1 {
			points = append(points, c.frame.along(0, i, steps), c.frame.along(1, j, steps))
		}
	}
	return points
}

func gridMesh(steps int, points, values []float64) (m mesh) {
	for j := range steps {
		for i := range steps {
			first := j*(steps+1) + i
			for _, at := range [4]int{first, first + 1, first + steps + 2, first + steps + 1} {
				m.corner(points[2*at], points[2*at+1], values[at])
			}
			m.close()
		}
	}
	return m
}

func (c *scene) sampledPlane(ctx context.Context, v *view) error {
	steps := c.affordableSteps(gridSteps)
	points := c.planeGrid(steps)
	values, err := c.evaluate(ctx, points)
	if err != nil {
		return err
	}
	v.Plane = &planeView{Surface: gridMesh(steps, points, column(values, c.Network().Outputs(), c.slice.Output))}
	if classesOf(c.Model) != nil {
		v.Plane.Areas, err = c.sampledAreas(ctx)
	}
	return err
}

// sampledAreas gives each cell the class at its centre, and joins those of one class along each row.
func (c *scene) sampledAreas(ctx context.Context) (*mesh, error) {
	steps, outputs := c.affordableSteps(classGridSteps), c.Network().Outputs()
	var centres []float64
	for cell := range steps * steps {
		centres = append(centres, c.frame.along(0, 2*(cell%steps)+1, 2*steps), c.frame.along(1, 2*(cell/steps)+1, 2*steps))
	}
	scores, err := c.evaluate(ctx, centres)
	if err != nil {
		return nil, err
	}
	areas := &mesh{}
	for j := range steps {
		class := func(i int) float64 { return winner(scores[(j*steps+i)*outputs:][:outputs]) }
		for from, to := 0, 0; from < steps; from = to {
			for to = from + 1; to < steps && class(to) == class(from); {
				to++
			}
			for _, corner := range [4][2]int{{from, j}, {to, j}, {to, j + 1}, {from, j + 1}} {
				areas.corner(c.frame.along(0, corner[0], steps), c.frame.along(1, corner[1], steps), class(from))
			}
			areas.close()
		}
	}
	return areas, nil
}

// winner reads scores as a [region.Decision] does.
func winner(scores []float64) float64 {
	if len(scores) == 1 {
		scores = []float64{0, scores[0]}
	}
	return float64(max(0, plica.Winner(scores)))
}
