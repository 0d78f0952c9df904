package kernel

// Transpose writes the transpose of src, which is rows × cols, to dst.
func Transpose[T Float](dst []T, dstRow int, src []T, srcRow, rows, cols int) {
	checkMatrix(src, rows, cols, srcRow, 1)
	checkMatrix(dst, cols, rows, dstRow, 1)
	bySide := &routinesFor[T]().transpose
	routine, side := bySide[0], Lanes[T]()
	if routine == 0 || rows < side || cols < side {
		routine, side = bySide[1], side/2
	}
	if routine == 0 || rows < side || cols < side {
		transposeReference(dst, dstRow, src, srcRow, rows, cols)
		return
	}
	// A last block that would stick out moves back, and overlaps the one before it.
	a := &args{aRow: srcRow * sizeOf[T](), cRow: dstRow * sizeOf[T]()}
	blocks, last := cols/side, cols-side
	for next := 0; next < rows; next += side {
		i := min(next, rows-side)
		a.a, a.c, a.n = address(src[i*srcRow:]), address(dst[i:]), blocks
		call(routine, a)
		if blocks*side < cols {
			a.a, a.c, a.n = address(src[i*srcRow+last:]), address(dst[last*dstRow+i:]), 1
			call(routine, a)
		}
	}
}

func transposeReference[T Float](dst []T, dstRow int, src []T, srcRow, rows, cols int) {
	for i := 0; i < rows && cols > 0; i++ {
		for j, v := range src[i*srcRow:][:cols] {
			dst[j*dstRow+i] = v
		}
	}
}

// Gather copies the chosen rows of src, each of the given width, one after another into dst.
// Meanwhile the cache fetches those that the caller will want soon.
func Gather[T Float](dst, src []T, width int, rows, soon []int32) {
	var last uint32
	for _, row := range rows {
		last = max(last, uint32(row))
	}
	if len(rows) == 0 || width <= 0 {
		return
	}
	checkMatrix(src, int(last)+1, width, width, 1)
	checkMatrix(dst, len(rows), width, width, 1)
	if routine := routinesFor[T]().gather; routine != 0 {
		if len(soon) < len(rows) {
			soon = rows
		}
		call(routine, &args{c: address(dst), a: address(src), index: address(rows), gate: address(soon), k: len(rows), n: width * sizeOf[T]()})
		return
	}
	for i, row := range rows {
		copy(dst[i*width:][:width], src[int(row)*width:])
	}
}

// AddRowSums adds to each sums[i] the first n elements of row i of a.
func AddRowSums[T Float](sums, a []T, aRow, n int) {
	checkMatrix(a, len(sums), n, aRow, 1)
	if len(sums) == 0 || n <= 0 {
		return
	}
	if routine := routinesFor[T]().rowSums; routine != 0 {
		call(routine, &args{c: address(sums), a: address(a), aRow: aRow * sizeOf[T](), k: len(sums), n: n * sizeOf[T]()})
		return
	}
	for i := range sums {
		var sum T
		for _, v := range a[i*aRow:][:n] {
			sum += v
		}
		sums[i] += sum
	}
}

// RunningSums sets each row of dst to the sum of the rows of src from the first to its own or, going
// backward, from the last. The rows of both are n long and follow each other, and dst may be src.
func RunningSums[T Float](dst, src []T, rows, n int, backward bool) {
	checkMatrix(src, rows, n, n, 1)
	checkMatrix(dst, rows, n, n, 1)
	if rows <= 0 || n <= 0 {
		return
	}
	at, step := 0, n
	if backward {
		at, step = (rows-1)*n, -n
	}
	if routine := routinesFor[T]().runningSums; routine != 0 {
		call(routine, &args{c: address(dst[at:]), a: address(src[at:]), aRow: step * sizeOf[T](), k: rows, n: n * sizeOf[T]()})
		return
	}
	copy(dst[at:][:n], src[at:])
	for range rows - 1 {
		for j := range n {
			dst[at+step+j] = dst[at+j] + src[at+step+j]
		}
		at += step
	}
}
