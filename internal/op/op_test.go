package op_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/op"
)

var referencePoints = []float64{-12, -1.5, -0x1p-30, 0, 0.75, 4}

// referenceValues were computed from the definitions with mpmath, at 50 digits.
var referenceValues = map[string][]float64{
	"identity":       {-12, -1.5, -9.313225746154785e-10, 0, 0.75, 4},
	"relu":           {0, 0, 0, 0, 0.75, 4},
	"leaky_relu:0.1": {-1.2000000000000002, -0.15000000000000002, -9.313225746154786e-11, 0, 0.75, 4},
	"prelu:0.25":     {-3, -0.375, -2.3283064365386963e-10, 0, 0.75, 4},
	"clip:0:2":       {0, 0, 0, 0, 0.75, 2},
	"heaviside":      {0, 0, 0, 1, 1, 1},
	"sigmoid":        {6.144174602214718e-06, 0.18242552380635635, 0.49999999976716936, 0.5, 0.679178699175393, 0.9820137900379085},
	"tanh":           {-0.9999999999244973, -0.9051482536448664, -9.313225746154785e-10, 0, 0.6351489523872873, 0.999329299739067},
	"softplus":       {6.144193477732806e-06, 0.2014132779827524, 0.693147180094284, 0.6931471805599453, 1.1368710061148999, 4.0181499279178094},
	"gelu":           {-2.1317785344932147e-32, -0.1002108019032871, -4.65661286961712e-10, 0, 0.5800294857173488, 3.9998733150326675},
	"gelu_tanh":      {-1.635985449353491e-61, -0.10042842301976708, -4.65661286961712e-10, 0, 0.5799605551656203, 3.9999297540518075},
	"silu":           {-7.373009522657661e-05, -0.2736382857095345, -4.656612870908988e-10, 0, 0.5093840243815447, 3.928055160151634},
	"swish:1.4":      {-6.06783731118054e-07, -0.16364523179341942, -4.6566128700416263e-10, 0, 0.5555811743866155, 3.985263040402256},
	"elu:0.5":        {-0.49999692789382333, -0.3884349199257851, -4.656612870908988e-10, 0, 0.75, 4},
	"selu":           {-1.7580885387116882, -1.3658143533672527, -1.6373576037853006e-09, 0, 0.7880257405166103, 4.202803949421922},
	"hardswish":      {0, -0.375, -4.6566128716317895e-10, 0, 0.46875, 4},
	"sin":            {0.5365729180004349, -0.9974949866040544, -9.313225746154785e-10, 0, 0.6816387600233341, -0.7568024953079282},
	"cos":            {0.8438539587324921, 0.0707372016677029, 1, 1, 0.7316888688738209, -0.6536436208636119},
	"exp":            {6.14421235332821e-06, 0.22313016014842982, 0.9999999990686774, 1, 2.117000016612675, 54.598150033144236},
	"mish":           {-7.373032173186587e-05, -0.29809974216680674, -5.587935444917314e-10, 0, 0.6100183352182934, 3.9974128069762385},
	"square":         {144, 2.25, 8.673617379884035e-19, 0, 0.5625, 16},
}

func parse(t *testing.T, spelling string) op.Func {
	t.Helper()
	f, err := op.Parse(spelling)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// everyFunc returns a member of each family, and those whose parameters make them special.
func everyFunc(t *testing.T) []op.Func {
	var funcs []op.Func
	for spelling := range referenceValues {
		funcs = append(funcs, parse(t, spelling))
	}
	for _, spelling := range strings.Fields("leaky_relu:1 prelu:-2 swish:0 swish:-1 elu:0 elu:-1 clip:0:1 clip:-inf:3 clip:1:inf clip:-inf:inf") {
		funcs = append(funcs, parse(t, spelling))
	}
	return funcs
}

// grid runs from −6 to 6 and avoids every kink.
func grid() []float64 {
	zs := make([]float64, 120)
	for i := range zs {
		zs[i] = float64(i)/10 - 5.95
	}
	return zs
}

func TestValuesKeepTheirRelativeAccuracy(t *testing.T) {
	covered := map[op.Kind]bool{}
	for spelling, values := range referenceValues {
		f := parse(t, spelling)
		covered[f.Kind()] = true
		for i, want := range values {
			if got := f.Value(referencePoints[i]); !(math.Abs(got-want) <= 1e-13*math.Abs(want)) {
				t.Errorf("%s(%v) = %v, want %v", f, referencePoints[i], got, want)
			}
		}
	}
	for _, kind := range op.Kinds() {
		if !covered[kind] || kind.Formula() == "" {
			t.Errorf("%s lacks reference values or a formula", kind)
		}
	}
}

func TestSlopesMatchFiniteDifferences(t *testing.T) {
	const h = 1e-6
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-7*max(1, math.Abs(b)) }
	for _, f := range everyFunc(t) {
		p, _ := f.Params()
		for _, z := range grid() {
			if want := (f.Value(z+h) - f.Value(z-h)) / (2 * h); !near(f.Slope(z), want) {
				t.Errorf("the slope of %s at %v is %v, want %v", f, z, f.Slope(z), want)
			}
			if want := (f.WithParam(p+h).Value(z) - f.WithParam(p-h).Value(z)) / (2 * h); f.Learnable() && !near(f.ParamSlope(z), want) {
				t.Errorf("the slope of %s by its parameter at %v is %v, want %v", f, z, f.ParamSlope(z), want)
			}
		}
		for _, z := range f.Kinks() {
			if want := f.Slope(z - 1e-9); !near(f.Slope(z), want) {
				t.Errorf("the slope of %s at its kink %v is %v, want that on the left, %v", f, z, f.Slope(z), want)
			}
		}
	}
}

