package region

import (
	"math"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// A wide stage is too large for the first cache, so it reads only the weights of the inputs that
// are not zero on the cell. It also bounds its errors by 2-norms, which takes no second product,
// and which grow far more slowly from layer to layer than sums of absolute values do.
const (
	leastWideInputs = 48
	// normFloor, added under a square root, covers all the squares that underflow.
	normFloor = 0x1p-1000
	// Past this relative error, the sum of absolute values is tried too.
	loosestByNorms = 0x1p-26
)

// norms are upper bounds on the 2-norms of a layer's parts, but for rounding that slack covers.
type norms struct {
	rows                        []float64
	spectral, frobenius, biases float64
}

// newNorms takes a matrix as its transpose.
func newNorms(transposed, biases []float64) *norms {
	units := len(biases)
	n := &norms{rows: make([]float64, units), frobenius: norm(transposed), biases: norm(biases)}
	for at, v := range transposed {
		n.rows[at%units] += v * v
	}
	for i, sum := range n.rows {
		n.rows[i] = math.Sqrt(sum + normFloor)
	}
	const mostSquared = 512 // Squaring takes the cube of this in work.
	n.spectral = n.frobenius
	if max(units, len(transposed)/units) <= mostSquared {
		n.spectral = spectralNorm(transposed, units, 3)
	}
	return n
}

func norm(values []float64) float64 {
	sum := normFloor
	for _, v := range values {
		sum += v * v
	}
	return math.Sqrt(sum)
}

// spectralNorm bounds the most that a matrix stretches a vector. It uses ‖A‖² = ‖AᵀA‖, whose
// Frobenius norm is nearer to that than A's is. The computed AᵀA is off by at most
// rows·roundoff·|A|ᵀ|A|, which has a norm of at most rows·roundoff times A's Frobenius norm squared.
func spectralNorm(a []float64, cols, squarings int) float64 {
	const squarable = 0x1p400 // Above this the square may overflow, and the Frobenius norm has to do.
	frobenius, rows := slack*norm(a), len(a)/cols
	if squarings == 0 || !(frobenius < squarable) {
		return frobenius
	}
	gram := kernel.Make[float64](cols * cols)
	p := kernel.Product[float64]{M: cols, N: cols, K: rows, A: a, ARow: 1, AStep: cols, B: a, BRow: cols, C: gram, CRow: cols}
	p.Run()
	return math.Sqrt(slack * (spectralNorm(gram, cols, squarings-1) + float64(rows)*roundoff*frobenius*frobenius))
}

// multiplyWide does the work of activate and multiplyDense for stage k.
func (n *network) multiplyWide(k int) {
	n.settle(k - 1)
	s, f, from := &n.stages[k], &n.frames[k], &n.frames[k-1]
	inputs, units := len(from.size), len(f.size)
	pieces, piece, live, count := n.stages[k-1].pieces[:inputs], from.piece[:inputs], n.live[:inputs], 0
	nonZero, errs, sizes, constants := n.stages[k-1].nonZero[:inputs], from.err[:inputs], from.size, from.rows[:inputs]
	for j, index := range piece {
		live[count] = int32(j)
		count += int(nonZero[j] >> (index & 7) & 1)
	}
	n.live = live[:count]
	slopes, outputs := n.slopes[:count], n.outputs[:count]
	errSquares, sizeSquares := normFloor, normFloor
	for at, j := range live[:count] {
		p := &pieces[j][piece[j]]
		slopes[at], outputs[at] = p.Slope, p.Slope*constants[j]+p.Intercept
		err, size := p.Slope*errs[j], p.Slope*sizes[j]
		if p.Intercept != 0 {
			size = math.Abs(size) + math.Abs(p.Intercept)
		}
		errSquares, sizeSquares = errSquares+err*err, sizeSquares+size*size
	}
	for c := inputs; c < len(from.rows); c += inputs {
		outputs, rows := n.outputs[c:][:count], from.rows[c:][:inputs]
		for at, j := range live[:count] {
			outputs[at] = slopes[at] * rows[j]
		}
	}
	p := kernel.Product[float64]{
		M: len(n.scratch), N: units,
		A: n.outputs, ARow: inputs, AStep: 1, B: s.weights, BRow: units, C: f.rows, CRow: units,
	}
	p.RunPicked(n.live)

	// Both are 2-norms over the inputs: of their errors, and of their share in this stage's rounding.
	inherited, fresh := math.Sqrt(errSquares), s.rounding*math.Sqrt(sizeSquares)
	if joint := n.stages[k-1].steepest * from.jointErr; joint < inherited {
		inherited = joint
	}
	copy(f.err, s.biasErrs)
	kernel.Axpy(f.err, slack*(inherited+fresh), s.norms.rows)
	f.jointErr = slack*(s.norms.spectral*inherited+s.norms.frobenius*fresh+s.rounding*s.norms.biases) + math.Sqrt(normFloor)
}

// tighten lowers the errors that multiplyWide has bounded to multiplyDense's, where those are less.
func (n *network) tighten(k int) {
	s, f := &n.stages[k], &n.frames[k]
	n.activate(k-1, s.rounding)
	n.boundErrors(s, n.slopes)
	for i, err := range n.slopes[:len(f.err)] {
		if !(f.err[i] <= err) {
			f.err[i] = err
		}
	}
}
