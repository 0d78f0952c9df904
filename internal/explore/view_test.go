package explore

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

func viewOf(t testing.TB, model *plica.Model) *view {
	s := New(Start{})
	return must(s.view(t.Context(), viewRequest{subject: subject{Model: modelRef{ID: s.keepModel(&heldModel{Model: model})}}}))(t)
}

func randomOf(t testing.TB, hidden plica.Activation, seed uint64, schema plica.Schema, widths ...int) *plica.Model {
	return must(plica.NewModel(must(plica.NewRandom(widths, hidden, seed))(t), schema))(t)
}

// centres returns the mean of each polygon's corners: x, y and the value.
func (m *mesh) centres() (centres [][3]float64) {
	from := int32(0)
	for _, to := range m.Ends {
		var centre [3]float64
		for i, v := range m.Corners[3*from : 3*to] {
			centre[i%3] += v / float64(to-from)
		}
		centres, from = append(centres, centre), to
	}
	return centres
}

func TestPlaneAgreesWithTheModel(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		widths := slices.Concat([]int{2}, rapid.SliceOfN(rapid.IntRange(1, 5), 1, 2).Draw(r, "hidden"), []int{3})
		model := randomOf(t, plica.ReLU, rapid.Uint64().Draw(r, "seed"), plica.Schema{Classes: []string{"a", "b", "c"}, Link: plica.LinkSoftmax}, widths...)
		v, logits := viewOf(t, model), model.Logits()
		pattern, area, change := slices.Repeat([]byte("0"), v.Regions.Digits), 0.0, int32(0)
		for i, c := range v.Plane.Surface.centres() {
			for ; change < v.Regions.Ends[i]; change++ {
				pattern[v.Regions.Changes[change]/4] = '0' + byte(v.Regions.Changes[change]%4)
			}
			f, want := v.Regions.Maps[3*i:], modeltest.Predict(t, logits, c[0], c[1])[0]
			if math.Abs(c[2]-want) > 1e-12 || math.Abs(f[0]*c[0]+f[1]*c[1]+f[2]-want) > 1e-12 || string(pattern) != exploretest.PatternAt(t, model.Network(), c[0], c[1]) {
				r.Fatalf("region %d has the centre %v, the map %v and the pattern %s, where the model gives %v", i, c, f[:3], pattern, want)
			}
			area += v.Regions.Sizes[i]
		}
		if math.Abs(area-4) > 1e-12 {
			r.Fatalf("the regions cover %v of the square's 4", area)
		}
		for _, c := range v.Plane.Areas.centres() {
			if want := winner(modeltest.Predict(t, logits, c[0], c[1])); math.Round(c[2]) != want {
				r.Fatalf("the area at %v should have the class %v", c, want)
			}
		}
	})
}

func TestPanelsAddUpToTheLine(t *testing.T) {
	for _, hidden := range []plica.Activation{plica.ReLU, plica.Tanh} {
		model := randomOf(t, hidden, 2, plica.Schema{}, 1, 6, 5, 1)
		v, bias := viewOf(t, model), must(plica.Flatten(model))(t)[model.Network().Parameters()-1]
		if v.Smooth != (hidden == plica.Tanh) || v.Smooth != (v.Regions == nil) {
			t.Errorf("%v: smooth is %v, and the regions are %v", hidden, v.Smooth, v.Regions)
		}
		for i, x := range v.Line.Xs {
			sum, drawn := bias, v.Line.Curves[0].Ys[i]
			for _, unit := range v.Line.Units.Weighted {
				sum += unit[i]
			}
			// The units are traced a millionth of a region inside it.
			if want := modeltest.Predict(t, model, x)[0]; math.Abs(drawn-want) > 1e-12 || math.Abs(sum-want) > 1e-5 {
				t.Fatalf("%v: at %v the line has %v and the units add up to %v, want %v", hidden, x, drawn, sum, want)
			}
		}
	}
}

func TestASampledPlotSaysSo(t *testing.T) {
	s := serve(t)
	v := must(must(s.scene(s.example("random")))(t).view(t.Context(), 0))(t)
	if v.Regions != nil || len(v.Plane.Surface.Ends) != gridSteps*gridSteps || !strings.Contains(fmt.Sprint(v.Notes), "sampled") {
		t.Errorf("with no time for regions it has %d cells and the notes %q", len(v.Plane.Surface.Ends), v.Notes)
	}
}

func TestAPlaneIsFoundThroughRowsOfOneLevel(t *testing.T) {
	s := serve(t)
	schema := plica.Schema{Inputs: []plica.Input{{Name: "a"}, {Name: "b"}, {Name: "kind", Levels: []string{"p", "q"}}}}
	request := viewRequest{subject: subject{Model: modelRef{ID: s.keepModel(&heldModel{Model: randomOf(t, plica.ReLU, 1, schema, 4, 3, 1)})}}}
	var o opened
	s.post("upload?name=rows.csv", "a,b,kind\n0,0,p\n1,5,q\n1,1,p\n2,2,p\n3,0,q\n2,7,p\n", &o)
	request.Table, request.Slice = o.Table.ID, must(s.view(t.Context(), request))(t).Slice
	request.Slice.Through = []int{}
	if rows := must(s.view(t.Context(), request))(t).Slice.Through; !slices.Equal(rows, []int{1, 4, 6}) {
		t.Errorf("the plane goes through the rows %v", rows)
	}
}

func TestEveryDownload(t *testing.T) {
	s := serve(t)
	for file, want := range map[string]string{
		"model.json": `"layers"`, "model.onnx": "Relu", "model.safetensors": "dtype", "model.c": `#include "model.h"`, "model.h": "void model(", "model.go": "package ",
		"regions.svg": "<svg", "regions.png": "\x89PNG", "network.pdf": "%PDF", "table.csv": "x,y\n", "report.html": "importmap",
		"range.cert": "\x1f\x8b",
	} {
		var d download
		if message := s.post("export", exportRequest{subject: s.example("ten"), File: file}, &d); !strings.Contains(string(d.Data), want) {
			t.Errorf("%s lacks %q: %s", file, want, message)
		}
	}
}
