package kernel

import (
	"unsafe"

	"github.com/plica-nn/plica/internal/op"
)

// Float is an element type.
type Float interface{ float32 | float64 }

// The largest tile of a product, as in gen.
const (
	maxRows    = 6
	maxVectors = 8
	// The most rows of a product that picks its rows of B.
	maxSparseRows = 3
)

// routines holds the addresses of the assembly for one element type, and 0 where there is none.
type routines struct {
	dense           [maxRows][maxVectors + 1]uintptr // by rows − 1 and vectors; 0 vectors is part of one
	sparse          [maxSparseRows][maxVectors + 1]uintptr
	activate, slope [op.KindCount]uintptr
	axpy, mul       uintptr
	mulAdd, ramp    uintptr
	adam, momentum  uintptr
	transpose       [2]uintptr // for squares as wide as a vector, and half as wide
	rowSums, gather uintptr
	runningSums     uintptr
	nonZeros        uintptr
	skipping        [maxVectors + 1]uintptr // by vectors

	substitute, follow, corners uintptr
}

// args is the one argument of every routine. Strides and n are in bytes.
// Callers write &args{…}, since Go builds a plain literal elsewhere and copies it.
type args struct {
	c, a, b, start            unsafe.Pointer // also the four arrays of an elementwise routine
	bias, gate, index         unsafe.Pointer
	aRow, aStep               int
	bRow, cRow, startRow      int
	k, n                      int
	relu                      int
	strips, ahead             int
	startStrip                int
	aStrip, biasStrip, cStrip int        // from one strip of a product to the next
	params                    [8]float64 // or as many float32
}

type instructionSet struct {
	name        string
	vectorShift uint // log₂ of the bytes in a vector
	routines    *[2]routines
	halves      *[2]routines // for vectors half as wide, or nil
}

var (
	plainGo = instructionSet{name: "go", vectorShift: 3, routines: new([2]routines)}
	active  = append(available(), plainGo)[0]
)

// Name returns the instruction set in use: avx512, avx2, neon or go.
func Name() string { return active.name }

// Lanes returns the number of elements in a vector. Widths that are multiples of it run fastest.
func Lanes[T Float]() int { return 1 << active.vectorShift / sizeOf[T]() }

// Padded rounds a width up to whole vectors.
func Padded[T Float](n int) int { return (n + Lanes[T]() - 1) &^ (Lanes[T]() - 1) }

// Stride is [Padded], and a cache line more where a column would otherwise crowd into a few cache sets.
func Stride[T Float](n int) int {
	if n = Padded[T](n); n*sizeOf[T]()%512 == 0 {
		return n + cacheLine/sizeOf[T]()
	}
	return n
}

const cacheLine = 64

// Make returns n zeros that start on a cache line, so that no whole vector straddles two.
func Make[T Float](n int) []T {
	all := make([]T, n+cacheLine/sizeOf[T]())
	skip := int(-uintptr(address(all))%cacheLine) / sizeOf[T]()
	return all[skip : skip+n : skip+n]
}

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func routinesFor[T Float]() *routines { return &active.routines[sizeOf[T]()/8] }

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// checkMatrix panics unless s holds the matrix, since assembly checks nothing.
func checkMatrix[T Float](s []T, rows, cols, rowStride, colStride int) {
	if rowStride < 0 || colStride < 0 || rows > 0 && cols > 0 && len(s) <= (rows-1)*rowStride+(cols-1)*colStride {
		panic("kernel: a slice is too short for its matrix")
	}
}
