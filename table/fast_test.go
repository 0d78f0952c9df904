package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

var plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// checkDecimal compares parseDecimal with strconv, bit for bit, under both marks.
func checkDecimal(t *testing.T, text string) {
	t.Helper()
	want, _ := strconv.ParseFloat(text, 64)
	swapped := strings.NewReplacer(".", ",", ",", ".").Replace(text)
	for mark, text := range map[byte]string{'.': text, ',': swapped} {
		got, ok := parseDecimal([]byte(text), mark)
		if mark == '.' && ok != plainNumber.MatchString(text) || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q gives %v, %v; strconv gives %v", text, got, ok, want)
		}
		padded := []byte(text + "1.,2345678")[:len(text)]
		if short, isShort := parseShort(padded, mark); isShort && (!ok || math.Float64bits(short) != math.Float64bits(want)) {
			t.Fatalf("%q gives %v as a short number; strconv gives %v", text, short, want)
		}
	}
}

func TestDecimalMatchesStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range trials(20_000) {
		v := math.Ldexp(random.NormFloat64(), random.IntN(160)-80)
		checkDecimal(t, strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(24)-1, 64))

		// The hardest cases lie on the midpoint of two floats, or a last digit away from it.
		whole := random.Uint64()>>11 | 1<<52
		middle := new(big.Float).SetUint64(2*whole + 1)
		middle.SetMantExp(middle, random.IntN(16)-5)
		text := []byte(middle.Text('e', 15+random.IntN(4)))
		checkDecimal(t, string(text))
		text[bytes.IndexByte(text, 'e')-1] ^= 1
		checkDecimal(t, string(text))
	}
}

func TestShortDecimals(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range trials(20_000) {
		cell := make([]byte, random.IntN(11))
		for i := range cell {
			const alphabet = "0123456789012345678901234567890123456789...,-+e/:\x00\xb0\xae"
			cell[i] = alphabet[random.IntN(len(alphabet))]
		}
		checkDecimal(t, string(cell))
	}
	for _, text := range []string{"7", "-0", "12345678", "-123.4567", ".1234567", "1234567."} {
		if _, ok := parseShort([]byte(text + ",,,,,,,,")[:len(text)], '.'); !ok {
			t.Errorf("%q does not take the fast path", text)
		}
	}
}

func FuzzDecimal(f *testing.F) {
	for _, seed := range []string{
		"", ".", "-", "e5", "1e", "1e+", "-0", "5.", ".5", "1_0", "0x1p3", "inf", "1e22", "1e23", "9007199254740993", "18446744073709551616",
		"4.9e-324", "1.7976931348623159e308", "0e-25", "0.000000000000000000000000001", "00000000000000000000000", "1e99999999999999999999",
		"0." + strings.Repeat("0", 10_000) + "1e10002",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkDecimal)
}

// scanAll splits text with a buffer of the given size, and leaves out empty lines as encoding/csv does.
func scanAll(text string, separator byte, size int) (records [][]string, lines []int, err error) {
	s := &scanner{src: strings.NewReader(text), buf: make([]byte, 0, size), nextLine: 1}
	s.setSeparator(separator)
	for err = s.scan(); err == nil; err = s.scan() {
		if s.size > 0 {
			records, lines = append(records, lastRecord(s)), append(lines, s.line)
		}
	}
	if isEnd(err) {
		err = nil
	}
	return records, lines, err
}

// splitAll is scanAll by the general path alone, up to the first error.
func splitAll(text string, separator byte) (records [][]string, lines []int) {
	s := &scanner{buf: []byte(text), done: true, nextLine: 1}
	s.setSeparator(separator)
	for s.pos < len(text) && s.split(s.buf[s.pos:]) == nil {
		if s.size > 0 {
			records, lines = append(records, lastRecord(s)), append(lines, s.line)
		}
	}
	return records, lines
}

