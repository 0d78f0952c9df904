package main

// The routines of linear relaxations work on chunks of 16 float32, which are laid out as the kernel
// package's Lines and Turns.
const chunkBytes = 64

// The rows of a Lines. All but the bias have one for each side.
const (
	rowSlope = 2 * iota
	rowTurn
	rowOffset
	rowShift
	rowBend
	rowBias
	linesRows = rowBias + 1
)

// The rows of a Turns.
const (
	rowTheta = iota
	rowFirst
	rowSecond
	rowMean
	turnsRows
)

// The arrays. The last is the sums, or in follow the arguments.
const arrayOut, arrayCoefficients, arrayTurns, arrayLines, arrayExtra reg = 0, 1, 2, 3, 4

func (f *formula) readRow(array reg, row int) value {
	return f.push(false, func(m machine, at place, d vec, _ []vec) { m.load(d, array, at.offset+row*chunkBytes, false) })
}

func (f *formula) writeRow(array reg, row int, a value) {
	f.push(false, func(m machine, at place, _ vec, v []vec) { m.store(v[0], array, at.offset+row*chunkBytes, false) }, a)
}

// overChunks writes a loop over args.k chunks, each of which has so many rows in each array.
func overChunks(m machine, describe func(*formula), rows ...int) {
	const left reg = 5
	f := &formula{size: 4}
	describe(f)
	for array, field := range []string{"c", "a", "b", "start", "bias"} {
		m.arg(reg(array), field)
	}
	m.arg(left, "k")
	m.label("chunk")
	registers, used := f.allocate(1)
	if used >= m.vectors() {
		panic("a formula over chunks needs too many registers")
	}
	for offset := 0; offset < chunkBytes; offset += m.vectorBytes() {
		for i, s := range f.steps {
			operands := make([]vec, len(s.operands))
			for k, a := range s.operands {
				operands[k] = registers[a][0]
			}
			s.emit(m, place{offset: offset}, registers[i][0], operands)
		}
	}
	for array, count := range rows {
		if count > 0 {
			m.addInt(reg(array), count*chunkBytes)
		}
	}
	m.countDown(left, "chunk")
}

// sideOf returns a reader of the side of each line that a coefficient chooses.
func (f *formula) sideOf(a value) func(row int) value {
	zero := f.num(0)
	return func(row int) value {
		return f.ifLess(a, zero, f.readRow(arrayLines, row+1), f.readRow(arrayLines, row))
	}
}

func (f *formula) substitute() {
	a, theta := f.readRow(arrayCoefficients, 0), f.readRow(arrayTurns, rowTheta)
	line := f.sideOf(a)
	multiplier := f.mul(f.fma(line(rowTurn), theta, line(rowSlope)), a)
	f.writeRow(arrayOut, 0, multiplier)
	offset := f.fma(f.fma(line(rowBend), theta, line(rowShift)), theta, line(rowOffset))
	constant := f.fma(multiplier, f.readRow(arrayLines, rowBias), f.mul(offset, a))
	f.writeRow(arrayExtra, 0, f.add(constant, f.readRow(arrayExtra, 0)))
}

func (f *formula) follow() {
	const paramRest1, paramRest2 = paramOwn, paramOwn + 1
	a, theta := f.readRow(arrayCoefficients, 0), f.readRow(arrayTurns, rowTheta)
	z := f.add(f.readRow(arrayExtra, 0), f.readRow(arrayLines, rowBias))
	f.writeRow(arrayTurns, rowMean, f.fma(f.sub(f.readRow(arrayTurns, rowMean), z), f.param(paramKeep), z))

	line := f.sideOf(a)
	bend := f.mul(line(rowBend), theta)
	change := f.add(f.fma(line(rowTurn), z, line(rowShift)), bend)
	f.writeRow(arrayOut, 0, f.fma(change, theta, f.fma(line(rowSlope), z, line(rowOffset))))
	g := f.mul(f.add(change, bend), a)

	second := f.fma(f.mul(g, f.param(paramRest2)), g, f.mul(f.readRow(arrayTurns, rowSecond), f.param(paramBeta2)))
	second = f.atLeast(second, f.param(paramFloor))
	f.writeRow(arrayTurns, rowSecond, second)
	inverse := f.roughInverseRoot(second)
	first := f.fma(g, f.param(paramRest1), f.mul(f.readRow(arrayTurns, rowFirst), f.param(paramBeta1)))
	first = f.flush(first)
	f.writeRow(arrayTurns, rowFirst, first)
	f.writeRow(arrayTurns, rowTheta, f.clamp(f.fma(f.mul(first, inverse), f.param(paramStep), theta), 0, 1))
}

func (f *formula) corners() {
	const arrayLo, arrayHi = arrayTurns, arrayLines
	a := f.readRow(arrayCoefficients, 0)
	x := f.ifLess(a, f.num(0), f.readRow(arrayLo, 0), f.readRow(arrayHi, 0))
	f.writeRow(arrayOut, 0, x)
	f.writeRow(arrayExtra, 0, f.fma(x, a, f.readRow(arrayExtra, 0)))
}

// lineRoutines lists the routines of this file.
func lineRoutines(m machine) []routine {
	return []routine{
		{"substitute", "substitute", 0, func() { overChunks(m, (*formula).substitute, 1, 1, turnsRows, linesRows, 0) }},
		{"follow", "follow", 0, func() { overChunks(m, (*formula).follow, 1, 1, turnsRows, linesRows, 1) }},
		{"corners", "corners", 0, func() { overChunks(m, (*formula).corners, 1, 1, 1, 1, 0) }},
	}
}
