package emit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/proof/rounding"
	"github.com/plica-nn/plica/internal/testkit/modeltest"
)

var strict = strings.Fields("-std=c99 -pedantic -Wall -Wextra -Wconversion -Wdouble-promotion -Wmissing-prototypes -Werror")

// workshop is a folder in which a tool builds source.
type workshop struct {
	*testing.T
	dir string
}

func newWorkshop(t *testing.T, tool string) workshop {
	if _, err := exec.LookPath(tool); err != nil || testing.Short() {
		t.Skipf("this test needs %s, and does not run with -short", tool)
	}
	t.Parallel()
	return workshop{t, t.TempDir()}
}

func (w workshop) write(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(w.dir, name), data, 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w workshop) try(input []byte, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(w.Context(), name, args...)
	cmd.Dir, cmd.Stdin = w.dir, bytes.NewReader(input)
	return cmd.CombinedOutput()
}

func (w workshop) run(input []byte, name string, args ...string) []byte {
	w.Helper()
	output, err := w.try(input, name, args...)
	if err != nil {
		w.Fatalf("%s: %v\n%.2000s", name, err, output)
	}
	return output
}

func (w workshop) writeC(model *plica.Model, options Options) {
	options.Header = options.Name + ".h"
	source, header, err := C(model, options)
	if err != nil {
		w.Fatal(err)
	}
	w.write(options.Name+".c", source)
	w.write(options.Header, header)
}

func (w workshop) writeGo(model *plica.Model, options Options) {
	options.Package = "main"
	source, err := Go(model, options)
	if err != nil {
		w.Fatal(err)
	}
	w.write(options.Name+".go", source)
}

// trial is a model, and rows with the box that holds each alone.
type trial struct {
	model *plica.Model
	rows  [][]float64
	boxes []plica.Box
}

// trials has each activation alone, on numbers of every size, and then random models.
func trials(t *testing.T) (all []trial) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, kind := range op.Kinds() {
		one := trial{model: modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{1}}, []float64{0}, kind.String()))}
		for k := range 3000 {
			z := float64(float32(random.NormFloat64() * []float64{1e-40, 1e-6, 0.3, 1, 3, 20, 3000}[k%7]))
			if kind != op.Exp || z < 87 {
				one.rows, one.boxes = append(one.rows, []float64{z}), append(one.boxes, plica.Box{{Min: z, Max: z}})
			}
		}
		all = append(all, one)
	}
	for range 14 {
		one := trial{model: modeltest.Random(t, random, op.Kinds()...)}
		for range 50 {
			row, box := modeltest.Row(random, one.model)
			one.rows, one.boxes = append(one.rows, row), append(one.boxes, box)
		}
		all = append(all, one)
	}
	return all
}

func packRows(all []trial) (data []byte) {
	for _, one := range all {
		data, _ = binary.Append(data, binary.NativeEndian, slices.Concat(one.rows...))
	}
	return data
}

// eachRow hands a check each row's share of a driver's output.
func eachRow(t *testing.T, all []trial, output []byte, check func(trial, row int, got, want []float64)) {
	for k, one := range all {
		for r, row := range one.rows {
			want := modeltest.Predict(t, one.model, row...)
			got := make([]float64, len(want))
			n, err := binary.Decode(output, binary.NativeEndian, got)
			if err != nil {
				t.Fatal(err)
			}
			output = output[n:]
			check(k, r, got, want)
		}
	}
}

const cDriver = `#include <stdio.h>
static void run(void (*net)(const float *, float *), int rows, int inputs, int outputs) {
	float row[32];
	double v;
	while (rows--) {
		for (int i = 0; i < inputs; i++) row[i] = fread(&v, sizeof v, 1, stdin) ? (float)v : 0.0f;
		net(row, row);
		for (int i = 0; i < outputs; i++) v = (double)row[i], fwrite(&v, sizeof v, 1, stdout);
	}
}
`

func TestCStaysWithinItsProvedBound(t *testing.T) {
	w, all := newWorkshop(t, "gcc"), trials(t)
	driver, calls := cDriver, ""
	var analyses []*rounding.Analysis
	for k, one := range all {
		name := "m" + strconv.Itoa(k)
		w.writeC(one.model, Options{Name: name, SelfTest: true})
		driver += fmt.Sprintf("#include \"%s.c\"\n", name)
		calls += fmt.Sprintf("if (m%d_selftest()) return 1 + %[1]d;\nrun(m%[1]d, %d, M%[1]d_INPUTS, M%[1]d_OUTPUTS);\n", k, len(one.rows))
		analysis, _ := rounding.New(one.model)
		analyses = append(analyses, analysis)
	}
	w.write("main.c", []byte(driver+"int main(void) {\n"+calls+"return 0;\n}\n"))
	builds := [][]string{{"-O0", "-ffp-contract=off", "-fsanitize=undefined,float-cast-overflow,bounds", "-fsanitize-undefined-trap-on-error"}}
	if runtime.GOARCH == "amd64" && cpu.X86.HasFMA {
		builds = append(builds, []string{"-O2", "-ffp-contract=fast", "-mfma"})
	} else {
		builds = append(builds, []string{"-O2", "-ffp-contract=fast"})
	}
	for _, flags := range builds {
		w.run(nil, "gcc", slices.Concat(strict, flags, []string{"main.c", "-o", "main"})...)
		eachRow(t, all, w.run(packRows(all), "./main"), func(k, r int, got, want []float64) {
			for i, bound := range analyses[k].Bound(all[k].boxes[r]) {
				if !(math.Abs(got[i]-want[i]) <= bound) || math.IsInf(bound, 0) {
					t.Fatalf("%v, model %d at %v: got %v, want %v within %v", flags, k, all[k].rows[r], got[i], want[i], bound)
				}
			}
		})
	}
}

