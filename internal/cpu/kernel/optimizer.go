package kernel

import "math"

// Step is one step of an optimiser, which sets w to Keep·w − Rate·direction.
type Step struct {
	Rate, Keep   float32
	Beta1, Beta2 float32
	Epsilon      float32
}

// A weight or moment below tiny becomes 0, because arithmetic on denormal numbers is many times slower.
const tiny = 1e-15

func flush(v float32) float32 {
	if -tiny < v && v < tiny {
		return 0
	}
	return v
}

func (s Step) params(own1, own2 float32) [8]float32 {
	return [8]float32{-s.Rate, s.Keep, tiny, s.Beta1, s.Beta2, s.Epsilon * s.Epsilon, own1, own2}
}

func (s Step) run(routine uintptr, w, g, first, second []float32) bool {
	if len(g) < len(w) || len(first) < len(w) || len(second) < len(w) {
		panic("kernel: an optimiser's array is shorter than the weights")
	}
	if routine == 0 {
		return false
	}
	a := &args{c: address(w), a: address(g), b: address(first), start: address(second), n: 4 * len(w)}
	*paramsOf[float32](a) = s.params(0.5*s.Rate, -1.5*s.Rate) // Adam's step of Newton's method
	call(routine, a)
	return true
}

// Adam adds the gradient g and its square to two fading sums, and steps along first/√second, where the
// root is held at Epsilon or above. The caller puts into Rate what turns the sums into means.
func (s Step) Adam(w, g, first, second []float32) {
	if s.run(routinesFor[float32]().adam, w, g, first, second) {
		return
	}
	for i := range w {
		first[i] = flush(s.Beta1*first[i] + g[i])
		second[i] = max(s.Beta2*second[i]+g[i]*g[i], s.Epsilon*s.Epsilon)
		w[i] = flush(s.Keep*w[i] - s.Rate*first[i]/float32(math.Sqrt(float64(second[i]))))
	}
}

// Momentum sets velocity to Beta1·velocity + g, and steps along it.
func (s Step) Momentum(w, g, velocity []float32) {
	if s.run(routinesFor[float32]().momentum, w, g, velocity, velocity) {
		return
	}
	for i := range w {
		velocity[i] = flush(s.Beta1*velocity[i] + g[i])
		w[i] = flush(s.Keep*w[i] - s.Rate*velocity[i])
	}
}
