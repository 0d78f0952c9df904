//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var avx512, avx2 [2]routines // set in assembly

func available() []instructionSet {
	var sets []instructionSet
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 {
		if cpu.X86.HasAVX512F {
			sets = append(sets, instructionSet{name: "avx512", vectorShift: 6, routines: &avx512, halves: &avx2})
		}
		sets = append(sets, instructionSet{name: "avx2", vectorShift: 5, routines: &avx2})
	}
	return sets
}

// call jumps to a routine. Unlike a Go function value, it lets the arguments stay on the stack.
//
//go:noescape
func call(routine uintptr, a *args)
