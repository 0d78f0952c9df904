package region_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/region"
)

func TestPiecesTileTheLine(t *testing.T) {
	for seed := range rounds(40) {
		r := rand.New(rand.NewPCG(uint64(seed), 13))
		model, box := families[seed%2].network(r, mixed, 1, 5, 4, 2).Model(), randomBox(r, 1)
		d := must(region.Over(model, box))
		pieces, regions := must(d.Pieces(t.Context(), nil)), 0
		if pieces[0].From != box[0].Min || pieces[len(pieces)-1].To != box[0].Max {
			t.Fatalf("seed %d: the pieces %v do not span %v", seed, pieces, box)
		}
		for i, piece := range pieces {
			regions += piece.Regions
			same := func(f, g region.Affine) bool { return f.Offset == g.Offset && f.Slopes[0] == g.Slopes[0] }
			if i > 0 && (piece.From != pieces[i-1].To || slices.EqualFunc(piece.Map, pieces[i-1].Map, same)) {
				t.Fatalf("seed %d: there is no joint between %v and %v", seed, pieces[i-1], piece)
			}
			from, to := max(piece.From, min(piece.To, 0)-100), min(piece.To, max(piece.From, 0)+100)
			for range 3 {
				x := []float64{from + r.Float64()*(to-from)}
				for out, want := range must(model.Predict(x)) {
					if got := piece.Map[out].At(x); !near(got, want, 1e-9) {
						t.Fatalf("seed %d: output %d is %v at %v, want %v", seed, out, got, x, want)
					}
				}
			}
		}
		if want := must(d.Count(t.Context(), nil)).Regions; int64(regions) != want {
			t.Errorf("seed %d: the pieces hold %d regions, want %d", seed, regions, want)
		}
	}
}

// Past some size, only doubtful neighbours are compared exactly. Here units with no effect leave
// equal maps, a unit of little effect nearly equal ones, and nearly equal units a sliver.
func TestLargeModelsKeepTheirPieces(t *testing.T) {
	const units = 900
	r := rand.New(rand.NewPCG(1, 19))
	a, b, weights, want := make([][]float64, units), make([]float64, units), make([]float64, units), 1
	for i := range a {
		a[i], b[i], weights[i] = []float64{r.NormFloat64()}, r.NormFloat64(), r.NormFloat64()
		switch i % 20 {
		case 1:
			weights[i] = 0
		case 2:
			weights[i] = 0x1p-200
		case 4:
			a[i], b[i] = a[i-1], math.Nextafter(b[i-1], 9)
		}
		if weights[i] != 0 {
			want++
		}
	}
	net := must(plica.NewNetwork(must(plica.NewLayer(a, b, plica.ReLU)), must(plica.NewLayer([][]float64{weights}, []float64{0}))))
	d := must(region.Over(net.Model(), nil))
	fast, precise := must(d.Pieces(t.Context(), nil)), must(d.Pieces(t.Context(), &region.Options{Precise: true}))
	if len(fast) != want || !cmp.Equal(fast, precise, cmpopts.EquateApprox(1e-9, 1e-9)) {
		t.Errorf("there are %d pieces, which differ from the %d precise ones, or from %d", len(fast), len(precise), want)
	}
	if cmp.Equal(fast, precise) || slices.ContainsFunc(fast, func(p region.Piece) bool { return p.From > p.To }) {
		t.Error("no piece was left to floats, or one runs backwards")
	}
}

func classAt(model *plica.Model, x, y float64) int {
	scores := must(model.Predict([]float64{x, y}))
	if len(scores) == 1 {
		scores = []float64{0, scores[0]}
	}
	return slices.Index(scores, slices.Max(scores))
}

