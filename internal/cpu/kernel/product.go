package kernel

import "unsafe"

// Product describes C = start + A·B, where A is M × K, B is K × N and C is M × N.
// It is fastest while B fits in the cache, as a tile of activations does.
type Product[T Float] struct {
	M, N, K int

	A           []T
	ARow, AStep int // A's element (i, k) is A[i·ARow + k·AStep], so swapping the two transposes it.
	B           []T
	BRow        int
	C           []T
	CRow        int

	// The start is Start, a matrix laid out like C that may be C itself; or else Bias[i] in all of
	// row i; or else Offsets[j] in all of column j; or else zero.
	Start, Bias, Offsets []T

	// ReLU replaces a negative result by zero.
	ReLU bool
	// Gate is laid out like C. If it is set, a result becomes zero unless Gate is positive there.
	Gate []T

	// SkipZeros says that A may have many zeros, as the outputs of ReLUs do, whose terms can be left out.
	// With a finite B, that changes at most the sign of a zero. It gains only if N is whole vectors and there is no Bias.
	SkipZeros bool
}

var noBias [maxRows]float64

// Run computes the product.
func (p *Product[T]) Run() {
	p.check()
	switch r := routinesFor[T](); {
	case r.dense[0][0] == 0 || p.K == 0 || p.N == 0:
		p.reference()
	case p.SkipZeros && r.nonZeros != 0 && p.Bias == nil && p.N == Padded[T](p.N) && min(p.ARow, p.AStep) == 1 && p.pays(p.M*p.K/3):
		p.runSkipping(r)
	case p.AStep == 1 || p.K < 2*blockSteps || p.M <= maxRows:
		p.runStrips(r)
	default: // Each step through a transposed A reads another cache line. A block of those stays in the first cache.
		for step := 0; step < p.K; step += blockSteps {
			block := p.steps(step, min(blockSteps, p.K-step))
			block.runStrips(r)
		}
	}
}

// rows returns the product for some rows of C.
func (p *Product[T]) rows(from, count int) Product[T] {
	part := *p
	part.M, part.A, part.C = count, p.A[from*p.ARow:], p.C[from*p.CRow:]
	if p.Start != nil {
		part.Start = p.Start[from*p.CRow:]
	}
	if p.Gate != nil {
		part.Gate = p.Gate[from*p.CRow:]
	}
	return part
}

// steps returns the product that adds some of the terms, once those before them are in C.
func (p *Product[T]) steps(from, count int) Product[T] {
	part := *p
	part.K, part.A, part.B = count, p.A[from*p.AStep:], p.B[from*p.BRow:]
	if from > 0 {
		part.Start = p.C
	}
	if from+count < p.K {
		part.ReLU, part.Gate = false, nil
	}
	return part
}

const blockSteps = 64

// runStrips goes through C in strips of a few rows.
func (p *Product[T]) runStrips(r *routines) {
	const mostStrips = 16 // Nothing can preempt assembly.
	size := sizeOf[T]()
	width := p.N * size
	a := &args{aRow: p.ARow * size, aStep: p.AStep * size, bRow: p.BRow * size, cRow: p.CRow * size, k: p.K, bias: address(noBias[:])}
	a.aStrip, a.cStrip = maxRows*a.aRow, maxRows*a.cRow
	if p.ReLU {
		a.relu = 1
	}
	if p.AStep == 1 {
		a.ahead = a.aStrip
	}
	for i := 0; i < p.M; {
		// A last strip of one or two rows would have too few sums to hide their latency.
		left := p.M - i
		rows, strips := min(maxRows, left), max(1, min(mostStrips, (left-3)/maxRows))
		if left == maxRows+1 || left == maxRows+2 {
			rows = 4
		}
		for done := 0; done < width; done += a.n {
			var routine uintptr
			routine, a.n = widestTiles(&r.dense[rows-1], width-done)
			if a.n == 1<<(active.vectorShift-1) && active.halves != nil { // A whole narrow vector is faster than half a wide one.
				routine = active.halves[size/8].dense[rows-1][1]
			}
			at := i*a.cRow + done
			a.a, a.b, a.c = unsafe.Add(address(p.A), i*a.aRow), unsafe.Add(address(p.B), done), unsafe.Add(address(p.C), at)
			if a.strips = strips; p.Bias != nil {
				a.bias, a.biasStrip = unsafe.Add(address(p.Bias), i*size), maxRows*size
			}
			if p.Start != nil {
				a.start, a.startRow, a.startStrip = unsafe.Add(address(p.Start), at), a.cRow, a.cStrip
			} else if p.Bias == nil && p.Offsets != nil {
				a.start = unsafe.Add(address(p.Offsets), done)
			}
			if p.Gate != nil {
				a.gate = unsafe.Add(address(p.Gate), at)
			}
			call(routine, a)
		}
		i += rows * strips
	}
}

