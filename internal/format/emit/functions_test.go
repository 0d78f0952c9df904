package emit

import (
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// The other tests compile each function, where there is a compiler. This one names any that is missing.
func TestTemplatesHaveEveryActivation(t *testing.T) {
	for _, kind := range op.Kinds() {
		if kind == op.Identity {
			continue
		}
		model := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1}}, []float64{0}, kind.String()))
		options := Options{Name: "net", Header: "net.h", Package: "net", Jacobian: true}
		name := newProgram(model, options).Layers[0].Activations[0].Kind
		inC, _, err := C(model, options)
		if err != nil || !strings.Contains(string(inC), "static float net_"+name+"(") {
			t.Errorf("c_functions.tmpl lacks %v (%v)", kind, err)
		}
		if !strings.Contains(string(inC), "static float net_"+name+"_tangent(") {
			t.Errorf("c_jacobian.tmpl lacks %v", kind)
		}
		inGo, err := Go(model, options)
		if err != nil || !strings.Contains(string(inGo), "func net"+GoName(name)+"(") {
			t.Errorf("go_functions.tmpl lacks %v (%v)", kind, err)
		}
		if !strings.Contains(string(inGo), "func net"+GoName(name)+"Tangent(") {
			t.Errorf("go_jacobian.tmpl lacks %v", kind)
		}
	}
}
