package op

// PReLU is a leaky ReLU whose slope is learnt.
var preluRules = func() family {
	rules := leakyReLURules
	rules.name = "prelu"
	rules.formula = "z if z > 0, else a·z; fit learns a"
	rules.defaults = []float64{0.25}
	rules.paramSlope = func(_ Func, z float64) float64 { return min(z, 0) }
	return rules
}()
