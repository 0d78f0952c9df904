package op

import (
	"math"

	"github.com/plica-nn/plica/internal/num/interval"
)

const (
	roundoff32 = 0x1p-24  // u, float32's unit roundoff
	tiny32     = 0x1p-126 // its least normal number, below which a processor may flush to zero

	// underflow32 is what flushing can add to a value inside an activation: the C's exp gives up below
	// twice tiny32, and at most two later steps flush. The argument or a parameter may then multiply it.
	underflow32 = 4 * tiny32
)

// Float32Error bounds how far the exported C's f(v) is from the true one, for a float32 v with
// |v| ≤ z and |f(v)| ≤ y.
func (f Func) Float32Error(z, y float64) float64 {
	rule := f.rules().float32Error
	if rule == nil {
		return unbounded
	}
	return rule(f, z, y)
}

// accuracy says that the C's f(z) errs by at most u·(ofValue·|f(z)| + ofArgument·|z| + fixed), and by
// what underflow adds. Each is derived beside its function in format/emit/c_functions.tmpl, and rounded
// up here to cover terms in u².
type accuracy struct{ ofValue, ofArgument, fixed float64 }

func (a accuracy) bound(f Func, z, y float64) float64 {
	factor := interval.AddUp(interval.AddUp(1, z), math.Abs(f.p))
	inUnits := interval.AddUp(interval.MulUp(a.ofValue, y), interval.MulUp(a.ofArgument, z))
	inUnits = interval.AddUp(inUnits, a.fixed)
	return interval.AddUp(interval.MulUp(roundoff32, inUnits), interval.MulUp(underflow32, factor))
}

// exact is the rule of a family that only compares and selects.
func exact(Func, float64, float64) float64 { return 0 }
