package main

import "fmt"

// neon is arm64. R15 points to the arguments, and R14 is scratch. Go's assembler lacks most of the
// floating-point vector instructions, so those are encoded here.
type neon struct{ *text }

const neonScratch vec = 31

func (*neon) vectorBytes() int { return 16 }
func (*neon) vectors() int     { return 32 }
func (m *neon) leave()         { m.op("RET") }

func (m *neon) arg(d reg, field string)        { m.op("MOVD args_%s(R15), R%d", field, d) }
func (m *neon) setArg(field string, a reg)     { m.op("MOVD R%d, args_%s(R15)", a, field) }
func (m *neon) set(d reg, value int)           { m.op("MOVD $%d, R%d", value, d) }
func (m *neon) move(d, a reg)                  { m.op("MOVD R%d, R%d", a, d) }
func (m *neon) add(d, a reg)                   { m.op("ADD R%d, R%d", a, d) }
func (m *neon) addInt(d reg, value int)        { m.op("ADD $%d, R%d", value, d) }
func (m *neon) sub(d, a reg)                   { m.op("SUB R%d, R%d", a, d) }
func (m *neon) mul(d, a reg)                   { m.op("MUL R%d, R%d", a, d) }
func (m *neon) loadInt32(d, address reg)       { m.op("MOVW (R%d), R%d", address, d) }
func (m *neon) prefetch(address reg)           { m.op("PRFM (R%d), PLDL2KEEP", address) }
func (m *neon) jumpIfZero(a reg, label string) { m.op("CBZ R%d, %s", a, label) }

func (m *neon) jumpIfLess(a, b reg, label string) {
	m.op("CMP R%d, R%d", b, a)
	m.op("BLT %s", label)
}

func (m *neon) countDown(a reg, label string) {
	m.op("SUBS $1, R%d", a)
	m.op("BNE %s", label)
}

// setPart has no mask to set: a part is one element.
func (m *neon) setPart(_, _ reg) int { return m.size }

func (m *neon) width(part bool) string {
	if part {
		return m.pick("S", "D")
	}
	return "Q"
}

func (m *neon) load(d vec, address reg, offset int, part bool) {
	m.op("FMOV%s %d(R%d), F%d", m.width(part), offset, address, d)
}

func (m *neon) store(a vec, address reg, offset int, part bool) {
	m.op("FMOV%s F%d, %d(R%d)", m.width(part), a, offset, address)
}

func (m *neon) lanes() string { return m.pick("S4", "D2") }

func (m *neon) spread(d vec) { m.op("VLD1R (R14), [V%d.%s]", d, m.lanes()) }

func (m *neon) broadcast(d vec, address, offset reg) {
	m.op("ADD R%d, R%d, R14", offset, address)
	m.spread(d)
}

func (m *neon) param(d vec, index int) {
	m.op("ADD $(args_params+%d), R15, R14", index*m.size)
	m.spread(d)
}

func (m *neon) constant(d vec, bits uint64) {
	m.op("MOVD $%s, R14", m.constantAddress(bits))
	m.spread(d)
}

func (m *neon) zero(d vec) { m.op("VMOVI $0, V%d.B16", d) }

// word encodes an instruction from its form for four float32 lanes and register 0.
func (m *neon) word(name string, base uint32, d, a, b vec) {
	const double = 1 << 22
	if m.size == 8 {
		base |= double
	}
	m.op("WORD $%#08x // %s v%d, v%d, v%d", base|uint32(b)<<16|uint32(a)<<5|uint32(d), name, d, a, b)
}

func (m *neon) apply(op binary, d, a, b vec) {
	if op >= opAnd {
		m.op("V%s V%d.B16, V%d.B16, V%d.B16", [...]string{"AND", "EOR"}[op-opAnd], b, a, d)
		return
	}
	name := [...]string{"fadd", "fsub", "fmul", "fdiv", "fmax", "fmin"}[op]
	m.word(name, [...]uint32{0x4e20d400, 0x4ea0d400, 0x6e20dc00, 0x6e20fc00, 0x4e20f400, 0x4ea0f400}[op], d, a, b)
}

func (m *neon) copy(d, a vec) {
	if d != a {
		m.op("VMOV V%d.B16, V%d.B16", a, d)
	}
}

func (m *neon) fma(d, a, b, c vec) {
	sum := d
	if d != c && (d == a || d == b) {
		sum = neonScratch
	}
	m.copy(sum, c)
	m.op("VFMLA V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", b, m.lanes(), a, sum)
	m.copy(d, sum)
}

// roughInverseRoot refines the estimate, which has 8 bits, once. It makes that twice for want of a register.
func (m *neon) roughInverseRoot(d, a vec) {
	estimate := func(d vec) { m.word("frsqrte", 0x6ea1d800, d, a, 0) }
	estimate(neonScratch)
	m.apply(opMul, neonScratch, neonScratch, neonScratch)
	m.word("frsqrts", 0x4ea0fc00, neonScratch, neonScratch, a)
	estimate(d)
	m.apply(opMul, d, d, neonScratch)
}

func (m *neon) shiftLeft(d, a vec, bits int) {
	m.op("VSHL $%d, V%d.%s, V%d.%[3]s", bits, a, m.lanes(), d)
}

func (m *neon) where(d, a, b, less, otherwise vec) {
	m.word("fcmgt", 0x6ea0e400, neonScratch, b, a)
	m.op("VBSL V%d.B16, V%d.B16, V%d.B16", otherwise, less, neonScratch)
	m.copy(d, neonScratch)
}

func (m *neon) sumInto(address reg, a vec) {
	for lanes := m.vectorBytes() / m.size; lanes > 1; lanes /= 2 {
		m.word("faddp", 0x6e20d400, a, a, a)
	}
	m.load(neonScratch, address, 0, true)
	m.apply(opAdd, a, a, neonScratch)
	m.store(a, address, 0, true)
}

func (m *neon) transposeBlock(_ int, to, toRow, from, fromRow reg) {
	weave := func(second int, lanes string, d, a, b int) {
		m.op("VTRN%d %s", 1+second, fmt.Sprintf("V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", b, lanes, a, d))
	}
	for i := range vec(4) {
		m.load(i, from, 0, false)
		m.add(from, fromRow)
	}
	for i := range 4 {
		weave(i%2, "S4", 4+i, i&2, i&2+1)
	}
	for i := range 4 {
		weave(i/2, "D2", i, 4+i%2, 6+i%2)
		m.store(vec(i), to, 0, false)
		m.add(to, toRow)
	}
}

func (m *neon) transposeSides() [2]int {
	if m.size == 4 {
		return [2]int{4, 0}
	}
	return [2]int{}
}
