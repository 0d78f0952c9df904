package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/plica-nn/plica/internal/op"
)

// trial holds the buffers of one call. The same seed gives the same buffers, each fenced with NaNs.
type trial[T Float] struct {
	*rand.Rand
	buffers [][]T
}

const fence = 40

func (t *trial[T]) slice(n int) []T {
	all := slices.Repeat([]T{T(math.NaN())}, n+2*fence)
	for i := range n {
		all[fence+i] = T(math.Round(16*t.NormFloat64()) / 16) // Sums of products of these are exact.
	}
	t.buffers = append(t.buffers, all)
	return all[fence : fence+n : fence+n]
}

// matrix has NaNs between its rows too.
func (t *trial[T]) matrix(rows, cols, stride int) []T {
	s := t.slice(max(0, (rows-1)*stride+cols))
	for i := range s {
		if i%stride >= cols {
			s[i] = T(math.NaN())
		}
	}
	return s
}

func epsilon[T Float]() float64 {
	if sizeOf[T]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

func with(set instructionSet, run func()) {
	defer func(before instructionSet) { active = before }(active)
	active = set
	run()
}

// compare runs a call on each instruction set and in plain Go. Every buffer must agree within
// the returned number of roundings, fences included.
func compare[T Float](t *testing.T, trials int, run func(*trial[T]) (roundings float64)) {
	t.Helper()
	for _, set := range available() {
		for seed := range uint64(trials) {
			got, want := &trial[T]{Rand: rand.New(rand.NewPCG(seed, 1))}, &trial[T]{Rand: rand.New(rand.NewPCG(seed, 1))}
			var roundings float64
			with(set, func() { run(got) })
			with(plainGo, func() { roundings = run(want) })
			for b, buffer := range want.buffers {
				for i, w := range buffer {
					if g := got.buffers[b][i]; !near(float64(g), float64(w), roundings*epsilon[T]()*max(1, math.Abs(float64(w)))) {
						t.Fatalf("%s, %T, seed %d: buffer %d has %v at %d, want %v", set.name, w, seed, b, g, i-fence, w)
					}
				}
			}
		}
	}
}

func near(got, want, tolerance float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || !math.IsInf(want, 0) && math.Abs(got-want) <= tolerance
}

func TestInstructionSets(t *testing.T) {
	for _, set := range available() {
		if set.routines[0].adam == 0 || set.routines[1].rowSums == 0 {
			t.Errorf("the table for %s is not filled in", set.name)
		}
		t.Log("testing", set.name)
	}
}

func product[T Float](t *trial[T]) float64 {
	p := Product[T]{M: 1 + t.IntN(15), N: 1 + t.IntN(150), K: t.IntN(20), ReLU: t.IntN(3) == 0}
	if t.IntN(20) == 0 { // enough for several calls of many strips, and for blocks of steps
		p.M, p.K = 1+t.IntN(220), 100+t.IntN(110)
	}
	if p.SkipZeros = t.IntN(2) == 0; p.SkipZeros && t.IntN(4) > 0 {
		p.N, p.K = 16*(1+t.IntN(10)), p.K+t.IntN(200)
	}
	p.ARow, p.AStep, p.BRow, p.CRow = p.K+1+t.IntN(3), 1, p.N+t.IntN(3), p.N+t.IntN(3)
	if p.A = t.matrix(p.M, p.K, p.ARow); t.IntN(2) == 0 {
		p.ARow, p.AStep = 1, p.M+t.IntN(3)
		p.A = t.matrix(p.K, p.M, p.AStep)
	}
	p.B, p.C = t.matrix(p.K, p.N, p.BRow), t.matrix(p.M, p.N, p.CRow)
	share := t.Float64()
	for i := 0; i < len(p.A) && p.SkipZeros; i++ {
		if t.Float64() < share {
			p.A[i] *= 0 // The NaNs between the rows stay.
		}
	}
	if len(p.A) > 0 && t.IntN(10) == 0 {
		p.A[0] = T(math.NaN())
	}
	switch t.IntN(5) {
	case 3:
		p.Offsets = t.slice(p.N)
	case 0:
		p.Start = p.C
	case 1:
		p.Start = t.matrix(p.M, p.N, p.CRow)
	case 2:
		p.Bias = t.slice(p.M)
	}
	if t.IntN(3) == 0 {
		p.Gate = t.matrix(p.M, p.N, p.CRow)
		p.Gate[0] = 0
	}
	p.Run()
	return 0
}

func sparse[T Float](t *trial[T]) float64 {
	rows, cols, n := 1+t.IntN(6), 1+t.IntN(9), 1+t.IntN(150)
	var s Sparse[T]
	for range rows {
		var columns []int32
		for _, j := range t.Perm(cols)[:t.IntN(cols+1)] {
			columns = append(columns, int32(j))
		}
		s.AppendRow(columns, t.slice(len(columns)))
	}
	stride := n + t.IntN(3)
	s.MulAdd(t.matrix(rows, n, stride), t.matrix(cols, n, stride), t.slice(rows), n, stride, t.IntN(2) == 0)
	return 0
}

func picked[T Float](t *trial[T]) float64 {
	height := 1 + t.IntN(9)
	var rows []int32
	for _, row := range t.Perm(height)[:t.IntN(height+1)] {
		rows = append(rows, int32(row))
	}
	p := Product[T]{M: 1 + t.IntN(7), N: 1 + t.IntN(150), ARow: height + t.IntN(3), AStep: 1}
	p.BRow, p.CRow = p.N+t.IntN(3), p.N+t.IntN(3)
	p.A, p.B, p.C = t.matrix(p.M, len(rows), p.ARow), t.matrix(height, p.N, p.BRow), t.matrix(p.M, p.N, p.CRow)
	p.RunPicked(rows)
	return 0
}

func rowRoutines[T Float](t *trial[T]) float64 {
	rows, cols := 1+t.IntN(30), 1+t.IntN(40)
	srcRow, dstRow := cols+t.IntN(3), rows+t.IntN(3)
	src := t.matrix(rows, cols, srcRow)
	Transpose(t.matrix(cols, rows, dstRow), dstRow, src, srcRow, rows, cols)
	AddRowSums(t.slice(rows), src, srcRow, cols)
	sums := t.slice(rows * cols)
	RunningSums(sums, t.slice(rows*cols), rows, cols, t.IntN(2) == 0)
	RunningSums(sums, sums, rows, cols, t.IntN(2) == 0)
	chosen := make([]int32, t.IntN(20))
	for i := range chosen {
		chosen[i] = t.Int32N(int32(rows))
	}
	Gather(t.slice(len(chosen)*cols), t.slice(rows*cols), cols, chosen, chosen[t.IntN(len(chosen)+1):])
	return 0
}

func arithmetic[T Float](t *trial[T]) float64 {
	n := t.IntN(150)
	Axpy(t.slice(n), 0.7, t.slice(n))
	Mul(t.slice(n), t.slice(n), t.slice(n))
	MulAdd(t.slice(n), t.slice(n), t.slice(n))
	Ramp(t.slice(n), t.slice(n), 0.7, 0.2, -0.5, 0.9)
	return 4
}

func optimizers(t *trial[float32]) float64 {
	n := 1 + t.IntN(150)
	step := Step{Rate: 0.01, Keep: 0.99, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8}
	second := t.slice(n)
	Mul(second, second, second)
	Ramp(second, second, 1, 0.1, 0, 100)
	step.Adam(t.slice(n), t.slice(n), t.slice(n), second)
	step.Momentum(t.slice(n), t.slice(n), t.slice(n))
	return 4
}

func TestKernelsMatchTheirReferences(t *testing.T) {
	trials := 1000
	if testing.Short() {
		trials = 400
	}
	compare(t, trials, product[float32])
	compare(t, trials, product[float64])
	compare(t, trials/4, sparse[float32])
	compare(t, trials/4, sparse[float64])
	compare(t, trials/4, picked[float32])
	compare(t, trials/4, picked[float64])
	compare(t, trials/4, rowRoutines[float32])
	compare(t, trials/4, rowRoutines[float64])
	compare(t, trials/4, arithmetic[float32])
	compare(t, trials/4, arithmetic[float64])
	compare(t, trials/4, optimizers)
}

func TestMatMulAcrossBlocks(t *testing.T) {
	const m, n, k = 7, 201, 515
	in := &trial[float64]{Rand: rand.New(rand.NewPCG(1, 1))}
	a, b, c := in.slice(m*k), in.slice(k*n), in.slice(m*n)
	MatMul(m, n, k, a, k, b, n, c, n)
	for at, got := range c {
		want := 0.0
		for i := range k {
			want += a[at/n*k+i] * b[i*n+at%n]
		}
		if !near(got, want, 1e-12) {
			t.Fatalf("element %d is %v, want %v", at, got, want)
		}
	}
}

func everyActivation(t *testing.T) []op.Func {
	var funcs []op.Func
	for _, kind := range op.Kinds() {
		funcs = append(funcs, kind.Func())
	}
	for _, spelling := range []string{"leaky_relu:-2", "clip:0:6", "clip:-inf:2", "swish:1.4", "elu:0.5"} {
		f, err := op.Parse(spelling)
		if err != nil {
			t.Fatal(err)
		}
		funcs = append(funcs, f)
	}
	return funcs
}

func testActivations[T Float](t *testing.T) {
	z := []T{0, 1, -1, 2, 3, -3, 6, 1e-30, -1e-30, 1e-5, -1e-5, 88.5, 89, -88, -200, 700, -750, 1e4, -1e4, 9e5}
	random := rand.New(rand.NewPCG(2, 2))
	for range 1001 {
		z = append(z, T(random.NormFloat64()*math.Pow(4, float64(random.IntN(4)-1))))
	}
	for _, set := range available() {
		for _, f := range everyActivation(t) {
			y, g, nan := make([]T, len(z)), slices.Repeat([]T{2}, len(z)), []T{T(math.NaN())}
			with(set, func() {
				Activate(y, z, f)
				MulSlope(g, z, f)
				Activate(nan, nan, f)
			})
			if !math.IsNaN(float64(nan[0])) {
				t.Errorf("%s: %v(NaN) = %v", set.name, f, nan[0])
			}
			for i, at := range z {
				value, slope := float64(T(f.Value(float64(at)))), float64(2*T(f.Slope(float64(at))))
				if !near(float64(y[i]), value, 4*epsilon[T]()*max(1, math.Abs(value))) {
					t.Fatalf("%s: %v(%v) = %v, want %v", set.name, f, at, y[i], value)
				}
				if !near(float64(g[i]), slope, 40*epsilon[T]()*max(1, math.Abs(slope))) {
					t.Fatalf("%s: 2·%v′(%v) = %v, want %v", set.name, f, at, g[i], slope)
				}
			}
		}
	}
}

func TestActivations(t *testing.T) {
	testActivations[float32](t)
	testActivations[float64](t)
}

func TestSmallValuesKeepTheirDigits(t *testing.T) {
	for kind, z := range map[op.Kind]float64{op.Tanh: 1e-20, op.ELU: -1e-20, op.Sigmoid: -600, op.Exp: -600} {
		y := []float64{z}
		Activate(y, y, kind.Func())
		if want := kind.Func().Value(z); !near(y[0], want, 1e-15*math.Abs(want)) {
			t.Errorf("%v(%v) = %v, want %v", kind, z, y[0], want)
		}
	}
}

func TestIdleStateDoesNotBecomeDenormal(t *testing.T) {
	w, g, first, second := []float32{1}, []float32{0}, []float32{1}, []float32{1}
	for range 200 {
		Step{Keep: 0.5, Beta1: 0.5, Beta2: 0.5, Epsilon: 1e-8}.Adam(w, g, first, second)
	}
	if w[0] != 0 || first[0] != 0 || !(1e-17 < second[0] && second[0] < 1e-15) {
		t.Errorf("got %v, %v and %v", w, first, second)
	}
}

func TestShortSlicePanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("no panic")
		}
	}()
	MatMul(2, 8, 2, make([]float32, 4), 2, make([]float32, 15), 8, make([]float32, 16), 8)
}

