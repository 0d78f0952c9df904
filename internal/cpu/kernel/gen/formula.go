package main

import (
	"fmt"
	"math"
	"slices"
)

// formula is a computation on each element of up to four arrays, as a list of steps that each
// give one value. Its emit method finds the registers.
type formula struct {
	size   int
	steps  []step
	arrays int
}

// value is the index of the step that gives it.
type value int

type step struct {
	operands []value
	shared   bool // the same in every lane, so one register serves all interleaved copies
	emit     func(m machine, at place, d vec, operands []vec)
}

// place is where in the arrays one copy of the formula works.
type place struct {
	offset int
	part   bool
}

func (f *formula) push(shared bool, emit func(machine, place, vec, []vec), operands ...value) value {
	f.steps = append(f.steps, step{operands, shared, emit})
	return value(len(f.steps) - 1)
}

func (f *formula) read(array reg) value {
	f.arrays = max(f.arrays, int(array)+1)
	return f.push(false, func(m machine, at place, d vec, _ []vec) { m.load(d, array, at.offset, at.part) })
}

func (f *formula) write(array reg, a value) {
	f.arrays = max(f.arrays, int(array)+1)
	f.push(false, func(m machine, at place, _ vec, v []vec) { m.store(v[0], array, at.offset, at.part) }, a)
}

func (f *formula) param(index int) value {
	return f.push(true, func(m machine, _ place, d vec, _ []vec) { m.param(d, index) })
}

func (f *formula) bits(bits uint64) value {
	return f.push(true, func(m machine, _ place, d vec, _ []vec) { m.constant(d, bits) })
}

func (f *formula) num(x float64) value {
	if f.size == 4 {
		return f.bits(uint64(math.Float32bits(float32(x))))
	}
	return f.bits(math.Float64bits(x))
}

func (f *formula) binary(op binary, a, b value) value {
	return f.push(false, func(m machine, _ place, d vec, v []vec) { m.apply(op, d, v[0], v[1]) }, a, b)
}

func (f *formula) add(a, b value) value { return f.binary(opAdd, a, b) }
func (f *formula) sub(a, b value) value { return f.binary(opSub, a, b) }
func (f *formula) mul(a, b value) value { return f.binary(opMul, a, b) }
func (f *formula) div(a, b value) value { return f.binary(opDiv, a, b) }
func (f *formula) neg(a value) value    { return f.binary(opXor, a, f.bits(1<<(8*f.size-1))) }
func (f *formula) abs(a value) value    { return f.binary(opAnd, a, f.bits(1<<(8*f.size-1)-1)) }

// atLeast and atMost keep a NaN in a.
func (f *formula) atLeast(a, lo value) value { return f.binary(opMax, lo, a) }
func (f *formula) atMost(a, hi value) value  { return f.binary(opMin, hi, a) }

func (f *formula) clamp(a value, lo, hi float64) value {
	return f.atMost(f.atLeast(a, f.num(lo)), f.num(hi))
}

func (f *formula) fma(a, b, c value) value {
	return f.push(false, func(m machine, _ place, d vec, v []vec) { m.fma(d, v[1], v[2], v[0]) }, c, a, b)
}

func (f *formula) roughInverseRoot(a value) value {
	return f.push(false, func(m machine, _ place, d vec, v []vec) { m.roughInverseRoot(d, v[0]) }, a)
}

func (f *formula) shiftLeft(a value, bits int) value {
	return f.push(false, func(m machine, _ place, d vec, v []vec) { m.shiftLeft(d, v[0], bits) }, a)
}

// ifLess is a < b ? less : otherwise.
func (f *formula) ifLess(a, b, less, otherwise value) value {
	return f.push(false, func(m machine, _ place, d vec, v []vec) { m.where(d, v[0], v[1], v[2], v[3]) }, a, b, less, otherwise)
}

// emit writes a loop over whole vectors, several at once so that their latencies overlap,
// and then a loop over the rest.
func (f *formula) emit(m machine) {
	const left, limit, scratch reg = 4, 5, 6
	for array, field := range []string{"c", "a", "b", "start"}[:f.arrays] {
		m.arg(reg(array), field)
	}
	m.arg(left, "n")
	advance := func(bytes int, loop string) {
		for array := range reg(f.arrays) {
			m.addInt(array, bytes)
		}
		m.addInt(left, -bytes)
		m.jump(loop)
	}
	copies := 2
	if f.size == 4 && len(f.steps) < 40 { // Longer formulas would only bloat the file.
		copies = 4
	}
	for _, used := f.allocate(copies); used >= m.vectors(); _, used = f.allocate(copies) {
		copies /= 2
	}
	m.set(limit, copies*m.vectorBytes())
	m.label("whole")
	m.jumpIfLess(left, limit, "rest")
	f.body(m, copies, false)
	advance(copies*m.vectorBytes(), "whole")
	m.label("rest")
	m.set(limit, 1)
	m.jumpIfLess(left, limit, "done")
	m.move(limit, left)
	bytes := m.setPart(limit, scratch)
	f.body(m, 1, true)
	advance(bytes, "rest")
	m.label("done")
}

func (f *formula) body(m machine, copies int, part bool) {
	registers, used := f.allocate(copies)
	if part && used > m.vectors()-2 {
		panic(fmt.Sprintf("a formula needs %d registers", used))
	}
	for i, s := range f.steps {
		for c := range copies {
			if s.shared && c > 0 {
				break
			}
			operands := make([]vec, len(s.operands))
			for k, a := range s.operands {
				operands[k] = registers[a][c]
			}
			s.emit(m, place{c * m.vectorBytes(), part}, registers[i][c], operands)
		}
	}
}

// allocate gives each step a register for each copy, and counts those used.
// A result takes the place of an operand that is not needed again, where there is one.
func (f *formula) allocate(copies int) (registers [][]vec, used int) {
	lastUse := make([]int, len(f.steps))
	for i, s := range f.steps {
		lastUse[i] = i
		for _, a := range s.operands {
			lastUse[a] = i
		}
	}
	registers = make([][]vec, len(f.steps))
	for i, s := range f.steps {
		if k := slices.IndexFunc(s.operands, func(a value) bool { return lastUse[a] == i && !f.steps[a].shared }); k >= 0 {
			registers[i] = registers[s.operands[k]]
			continue
		}
		var taken []vec
		for earlier := range i {
			if lastUse[earlier] >= i {
				taken = append(taken, registers[earlier]...)
			}
		}
		for next := vec(0); len(registers[i]) < copies; next++ {
			if !slices.Contains(taken, next) {
				registers[i], used = append(registers[i], next), max(used, int(next)+1)
				if s.shared {
					registers[i] = slices.Repeat(registers[i], copies)
				}
			}
		}
	}
	return registers, used
}
