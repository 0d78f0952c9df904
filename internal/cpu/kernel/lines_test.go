package kernel

import (
	"testing"
	"unsafe"
)

// chunksOf returns fenced random numbers as n values of a type that is made of float32.
func chunksOf[C any](r *trial[float32], n int) []C {
	var one C
	return unsafe.Slice((*C)(address(r.slice(n*int(unsafe.Sizeof(one))/4))), n)
}

func TestSubstituteAndCorners(t *testing.T) {
	compare(t, 20, func(r *trial[float32]) float64 {
		n := 1 + r.IntN(4)
		out, a := r.slice(n*Chunk), r.slice(n*Chunk)
		Substitute(out, a, chunksOf[Turns](r, n), chunksOf[Lines](r, n), &chunksOf[Sums](r, 1)[0])
		Corners(r.slice(n*Chunk), a, r.slice(n*Chunk), r.slice(n*Chunk), &chunksOf[Sums](r, 1)[0])
		return 64
	})
}

func TestFollow(t *testing.T) {
	const roughRoot = 1 << 12 // roundings in an inverse root of 11 bits
	compare(t, 20, func(r *trial[float32]) float64 {
		n := 1 + r.IntN(4)
		turns := chunksOf[Turns](r, n)
		for k := range turns {
			for i, v := range turns[k].Second {
				turns[k].Second[i] = 1 + v*v
			}
		}
		step := Step{Rate: 0.25, Keep: 0.75, Beta1: 0.5, Beta2: 0.875, Epsilon: 1e-9}
		step.Follow(r.slice(n*Chunk), r.slice(n*Chunk), r.slice(n*Chunk), turns, chunksOf[Lines](r, n))
		return roughRoot
	})
}
