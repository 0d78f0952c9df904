package main

import "fmt"

func (m *x86) transposeSides() [2]int {
	switch {
	case m.zmm && m.size == 4:
		return [2]int{16, 8}
	case m.zmm:
		return [2]int{0, 4}
	}
	return [2]int{32 / m.size, 0}
}

func (m *x86) transposeBlock(side int, to, toRow, from, fromRow reg) {
	switch side {
	case 16:
		m.transpose16(to, toRow, from, fromRow)
	case 8:
		m.transpose8(to, toRow, from, fromRow)
	default:
		m.transpose4(to, toRow, from, fromRow)
	}
}

// transpose16 weaves single numbers, then pairs, then quarters twice, between two halves of the registers.
func (m *x86) transpose16(to, toRow, from, fromRow reg) {
	for i := range vec(16) {
		m.load(i, from, 0, false)
		m.add(from, fromRow)
	}
	sides := [2]string{"L", "H"}
	for i := range 16 {
		m.op("VUNPCK%sPS Z%d, Z%d, Z%d", sides[i&1], i|1, i&^1, 16+i)
	}
	for i := range 16 {
		low := 16 + i&^3 + i>>1&1
		m.op("VUNPCK%sPD Z%d, Z%d, Z%d", sides[i&1], low+2, low, i)
	}
	quarters := [2]int{0x88, 0xdd} // the even ones of each operand, and the odd ones
	for i := range 16 {
		m.op("VSHUFF32X4 $%#x, Z%d, Z%d, Z%d", quarters[i>>2&1], i|4, i&^4, 16+i)
	}
	for i := range 16 {
		m.op("VSHUFF32X4 $%#x, Z%d, Z%d, Z%d", quarters[i>>3], 16+i|8, 16+i&^8, i)
		m.store(vec(i), to, 0, false)
		m.add(to, toRow)
	}
}

// loadPairs loads the halves of row i beside those of row i + side/2, so that no shuffle has to cross
// the halves of a register.
func (m *x86) loadPairs(side int, from, fromRow reg) {
	pairs := side / 2
	for i := range side {
		for half := range 2 {
			if source := fmt.Sprintf("%d(%s)", 16*half, x86Regs[from]); i < pairs {
				m.op("VMOVUPS %s, X%d", source, pairs*half+i)
			} else {
				m.op("VINSERTF128 $1, %s, Y%d, Y%[2]d", source, pairs*half+i-pairs)
			}
		}
		m.add(from, fromRow)
	}
}

// transpose4 is for float64.
func (m *x86) transpose4(to, toRow, from, fromRow reg) {
	m.loadPairs(4, from, fromRow)
	for i, side := range []string{"L", "H", "L", "H"} {
		m.op("VUNPCK%sPD Y%d, Y%d, Y12", side, i&2+1, i&2)
		m.op("VMOVUPS Y12, (%s)", x86Regs[to])
		m.add(to, toRow)
	}
}

func (m *x86) transpose8(to, toRow, from, fromRow reg) {
	m.loadPairs(8, from, fromRow)
	for first := 0; first < 8; first += 4 {
		for i, side := range []string{"L", "H", "L", "H"} {
			m.op("VUNPCK%sPS Y%d, Y%d, Y%d", side, first+i&2+1, first+i&2, 8+i)
		}
		for i, side := range []string{"L", "H", "L", "H"} {
			m.op("VUNPCK%sPD Y%d, Y%d, Y12", side, 10+i/2, 8+i/2)
			m.op("VMOVUPS Y12, (%s)", x86Regs[to])
			m.add(to, toRow)
		}
	}
}
