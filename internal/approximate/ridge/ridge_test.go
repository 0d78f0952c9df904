package ridge

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plica-nn/plica/internal/num/leastsq"
	"github.com/plica-nn/plica/internal/op"
)

var tanh = op.Tanh.Func()

// evaluate is the plain reference for a problem's forward pass.
func evaluate(s Sum, x []float64) []float64 {
	y := slices.Clone(s.Biases)
	for _, u := range s.Units {
		floats.AddScaled(y, tanh.Value(floats.Dot(u.In, x)+u.Bias), u.Out)
	}
	return y
}

var teacher = Sum{Biases: []float64{1, -2}, Units: []Unit{
	{[]float64{3, -1}, 0.5, []float64{1, 0.5}}, {[]float64{0.5, 2}, -0.7, []float64{-2, 1}}, {[]float64{-0.4, 0.3}, 0.1, []float64{1, 3}},
}}

func taught() *Fitter {
	rng := rand.New(rand.NewPCG(1, 2))
	f := NewFitter(tanh, 2, 2, 1e-3, rng)
	for range 300 {
		x := []float64{2*rng.Float64() - 1, 2*rng.Float64() - 1}
		f.Add(x, evaluate(teacher, x), 0)
	}
	f.start()
	return f
}

func plainResiduals(f *Fitter, s Sum) (all []float64) {
	for row := range f.trained {
		y := evaluate(s, f.pool.x[3*row:][:2])
		all = append(all, floats.SubTo(y, y, f.pool.y[2*row:][:2])...)
	}
	return all
}

func TestProblemAgainstPlainSums(t *testing.T) {
	f := taught()
	f.current = Sum{teacher.Units[:2], []float64{0.3, 0.4}}
	p := newProblem(f, f.pool)
	p.penalty = 0.1
	got := p.residuals(nil)
	if floats.Scale(f.scale, got); !floats.EqualApprox(got, plainResiduals(f, f.current), 1e-12) {
		t.Error("the residuals differ")
	}
	p.reweigh(got)
	// Under heavy damping a step is the cost's gradient, halved and scaled.
	const damping, h = 1e12, 1e-6
	normal := leastsq.NewNormal(len(p.parameters))
	p.Linearize(p.parameters, normal)
	step, _ := normal.Solve(damping)
	for i := range step {
		up, down := slices.Clone(p.parameters), slices.Clone(p.parameters)
		up[i], down[i] = up[i]+h, down[i]-h
		if got, want := -2*damping*step[i], (p.Cost(up)-p.Cost(down))/(2*h); math.Abs(got-want) > 1e-5*(1+math.Abs(want)) {
			t.Errorf("the slope by parameter %d is %v, want %v", i, got, want)
		}
	}
}

func TestSolveOutputsAgainstGonum(t *testing.T) {
	f := taught()
	f.current.Units = teacher.Units[1:]
	design := mat.NewDense(len(f.trained), 3, nil)
	for row := range f.trained {
		design.Set(row, 0, 1)
		for k, u := range f.current.Units {
			design.Set(row, 1+k, math.Tanh(floats.Dot(u.In, f.pool.x[3*row:][:2])+u.Bias))
		}
	}
	var want mat.Dense
	if err := want.Solve(design, mat.NewDense(len(f.trained), 2, f.pool.y)); err != nil {
		t.Fatal(err)
	}
	f.solveOutputs(f.pool, 0)
	got := mat.NewDense(3, 2, slices.Concat(f.current.Biases, f.current.Units[0].Out, f.current.Units[1].Out))
	if !mat.EqualApprox(got, &want, 1e-10) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(&want))
	}
}

func TestGrowsToItsGoal(t *testing.T) {
	const goal = 1e-6
	f := taught()
	for f.Train(t.Context(), goal) > goal {
		if !f.Grow(8) {
			t.Fatal("8 units do not fit a sum of 3")
		}
	}
	if worst := floats.Norm(plainResiduals(f, f.Best()), math.Inf(1)); worst > goal {
		t.Errorf("the best sum errs by %v", worst)
	}
}

func TestShrinkDropsTheNeedlessUnit(t *testing.T) {
	f := taught()
	needless := Unit{[]float64{1, 1}, 0.2, []float64{50, 50}}
	f.best = Sum{slices.Insert(slices.Clone(teacher.Units), 1, needless), teacher.Biases}
	f.Shrink(1e-6)
	if !slices.EqualFunc(f.current.Units, teacher.Units, func(a, b Unit) bool { return a.Bias == b.Bias }) {
		t.Errorf("it kept %v", f.current.Units)
	}
}

func TestSlopesFromValues(t *testing.T) {
	z := []float64{-30, -2, -0.1, 0, 0.7, 5, 30}
	for _, kind := range []op.Kind{op.Tanh, op.Sigmoid, op.GELU} {
		f, h, got, want := kind.Func(), make([]float64, len(z)), make([]float64, len(z)), make([]float64, len(z))
		for i, v := range z {
			h[i], want[i] = f.Value(v), f.Slope(v)
		}
		if fillSlopes(got, z, h, f); !floats.EqualApprox(got, want, 1e-14) {
			t.Errorf("%v: got %v, want %v", f, got, want)
		}
	}
}
