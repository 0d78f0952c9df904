package kernel

import (
	"math"
	"math/bits"
	"unsafe"
)

// masks has a bit for each non-zero of a block of A, and a word for each of its rows.
type masks [blockSteps]uint64

// pieceBytes is as much of a row of B as lets a block of rows stay in the first cache.
const pieceBytes = 256

var noStart [maxVectors * 8]float64

// NarrowestSkipping is the least N at which skipping half of A is worth arranging.
const NarrowestSkipping = pieceBytes / 4

// SkipsZeros reports whether [Product.SkipZeros] can gain anything on this machine.
func SkipsZeros() bool { return routinesFor[float32]().nonZeros != 0 }

// runSkipping goes through A in blocks, and leaves out the zeros of each block that has enough of them.
func (p *Product[T]) runSkipping(r *routines) {
	var found masks
	for row := 0; row < p.M; row += len(found) {
		rows := p.rows(row, min(len(found), p.M-row))
		for step := 0; step < p.K; step += blockSteps {
			block := rows.steps(step, min(blockSteps, p.K-step))
			if block.pays(block.findNonZeros(r, &found)) {
				block.runMasked(r, &found)
			} else {
				block.runStrips(r)
			}
		}
	}
}

// findNonZeros counts them too.
func (p *Product[T]) findNonZeros(r *routines, found *masks) (count int) {
	lines, length, stride := p.M, p.K, p.ARow
	if p.AStep != 1 {
		lines, length, stride = p.K, p.M, p.AStep
	}
	call(r.nonZeros, &args{c: unsafe.Pointer(found), a: address(p.A), aRow: stride * sizeOf[T](), k: lines, n: length * sizeOf[T]()})
	for _, mask := range found[:lines] {
		count += bits.OnesCount64(mask)
	}
	if p.AStep != 1 && p.pays(count) {
		clear(found[lines:])
		found.transpose()
	}
	return count
}

// pays is whether so few non-zeros are quicker than all the steps. A masked step loads its own row
// of B, and one narrower than a piece waits as long for the last step's sums.
func (p *Product[T]) pays(nonZeros int) bool {
	const stepsForARow, stepsForACall = 8, 32
	masked := nonZeros + stepsForARow*p.M + stepsForACall
	return 13*masked*pieceBytes < 10*p.M*p.K*min(p.N*sizeOf[T](), pieceBytes)
}

// transpose swaps ever smaller squares across the diagonal.
func (m *masks) transpose() {
	m.swap(32, 0x00000000ffffffff)
	m.swap(16, 0x0000ffff0000ffff)
	m.swap(8, 0x00ff00ff00ff00ff)
	m.swap(4, 0x0f0f0f0f0f0f0f0f)
	m.swap(2, 0x3333333333333333)
	m.swap(1, 0x5555555555555555)
}

func (m *masks) swap(side uint, left uint64) {
	for i := uint(0); i < blockSteps; i = (i + side + 1) &^ side {
		upper, lower := &m[i], &m[(i+side)%blockSteps]
		differ := (*upper>>side ^ *lower) & left
		*upper ^= differ << side
		*lower ^= differ
	}
}

// runMasked cuts B into pieces.
func (p *Product[T]) runMasked(r *routines, found *masks) {
	size := sizeOf[T]()
	a := &args{
		a: address(p.A), index: unsafe.Pointer(found), start: address(noStart[:]), strips: p.M,
		aRow: p.ARow * size, aStep: p.AStep * size, bRow: p.BRow * size, cRow: p.CRow * size,
	}
	if !p.ReLU {
		paramsOf[T](a)[0] = T(math.Inf(-1))
	}
	vectors := p.N / Lanes[T]()
	pieces := max((vectors+maxVectors-1)/maxVectors, p.N*size/pieceBytes)
	for piece := range pieces {
		from, to := vectors*piece/pieces, vectors*(piece+1)/pieces
		at := from << active.vectorShift
		a.b, a.c = unsafe.Add(address(p.B), at), unsafe.Add(address(p.C), at)
		if p.Start != nil {
			a.start, a.startRow = unsafe.Add(address(p.Start), at), a.cRow
		} else if p.Offsets != nil {
			a.start = unsafe.Add(address(p.Offsets), at)
		}
		if p.Gate != nil {
			a.gate = unsafe.Add(address(p.Gate), at)
		}
		call(r.skipping[to-from], a)
	}
}
