package emit

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/quant"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

// target is a processor with no floating-point unit.
type target struct {
	name, prefix, emulator string
	flags                  []string
	// integerRoutines matches the compiler's helpers that the C may call.
	integerRoutines *regexp.Regexp
	// emulate links a main.c whose function work returns 0 if all is well. It returns what work cost.
	emulate func(w workshop, compile []string) int
	cost    string
}

var targets = []target{
	{
		"Cortex-M0", "arm-none-eabi-", "qemu-system-arm", strings.Fields("-mcpu=cortex-m0 -mthumb -Os -ffreestanding"),
		regexp.MustCompile(`^__aeabi_uidiv$`), onCortexM0, "instructions",
	},
	{
		"AVR", "avr-", "simavr", strings.Fields("-mmcu=atmega1284p -Os"),
		regexp.MustCompile(`^__(\w*mul\w*si3|udivmodsi4|do_copy_data)$`), onAVR, "cycles",
	},
}

func (c target) workshop(t *testing.T) workshop {
	if _, err := exec.LookPath(c.emulator); err != nil {
		t.Skipf("this test needs %s", c.emulator)
	}
	return newWorkshop(t, c.prefix+"gcc")
}

func onCortexM0(w workshop, compile []string) int {
	w.write("m0.ld", []byte("SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } }\n"))
	w.write("start.c", []byte(`int work(void);
static void reset(void) { /* Semihosting's SYS_EXIT sets the emulator's exit status. */
	unsigned reason = work() == 0 ? 0x20026 : 0x20023;
	__asm__ volatile("mov r1, %0; movs r0, #0x18; bkpt 0xab" : : "r"(reason) : "r0", "r1");
}
__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))0x20004000, reset};
`))
	w.run(nil, "arm-none-eabi-gcc", append(compile, "start.c", "-nostdlib", "-Wl,-e,0", "-T", "m0.ld", "-lgcc", "-o", "main.elf")...)
	oneByOne := "-accel tcg,one-insn-per-tb=on"
	if bytes.Contains(w.run(nil, "qemu-system-arm", "-help"), []byte("-singlestep")) { // before QEMU 9
		oneByOne = "-singlestep"
	}
	w.run(nil, "qemu-system-arm", strings.Fields("-M microbit -display none -semihosting -kernel main.elf -d exec,nochain -D trace "+oneByOne)...)
	trace, err := os.ReadFile(filepath.Join(w.dir, "trace"))
	if err != nil {
		w.Fatal(err)
	}
	return bytes.Count(trace, []byte("Trace "))
}

func onAVR(w workshop, compile []string) int {
	w.write("start.c", []byte(`#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <stdlib.h>
int work(void);
static volatile unsigned long laps;
ISR(TIMER1_OVF_vect) { laps++; }
static void print(const char *text) {
	for (; *text; UDR0 = *text++) loop_until_bit_is_set(UCSR0A, UDRE0);
}
int main(void) {
	char digits[12];
	UCSR0B = _BV(TXEN0);
	TIMSK1 = _BV(TOIE1);
	sei();
	TCCR1B = _BV(CS10);
	int wrong = work();
	unsigned rest = TCNT1;
	cli();
	print(wrong ? "wrong " : "cycles ");
	print(ultoa(laps << 16 | rest, digits, 10));
	print(" \n");
	sleep_mode(); /* With interrupts off, this ends the simulation. */
}
`))
	w.run(nil, "avr-gcc", append(compile, "start.c", "-o", "main.elf")...)
	output := w.run(nil, "simavr", "-m", "atmega1284p", "-f", "16000000", "main.elf")
	match := regexp.MustCompile(`cycles (\d+)`).FindSubmatch(output)
	if match == nil {
		w.Fatalf("the AVR said %s", output)
	}
	cycles, _ := strconv.Atoi(string(match[1]))
	return cycles
}

func TestFixedCOnProcessorsWithoutFloatingPoint(t *testing.T) {
	for _, c := range targets {
		t.Run(c.name, func(t *testing.T) {
			w := c.workshop(t)
			var includes, tests, objects []string
			for k, code := range fixedTrials(t, 8) {
				name := fmt.Sprint("net", k)
				w.writeFixed(code, name)
				w.run(nil, c.prefix+"gcc", slices.Concat(strict, c.flags, []string{"-c", name + ".c"})...)
				includes, tests = append(includes, `#include "`+name+`.h"`), append(tests, name+"_selftest()")
				objects = append(objects, name+".o")
			}
			for _, word := range strings.Fields(string(w.run(nil, c.prefix+"nm", append([]string{"-u"}, objects...)...))) {
				if word != "U" && !strings.HasSuffix(word, ".o:") && !c.integerRoutines.MatchString(word) {
					t.Errorf("the C calls %s", word)
				}
			}
			w.write("main.c", []byte(strings.Join(includes, "\n")+"\nint work(void) { return "+strings.Join(tests, " + ")+"; }\n"))
			c.emulate(w, slices.Concat(c.flags, objects, []string{"main.c"}))
		})
	}
}