// Walking along a line, the class must change just where a segment of the boundary says so.
func TestDecisionAgreesWithEvaluation(t *testing.T) {
	for seed := range rounds(24) {
		r := rand.New(rand.NewPCG(uint64(seed), 14))
		model := families[seed%2].network(r, [][]plica.Activation{reluOnly, parse("relu", "heaviside")}[seed/2%2], 2, 4, 3, 1+seed%3).Model()
		decision, total := must(must(region.Over(model, cube(2, -2, 2))).Decision(t.Context(), nil)), 0.0
		for _, area := range decision.Areas {
			total += signedArea(area.Vertices)
		}
		if !near(total, 16, 1e-12) {
			t.Fatalf("seed %d: the areas add up to %v", seed, total)
		}
		// Whole multiples of 2⁻³⁰ keep an integer network's ties exact in floats.
		coordinate := func() float64 { return math.Ldexp(float64(r.Int64N(1<<32)), -30) - 2 }
		for range 30 {
			x, y := coordinate(), coordinate()
			want := classAt(model, x, y)
			if i := slices.IndexFunc(decision.Areas, func(a region.Area) bool { return holds(a.Vertices, x, y) }); i < 0 || decision.Areas[i].Class != want {
				t.Fatalf("seed %d: (%v, %v) is in area %d, which lacks its class %d", seed, x, y, i, want)
			}
			if got := classAfterWalk(decision.Boundary, classAt(model, x, -2+0x1p-30), x, y); got != want {
				t.Fatalf("seed %d: the boundary leads to class %d at (%v, %v), want %d", seed, got, x, y, want)
			}
		}
	}
}

func holds(polygon [][]float64, x, y float64) bool {
	for i, a := range polygon {
		if signedArea([][]float64{a, polygon[(i+1)%len(polygon)], {x, y}}) < 0 {
			return false
		}
	}
	return true
}

// classAfterWalk goes up from the bottom of the box to (x, y). It returns −1 if the segments disagree.
func classAfterWalk(boundary []region.Segment, class int, x, y float64) int {
	var crossings [][]float64 // each a height, and the classes below and above
	for _, s := range boundary {
		if share := (x - s.From[0]) / (s.To[0] - s.From[0]); 0 <= share && share < 1 {
			below, above := s.Right, s.Left
			if s.To[0] < s.From[0] {
				below, above = above, below
			}
			crossings = append(crossings, []float64{s.From[1] + share*(s.To[1]-s.From[1]), float64(below), float64(above)})
		}
	}
	slices.SortFunc(crossings, slices.Compare)
	for _, crossing := range crossings {
		if crossing[0] < y {
			if class != int(crossing[1]) {
				return -1
			}
			class = int(crossing[2])
		}
	}
	return class
}

func TestLocateFindsTheNearestWall(t *testing.T) {
	for seed := range rounds(6) {
		r, d := rand.New(rand.NewPCG(uint64(seed), 15)), 1+seed%3
		model := families[0].network(r, mixed, d, 4, 3, 1).Model()
		for _, cell := range list(t, must(region.Over(model, everywhere(d))), nil) {
			distance := math.Inf(1)
			for _, wall := range cell.Walls {
				steepness := 0.0
				for _, slope := range wall.Slopes {
					steepness = math.Hypot(steepness, slope)
				}
				distance = min(distance, wall.At(cell.Inside)/steepness)
			}
			place := must(region.Locate(model, cell.Inside))
			if !near(place.Distance, distance, 1e-8) {
				t.Fatalf("seed %d: the nearest wall of %s is %v away, want %v", seed, cell.Pattern, place.Distance, distance)
			}
			for k, axis := range place.Axes {
				for _, end := range []float64{axis.Min, axis.Max} {
					for _, share := range []float64{0.999, 1.001} {
						if moved := slices.Clone(cell.Inside); !math.IsInf(end, 0) {
							moved[k] += share * (end - moved[k])
							if stays := must(region.Locate(model, moved)).Pattern == cell.Pattern; stays != (share < 1) {
								t.Fatalf("seed %d: %s does not end at %v along axis %d", seed, cell.Pattern, end, k)
							}
						}
					}
				}
			}
		}
	}
}

func TestLocateOnWalls(t *testing.T) {
	place := must(region.Locate(shallow([]float64{1, -1, 0}, []float64{0, -1, 0}, []float64{0, 1, 0}, []float64{0, 0, 0}), []float64{0, 0}))
	if place.Pattern != "1010" || place.Distance != 0 {
		t.Errorf("the origin has the pattern %s and is %v from a wall, want 1010 and 0", place.Pattern, place.Distance)
	}
}