func BenchmarkProduct(b *testing.B) {
	for _, size := range [][2]int{{64, 8}, {64, 64}, {256, 256}, {512, 784}} {
		m, k := size[0], size[1]
		p := Product[float32]{M: m, N: 64, K: k, A: Make[float32](m * k), ARow: k, AStep: 1, B: Make[float32](k * 64), BRow: 64, C: Make[float32](m * 64), CRow: 64}
		b.Run(fmt.Sprintf("%dx%d", m, k), func(b *testing.B) {
			for b.Loop() {
				p.Run()
			}
			b.ReportMetric(float64(2*m*k*64*b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}

func BenchmarkSkipZeros(b *testing.B) {
	const tiles = 64 // too many for the branch predictor to learn
	random := rand.New(rand.NewPCG(1, 1))
	for _, share := range []float32{0.25, 0.5, 0.7} {
		a := Make[float32](tiles * 64 * 64)
		for i := range a {
			a[i] = max(0, share-random.Float32())
		}
		for _, strides := range [][2]int{{64, 1}, {1, 64}} {
			p := Product[float32]{M: 64, N: 64, K: 64, ARow: strides[0], AStep: strides[1], SkipZeros: true,
				B: Make[float32](64 * 64), BRow: 64, C: Make[float32](64 * 64), CRow: 64}
			fill(p.B, 1) // Untouched pages would all be one, which the cache handles badly.
			b.Run(fmt.Sprint(share, strides), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					p.A = a[i%tiles*64*64:]
					p.Run()
				}
				b.ReportMetric(float64(2*64*64*64*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
