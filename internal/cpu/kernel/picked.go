package kernel

import "unsafe"

// RunPicked is [Product.Run] with row picked[k] of B in place of row k, so that a caller can leave
// out the rows that only zeros would multiply. It uses neither K, Start, Bias, ReLU nor Gate.
func (p *Product[T]) RunPicked(picked []int32) {
	last := uint32(0)
	for _, row := range picked {
		last = max(last, uint32(row))
	}
	checkMatrix(p.A, p.M, len(picked), p.ARow, p.AStep)
	checkMatrix(p.B, int(last)+1, p.N, p.BRow, 1)
	checkMatrix(p.C, p.M, p.N, p.CRow, 1)
	r := routinesFor[T]()
	if r.sparse[0][0] == 0 || len(picked) == 0 {
		p.pickedReference(picked)
		return
	}
	size := sizeOf[T]()
	a := &args{
		aRow: p.ARow * size, aStep: p.AStep * size, bRow: p.BRow * size, cRow: p.CRow * size,
		k: len(picked), index: address(picked), bias: address(noBias[:]),
	}
	for i, rows := 0, 0; i < p.M; i += rows {
		if rows = min(maxSparseRows, p.M-i); r.sparse[rows-1][0] == 0 {
			rows = 1 // Only float64 has routines for more.
		}
		a.a = address(p.A[i*p.ARow:])
		for done, width := 0, p.N*size; done < width; done += a.n {
			var routine uintptr
			routine, a.n = widestTiles(&r.sparse[rows-1], width-done)
			a.b, a.c = unsafe.Add(address(p.B), done), unsafe.Add(address(p.C), i*a.cRow+done)
			call(routine, a)
		}
	}
}

func (p *Product[T]) pickedReference(picked []int32) {
	for i := range p.M {
		row := p.C[i*p.CRow:][:p.N]
		clear(row)
		for k, from := range picked {
			axpyReference(row, p.A[i*p.ARow+k*p.AStep], p.B[int(from)*p.BRow:])
		}
	}
}
