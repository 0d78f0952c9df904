package main

import "fmt"

// rowSums adds the sum of each of the k rows of A, n bytes long, to an element of C.
func rowSums(m machine, size int) {
	const row, rowStep, to, rows, at, left, vector, scratch reg = 0, 1, 2, 3, 4, 5, 6, 7
	const sum, next vec = 0, 1
	m.arg(row, "a")
	m.arg(rowStep, "aRow")
	m.arg(to, "c")
	m.arg(rows, "k")
	m.set(vector, m.vectorBytes())
	m.label("row")
	m.zero(sum)
	m.move(at, row)
	m.arg(left, "n")
	overRow(m, left, vector, scratch, func(bytes int, part bool) {
		m.load(next, at, 0, part)
		m.apply(opAdd, sum, sum, next)
		m.addInt(at, bytes)
	})
	m.sumInto(to, sum)
	m.addInt(to, size)
	m.add(row, rowStep)
	m.countDown(rows, "row")
}

// runningSums sets each of the k rows of C, n bytes long, to the sum of A's rows up to and with its own.
func runningSums(m machine) {
	const from, to, step, rows, column, left, vector, scratch reg = 0, 1, 2, 3, 4, 5, 6, 7
	const sum, next vec = 0, 1
	m.arg(step, "aRow")
	m.arg(left, "n")
	m.set(column, 0)
	m.set(vector, m.vectorBytes())
	overRow(m, left, vector, scratch, func(bytes int, part bool) {
		loop := fmt.Sprint("down_", part)
		m.arg(from, "a")
		m.add(from, column)
		m.arg(to, "c")
		m.add(to, column)
		m.arg(rows, "k")
		m.zero(sum)
		m.label(loop)
		m.load(next, from, 0, part)
		m.apply(opAdd, sum, sum, next)
		m.store(sum, to, 0, part)
		m.add(from, step)
		m.add(to, step)
		m.countDown(rows, loop)
		m.addInt(column, bytes)
	})
}

// gather copies k rows of A, each n bytes long and chosen by args.index, one after another into C.
// It asks the cache for both ends of the rows that args.gate chooses.
func gather(m machine) {
	const first, size, to, index, rows, from, at, left, vector, soon, scratch reg = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
	m.arg(soon, "gate")
	m.arg(first, "a")
	m.arg(size, "n")
	m.arg(to, "c")
	m.arg(index, "index")
	m.arg(rows, "k")
	m.set(vector, m.vectorBytes())
	m.label("row")
	find := func(index reg) {
		m.loadInt32(from, index)
		m.addInt(index, 4)
		m.mul(from, size)
		m.add(from, first)
	}
	find(soon)
	m.prefetch(from)
	m.add(from, size)
	m.prefetch(from)
	find(index)
	m.move(at, to)
	m.move(left, size)
	overRow(m, left, vector, scratch, func(bytes int, part bool) {
		m.load(0, from, 0, part)
		m.store(0, at, 0, part)
		m.addInt(from, bytes)
		m.addInt(at, bytes)
	})
	m.add(to, size)
	m.countDown(rows, "row")
}

// overRow visits the whole vectors and then the rest of so many bytes. It uses scratch and the register after it.
func overRow(m machine, left, vector, scratch reg, visit func(bytes int, part bool)) {
	next := func(bytes int, part bool, loop string) {
		visit(bytes, part)
		m.addInt(left, -bytes)
		m.jump(loop)
	}
	m.label("whole")
	m.jumpIfLess(left, vector, "rest")
	next(m.vectorBytes(), false, "whole")
	m.label("rest")
	m.set(scratch, 1)
	m.jumpIfLess(left, scratch, "done")
	m.move(scratch, left)
	next(m.setPart(scratch, scratch+1), true, "rest")
	m.label("done")
}

// transpose writes the transpose of n squares that stand side by side in A, one below another in C.
func transpose(m machine, side, size int) {
	const block, from, fromRow, to, toRow, blocks reg = 0, 1, 2, 3, 4, 5
	m.arg(block, "a")
	m.arg(fromRow, "aRow")
	m.arg(to, "c")
	m.arg(toRow, "cRow")
	m.arg(blocks, "n")
	m.label("block")
	m.move(from, block)
	m.addInt(block, size*side)
	m.transposeBlock(side, to, toRow, from, fromRow)
	m.countDown(blocks, "block")
}
