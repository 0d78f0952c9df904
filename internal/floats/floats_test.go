package floats

import (
	"encoding/binary"
	"math"
	"testing"
)

// The reference is the definition of binary16, applied to every finite number.
func TestEveryHalf(t *testing.T) {
	previous := 0.0
	for bits := range uint16(0x7c00) {
		exponent, fraction := int(bits>>10), float64(bits&0x3ff)
		want := math.Ldexp(fraction, -24)
		if exponent > 0 {
			want = math.Ldexp(1024+fraction, exponent-25)
		}
		if got := Float16.Reader(binary.LittleEndian.AppendUint16(nil, bits|0x8000))(0); got != -want {
			t.Fatalf("%#x is %v, want %v", bits, got, -want)
		}
		even := []float64{want, previous}[bits%2]
		if got := Float16.Round((want + previous) / 2); got != even {
			t.Fatalf("the tie below %v went to %v, want %v", want, got, even)
		}
		previous = want
	}
	if got := Float16.Round(65520); !math.IsInf(got, 1) {
		t.Errorf("65520 went to %v, want +Inf", got)
	}
}
