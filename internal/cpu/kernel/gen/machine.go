package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// reg is an integer register, from 0 to 12, and vec is a vector register.
type (
	reg int
	vec int
)

// binary is an operation on two vectors. Where max or min meets a NaN in its second operand, it gives NaN.
type binary int

const (
	opAdd binary = iota
	opSub
	opMul
	opDiv
	opMax
	opMin
	opAnd
	opXor
)

// machine is what the routines need of an instruction set. A routine's only argument is a pointer
// to the kernel package's args struct, and all offsets are in bytes.
type machine interface {
	vectorBytes() int
	// vectors counts the vector registers. The last is scratch for fma, where, roughInverseRoot and sumInto,
	// and the one before it belongs to setPart.
	vectors() int
	label(name string)
	leave()

	arg(d reg, field string)
	setArg(field string, a reg)
	set(d reg, value int)
	move(d, a reg)
	add(d, a reg)
	addInt(d reg, value int)
	sub(d, a reg)
	mul(d, a reg)
	loadInt32(d, address reg)
	prefetch(address reg)
	jump(label string)
	jumpIfZero(a reg, label string)
	jumpIfLess(a, b reg, label string)
	countDown(a reg, label string) // subtracts 1, and jumps unless that leaves 0

	// setPart prepares loads and stores of part of a vector, given the bytes that remain, and
	// returns the most bytes that they cover. It overwrites both registers.
	setPart(remaining, scratch reg) int
	load(d vec, address reg, offset int, part bool)
	store(a vec, address reg, offset int, part bool)
	broadcast(d vec, address, offset reg)
	param(d vec, index int)
	constant(d vec, bits uint64)
	zero(d vec)
	apply(op binary, d, a, b vec)
	fma(d, a, b, c vec)        // d = a·b + c
	roughInverseRoot(d, a vec) // 1/√a to 11 bits or more, in float32
	shiftLeft(d, a vec, bits int)
	where(d, a, b, less, otherwise vec) // d = a < b ? less : otherwise
	sumInto(address reg, a vec)         // adds the sum of a's lanes to the number at address

	// transposeSides has the lanes of a vector and half as many, or 0 where transposeBlock lacks that side.
	transposeSides() [2]int
	// transposeBlock turns one square. It overwrites both addresses.
	transposeBlock(side int, to, toRow, from, fromRow reg)
}

// text is the assembly for one element size.
type text struct {
	out       *strings.Builder
	size      int
	constants []uint64
}

func (t *text) op(format string, args ...any) { fmt.Fprintf(t.out, "\t"+format+"\n", args...) }

func (t *text) label(name string) { fmt.Fprintf(t.out, "%s:\n", name) }

func (t *text) jump(label string) { t.op("JMP %s", label) }

// pick chooses by the element size.
func (t *text) pick(single, double string) string {
	if t.size == 4 {
		return single
	}
	return double
}

func (t *text) constantAddress(bits uint64) string {
	if !slices.Contains(t.constants, bits) {
		t.constants = append(t.constants, bits)
	}
	return fmt.Sprintf("constants%d<>+%d(SB)", 8*t.size, t.size*slices.Index(t.constants, bits))
}

func (t *text) writeConstants() {
	t.out.WriteString("\n")
	for _, bits := range t.constants {
		var value any = math.Float64frombits(bits)
		if t.size == 4 {
			value = math.Float32frombits(uint32(bits))
		}
		fmt.Fprintf(t.out, "DATA %s/%d, $%#x // %v\n", t.constantAddress(bits), t.size, bits, value)
	}
	fmt.Fprintf(t.out, "GLOBL constants%d<>(SB), RODATA|NOPTR, $%d\n", 8*t.size, t.size*len(t.constants))
}
