package kernel

import "unsafe"

// Sparse is a matrix that stores, row by row, only the entries that it is given.
type Sparse[T Float] struct {
	cols    int
	ends    []int
	columns []int32
	values  []T
}

// AppendRow adds a row with the given values in the given columns.
func (s *Sparse[T]) AppendRow(columns []int32, values []T) {
	for k, column := range columns {
		if column < 0 {
			panic("kernel: a negative column")
		}
		s.cols, s.columns, s.values = max(s.cols, int(column)+1), append(s.columns, column), append(s.values, values[k])
	}
	s.ends = append(s.ends, len(s.values))
}

// MulAdd sets row i of C to bias[i] plus that row of S·B, followed by a ReLU if relu is set.
// B and C have n columns, and their rows are a stride apart.
func (s *Sparse[T]) MulAdd(c, b, bias []T, n, stride int, relu bool) {
	checkMatrix(b, s.cols, n, stride, 1)
	checkMatrix(c, len(s.ends), n, stride, 1)
	r := routinesFor[T]()
	if r.sparse[0][0] == 0 || len(s.values) == 0 {
		s.reference(c, b, bias, n, stride, relu)
		return
	}
	size := sizeOf[T]()
	a := &args{aStep: size, bRow: stride * size}
	if relu {
		a.relu = 1
	}
	for done, width := 0, n*size; done < width; done += a.n {
		var routine uintptr
		routine, a.n = widestTiles(&r.sparse[0], width-done)
		a.b = unsafe.Add(address(b), done)
		start := 0
		for i, end := range s.ends {
			a.a, a.index, a.k = address(s.values[start:]), address(s.columns[start:]), end-start
			a.bias, a.c = unsafe.Pointer(&bias[i]), unsafe.Add(address(c), i*a.bRow+done)
			call(routine, a)
			start = end
		}
	}
}

func (s *Sparse[T]) reference(c, b, bias []T, n, stride int, relu bool) {
	k := 0
	for i, end := range s.ends {
		row := c[i*stride:][:n]
		for fill(row, bias[i]); k < end; k++ {
			axpyReference(row, s.values[k], b[int(s.columns[k])*stride:])
		}
		for j, v := range row {
			if relu && v < 0 {
				row[j] = 0
			}
		}
	}
}
