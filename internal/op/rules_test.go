package op

import (
	"math"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/num/taylor"
)

func TestEveryKindHasEveryRule(t *testing.T) {
	for kind, rules := range families {
		for rule, present := range map[string]bool{
			"name":             rules.name != "",
			"formula":          rules.formula != "",
			"value":            rules.value != nil,
			"slope":            rules.slope != nil,
			"enclose":          rules.enclose != nil,
			"pieces or bends":  rules.pieces != nil || rules.bends != nil,
			"pieces or series": rules.pieces != nil || rules.series != nil,
			"since":            rules.since > 1 == (Kind(kind) > Square),
			"float32Error":     rules.float32Error != nil,
		} {
			if !present {
				t.Errorf("kind %d (%s) lacks the rule: %s", kind, rules.name, rule)
			}
		}
	}
}

// Checkpoints hold these numbers.
func TestKindsKeepTheirNumbers(t *testing.T) {
	for number, name := range []string{
		"identity", "relu", "leaky_relu", "prelu", "clip", "heaviside", "sigmoid", "tanh", "softplus", "gelu",
		"gelu_tanh", "silu", "swish", "elu", "selu", "hardswish", "sin", "cos", "exp", "square", "mish",
	} {
		if got := Kind(number).String(); got != name {
			t.Errorf("kind %d is %s, want %s", number, got, name)
		}
	}
}

func TestAbsentRulesAreUnbounded(t *testing.T) {
	f, z := SiLU.Func(), interval.Interval{Lo: -3, Hi: 1}
	saved := families[SiLU]
	t.Cleanup(func() { families[SiLU] = saved })

	families[SiLU] = family{value: saved.value, slope: saved.slope, enclose: saved.enclose}
	if got := f.Float32Error(1, 1); got != unbounded {
		t.Errorf("the rounding error is %v", got)
	}
	series := f.Taylor().Expand(z, taylor.MaxDegree+2)
	if slices.ContainsFunc(series[3:], interval.Interval.IsBounded) {
		t.Errorf("the series is %v", series)
	}
	above, below, _ := f.Lines(z)
	if values := f.Enclose(z); above != (Line{0, values.Hi}) || below != (Line{0, values.Lo}) {
		t.Errorf("the lines are %v and %v, want level ones at %v", above, below, values)
	}

	families[SiLU].enclose = nil
	relaxation := f.RelaxSlope(z)
	for i, got := range []interval.Interval{
		f.Enclose(z), f.EncloseSlope(z), f.EncloseCurvature(z), f.Taylor().Enclose(z), relaxation.Offsets(1),
	} {
		if got != interval.Entire() {
			t.Errorf("enclosure %d is %v", i, got)
		}
	}
}

// Enclosures and relaxations rest on the listed turning points. Taylor series, which use none of them,
// prove that a derivative keeps its sign between them, and changes it within each.
func TestTurningPointsAreAllThereAre(t *testing.T) {
	const (
		reach  = 5       // Further out, one decaying term rules each derivative.
		margin = 0x1p-40 // The series' own rounding hides the sign nearer to a turn than this.
	)
	for kind, all := range smoothShapes() {
		for order, s := range all {
			if s == nil {
				continue
			}
			derivative := func(z interval.Interval) interval.Interval {
				centre := interval.Point(z.Mid())
				over, at := kind.Func().Taylor().Expand(z, order+3), kind.Func().Taylor().Expand(centre, order+2)
				return at[order+1].Add(over[order+2].Scale(float64(order + 2)).Mul(z.Sub(centre)))
			}
			from, last := float64(-reach), 0
			for _, turn := range append(slices.Clone(s.turns), interval.Point(reach)) {
				between := interval.Interval{Lo: from, Hi: turn.Lo - margin}
				sign := provedSign(derivative, between, 50)
				if sign == 0 || sign == last {
					t.Errorf("%v, order %d: the sign on %v is %d, after %d", kind, order+1, between, sign, last)
				}
				from, last = turn.Hi+margin, sign
			}
		}
	}
}

func smoothShapes() map[Kind]shapes {
	return map[Kind]shapes{
		Sigmoid: logisticShapes, GELU: geluShapes, GELUTanh: geluTanhShapes, SiLU: siluShapes, Mish: mishShapes,
	}
}

// provedSign returns the sign that g has throughout z, or 0.
func provedSign(g func(interval.Interval) interval.Interval, z interval.Interval, depth int) int {
	switch y := g(z); {
	case y.Lo > 0:
		return 1
	case y.Hi < 0:
		return -1
	case depth == 0:
		return 0
	}
	left := provedSign(g, interval.Interval{Lo: z.Lo, Hi: z.Mid()}, depth-1)
	if left == 0 || left != provedSign(g, interval.Interval{Lo: z.Mid(), Hi: z.Hi}, depth-1) {
		return 0
	}
	return left
}

func TestTraitsHold(t *testing.T) {
	for _, f := range enclosedFuncs(t) {
		slopes := f.EncloseSlope(interval.Interval{Lo: -8, Hi: 8})
		for trait, holds := range map[string]bool{
			"jumps":       f.Jumps() != slopes.IsBounded(),
			"rises":       !f.Rises(false) || slopes.Lo >= 0,
			"strictly":    !f.Rises(true) || slopes.Lo > 0,
			"homogeneous": !f.Homogeneous() || f.Value(-8) == 4*f.Value(-2) && f.Value(8) == 4*f.Value(2),
			"straightens": !f.Straightens() || f.Slope(1e4) == f.Slope(2e4) && f.Slope(-1e4) == f.Slope(-2e4),
			"exponential": !f.Exponential() || math.Abs(f.Value(1)*f.Value(-1)-1) < 1e-15,
			"live start":  f.Jumps() || f.Kind() == Cos || f.Slope(f.LiveStart()) != 0 || f.Slope(1e-9) != 0,
		} {
			if !holds {
				t.Errorf("%v: wrong trait: %s", f, trait)
			}
		}
		step, isStep := f.Step()
		if isStep && (f.Value(-800) != step.Low || f.Value(800) != step.High) {
			t.Errorf("%v is not the step %+v", f, step)
		}
		slope := make([]float64, 1)
		if f.SlopesFromValues(slope, []float64{f.Value(0.3)}) && math.Abs(slope[0]-f.Slope(0.3)) > 1e-15 {
			t.Errorf("%v: the slope from the value is %v, want %v", f, slope[0], f.Slope(0.3))
		}
	}
}