// widestTiles returns the routine with the widest tiles that fit, and the bytes that they cover.
func widestTiles(byVectors *[maxVectors + 1]uintptr, bytes int) (routine uintptr, covered int) {
	whole := bytes >> active.vectorShift
	vectors := min(whole, maxVectors)
	for byVectors[vectors] == 0 {
		vectors--
	}
	switch {
	case vectors == 0:
		return byVectors[0], bytes
	case vectors&(vectors-1) == 0:
		return byVectors[vectors], whole &^ (vectors - 1) << active.vectorShift
	}
	return byVectors[vectors], vectors << active.vectorShift
}

func (p *Product[T]) check() {
	checkMatrix(p.A, p.M, p.K, p.ARow, p.AStep)
	checkMatrix(p.B, p.K, p.N, p.BRow, 1)
	checkMatrix(p.C, p.M, p.N, p.CRow, 1)
	if p.Start != nil {
		checkMatrix(p.Start, p.M, p.N, p.CRow, 1)
	}
	if p.Gate != nil {
		checkMatrix(p.Gate, p.M, p.N, p.CRow, 1)
	}
	if p.Bias != nil {
		checkMatrix(p.Bias, p.M, 1, 1, 1)
	}
	if p.Offsets != nil {
		checkMatrix(p.Offsets, p.N, 1, 1, 1)
	}
}

func (p *Product[T]) reference() {
	if p.N == 0 {
		return
	}
	for i := range p.M {
		c := p.C[i*p.CRow:][:p.N]
		switch {
		case p.Start != nil:
			copy(c, p.Start[i*p.CRow:])
		case p.Bias != nil:
			fill(c, p.Bias[i])
		case p.Offsets != nil:
			copy(c, p.Offsets)
		default:
			clear(c)
		}
		for k := range p.K {
			axpyReference(c, p.A[i*p.ARow+k*p.AStep], p.B[k*p.BRow:])
		}
		for j, v := range c {
			if open := p.Gate == nil || p.Gate[i*p.CRow+j] > 0; !open || p.ReLU && v < 0 {
				c[j] = 0
			}
		}
	}
}

func fill[T Float](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}

// MatMul sets C to A·B for matrices of any size, stored by rows: A is m × k, B is k × n and C is m × n.
// For a transposed A, a start or a fused ReLU, see [Product].
func MatMul[T Float](m, n, k int, a []T, aRow int, b []T, bRow int, c []T, cRow int) {
	const blockK, blockN = 256, 96 // a block of B that stays in the second cache
	for j := 0; j < n && m > 0; j += blockN {
		p := Product[T]{M: m, N: min(blockN, n-j), ARow: aRow, AStep: 1, BRow: bRow, C: c[j:], CRow: cRow}
		for done := 0; done == 0 || done < k; done += blockK {
			if p.K = min(blockK, k-done); p.K > 0 {
				p.A, p.B = a[done:], b[done*bRow+j:]
			}
			p.Run()
			p.Start = p.C
		}
	}
}
