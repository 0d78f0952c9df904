package main

// skipper is a machine that can turn a vector into a set of bits, and walk through that set.
type skipper interface {
	machine
	// addNonZeros sets, from bit number at on, a bit for each lane of a that differs from zero's, or is NaN.
	addNonZeros(bits, at reg, a, zero vec, scratch reg)
	// addPackedNonZeros does that for several vectors from an offset on, and returns their bytes, or 0 if that would not gain.
	addPackedNonZeros(bits, address reg, offset int, zero vec, scratch reg) int
	lowestBit(d, bits reg)                          // its number
	dropLowestBit(bits, scratch reg, ifMore string) // and jumps unless that was the last
	addProduct(sum, a vec, address reg, offset int) // of a and the vector there
	loadInt(d, address reg, offset int)
	storeInt(a, address reg)
}

// maskBits is the most elements that one mask describes.
const maskBits = 64

// nonZeros writes to C a mask for each of the k rows of A, which are n bytes long.
func nonZeros(m skipper, size int) {
	const row, rowStep, to, rows, from, left, vector, bits, at, scratch reg = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	const zero, next vec = 0, 1
	m.arg(row, "a")
	m.arg(rowStep, "aRow")
	m.arg(to, "c")
	m.arg(rows, "k")
	m.zero(zero)
	eachRow := func(loop string, visit func()) {
		m.label(loop)
		m.set(bits, 0)
		visit()
		m.storeInt(bits, to)
		m.addInt(to, 8)
		m.add(row, rowStep)
		m.countDown(rows, loop)
	}
	m.arg(left, "n")
	m.set(vector, maskBits*size)
	m.jumpIfLess(left, vector, "shorter")
	eachRow("full", func() {
		for offset := 0; offset < maskBits*size; {
			if done := m.addPackedNonZeros(bits, row, offset, zero, scratch); done > 0 {
				offset += done
				continue
			}
			m.load(next, row, offset, false)
			m.set(at, offset/size)
			m.addNonZeros(bits, at, next, zero, scratch)
			offset += m.vectorBytes()
		}
	})
	m.leave()
	m.label("shorter")
	m.set(vector, m.vectorBytes())
	eachRow("row", func() {
		m.move(from, row)
		m.set(at, 0)
		m.arg(left, "n")
		overRow(m, left, vector, scratch, func(bytes int, part bool) {
			m.load(next, from, 0, part)
			m.addNonZeros(bits, at, next, zero, scratch)
			m.addInt(from, bytes)
			m.addInt(at, bytes/size)
		})
	})
}

// skipping computes args.strips rows of C = start + A·B, each in one tile. A row takes only the
// steps that its mask in args.index names. args.start must be set.
type skipping struct {
	skipper
	vectors int
}

func (s skipping) emit() {
	const a, b, c, start, gate, masks, rows, bits, aStep, bRow, step, rowOfB reg = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
	weight, next, floor, zero := vec(s.vectors), vec(s.vectors+1), vec(s.vectors+2), vec(s.vectors+3)
	overTile := func(visit func(sum vec, offset int)) {
		for j := range s.vectors {
			visit(vec(j), j*s.vectorBytes())
		}
	}
	advance := func(pointer reg, field string) {
		s.arg(step, field)
		s.add(pointer, step)
	}
	for pointer, field := range []string{a: "a", b: "b", c: "c", start: "start", gate: "gate", masks: "index", rows: "strips"} {
		s.arg(reg(pointer), field)
	}
	s.arg(aStep, "aStep")
	s.arg(bRow, "bRow")
	s.param(floor, 0)
	s.zero(zero)

	s.label("row")
	overTile(func(sum vec, offset int) { s.load(sum, start, offset, false) })
	s.loadInt(bits, masks, 0)
	s.jumpIfZero(bits, "summed")
	s.label("step")
	s.lowestBit(step, bits)
	s.move(rowOfB, step)
	s.mul(rowOfB, bRow)
	s.mul(step, aStep)
	s.add(rowOfB, b)
	s.broadcast(weight, a, step)
	overTile(func(sum vec, offset int) { s.addProduct(sum, weight, rowOfB, offset) })
	s.dropLowestBit(bits, step, "step")

	s.label("summed")
	overTile(func(sum vec, _ int) { s.apply(opMax, sum, floor, sum) })
	s.jumpIfZero(gate, "store")
	overTile(func(sum vec, offset int) {
		s.load(next, gate, offset, false)
		s.where(sum, zero, next, sum, zero)
	})
	advance(gate, "cRow")
	s.label("store")
	overTile(func(sum vec, offset int) { s.store(sum, c, offset, false) })
	advance(a, "aRow")
	advance(c, "cRow")
	advance(start, "startRow")
	s.addInt(masks, 8)
	s.countDown(rows, "row")
}
