package main

// The largest tile of a product. The kernel package has the same constants.
const (
	maxRows       = 6
	maxVectors    = 8
	maxSparseRows = 3
)

// tileWidths lists the widths, in vectors, of the tiles with this many rows. 0 is part of a vector.
func tileWidths(m machine, rows int) []int {
	switch {
	case rows == 1: // It needs the width to hide the latency of its sums.
		return []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	case m.vectors() >= 32 || rows == 2:
		return []int{0, 1, 2, 4}
	}
	return []int{0, 1, 2}
}

// product computes a few rows of C = start + A·B, one tile after another from left to right.
// A tile stays in registers while each step adds a column of A, broadcast, times a row of B.
// In the sparse form, args.index says which row of B each step takes. With the most rows, it does
// args.strips such strips, and the largest tile asks the cache for what lies args.ahead of A.
type product struct {
	machine
	size          int
	rows, vectors int
	sparse        bool
}

// Integer registers. The first maxRows point to the rows of A.
const (
	regColumn reg = maxRows + iota
	regOffset
	regStep
	regB
	regStride
	regCount
	regScratch
	regIndex = maxSparseRows
)

func (p product) part() bool { return p.vectors == 0 }
func (p product) width() int { return max(p.vectors, 1) }

func (p product) sum(row, column int) vec { return vec(row*p.width() + column) }

// spare returns a register that holds no sum.
func (p product) spare(i int) vec { return p.sum(p.rows, i) }

func (p product) emit() {
	p.label("strip")
	p.arg(0, "a")
	p.arg(regStride, "aRow")
	for i := reg(1); i < reg(p.rows); i++ {
		p.move(i, i-1)
		p.add(i, regStride)
	}
	p.set(regColumn, 0)
	p.label("tile")
	advance := p.width() * p.vectorBytes()
	if p.part() {
		p.arg(regCount, "n")
		p.sub(regCount, regColumn)
		advance = p.setPart(regCount, regScratch)
	}
	p.start()
	p.accumulate()
	p.finish()
	p.addInt(regColumn, advance)
	p.arg(regCount, "n")
	p.jumpIfLess(regColumn, regCount, "tile")
	if p.rows == maxRows {
		p.nextStrip()
	}
}

// nextStrip moves the arguments down, unless the strip was the last.
func (p product) nextStrip() {
	p.arg(regCount, "strips")
	p.addInt(regCount, -1)
	p.jumpIfZero(regCount, "done")
	p.setArg("strips", regCount)
	for _, move := range [][2]string{{"a", "aStrip"}, {"bias", "biasStrip"}, {"c", "cStrip"}, {"start", "startStrip"}, {"gate", "cStrip"}} {
		p.arg(regB, move[0])
		p.jumpIfZero(regB, move[0]+"Moved")
		p.arg(regStride, move[1])
		p.add(regB, regStride)
		p.setArg(move[0], regB)
		p.label(move[0] + "Moved")
	}
	p.jump("strip")
	p.label("done")
}

// overTile visits each sum with its place in a matrix that starts at regB, and has the given stride.
func (p product) overTile(stride string, visit func(sum vec, offset int)) {
	p.add(regB, regColumn)
	p.arg(regStride, stride)
	for i := range p.rows {
		if i > 0 {
			p.add(regB, regStride)
		}
		for j := range p.width() {
			visit(p.sum(i, j), j*p.vectorBytes())
		}
	}
}

func (p product) start() {
	p.arg(regB, "start")
	p.jumpIfZero(regB, "bias")
	p.overTile("startRow", func(sum vec, offset int) { p.load(sum, regB, offset, p.part()) })
	p.jump("started")
	p.label("bias")
	p.arg(regB, "bias")
	p.set(regOffset, 0)
	for i := range p.rows {
		if i > 0 {
			p.addInt(regOffset, p.size)
		}
		for j := range p.width() {
			p.broadcast(p.sum(i, j), regB, regOffset)
		}
	}
	p.label("started")
}

func (p product) accumulate() {
	p.arg(regCount, "k")
	p.jumpIfZero(regCount, "summed")
	p.set(regOffset, 0)
	p.arg(regStep, "aStep")
	p.arg(regB, "b")
	p.add(regB, regColumn)
	p.arg(regStride, "bRow")
	rowOfB := regB
	if p.sparse {
		p.arg(regIndex, "index")
	}
	fetches := !p.sparse && p.rows == maxRows && p.vectors == 4
	if fetches {
		p.arg(regScratch, "ahead")
		p.add(regScratch, 0)
	}
	p.label("step")
	if fetches {
		p.prefetch(regScratch)
		p.addInt(regScratch, maxRows*p.size)
	}
	if p.sparse {
		rowOfB = regScratch
		p.loadInt32(rowOfB, regIndex)
		p.addInt(regIndex, 4)
		p.mul(rowOfB, regStride)
		p.add(rowOfB, regB)
	}
	if p.rows == 1 {
		p.broadcast(p.spare(0), 0, regOffset)
		for j := range p.width() {
			p.load(p.spare(1), rowOfB, j*p.vectorBytes(), p.part())
			p.fma(p.sum(0, j), p.spare(0), p.spare(1), p.sum(0, j))
		}
	} else {
		p.stepRows(rowOfB)
	}
	p.add(regOffset, regStep)
	if !p.sparse {
		p.add(regB, regStride)
	}
	p.countDown(regCount, "step")
	p.label("summed")
}

func (p product) stepRows(rowOfB reg) {
	for j := range p.width() {
		p.load(p.spare(j), rowOfB, j*p.vectorBytes(), p.part())
	}
	for i := range p.rows {
		weight := p.spare(p.width() + i%2)
		p.broadcast(weight, reg(i), regOffset)
		for j := range p.width() {
			p.fma(p.sum(i, j), weight, p.spare(j), p.sum(i, j))
		}
	}
}

func (p product) finish() {
	zero, gate := p.spare(0), p.spare(1)
	p.zero(zero)
	p.arg(regB, "relu")
	p.jumpIfZero(regB, "gate")
	for sum := range p.spare(0) {
		p.apply(opMax, sum, zero, sum)
	}
	p.label("gate")
	if !p.sparse {
		p.arg(regB, "gate")
		p.jumpIfZero(regB, "store")
		p.overTile("cRow", func(sum vec, offset int) {
			p.load(gate, regB, offset, p.part())
			p.where(sum, zero, gate, sum, zero)
		})
		p.label("store")
	}
	p.arg(regB, "c")
	p.overTile("cRow", func(sum vec, offset int) { p.store(sum, regB, offset, p.part()) })
}
