package kernel

import (
	"math"
	"unsafe"
)

// Chunk is how many units share a [Lines] or a [Turns]: one vector of the widest kind.
const Chunk = 16

// Lines holds each unit of a chunk between two lines, which a parameter θ from 0 to 1 turns.
// Side 0 is above the unit, and side 1 below.
type Lines struct {
	Slope, Turn         [2][Chunk]float32 // The slope is Slope + θ·Turn.
	Offset, Shift, Bend [2][Chunk]float32 // The offset is Offset + θ·Shift + θ²·Bend.
	Bias                [Chunk]float32    // of the unit's argument
}

// Turns is one bound's θ for each unit of a chunk, with its two moments for Adam, and a running
// mean of the unit's argument.
type Turns struct{ Theta, First, Second, Mean [Chunk]float32 }

// Sums is a sum that is still spread over the places of a chunk.
type Sums [Chunk]float32

// Total adds the places up.
func (s *Sums) Total() (total float32) {
	for _, v := range s {
		total += v
	}
	return total
}

// Side returns the side of a unit that bounds a multiple of it from above.
func Side[T Float](coefficient T) int {
	if coefficient < 0 {
		return 1
	}
	return 0
}

// At returns a unit's line on one side.
func (l *Lines) At(side, i int, theta float32) (slope, offset float32) {
	return l.Slope[side][i] + theta*l.Turn[side][i], l.Offset[side][i] + theta*(l.Shift[side][i]+theta*l.Bend[side][i])
}

func checkChunks(chunks int, lengths ...int) {
	for _, length := range lengths {
		if length < chunks*Chunk {
			panic("kernel: a slice is too short for its chunks")
		}
	}
}

// Substitute puts a line in place of each unit of Σ a·unit. It sets the multipliers of the units'
// arguments, and adds the constant terms to sums, those of the biases included.
func Substitute(multipliers, a []float32, turns []Turns, lines []Lines, sums *Sums) {
	checkChunks(len(lines), len(multipliers), len(a), len(turns)*Chunk)
	if routine := routinesFor[float32]().substitute; routine != 0 && len(lines) > 0 {
		call(routine, &args{
			c: address(multipliers), a: address(a), b: address(turns), start: address(lines),
			bias: unsafe.Pointer(sums), k: len(lines),
		})
		return
	}
	for j, coefficient := range a[:len(lines)*Chunk] {
		l, i := &lines[j/Chunk], j%Chunk
		slope, offset := l.At(Side(coefficient), i, turns[j/Chunk].Theta[i])
		multipliers[j] = coefficient * slope
		sums[i] += coefficient*offset + multipliers[j]*l.Bias[i]
	}
}

// Follow sets y to the lines that [Substitute] chose, at the arguments z plus the biases. The slope
// of the bound by θ follows from that, and θ takes a step of Adam against it. Keep is the share of
// its old value that a mean keeps.
func (s Step) Follow(y, z, a []float32, turns []Turns, lines []Lines) {
	checkChunks(len(lines), len(y), len(z), len(a), len(turns)*Chunk)
	if routine := routinesFor[float32]().follow; routine != 0 && len(lines) > 0 {
		in := &args{
			c: address(y), a: address(a), b: address(turns), start: address(lines), bias: address(z), k: len(lines),
		}
		*paramsOf[float32](in) = s.params(1-s.Beta1, 1-s.Beta2)
		call(routine, in)
		return
	}
	for j, coefficient := range a[:len(lines)*Chunk] {
		l, t, i := &lines[j/Chunk], &turns[j/Chunk], j%Chunk
		side, argument := Side(coefficient), z[j]+l.Bias[i]
		slope, offset := l.At(side, i, t.Theta[i])
		y[j] = slope*argument + offset
		g := coefficient * (l.Turn[side][i]*argument + l.Shift[side][i] + 2*t.Theta[i]*l.Bend[side][i])
		t.Mean[i] = argument + s.Keep*(t.Mean[i]-argument)
		t.First[i] = flush(s.Beta1*t.First[i] + (1-s.Beta1)*g)
		t.Second[i] = max(s.Beta2*t.Second[i]+(1-s.Beta2)*g*g, s.Epsilon*s.Epsilon)
		t.Theta[i] = min(max(t.Theta[i]-s.Rate*t.First[i]/float32(math.Sqrt(float64(t.Second[i]))), 0), 1)
	}
}

// Corners sets x to the corner of a box at which a·x is greatest, and adds that value to sums.
// The length of lo is a multiple of [Chunk].
func Corners(x, a, lo, hi []float32, sums *Sums) {
	chunks := len(lo) / Chunk
	checkChunks(chunks, len(x), len(a), len(hi))
	if routine := routinesFor[float32]().corners; routine != 0 && chunks > 0 {
		call(routine, &args{
			c: address(x), a: address(a), b: address(lo), start: address(hi), bias: unsafe.Pointer(sums), k: chunks,
		})
		return
	}
	for j, coefficient := range a[:chunks*Chunk] {
		x[j] = [2]float32{hi[j], lo[j]}[Side(coefficient)]
		sums[j%Chunk] += coefficient * x[j]
	}
}
