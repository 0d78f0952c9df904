package floats

import (
	"encoding/binary"
	"fmt"
	"math"
)

// Format is a way to store a number.
type Format uint8

// The formats.
const (
	Float16 Format = iota
	BFloat16
	Float32
	Float64
)

// Size returns the number of bytes in a number.
func (f Format) Size() int { return [...]int{2, 2, 4, 8}[f] }

// Epsilon returns the gap between 1 and the next number.
func (f Format) Epsilon() float64 { return [...]float64{0x1p-10, 0x1p-7, 0x1p-23, 0x1p-52}[f] }

// Reader returns a function that gives the i-th number of data, exactly.
func (f Format) Reader(data []byte) func(i int) float64 {
	le := binary.LittleEndian
	switch f {
	case Float16:
		return func(i int) float64 { return half(le.Uint16(data[2*i:])) }
	case BFloat16:
		return func(i int) float64 { return float64(math.Float32frombits(uint32(le.Uint16(data[2*i:])) << 16)) }
	case Float32:
		return func(i int) float64 { return float64(math.Float32frombits(le.Uint32(data[4*i:]))) }
	default:
		return func(i int) float64 { return math.Float64frombits(le.Uint64(data[8*i:])) }
	}
}

func half(bits uint16) float64 {
	sign, rest := uint32(bits>>15)<<31, uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		return float64(math.Float32frombits(sign | 0x7f800000 | rest))
	}
	// The exponents' biases differ by 112, for subnormal numbers too.
	return float64(math.Float32frombits(sign|rest)) * 0x1p112
}

// Round returns the number of the format that is nearest to v, with ties to even.
func (f Format) Round(v float64) float64 {
	if f == Float64 || v == 0 || v-v != 0 {
		return v
	}
	leastExponent, overflow := -126, 0x1p128
	if f == Float16 {
		leastExponent, overflow = -14, 0x1p16
	}
	step := math.Ldexp(f.Epsilon(), max(math.Ilogb(v), leastExponent))
	if v = math.RoundToEven(v/step) * step; math.Abs(v) >= overflow {
		return math.Copysign(math.Inf(1), v)
	}
	return v
}

// Narrow returns the nearest float32, or an error if a finite v is too large for that type.
func Narrow(v float64) (float32, error) {
	if math.Abs(v) > math.MaxFloat32 && !math.IsInf(v, 0) {
		return 0, fmt.Errorf("%v is too large for float32", v)
	}
	return float32(v), nil
}

// Append32 appends values as float32.
func Append32(data []byte, values ...float64) ([]byte, error) {
	for _, v := range values {
		narrow, err := Narrow(v)
		if err != nil {
			return nil, err
		}
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(narrow))
	}
	return data, nil
}
