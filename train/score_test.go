package train

import (
	"math"
	"slices"
	"testing"

	"github.com/plica-nn/plica"
)

func affine(t *testing.T, schema plica.Schema, a ...[]float64) *plica.Model {
	net, err := plica.NewAffine(a, make([]float64, len(a)))
	if err != nil {
		t.Fatal(err)
	}
	schema.Inputs = []plica.Input{{Name: "x"}}
	m, err := plica.NewModel(net, schema)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestScoreOfARegression(t *testing.T) {
	s := score(t, affine(t, plica.Schema{}, []float64{1}), csv(t, "x,y0\n0,0\n1,4\n6,2\n9,\n"))
	out := s.Outputs[0]
	atMost(t, "the error of the figures", math.Abs(out.RMSE-math.Sqrt(25.0/3))+math.Abs(out.MAE-7.0/3)+math.Abs(out.R2-(1-25.0/8))+math.Abs(out.MaxError-4), 1e-14)
	if s.Rows != 3 || len(s.Warnings) != 1 {
		t.Errorf("%d rows, and the warnings %q", s.Rows, s.Warnings)
	}
}

func TestScoreOfAClassifier(t *testing.T) {
	// The last row is wrong by more than a float64 probability can hold.
	data, want := csv(t, "x,class\n0,0\n1,1\n-1,1\n1000,0\n"), (math.Ln2+math.Log1p(math.Exp(-1))+math.Log1p(math.E)+1000)/4
	for _, schema := range []plica.Schema{{}, {Link: plica.LinkLogSoftmax}, {Link: plica.LinkSoftmax, Classes: []string{"0", "1"}}} {
		s, err := Evaluate(t.Context(), affine(t, schema, []float64{-7}, []float64{-6}), data, "class")
		if err != nil {
			t.Fatal(err)
		}
		if s.Accuracy != 0.5 || !(math.Abs(s.LogLoss-want) < 1e-12) || !slices.Equal(slices.Concat(s.Confusion...), []int{1, 1, 1, 1}) {
			t.Errorf("%v: got %+v", schema.Link, s)
		}
	}
}