func TestOnlyNaNGivesNaN(t *testing.T) {
	for _, f := range everyFunc(t) {
		if got := f.Value(math.NaN()); !math.IsNaN(got) {
			t.Errorf("%s(NaN) = %v", f, got)
		}
		for _, z := range []float64{-1e300, -800, -5e-324, 5e-324, 800, 1e300} {
			if math.IsNaN(f.Value(z)) || math.IsNaN(f.Slope(z)) || f.Learnable() && math.IsNaN(f.ParamSlope(z)) {
				t.Errorf("%s or a slope of it is NaN at %v", f, z)
			}
		}
	}
}

func TestPiecesAreTheFunction(t *testing.T) {
	for _, f := range everyFunc(t) {
		pieces, end := f.Pieces(), math.Inf(-1)
		for _, piece := range pieces {
			if piece.From != end || piece.To <= piece.From {
				t.Errorf("the pieces of %s do not line up: %v", f, pieces)
			}
			end = piece.To
			for _, z := range append(grid(), piece.From) {
				if z >= piece.From && z < piece.To && !math.IsInf(z, 0) && f.Value(z) != piece.Slope*z+piece.Intercept {
					t.Errorf("%s(%v) = %v, which is not on the piece %v", f, z, f.Value(z), piece)
				}
			}
		}
		if pieces != nil && !math.IsInf(end, 1) {
			t.Errorf("the pieces of %s end at %v", f, end)
		}
	}
}

func TestTraitsAgreeWithTheValues(t *testing.T) {
	for _, f := range everyFunc(t) {
		bends := func(difference func(z float64) float64) bool {
			return slices.ContainsFunc(grid(), func(z float64) bool { return math.Abs(difference(z)) > 1e-9 })
		}
		second := func(z float64) float64 { return f.Value(z+1) - 2*f.Value(z) + f.Value(z-1) }
		third := func(z float64) float64 { return second(z+1) - second(z) }
		sigmoidal := f.Value(-800) == 0 && f.Value(800) == 1 && f.Value(0)-f.Value(-1e-9) < 1e-6
		if f.Affine() == bends(second) || f.Universal() != bends(third) || f.Sigmoidal() != sigmoidal {
			t.Errorf("%s: affine %v, universal %v, sigmoidal %v", f, f.Affine(), f.Universal(), f.Sigmoidal())
		}
	}
}

func TestSpellings(t *testing.T) {
	for text, want := range map[string]string{
		" ReLU ": "relu", "leaky_relu": "leaky_relu:0.01", "prelu": "prelu:0.25", "elu": "elu:1", "swish": "swish:1", //nolint:gocritic // The spaces are the test.
		"clip": "clip:-1:1", "clip:0": "clip:0:1", "clip:-Inf:+Inf": "clip:-inf:inf", "elu:1E21": "elu:1e+21",
	} {
		if got := parse(t, text).String(); got != want {
			t.Errorf("%q reads as %s, want %s", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"": "unknown activation", "softmax": `unknown activation "softmax"; choose from identity, relu`,
		"relu:1": "takes no parameter", "elu:1:2": "takes one parameter", "elu:": `"" is not a number`, "elu:0,5": `"0,5" is not a number`,
		"elu:inf": "not finite", "clip:nan:1": "not finite", "clip:1:1": "is not below", "clip:6": "is not below",
	} {
		if _, err := op.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave the error %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for spelling := range referenceValues {
		f.Add(spelling)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if read, err := op.Parse(text); err == nil && parse(t, read.String()) != read {
			t.Errorf("%q reads as %s, which does not read back", text, read)
		}
	})
}
