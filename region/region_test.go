package region_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/num/lp"
	"github.com/plica-nn/plica/region"
)

func list(t *testing.T, d *region.Domain, options *region.Options) (all []region.Region) {
	t.Helper()
	for r, err := range d.Regions(t.Context(), options) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func randomBox(r *rand.Rand, d int) plica.Box {
	inf := math.Inf(1)
	sides := []plica.Side{{Min: -1, Max: 1}, {Min: 0, Max: 2}, {Min: -0.3, Max: 1.7}, {Min: 0, Max: inf}, {Min: -inf, Max: 1}, {Min: -inf, Max: inf}}
	switch r.IntN(4) {
	case 0:
		return cube(d, -1, 1)
	case 1:
		return everywhere(d)
	case 2:
		sides = sides[:3]
	}
	box := make(plica.Box, d)
	for i := range box {
		box[i] = sides[r.IntN(len(sides))]
	}
	return box
}

func TestAgreesWithBruteForce(t *testing.T) {
	for _, f := range append(families, extreme) {
		for d := 1; d <= 6; d++ {
			t.Run(fmt.Sprint(f.name, "/", d), func(t *testing.T) {
				trials, widths := []int{12, 8, 3, 2, 2, 1}[d-1], []int{d, 3, 2, 2}
				if d <= 2 {
					widths = []int{d, 4, 3, 2, 2}
				}
				if f.name == extreme.name {
					trials, widths = (trials+1)/2, []int{d, 2, 2, 1}
				}
				for seed := range rounds(trials * *depth) {
					r := rand.New(rand.NewPCG(uint64(seed), uint64(d)))
					compareWithBruteForce(t, f.network(r, [][]plica.Activation{reluOnly, mixed}[(seed+d)%2], widths...), randomBox(r, d))
				}
			})
		}
	}
}

// A first layer as wide as the input makes pointed cones, which have shortcuts of their own.
func TestConesAgreeWithBruteForce(t *testing.T) {
	inf := math.Inf(1)
	for seed := range rounds(8 * *depth) {
		r := rand.New(rand.NewPCG(uint64(seed), 16))
		f, side := families[[]int{2, 0, 2, 3, 2}[seed%5]], [][2]float64{{-inf, inf}, {-1, 2}, {0, inf}, {0, 1}}[seed%4]
		widths := [][]int{{5, 5, 1, 1, 1}, {2, 5, 4, 2, 1}, {3, 4, 3, 1}}[seed%3]
		activations := [][]plica.Activation{reluOnly, parse("relu", "leaky_relu:0.1", "identity"), parse("relu", "relu", "clip:0:1", "heaviside")}[r.IntN(3)]
		compareWithBruteForce(t, f.network(r, activations, widths...), cube(widths[0], side[0], side[1]))
	}
}

func compareWithBruteForce(t *testing.T, net *plica.Network, box plica.Box) {
	t.Helper()
	want, d := bruteForce(net, box), must(region.Over(net.Model(), box))
	got, count := list(t, d, &region.Options{Precise: true}), must(d.Count(t.Context(), nil))
	if len(got) != len(want) || count.Regions != int64(len(want)) || !count.Complete {
		t.Fatalf("on %v: listed %d and counted %+v, want %d", box, len(got), count, len(want))
	}
	if most := d.MaxRegions(); most.Cmp(big.NewInt(count.Regions)) < 0 {
		t.Errorf("%d regions, above the bound %v", count.Regions, most)
	}
	for i, r := range got {
		truth, ok := want[r.Pattern]
		if !ok {
			t.Fatalf("on %v: the pattern %s is repeated, or has no region", box, r.Pattern)
		}
		delete(want, r.Pattern)
		for out, f := range truth.outputs {
			for c, v := range append([]float64{r.Map[out].Offset}, r.Map[out].Slopes...) {
				if exact, _ := f[c].Float64(); v != exact {
					t.Fatalf("%s: coefficient %d of output %d is %v, want %v", r.Pattern, c, out, v, exact)
				}
			}
		}
		if i%5 == 0 && len(r.Walls) != truth.walls() {
			t.Fatalf("on %v: %s has %d walls, want %d", box, r.Pattern, len(r.Walls), truth.walls())
		}
	}
}

// Small integers leave no region too thin for float64.
func TestInnerPointsAreInside(t *testing.T) {
	for seed := range rounds(36) {
		r, d := rand.New(rand.NewPCG(uint64(seed), 1)), 1+seed%6
		net, box := families[1].network(r, mixed, d, 3, 2, 1), randomBox(r, d)
		want := bruteForce(net, box)
		for _, got := range list(t, must(region.Over(net.Model(), box)), nil) {
			var point []*big.Rat
			for _, x := range got.Inside {
				point = append(point, rat(x))
			}
			for _, c := range want[got.Pattern].cell.Constraints {
				if lp.Apply(c.Form, point).Sign() <= 0 {
					t.Fatalf("seed %d: %v is not inside %s", seed, got.Inside, got.Pattern)
				}
			}
		}
	}
}

func TestSizesAddUpToTheBox(t *testing.T) {
	for _, f := range families {
		for seed := range rounds(12) {
			r, d := rand.New(rand.NewPCG(uint64(seed), 2)), 1+seed%3
			width := []int{40, 8, 5}[d-1] // 40 is more than a batch
			if f.name != "generic" {
				width = min(width, 6)
			}
			box, total := cube(d, -1, 2), 0.0
			for _, got := range list(t, must(region.Over(f.network(r, mixed, d, width, width, 3, 1).Model(), box)), nil) {
				if total += got.Size; !(got.Size > 0) || len(got.Vertices) <= d {
					t.Fatalf("%s, seed %d: %s has size %v and %d vertices", f.name, seed, got.Pattern, got.Size, len(got.Vertices))
				}
			}
			if want := math.Pow(3, float64(d)); !near(total, want, 1e-11) {
				t.Errorf("%s, seed %d: the sizes add up to %v, want %v", f.name, seed, total, want)
			}
		}
	}
}

// scaledModel has numbers in awkward units, and a category as its second input.
func scaledModel(r *rand.Rand, numbers int, hidden ...int) (*plica.Model, plica.Box) {
	schema := plica.Schema{Outputs: []plica.Output{{Offset: 450, Scale: 17}, {Offset: -3, Scale: -0.1}}}
	var box plica.Box
	for i := range numbers {
		in := plica.Input{Name: fmt.Sprint("in", i), Offset: 100 * r.NormFloat64(), Scale: math.Exp(2 * r.NormFloat64()), HasFill: true}
		in.Fill = in.Offset
		schema.Inputs, box = append(schema.Inputs, in), append(box, plica.Side{Min: in.Offset - 1/in.Scale, Max: in.Offset + 2/in.Scale})
	}
	schema.Inputs = slices.Insert(schema.Inputs, 1, plica.Input{Name: "fluid", Levels: []string{"oil", "water"}})
	box = slices.Insert(box, 1, plica.Side{Levels: []int{r.IntN(3) - 1}})
	return must(plica.NewModel(families[0].network(r, mixed, slices.Concat([]int{numbers + 2}, hidden, []int{2})...), schema)), box
}

func checkAgainstEvaluation(t *testing.T, model *plica.Model, d *region.Domain) {
	t.Helper()
	for _, r := range list(t, d, nil) {
		points := [][]float64{r.Inside}
		for _, v := range r.Vertices {
			halfway := slices.Clone(v)
			for k := range halfway {
				halfway[k] = (v[k] + r.Inside[k]) / 2
			}
			points = append(points, halfway)
		}
		for _, point := range points {
			for out, want := range must(model.Predict(d.Row(point))) {
				if got := r.Map[out].At(point); !near(got, want, 1e-8) {
					t.Fatalf("%s at %v: output %d is %v, want %v", r.Pattern, point, out, got, want)
				}
			}
		}
		for _, wall := range r.Walls {
			if !(wall.At(r.Inside) > 0) || r.Vertices != nil && len(wall.Corners) < len(r.Inside) {
				t.Fatalf("%s has the wall %+v", r.Pattern, wall)
			}
			for _, corner := range wall.Corners {
				if v := wall.At(r.Vertices[corner]); !near(v, 0, 1e-8) {
					t.Fatalf("%s: a wall is %v at its corner", r.Pattern, v)
				}
			}
		}
		if place := must(region.Locate(model, d.Row(r.Inside))); place.Pattern != r.Pattern {
			t.Fatalf("the inner point of %s is located in %s", r.Pattern, place.Pattern)
		}
	}
}

func TestMapsAgreeWithEvaluation(t *testing.T) {
	for seed := range rounds(28) {
		r, numbers := rand.New(rand.NewPCG(uint64(seed), 3)), 1+seed%7
		model, box := scaledModel(r, numbers, 5, 4)
		if seed%3 == 0 {
			box[0].Max = box[0].Min
		}
		checkAgainstEvaluation(t, model, must(region.Over(model, box)))
	}
}

func TestLinesAndPlanesAgreeWithEvaluation(t *testing.T) {
	for seed := range rounds(8) {
		r := rand.New(rand.NewPCG(uint64(seed), 4))
		model, box := scaledModel(r, 9, 8, 6)
		rows := make([][]float64, 2+seed%2)
		for k := range rows {
			for _, side := range box {
				rows[k] = append(rows[k], side.Min+r.Float64()*(side.Max-side.Min))
			}
		}
		rows[0][0] = math.NaN()
		d := must(region.Through(model, rows))
		checkAgainstEvaluation(t, model, d)
		if end := d.Row([]float64{1, 0}[:len(rows)-1]); !cmp.Equal(end, rows[1], cmpopts.EquateApprox(1e-12, 0)) {
			t.Errorf("s = 1 is at %v, want %v", end, rows[1])
		}
		if point := []float64{0.3, -2}[:len(rows)-1]; !cmp.Equal(d.Project(d.Row(point)), point, cmpopts.EquateApprox(1e-9, 0)) {
			t.Errorf("%v projects to %v", point, d.Project(d.Row(point)))
		}
	}
}

func TestFloatsAgreeWithExactValues(t *testing.T) {
	for _, f := range families {
		for seed := range rounds(6) {
			r, d := rand.New(rand.NewPCG(uint64(seed), 5)), 1+seed%3
			domain := must(region.Over(f.network(r, mixed, d, 4, 3, 2).Model(), randomBox(r, d)))
			fast, precise := list(t, domain, nil), list(t, domain, &region.Options{Precise: true})
			if !cmp.Equal(fast, precise, cmpopts.EquateApprox(1e-9, 1e-9)) {
				t.Fatalf("%s, seed %d:\n%s", f.name, seed, cmp.Diff(fast, precise, cmpopts.EquateApprox(1e-9, 1e-9)))
			}
		}
	}
}

func TestPolygonsRunAnticlockwise(t *testing.T) {
	for seed := range rounds(20) {
		r := rand.New(rand.NewPCG(uint64(seed), 6))
		for _, got := range list(t, must(region.Over(families[seed%2].network(r, mixed, 2, 6, 4, 1).Model(), randomBox(r, 2))), nil) {
			for i := 2; i < len(got.Vertices); i++ {
				if area := signedArea(got.Vertices[i-2 : i+1]); !(area > 0) {
					t.Fatalf("seed %d: %s turns the wrong way in %v", seed, got.Pattern, got.Vertices)
				}
			}
		}
	}
}

func signedArea(polygon [][]float64) (area float64) {
	for i := 2; i < len(polygon); i++ {
		o, a, b := polygon[0], polygon[i-1], polygon[i]
		area += ((a[0]-o[0])*(b[1]-o[1]) - (a[1]-o[1])*(b[0]-o[0])) / 2
	}
	return area
}

// shallow returns a network of one ReLU layer, each of whose rows is a unit's weights and then its bias.
func shallow(rows ...[]float64) *plica.Model {
	var a [][]float64
	var b []float64
	for _, row := range rows {
		a, b = append(a, row[:len(row)-1]), append(b, row[len(row)-1])
	}
	sum := must(plica.NewLayer([][]float64{slices.Repeat([]float64{1}, len(b))}, []float64{0}))
	return must(plica.NewNetwork(must(plica.NewLayer(a, b, plica.ReLU)), sum)).Model()
}

func TestArrangementsOverAllOfSpace(t *testing.T) {
	for name, c := range map[string]struct {
		rows [][]float64
		want int64
	}{
		"generic":         {[][]float64{{1, 0, 0}, {0, 1, 0}, {1, 1, -1}}, 7},
		"concurrent":      {[][]float64{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}}, 6},
		"parallel":        {[][]float64{{1, 0, 0}, {1, 0, 1}, {1, 0, 2}}, 4},
		"coincident":      {[][]float64{{1, 0, 0}, {2, 0, 0}, {-1, 0, 0}}, 2},
		"parallel planes": {[][]float64{{1, 0, 0, 0}, {1, 0, 0, 1}, {1, 0, 0, 2}, {1, 0, 0, 3}}, 5},
		"meeting far off": {[][]float64{{1, 0, 0}, {1, 1e-300, 1e300}}, 4},
	} {
		if got := must(must(region.Over(shallow(c.rows...), nil)).Count(t.Context(), nil)); got.Regions != c.want {
			t.Errorf("%s: %d regions, want %d", name, got.Regions, c.want)
		}
	}
}