func TestGoAgreesWithPredict(t *testing.T) {
	w, all := newWorkshop(t, "go"), trials(t)
	driver := "package main\nimport (\"bufio\"; \"encoding/binary\"; \"os\")\nfunc main() {\nr, w := bufio.NewReader(os.Stdin), bufio.NewWriter(os.Stdout)\ndefer w.Flush()\n"
	for k, one := range all {
		w.writeGo(one.model, Options{Name: fmt.Sprintf("m%dnet", k)})
		driver += fmt.Sprintf("for r0 := 0; r0 < %d; r0++ {\nvar in [M%dnetInputs]float64\nbinary.Read(r, binary.NativeEndian, &in)\n"+
			"binary.Write(w, binary.NativeEndian, M%[2]dnet(in))\n}\n", len(one.rows), k)
	}
	w.write("main.go", []byte(driver+"}\n"))
	w.write("go.mod", []byte("module trial\ngo 1.21\n"))
	eachRow(t, all, w.run(packRows(all), "go", "run", "."), func(k, r int, got, want []float64) {
		if !modeltest.Close(got, want, 1e-13) {
			t.Fatalf("model %d at %v: got %v, want %v", k, all[k].rows[r], got, want)
		}
	})
}

// awkward has names that would end a comment, a string or a line, or that come to the same identifier.
func awkward(t *testing.T) *plica.Model {
	return modeltest.Model(t, plica.Schema{
		Inputs: []plica.Input{
			{Name: "*/ #error\n// température ??/", Min: 0, Max: 10, HasRange: true, Fill: 4, HasFill: true},
			{Name: "outside", Levels: []string{"box", "oil", "Oil", "水", "\\"}},
			{Name: "{{.Name}} %s `\u202e"},
		},
		Classes: []string{"a\"; //\n\x001", "é??="},
	}, modeltest.Layer(t, [][]float64{{1, 0, 100, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 0, 1}}, []float64{0, 0}, "identity"))
}

const wantOfAwkward = "103 0 0\n10 1 0\n4 2 0\n3 4 1\nNaN 2 -1\nNaN 1 -1\na\"; //\n|é??="

func TestCFlagsClampAndNames(t *testing.T) {
	w := newWorkshop(t, "gcc")
	w.writeC(awkward(t), Options{Name: "net", Clamp: true})
	w.write("main.c", []byte(`#include <math.h>
#include <stdio.h>
#include "net.h"
int main(void) {
	const float rows[][NET_INPUTS] = {{3, NET_OUTSIDE_OIL, 0}, {11, NET_OUTSIDE_OIL_2, 0}, {NAN, NET_OUTSIDE_3, 4}, {3, 5, 9}, {3, 0, NAN}, {3, 0, INFINITY}};
	for (int r = 0; r < 6; r++) {
		float out[NET_OUTPUTS];
		net(rows[r], out);
		printf(isnan(out[0]) ? "NaN" : "%g", (double)out[0]);
		printf(" %u %d\n", net_check(rows[r]), net_classify(out));
	}
	printf("%s|%s", net_class_names[0], net_class_names[NET_CLASS_E]);
	return NET_IN_ERROR_TEMPERATURE;
}
`))
	w.run(nil, "gcc", append(slices.Clone(strict), "main.c", "net.c", "-o", "main")...)
	if got := string(w.run(nil, "./main")); got != wantOfAwkward {
		t.Errorf("got %q, want %q", got, wantOfAwkward)
	}
	if said, err := w.try(nil, "gcc", "-ffast-math", "-c", "net.c"); err == nil || !bytes.Contains(said, []byte("without -ffast-math")) {
		t.Errorf("-ffast-math was not refused: %s", said)
	}
}

func TestGoFlagsClampAndNames(t *testing.T) {
	w := newWorkshop(t, "go")
	w.writeGo(awkward(t), Options{Name: "net", Clamp: true})
	w.write("main.go", []byte(`package main
import ("fmt"; "math")
func main() {
	nan := math.NaN()
	for _, row := range [][NetInputs]float64{{3, NetOutsideOil, 0}, {11, NetOutsideOil2, 0}, {nan, NetOutside3, 4}, {3, 5, 9}, {3, 0, nan}, {3, 0, math.Inf(1)}} {
		fmt.Println(Net(row)[0], NetCheck(row), NetClassify(Net(row)))
	}
	fmt.Print(NetClasses[0][:7], "|", NetClasses[NetClassE])
}
`))
	if got := string(w.run(nil, "go", "run", "main.go", "net.go")); got != wantOfAwkward {
		t.Errorf("got %q, want %q", got, wantOfAwkward)
	}
}

