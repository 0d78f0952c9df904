package approx

import "math"

// scatter returns point k of a sequence that covers the cube [−1, 1]ᵈ evenly at every length. It
// crowds toward the faces and puts some points on them, since an error tends to peak there.
func scatter(k, d int) []float64 {
	// The steps are the powers of the root of xᵈ⁺¹ = x + 1, which for d = 1 is the golden ratio.
	root := 2.0
	for range 20 {
		root = math.Pow(1+root, 1/float64(d+1))
	}
	t, stride, overshoot := make([]float64, d), 1.0, 1.02
	if d == 1 {
		overshoot = 1.0001
	}
	for i := range t {
		if stride /= root; d <= 6 && k < 1<<d { // The corners come first.
			t[i] = float64(2*(k>>i&1) - 1)
			continue
		}
		_, fraction := math.Modf(0.5 + float64(k)*stride)
		u := 2*fraction - 1
		t[i] = min(max(overshoot*(u+math.Sin(math.Pi/2*u))/2, -1), 1)
	}
	return t
}

// frame returns the centre of a side of the box, and its distance to the ends.
func (j *job) frame(input int) (centre, radius float64) {
	lo, hi := j.box[input].Outer()
	return lo/2 + hi/2, hi/2 - lo/2
}

// place maps a point of the cube into the box.
func (j *job) place(t []float64) []float64 {
	x := make([]float64, len(t))
	for i, side := range j.box {
		centre, radius := j.frame(i)
		x[i] = min(max(centre+radius*t[i], side.Min), side.Max)
	}
	return x
}