func TestFixedCHasItsStatedSizeAllInAnAVRsFlash(t *testing.T) {
	w := newWorkshop(t, "avr-gcc")
	for _, code := range fixedTrials(t, 3) {
		w.writeFixed(code, "net")
		w.run(nil, "avr-gcc", "-std=c99", "-mmcu=atmega328p", "-O0", "-c", "net.c")
		sizes := map[string]int{}
		for line := range strings.Lines(string(w.run(nil, "avr-size", "-A", "net.o"))) {
			if fields := strings.Fields(line); len(fields) == 3 {
				sizes[fields[0]], _ = strconv.Atoi(fields[1])
			}
		}
		const pointer = 2 // the self-test's, to the function
		want := code.Storage().Flash() + 8*2*(len(code.Inputs)+len(code.Outputs))
		if sizes[".progmem.data"] != want || sizes[".data"]+sizes[".rodata"]+sizes[".bss"] > pointer {
			t.Errorf("the sections are %v, want %d bytes in flash", sizes, want)
		}
	}
}

// dense returns a model with random weights, whose inputs run from 0 to 100.
func dense(t *testing.T, random *rand.Rand, activation string, widths ...int) *plica.Model {
	var layers []plica.Layer
	for k, units := range widths[1:] {
		a, b := make([][]float64, units), make([]float64, units)
		for i := range a {
			for range widths[k] {
				a[i] = append(a[i], random.NormFloat64()*math.Sqrt(2/float64(widths[k])))
			}
			b[i] = random.NormFloat64() / 4
		}
		if k == len(widths)-2 {
			activation = "identity"
		}
		layers = append(layers, modeltest.Layer(t, a, b, activation))
	}
	inputs := slices.Repeat([]plica.Input{{Max: 100, HasRange: true, Offset: 50, Scale: 0.03}}, widths[0])
	return modeltest.Model(t, plica.Schema{Inputs: inputs, Outputs: []plica.Output{{Offset: 10, Scale: 3}}}, layers...)
}

// With -v this prints the figures of docs/figures.md.
func TestFixedCCostsAThirdOfFloat32(t *testing.T) {
	const rows = 4
	for _, c := range targets {
		t.Run(c.name, func(t *testing.T) {
			w, random := c.workshop(t), rand.New(rand.NewPCG(19, 4))
			for _, model := range []*plica.Model{
				dense(t, random, "relu", 1, 8, 1), dense(t, random, "relu", 5, 16, 16, 1), dense(t, random, "tanh", 8, 24, 24, 1),
			} {
				var numbers []float64
				for range rows * model.Network().Inputs() {
					numbers = append(numbers, 100*random.Float64())
				}
				cost := func(kind string, spell func(float64) string) int {
					w.write("main.c", fmt.Appendf(nil, `#include "net.h"
static const %[1]s rows[] = %[2]s;
int work(void) {
	%[1]s out[1];
	for (int r = 0; r < %[3]d; r++) net(rows + r * NET_INPUTS, out);
	return 0;
}
`, kind, wrapped(numbers, spell), rows))
					return c.emulate(w, slices.Concat(c.flags, []string{"-std=gnu99", "main.c", "net.c"})) / rows
				}
				w.writeC(model, Options{Name: "net"})
				inFloats := cost("float", cNumber)
				for _, bits := range []int{16, 8} {
					code, err := quant.Design(model, bits)
					if err != nil {
						t.Fatal(err)
					}
					w.writeFixed(code, "net")
					inIntegers := cost("int16_t", func(v float64) string { return fmt.Sprint(code.Inputs[0].Encode(v)) })
					t.Logf("%v: %d %s and %d bytes in float32, %d and %d with %d bits", model.Network().Architecture(),
						inFloats, c.cost, FootprintOf(model).Flash, inIntegers, code.Storage().Flash(), bits)
					if 3*inIntegers > inFloats {
						t.Error("that is more than a third")
					}
				}
			}
		})
	}
}