func TestSelfTestCatchesAChangedWeight(t *testing.T) {
	w := newWorkshop(t, "gcc")
	model := modeltest.Model(t, plica.Schema{}, modeltest.Layer(t, [][]float64{{0.123}}, []float64{0}, "tanh"))
	source, header, err := C(model, Options{Name: "in", Header: "in.h", SelfTest: true})
	if err != nil {
		t.Fatal(err)
	}
	w.write("in.h", header)
	w.write("in.c", append(bytes.Replace(source, []byte("0.123f"), []byte("0.12301f"), 1), "int main(void) { return in_selftest() != 8; }\n"...))
	w.run(nil, "gcc", append(slices.Clone(strict), "in.c", "-o", "main")...)
	w.run(nil, "./main")
}

func TestCRefusesTheHeaderOfAnotherExport(t *testing.T) {
	w := newWorkshop(t, "gcc")
	codes := fixedTrials(t, 2)
	for name, export := range map[string]func(i int){
		"floats":   func(i int) { w.writeC(codes[i].Model, Options{Name: "floats"}) },
		"integers": func(i int) { w.writeFixed(codes[i], "integers") },
	} {
		export(0)
		w.run(nil, "gcc", append(strict, "-c", name+".c")...)
		w.run(nil, "cp", name+".c", "old.c")
		export(1)
		if output, err := w.try(nil, "gcc", "-c", "old.c"); err == nil || !bytes.Contains(output, []byte("from another export")) {
			t.Errorf("%s: gcc ended with %v, and said %.200s", name, err, output)
		}
	}
}

func TestCortexM4NeedsNoLibraryAndHasTheStatedSizes(t *testing.T) {
	w, model := newWorkshop(t, "arm-none-eabi-gcc"), modeltest.Random(t, rand.New(rand.NewPCG(8, 1)), op.Kinds()...)
	w.writeC(model, Options{Name: "net", Clamp: true})
	target := strings.Fields("-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffreestanding -O0 -c net.c")
	w.run(nil, "arm-none-eabi-gcc", slices.Concat(strict, target)...)
	constants := 0
	for line := range strings.Lines(string(w.run(nil, "arm-none-eabi-nm", "--size-sort", "--radix=d", "net.o")) + string(w.run(nil, "arm-none-eabi-nm", "-u", "net.o"))) {
		fields := strings.Fields(line)
		size, _ := strconv.Atoi(fields[0])
		if kind := strings.ToLower(fields[1]); kind == "r" {
			constants += size
		} else if kind != "t" {
			t.Errorf("a symbol is neither code nor constant: %s", line)
		}
	}
	for _, class := range model.Schema().Classes {
		constants += len(class) + 1
	}
	if stated := FootprintOf(model).Flash; constants != stated {
		t.Errorf("the constants take %d bytes, and %d are stated", constants, stated)
	}
}

func TestSparseLayersStaySparse(t *testing.T) {
	const width = 500
	for layout, second := range map[string]func(int) int{"banded": func(i int) int { return i + 1 }, "sparse": func(int) int { return width }} {
		var entries []plica.Entry
		for i := range width {
			entries = append(entries, plica.Entry{Row: i, Col: i, Value: 1}, plica.Entry{Row: i, Col: second(i), Value: 2})
		}
		l, err := plica.NewSparseLayer(width+1, entries, make([]float64, width))
		if err != nil {
			t.Fatal(err)
		}
		p := newProgram(modeltest.Model(t, plica.Schema{}, l), Options{})
		if got, flash := p.Layers[0].Layout(), p.footprint().Flash; got != layout || flash > 25*width {
			t.Errorf("a %s layer is written as %s, in %d bytes", layout, got, flash)
		}
	}
}

func TestConstantsRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		v := float64(math.Float32frombits(random.Uint32() &^ (1 << 23))) // The exponent's last bit is off, so v is finite.
		if back, err := strconv.ParseFloat(strings.TrimSuffix(cNumber(v), "f"), 32); err != nil || back != v {
			t.Fatalf("%v is written as %s", v, cNumber(v))
		}
	}
}

func TestNames(t *testing.T) {
	for stem, want := range map[string]string{"pump": "pump", "my model-v2": "my_model_v2", "3d": "net_3d", "log": "log_net", "int": "int_net", "模型": "net", "débit": "debit"} {
		if got := NameFor(stem); got != want {
			t.Errorf("%s gives %s, want %s", stem, got, want)
		}
	}
	for _, options := range []Options{{Name: "a-b", Header: "a.h"}, {Name: "sin", Header: "a.h"}, {Name: "a", Header: "a\"\n.h"}} {
		if _, _, err := C(awkward(t), options); err == nil {
			t.Errorf("%+v was accepted", options)
		}
	}
}
