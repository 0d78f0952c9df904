package onnx

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// With the row (1, 2), z is (7, 10) and v is −3.
const policy = `in x N,2; float W 2,2 1 2 3 4; z = MatMul x W; float V 2,1 1 -2; v = MatMul x V
	p = Softmax z; action = ArgMax z axis=1; drawn = Multinomial z
	s = Sigmoid v; above = Greater s 0.5; label = Cast above to=7
	float spread 2 5 6; nothing = Mul z 0; std = Add nothing spread; int version 1 3; string names 2 a b;`

func TestOriginRecordsEachOutputThatIsLost(t *testing.T) {
	for outputs, want := range map[string]string{
		"z":            "",
		"p":            "",
		"z std v":      "",
		"above s":      "",
		"v version":    "",
		"action":       `the output "action" is the label of the greatest score, which is none of the model's numbers; if you mean "z"`,
		"action p":     `if you mean "p", say so with LoadOptions.Outputs`,
		"p action":     `"action" is the label`,
		"z p":          `"z" is the logits of another output`,
		"label s":      `"label" is a threshold of another output`,
		"p names":      `"names" is a list of labels`,
		"action names": `"names" is a list of labels`,
	} {
		got := mustRead(t, sketch(18, policy+"out "+outputs)).Origin().OtherOutputs
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", outputs, got, want)
		}
	}
}

func TestScoresAreNotCalledProbabilities(t *testing.T) {
	schema := mustRead(t, sketch(18, policy+"out action")).Schema()
	if schema.Outputs[1].Name != "score_1" || !slices.Equal(schema.Classes, []string{"0", "1"}) {
		t.Errorf("got %+v", schema)
	}
}

func TestChosenAndConstantOutputs(t *testing.T) {
	low := 1 / (1 + math.Exp(3))
	for _, c := range []struct {
		outputs, chosen string
		want            []float64
	}{
		{"z std v", "", []float64{7, 10, 5, 6, -3}},
		{"version spread v", "", []float64{3, 5, 6, -3}},
		{"p v", "v", []float64{-3}},
		{"p v", "p", []float64{low, 1 - low}},
		{"drawn v", "v z", []float64{-3, 7, 10}},
		{"z p", "z", []float64{7, 10}},
	} {
		model, err := Read(sketch(18, policy+"out "+c.outputs), nil, strings.Fields(c.chosen)...)
		if err != nil {
			t.Fatalf("%q of %s: %v", c.chosen, c.outputs, err)
		}
		got := modeltest.Predict(t, model, 1, 2)
		if !modeltest.Close(got, c.want, 1e-15) || model.Origin().OtherOutputs != "" {
			t.Errorf("%q of %s: got %v with %+v, want %v", c.chosen, c.outputs, got, model.Origin(), c.want)
		}
	}
}

func TestListsOutputsWhenAChoiceIsNeeded(t *testing.T) {
	for _, c := range []struct{ outputs, chosen, want string }{
		{"p v", "", `choose from "p", "v" with LoadOptions.Outputs`},
		{"action v", "", `choose from "action", "v" with`},
		{"drawn v", "", `its outputs "drawn", "v" make no one model; choose from "v" with`},
		{"p v", "value", `LoadOptions.Outputs has "value", but the outputs are "p", "v"`},
		{"std spread", "", "does not depend on the input"},
		{"v size; size = Shape x", "", "holds the size of the batch"},
	} {
		_, err := Read(sketch(18, policy+"out "+c.outputs), nil, strings.Fields(c.chosen)...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %s", c.outputs, err, c.want)
		}
	}
}

// withNode adds a node whose attributes are tensors, each given as in a sketch.
func withNode(graph, node string, tensors ...string) message {
	n := sketchNode(strings.Fields(node))
	for _, text := range tensors {
		words := strings.Fields(text)
		n = n.bytes(5, message(nil).text(1, words[1]).bytes(5, sketchTensor(words)))
	}
	return message(nil).bytes(7, sketchGraph(graph).bytes(1, n)).bytes(8, message(nil).integer(2, 18))
}

func TestLabelEncoderInEachSpelling(t *testing.T) {
	const graph, node = "text c N,1; y = Cast code to=1; out y", "code = ml.LabelEncoder c "
	const lists = "keys_strings='a,'b values_floats=1.0,2.0"
	for name, file := range map[string]message{
		"lists":          withNode(graph, node+lists+" default_float=-3.0"),
		"default tensor": withNode(graph, node+lists, "float default_tensor 1 -3"),
		"tensors":        withNode(graph, node, "string keys_tensor 2 a b", "int values_tensor 2 1 2", "int default_tensor 1 -3"),
	} {
		model := mustRead(t, file)
		for level, want := range map[float64]float64{0: 1, 1: 2, plica.MissingLevel: -3} {
			if got := modeltest.Predict(t, model, level)[0]; got != want {
				t.Errorf("%s: level %v gives %v, want %v", name, level, got, want)
			}
		}
	}
}

func TestNoAttributeIsPassedOver(t *testing.T) {
	_, err := Read(sketch(18, "in x N,2; y = Relu x alpha=0.5; out y"), nil)
	if err == nil || !strings.Contains(err.Error(), `what its attribute "alpha" does`) {
		t.Errorf("got %v", err)
	}
	model := mustRead(t, sketch(18, "in x N,1; y = LeakyRelu x alpha=2; out y"))
	if got := modeltest.Predict(t, model, -1)[0]; got != -2 {
		t.Errorf("with a whole number for alpha: got %v, want -2", got)
	}
	for name := range knownAttributes {
		if _, ok := operators[name]; !ok && name != "If" && name != "Split" {
			t.Errorf("there is no operator %s", name)
		}
	}
}

func TestOriginRecordsWholeInputs(t *testing.T) {
	graph := sketchGraph("y = Cast x to=1; out y").bytes(11, sketchPort("x", typeInt64, "N,2"))
	model := mustRead(t, message(nil).bytes(7, graph).bytes(8, message(nil).integer(2, 18)))
	if got := model.Origin().OtherInputs; got != `the input "x" takes only whole numbers` {
		t.Errorf("got %q", got)
	}
}
