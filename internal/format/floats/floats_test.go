package floats

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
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

func TestArrayAgainstReader(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, format := range []Format{Float16, BFloat16, Float32, Float64} {
		verdicts := map[bool]bool{}
		for range 2000 {
			n, stride := 1+rng.IntN(11), 1+rng.IntN(3)
			a := Array{format, make([]byte, n*format.Size())}
			for i := range a.Data {
				a.Data[i] = byte(rng.Uint32() | rng.Uint32()) // Full exponents are then common.
			}
			number, finite := format.Reader(a.Data), true
			for i := range n {
				finite = finite && number(i)-number(i) == 0
			}
			if verdicts[finite] = true; a.Finite() != finite {
				t.Fatalf("format %d: Finite is not %v for %x", format, finite, a.Data)
			}
			first := rng.IntN(n)
			got := make([]float64, 1+(n-1-first)/stride)
			a.Read(got, first, stride)
			for i, v := range got {
				if want := number(first + i*stride); math.Float64bits(v) != math.Float64bits(want) {
					t.Fatalf("format %d: read %v, want %v", format, v, want)
				}
			}
		}
		if len(verdicts) != 2 {
			t.Errorf("format %d: only %v was tried", format, verdicts)
		}
	}
}
