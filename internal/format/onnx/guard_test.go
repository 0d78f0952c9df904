package onnx

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/plica-nn/plica"
)

func refusing(t *testing.T) *plica.Model {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/models/v2-refused.json")
	model := new(plica.Model)
	if err == nil {
		err = model.UnmarshalJSON(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// runGuard is a plain runtime for the guard's operators, on one row whose answer is 7.
func runGuard(t *testing.T, g *graphProto, row []float64) float64 {
	values := map[string][]float64{"input": row, unguarded: {7}}
	for name, constant := range g.initializers {
		for raw := constant.raw; len(raw) > 0; raw = raw[4:] {
			bits := uint32(raw[0]) | uint32(raw[1])<<8 | uint32(raw[2])<<16 | uint32(raw[3])<<24
			values[name] = append(values[name], valueIf(constant.dtype == typeInt32, float64(bits), float64(math.Float32frombits(bits))))
		}
	}
	for _, n := range g.nodes {
		x, y := values[n.inputs[0]], values[n.inputs[len(n.inputs)-1]]
		var z []float64
		switch n.op {
		case "Gather":
			z = []float64{x[int(y[0])]}
		case "Equal":
			z = mapped(y, func(level float64) float64 { return valueIf(x[0] == level, 1, 0) })
		case "Cast":
			z = x
		case "Gemm":
			z = []float64{y[0]}
			for i, weight := range values[n.inputs[1]] {
				z[0] += weight * x[i]
			}
		case "Add":
			z = []float64{x[0] + y[0]}
		case "Greater":
			z = []float64{valueIf(x[0] > y[0], 1, 0)}
		case "Where":
			z = []float64{valueIf(x[0] == 1, values[n.inputs[1]][0], y[0])}
		default:
			t.Fatalf("the guard has %v", n)
		}
		values[n.outputs[0]] = z
	}
	return values["output"][0]
}

func TestTheGuardRefusesWhatTheModelDoes(t *testing.T) {
	model := refusing(t)
	var d decoder
	g := d.graph(guard(model.Schema().Inputs))
	levels := []float64{0, 1, 2, 3, 0.5, math.NaN()}
	for _, fluid := range levels {
		for _, pipe := range levels {
			row := []float64{1, fluid, pipe}
			_, err := model.Predict(row)
			if got := runGuard(t, g, row); math.IsNaN(got) != (err != nil) || err == nil && got != 7 {
				t.Errorf("%v: the guard gives %v, and the model's error is %v", row, got, err)
			}
		}
	}
}

func TestOnlyTheRecordedGuardIsReadAsOne(t *testing.T) {
	model := refusing(t)
	data := mustWrite(t, model, false)
	if !bytes.Contains(data, guard(model.Schema().Inputs)) {
		t.Fatal("the file has no guard")
	}
	again, err := Read(data, nil)
	if err != nil || again.Hash() != model.Hash() {
		t.Errorf("the model comes back as another, or with the error %v", err)
	}
	if _, err := Read(bytes.Replace(data, []byte(`"refused":["water"]`), []byte(`"refused":["gas"  ]`), 1), nil); err == nil {
		t.Error("a guard that refuses other levels than the metadata was dropped")
	}
}