func TestGenericLayersReachZaslavsky(t *testing.T) {
	for _, shape := range [][2]int{{1, 70}, {2, 70}, {3, 34}, {4, 14}, {5, 8}, {7, 9}, {40, 6}} {
		d := must(region.Over(must(plica.NewRandom([]int{shape[0], shape[1], 1}, plica.ReLU, 1)).Model(), nil))
		got, want := must(d.Count(t.Context(), nil)), must(region.MaxRegions(shape[0], shape[1]))
		if got.Regions != want.Int64() || d.MaxRegions().Cmp(want) != 0 {
			t.Errorf("%v: %d regions and a bound of %v, want %v", shape, got.Regions, d.MaxRegions(), want)
		}
	}
}

// Inputs that no unit reads change no pattern, but move the search from vertices to linear programs.
func TestBothShapesAgree(t *testing.T) {
	for seed := range rounds(8) {
		r, d := rand.New(rand.NewPCG(uint64(seed), 7)), 1+seed%4
		net := families[0].network(r, mixed, d, []int{50, 12, 8, 7}[d-1], 7, 1)
		pick := make([][]float64, d)
		for i := range pick {
			pick[i] = make([]float64, 6)
			pick[i][i] = 1
		}
		wide := must(plica.Chain(must(plica.NewAffine(pick, make([]float64, d))), net))
		few, many := list(t, must(region.Over(net.Model(), cube(d, -1, 1))), nil), list(t, must(region.Over(wide.Model(), cube(6, -1, 1))), nil)
		if !slices.EqualFunc(few, many, func(a, b region.Region) bool { return a.Pattern == b.Pattern && len(a.Walls) == len(b.Walls) }) {
			t.Errorf("seed %d: %d regions by vertices differ from the %d by linear programs", seed, len(few), len(many))
		}
	}
}

func TestSliversHaveExactSizes(t *testing.T) {
	var sizes []float64
	for _, r := range list(t, must(region.Over(shallow([]float64{1, 0, -0.5}, []float64{1, 0x1p-80, -0.5}), cube(2, -1, 1))), nil) {
		sizes = append(sizes, r.Size)
	}
	if slices.Sort(sizes); !slices.Equal(sizes, []float64{0x1p-81, 0x1p-81, 1, 3}) {
		t.Errorf("the sizes are %v", sizes)
	}
}
