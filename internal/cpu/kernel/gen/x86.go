package main

import "fmt"

// x86 is AVX2 with FMA and BMI2, or AVX-512F. DI points to the arguments.
type x86 struct {
	*text
	zmm bool
}

var x86Regs = [...]string{"AX", "BX", "CX", "DX", "SI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

func (m *x86) vectorBytes() int {
	if m.zmm {
		return 64
	}
	return 32
}

func (m *x86) vectors() int { return m.vectorBytes() / 2 }

func (m *x86) v(a vec) string {
	if m.zmm {
		return fmt.Sprint("Z", int(a))
	}
	return fmt.Sprint("Y", int(a))
}

func (m *x86) scratch() string  { return m.v(vec(m.vectors() - 1)) }
func (m *x86) partMask() string { return m.v(vec(m.vectors() - 2)) }
func (m *x86) packed() string   { return m.pick("PS", "PD") }

func (m *x86) leave() {
	m.op("VZEROUPPER")
	m.op("RET")
}

func (m *x86) arg(d reg, field string)    { m.op("MOVQ args_%s(DI), %s", field, x86Regs[d]) }
func (m *x86) setArg(field string, a reg) { m.op("MOVQ %s, args_%s(DI)", x86Regs[a], field) }
func (m *x86) set(d reg, value int)       { m.op("MOVQ $%d, %s", value, x86Regs[d]) }
func (m *x86) move(d, a reg)              { m.op("MOVQ %s, %s", x86Regs[a], x86Regs[d]) }
func (m *x86) add(d, a reg)               { m.op("ADDQ %s, %s", x86Regs[a], x86Regs[d]) }
func (m *x86) addInt(d reg, value int)    { m.op("ADDQ $%d, %s", value, x86Regs[d]) }
func (m *x86) sub(d, a reg)               { m.op("SUBQ %s, %s", x86Regs[a], x86Regs[d]) }
func (m *x86) mul(d, a reg)               { m.op("IMULQ %s, %s", x86Regs[a], x86Regs[d]) }
func (m *x86) loadInt32(d, address reg)   { m.op("MOVLQSX (%s), %s", x86Regs[address], x86Regs[d]) }
func (m *x86) prefetch(address reg)       { m.op("PREFETCHT1 (%s)", x86Regs[address]) }

func (m *x86) jumpIfZero(a reg, label string) {
	m.op("TESTQ %s, %[1]s", x86Regs[a])
	m.op("JZ %s", label)
}

func (m *x86) jumpIfLess(a, b reg, label string) {
	m.op("CMPQ %s, %s", x86Regs[a], x86Regs[b])
	m.op("JLT %s", label)
}

func (m *x86) countDown(a reg, label string) {
	m.op("SUBQ $1, %s", x86Regs[a])
	m.op("JNZ %s", label)
}

func (m *x86) setPart(remaining, scratch reg) int {
	n, t := x86Regs[remaining], x86Regs[scratch]
	m.set(scratch, m.vectorBytes())
	m.op("CMPQ %s, %s", n, t)
	m.op("CMOVQGT %s, %s", t, n)
	if m.zmm {
		m.op("SHRQ $%s, %s", m.pick("2", "3"), n)
		m.set(scratch, -1)
		m.op("BZHIQ %s, %s, %[2]s", n, t)
		m.op("KMOVW %s, K1", t)
	} else {
		m.op("LEAQ ·partMasks+32(SB), %s", t)
		m.sub(scratch, remaining)
		m.op("VMOVDQU (%s), %s", t, m.partMask())
	}
	return m.vectorBytes()
}

func (m *x86) load(d vec, address reg, offset int, part bool) {
	switch from := fmt.Sprintf("%d(%s)", offset, x86Regs[address]); {
	case !part:
		m.op("VMOVU%s %s, %s", m.packed(), from, m.v(d))
	case m.zmm:
		m.op("VMOVU%s.Z %s, K1, %s", m.packed(), from, m.v(d))
	default:
		m.op("VMASKMOV%s %s, %s, %s", m.packed(), from, m.partMask(), m.v(d))
	}
}

func (m *x86) store(a vec, address reg, offset int, part bool) {
	switch to := fmt.Sprintf("%d(%s)", offset, x86Regs[address]); {
	case !part:
		m.op("VMOVU%s %s, %s", m.packed(), m.v(a), to)
	case m.zmm:
		m.op("VMOVU%s %s, K1, %s", m.packed(), m.v(a), to)
	default:
		m.op("VMASKMOV%s %s, %s, %s", m.packed(), m.v(a), m.partMask(), to)
	}
}

func (m *x86) spread(d vec, from string) {
	m.op("VBROADCAST%s %s, %s", m.pick("SS", "SD"), from, m.v(d))
}

func (m *x86) broadcast(d vec, address, offset reg) {
	m.spread(d, fmt.Sprintf("(%s)(%s*1)", x86Regs[address], x86Regs[offset]))
}

func (m *x86) param(d vec, index int) {
	m.spread(d, fmt.Sprintf("(args_params+%d)(DI)", index*m.size))
}

func (m *x86) constant(d vec, bits uint64) { m.spread(d, m.constantAddress(bits)) }

func (m *x86) zero(d vec) { m.apply(opXor, d, d, d) }

func (m *x86) apply(op binary, d, a, b vec) {
	name := [...]string{"ADD", "SUB", "MUL", "DIV", "MAX", "MIN", "AND", "XOR"}[op]
	if m.zmm && op >= opAnd {
		name = "P" + name + "D" // The floating-point forms would need AVX-512DQ.
	} else {
		name += m.packed()
	}
	m.op("V%s %s, %s, %s", name, m.v(b), m.v(a), m.v(d))
}

func (m *x86) fma(d, a, b, c vec) {
	switch d {
	case a:
		m.op("VFMADD213%s %s, %s, %s", m.packed(), m.v(c), m.v(b), m.v(d))
	case b:
		m.op("VFMADD213%s %s, %s, %s", m.packed(), m.v(c), m.v(a), m.v(d))
	default:
		if d != c {
			m.op("VMOVA%s %s, %s", m.packed(), m.v(c), m.v(d))
		}
		m.op("VFMADD231%s %s, %s, %s", m.packed(), m.v(b), m.v(a), m.v(d))
	}
}

func (m *x86) roughInverseRoot(d, a vec) {
	if m.zmm {
		m.op("VRSQRT14PS %s, %s", m.v(a), m.v(d))
	} else {
		m.op("VRSQRTPS %s, %s", m.v(a), m.v(d))
	}
}

func (m *x86) shiftLeft(d, a vec, bits int) {
	m.op("VPSLL%s $%d, %s, %s", m.pick("D", "Q"), bits, m.v(a), m.v(d))
}

func (m *x86) where(d, a, b, less, otherwise vec) {
	const lessThan = 0x11 // ordered and quiet
	if m.zmm {
		m.op("VCMP%s $%#x, %s, %s, K2", m.packed(), lessThan, m.v(b), m.v(a))
		m.op("VBLENDM%s %s, %s, K2, %s", m.packed(), m.v(less), m.v(otherwise), m.v(d))
		return
	}
	m.op("VCMP%s $%#x, %s, %s, %s", m.packed(), lessThan, m.v(b), m.v(a), m.scratch())
	m.op("VBLENDV%s %s, %s, %s, %s", m.packed(), m.scratch(), m.v(less), m.v(otherwise), m.v(d))
}

func (m *x86) sumInto(address reg, a vec) {
	fold := func(width string) { m.op("VADD%s %s15, %[2]s%d, %[2]s%[3]d", m.packed(), width, a) }
	if m.zmm {
		m.op("VEXTRACTF64X4 $1, Z%d, Y15", a)
		fold("Y")
	}
	m.op("VEXTRACTF128 $1, Y%d, X15", a)
	fold("X")
	m.op("VUNPCKHPD X%d, X%[1]d, X15", a)
	fold("X")
	if m.size == 4 {
		m.op("VMOVSHDUP X%d, X15", a)
		fold("X")
	}
	m.op("VADD%s (%s), X%d, X%[3]d", m.pick("SS", "SD"), x86Regs[address], a)
	m.op("VMOV%s X%d, (%s)", m.pick("SS", "SD"), a, x86Regs[address])
}
