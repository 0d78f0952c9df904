//go:build !purego

package kernel

var neon [2]routines // set in assembly

func available() []instructionSet {
	return []instructionSet{{name: "neon", vectorShift: 4, routines: &neon}}
}

// call jumps to a routine. Unlike a Go function value, it lets the arguments stay on the stack.
//
//go:noescape
func call(routine uintptr, a *args)
