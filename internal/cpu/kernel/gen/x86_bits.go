package main

func (m *x86) addNonZeros(bits, at reg, a, zero vec, scratch reg) {
	const notEqual = 0x04 // unordered and quiet
	found := x86Regs[scratch]
	if m.zmm {
		m.op("VCMP%s $%#x, %s, %s, K2", m.packed(), notEqual, m.v(zero), m.v(a))
		m.op("KMOVW K2, %s", found)
	} else {
		m.op("VCMP%s $%#x, %s, %s, %s", m.packed(), notEqual, m.v(zero), m.v(a), m.scratch())
		m.op("VMOVMSK%s %s, %s", m.packed(), m.scratch(), found)
	}
	m.op("SHLXQ %s, %s, %[2]s", x86Regs[at], found)
	m.op("ORQ %s, %s", found, x86Regs[bits])
}

func (m *x86) lowestBit(d, bits reg) { m.op("TZCNTQ %s, %s", x86Regs[bits], x86Regs[d]) }

// dropLowestBit does without BLSR, which slows a product by a tenth on Zen 3.
func (m *x86) dropLowestBit(bits, scratch reg, ifMore string) {
	m.op("LEAQ -1(%s), %s", x86Regs[bits], x86Regs[scratch])
	m.op("ANDQ %s, %s", x86Regs[scratch], x86Regs[bits])
	m.op("JNZ %s", ifMore)
}

func (m *x86) loadInt(d, address reg, offset int) {
	m.op("MOVQ %d(%s), %s", offset, x86Regs[address], x86Regs[d])
}

func (m *x86) storeInt(a, address reg) { m.op("MOVQ %s, (%s)", x86Regs[a], x86Regs[address]) }

func (m *x86) addProduct(sum, a vec, address reg, offset int) {
	m.op("VFMADD231%s %d(%s), %s, %s", m.packed(), offset, x86Regs[address], m.v(a), m.v(sum))
}
