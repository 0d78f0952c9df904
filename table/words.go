package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// The fast paths here take eight bytes at a time. A loop over single bytes mispredicts a branch
// at the end of every cell and of every run of digits, which is most of the cost of reading.
// Each may decline, and then the general code (scanner.split, parseDecimal) has the last word.

const (
	eachByte = 0x0101010101010101
	lowBits  = 0x7f * eachByte
	highBits = 0x80 * eachByte
)

// bytesAbove sets the high bit of each byte that exceeds limit, which is below 0x80.
func bytesAbove(word uint64, limit byte) uint64 {
	return (word&lowBits + uint64(0x7f-limit)*eachByte | word) & highBits
}

// splitPlain scans the next record if it is a whole line without quotes or inner carriage returns.
func (s *scanner) splitPlain() bool {
	if s.pos < s.plainFrom || s.separator == spaceSeparator {
		return false
	}
	rest := s.buf[s.pos:]
	end := bytes.IndexByte(rest, '\n')
	if end < 0 {
		s.plainFrom = len(s.buf)
		return false
	}
	line := bytes.TrimSuffix(rest[:end], []byte("\r"))
	if len(line) >= mostColumns || len(line)+8 > cap(line) || bytes.IndexByte(line, '"') >= 0 ||
		bytes.IndexByte(line, '\r') >= 0 {
		s.plainFrom = s.pos + end
		return false
	}
	cells, start := s.cells[:0], 0
	for block := 0; block < len(line); block += 64 {
		for found := findAll(line[block:min(block+64, len(line))], s.separator); found != 0; found &= found - 1 {
			at := block + bits.TrailingZeros64(found)
			cells, start = append(cells, line[start:at]), at+1
		}
	}
	cells = append(cells, line[start:])
	s.cells, s.size, s.pos = cells, len(line), s.pos+end+1
	s.line, s.nextLine = s.nextLine, s.nextLine+1
	return true
}

// findAll sets bit i where block[i] is sign. The block has at most 64 bytes, and room for 8 more.
func findAll(block []byte, sign byte) (found uint64) {
	const gather = 0x0102040810204080 // moves the low bit of byte i to bit 56+i
	for at := 0; at < len(block); at += 8 {
		equal := bytesAbove(binary.LittleEndian.Uint64(block[at:at+8])^uint64(sign)*eachByte, 0) ^ highBits
		found |= equal >> 7 * gather >> 56 << (at & 63)
	}
	return found & (1<<uint(len(block)) - 1)
}

// parseShort is parseDecimal for an optional minus and then at most eight bytes of digits and a
// mark. It loads bytes past the cell's end, and declines if the cell has no room for that.
func parseShort(cell []byte, mark byte) (v float64, ok bool) {
	if len(cell) == 0 || cap(cell) < 9 {
		return 0, false
	}
	sign := 0
	if cell[0] == '-' {
		sign = 1
	}
	size := uint(len(cell) - sign)
	if size-1 >= 8 {
		return 0, false
	}
	// The last digit goes in the top byte, and zeros come in before the first.
	word := (binary.LittleEndian.Uint64(cell[sign:sign+8]) ^ '0'*eachByte) << ((64 - 8*size) & 63)
	places := 0
	if others := bytesAbove(word, 9); others != 0 {
		at := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(word>>at)^'0' != mark || mark == 0 || size == 1 {
			return 0, false
		}
		before := uint64(1)<<at - 1
		word, places = word&before<<8|word&(^before<<8), 7-at/8
	}
	// Neighbours join into numbers of two, four and eight digits.
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	v = float64(uint32(word*10_000+word>>32)) / tens[places] // Both are exact, so there is one rounding.
	return math.Float64frombits(math.Float64bits(v) | uint64(sign)<<63), true
}