func lastRecord(s *scanner) (record []string) {
	for _, cell := range s.cells {
		record = append(record, strings.ReplaceAll(string(cell), "\r\n", "\n"))
	}
	return record
}

// checkScanner requires the same records at any buffer size, and those of encoding/csv where it
// accepts the text. To encoding/csv a lone CR is no line end.
func checkScanner(t *testing.T, text string, size uint8) {
	t.Helper()
	for _, separator := range []byte{spaceSeparator, noSeparator, ','} {
		whole, wholeLines, wholeErr := scanAll(text, separator, len(text)+8) // with room for the fast path
		got, lines, err := scanAll(text, separator, 1+int(size))
		if plain, plainLines := splitAll(text, separator); fmt.Sprintf("%q %v", whole, wholeLines) != fmt.Sprintf("%q %v", plain, plainLines) {
			t.Fatalf("%q gives %q, but %q without the fast path", text, whole, plain)
		}
		if fmt.Sprintf("%q %v %v", got, lines, err) != fmt.Sprintf("%q %v %v", whole, wholeLines, wholeErr) {
			t.Fatalf("%q gives %q, %v whole, but %q, %v in pieces", text, whole, wholeErr, got, err)
		}
	}
	reference := csv.NewReader(strings.NewReader(text))
	reference.FieldsPerRecord = -1
	want, err := reference.ReadAll()
	if err != nil || strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r") {
		return
	}
	if got, _, err := scanAll(text, ',', 1+int(size)); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%q gives %q, %v; encoding/csv gives %q", text, got, err, want)
	}
}

func TestScannerMatchesEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "12.5", "1234567890", " ", ",", ",", "\n", "\r\n", "\r", "\t", `"`, "é", "\xac-", strings.Repeat("1,,22,", 10), `,"x,""y""",`, "\n\"p\nq\"\n"}
	for range trials(5000) {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkScanner(t, text.String(), uint8(random.IntN(20)))
	}
}

func FuzzScanner(f *testing.F) {
	f.Add("a,\"b\"\"\r\nc\"\r\n1, 2\n", uint8(3))
	f.Fuzz(checkScanner)
}

// The fast path for plain numbers must not change what a column reads as.
func TestPlainPathAgrees(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	c := &column{reader: &reader{}, gaps: newGaps([]string{"-9"})}
	for range trials(20_000) {
		cell := make([]byte, random.IntN(7))
		for i := range cell {
			cell[i] = "0011999..,,-- e"[random.IntN(15)]
		}
		n := numberReader{mark: ".,"[random.IntN(2)], bare: true, said: map[string]bool{}, column: c}
		fast, errFast := n.read(cell, 1)
		plain, errPlain := n.readWritten(string(cell), 1)
		if fmt.Sprint(fast, errFast) != fmt.Sprint(plain, errPlain) {
			t.Fatalf("%q with %c gives %v, %v, and on the plain path %v, %v", cell, n.mark, fast, errFast, plain, errPlain)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,x\n2,y\n", "Title\n\na;b\n[m];[s]\n1,5;2.000\nTotal;3\n", "sep=|\n,0,1\n", "# a b\n1 2\n", "x\n\"\"\n$5\n(3%)\n", "```\n1\t\"2\n\"\n```",
	} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, flags uint8) {
		options := &Options{NoHeader: flags&1 != 0, AllRows: flags&2 != 0, Separator: rune("\x00, \t"[flags>>2&3]), Decimal: rune("\x00\x00.,"[flags>>4&3])}
		if flags>>6 > 0 {
			options.TitleRows = new(int(flags>>6) - 1)
		}
		got, err := Read(strings.NewReader(text), options)
		if err != nil {
			return
		}
		if err := got.Check(); err != nil {
			t.Fatal(err)
		}
		for _, c := range got.Columns {
			if sorted := slices.Sorted(slices.Values(c.Levels)); slices.Contains(sorted, "") || len(slices.Compact(sorted)) != len(c.Levels) {
				t.Fatalf("the levels are %q", c.Levels)
			}
		}
	})
}
