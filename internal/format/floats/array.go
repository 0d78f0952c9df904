package floats

import (
	"encoding/binary"
	"math"
)

// Array is numbers as a file stores them. Its methods work on many at once, and are several times
// faster than a [Format.Reader].
type Array struct {
	Format Format
	Data   []byte
}

// Read fills dst with the numbers from first on, stride apart.
func (a Array) Read(dst []float64, first, stride int) {
	le, data := binary.LittleEndian, a.Data
	at, step := first*a.Format.Size(), stride*a.Format.Size()
	switch a.Format {
	case Float32:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(le.Uint32(data[at : at+4])))
			at += step
		}
	case Float16:
		for i := range dst {
			dst[i] = half(le.Uint16(data[at : at+2]))
			at += step
		}
	default:
		number := a.Format.Reader(data)
		for i := range dst {
			dst[i] = number(first + i*stride)
		}
	}
}

// Finite reports whether no number is infinite or NaN.
func (a Array) Finite() bool {
	// Adding 1 to an exponent carries into the sign's place only if it has every bit set.
	exponents := [...]uint64{0x7c007c007c007c00, 0x7f807f807f807f80, 0x7f8000007f800000, 0x7ff0000000000000}[a.Format]
	ones, carries, data := exponents&^(exponents<<1), uint64(0), a.Data
	for ; len(data) >= 8; data = data[8:] {
		carries |= binary.LittleEndian.Uint64(data)&exponents + ones
	}
	var last [8]byte
	copy(last[:], data)
	carries |= binary.LittleEndian.Uint64(last[:])&exponents + ones
	return carries&^exponents == 0
}
