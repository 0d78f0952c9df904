package main

const notEqual = 0x04 // unordered and quiet

func (m *x86) addNonZeros(bits, at reg, a, zero vec, scratch reg) {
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

// addPackedNonZeros narrows four comparisons to a byte a lane. Packing works within halves, so two shuffles restore the order.
func (m *x86) addPackedNonZeros(bits, address reg, offset int, zero vec, scratch reg) int {
	const vectors, middleSwapped = 4, 0xd8
	if m.zmm || m.size != 4 {
		return 0
	}
	for i := range vectors {
		m.op("VCMPPS $%#x, %d(%s), %s, Y%d", notEqual, offset+i*m.vectorBytes(), x86Regs[address], m.v(zero), 12+i)
	}
	m.op("VPACKSSDW Y13, Y12, Y12")
	m.op("VPACKSSDW Y15, Y14, Y14")
	m.op("VPACKSSWB Y14, Y12, Y12")
	m.op("VPERMQ $%#x, Y12, Y12", middleSwapped)
	m.op("VPSHUFD $%#x, Y12, Y12", middleSwapped)
	m.op("VPMOVMSKB Y12, %s", x86Regs[scratch])
	m.op("SHLQ $%d, %s", offset/m.size, x86Regs[scratch])
	m.op("ORQ %s, %s", x86Regs[scratch], x86Regs[bits])
	return vectors * m.vectorBytes()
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
