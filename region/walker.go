package region

import (
	"context"
	"math"
	"math/bits"
)

// walker splits the domain depth first, layer by layer, on one thread. It always cuts by the first
// gate that crosses the cell. That is a matter of exact signs, so the tree is the same on every
// machine, and a node is named by its path: a '0' or '1' for the side taken at each cut.
type walker struct {
	network
	ctx      context.Context //nolint:containedctx // A walker lives for one search.
	shape    shape
	walls    []wall
	tests    []test
	floats   stack[float64]
	siftings []sifting
	stride   int // the room that a row takes

	target string // the node that is visited
	path   []byte
	found  int64
	paused bool
	failed bool // ctx ended inside the shape, whose last answer therefore means nothing

	pause  func() bool
	push   func(node string, share float64)
	region func() // is called on each region, with every stage loaded; nil when counting
	choose func() uint8
}

// shape is a way to hold the current cell. Its cuts nest.
type shape interface {
	// reset makes the whole domain the current cell.
	reset()
	// sift gives a side to each of stage k's gates that are left, but adds those that cross the cell to
	// the walker's tests. It stops when they fill a batch, and returns the gates that are then left.
	sift(k int, left gatesLeft) gatesLeft
	// cut divides the cell by the newest wall, which is test number by. The tests in open cross the cell.
	cut(tests []test, by int, open uint32)
	// look returns the signs that the open tests take on one side of the cut.
	look(side uint8) signs
	// keep makes the side just looked at the current cell.
	keep(side uint8)
	// uncut forgets the newest cut.
	uncut()
}

// batchSize is the number of crossing gates that are followed at a time, a bit for each.
const batchSize = 32

// signs has bit i set where test i is positive, and bit batchSize + i where it is negative.
type signs uint64

func signsOf(sign, test int) signs {
	switch {
	case sign > 0:
		return 1 << test
	case sign < 0:
		return 1 << (batchSize + test)
	}
	return 0
}

func (s signs) positive() uint32 { return uint32(s) }
func (s signs) negative() uint32 { return uint32(s >> batchSize) }

// gatesLeft is the gates of a stage that have no side on a cell: those from a number on, or if near
// is set only the ones that it lists.
type gatesLeft struct {
	from  int
	near  []int32
	sifts int // how many siftings of the stage led here, if they are remembered
}

// batch is some gates of a stage that cross a cell.
type batch struct {
	tests []test
	stage int
	left  gatesLeft
	last  bool // no gate of any stage comes after them
}

// wall is a side of the box, or a gate that has cut the current cell.
type wall struct {
	row  []float64 // with a 1-norm of 1
	err  float64
	sign float64 // of the row inside the cell
	test *test   // nil for a side of the box
	far  bool    // a side at infinity
}

// mostVertexAxes is the highest dimension in which a cell is held by its vertices.
const mostVertexAxes = 4

func newWalker(ctx context.Context, d *Domain) *walker {
	w := &walker{network: newNetwork(d), ctx: ctx, stride: max(len(d.axes), mostVertexAxes) + 1}
	for k, axis := range d.axes {
		for side, end := range [2]float64{axis.Min, axis.Max} {
			box := wall{row: make([]float64, w.stride), sign: 1, far: math.IsInf(end, 0)}
			box.row[0], box.row[k+1] = 0.5, 0.5-float64(side)
			if box.far {
				box.row[0], box.row[k+1] = 1, 0
			}
			w.walls = append(w.walls, box)
		}
	}
	if len(d.axes) <= mostVertexAxes {
		w.shape = newSkeleton(w)
	} else {
		w.shape = newWitnesses(w)
	}
	return w
}

// visit returns the number of regions that it finds under a node, and pushes what it leaves.
func (w *walker) visit(node string) int64 {
	w.target, w.found, w.paused, w.failed = node, 0, false, false
	w.shape.reset()
	w.enter(1, gatesLeft{})
	return w.found
}

// enter carries on with the current cell from some gates of stage k.
func (w *walker) enter(k int, left gatesLeft) {
	for ; k <= w.gated; k, left = k+1, (gatesLeft{}) {
		if left.from == 0 {
			w.load(k)
		}
		if left.from == len(w.stages[k].gates) {
			continue
		}
		first, top := len(w.tests), w.floats.top
		next := w.sift(k, left)
		b := batch{w.tests[first:], k, next, k == w.gated && next.from == len(w.stages[k].gates)}
		if !w.abandoned() && len(b.tests) > 0 {
			w.descend(&b, 1<<len(b.tests)-1)
		} else if !w.failed {
			w.floats.top = top
			continue
		}
		w.tests, w.floats.top = w.tests[:first], top
		return
	}
	if w.region != nil {
		for k := w.gated + 1; k < len(w.stages); k++ {
			w.load(k)
		}
		w.region()
		if w.abandoned() {
			return
		}
	}
	w.found++
}

// settles counts the regions of a cell that needs no cutting to count them.
func (w *walker) settles(b *batch, open uint32) bool {
	if !b.last || w.region != nil || open&(open-1) != 0 || len(w.path) < len(w.target) || open != 0 && w.pausing() {
		return false
	}
	w.found += int64(1 + bits.OnesCount32(open))
	return true
}

// descend finds the regions of the current cell, which the tests in open cross.
func (w *walker) descend(b *batch, open uint32) {
	if open == 0 {
		w.enter(b.stage, b.left)
		return
	}
	by := bits.TrailingZeros32(open)
	top := w.floats.top
	sides := w.frames[b.stage].side
	open &= open - 1
	w.addWall(&b.tests[by])
	w.shape.cut(b.tests, by, open)
	first, last := w.sidesToTake()
	for side := first; side <= last; side++ {
		w.path = append(w.path, '0'+side)
		if len(w.path) > len(w.target) && w.pausing() {
			w.leave()
		} else {
			sides[b.tests[by].gate], w.walls[len(w.walls)-1].sign = side, float64(2*int(side)-1)
			seen := w.shape.look(side)
			if crossing := open & seen.positive() & seen.negative(); !w.abandoned() && !w.settles(b, crossing) {
				for rest := open &^ crossing; rest != 0; rest &= rest - 1 {
					i := bits.TrailingZeros32(rest)
					sides[b.tests[i].gate] = uint8(seen.positive() >> i & 1)
				}
				w.shape.keep(side)
				w.descend(b, crossing)
			}
		}
		w.path = w.path[:len(w.path)-1]
	}
	w.shape.uncut()
	w.walls, w.floats.top = w.walls[:len(w.walls)-1], top
}

func (w *walker) sidesToTake() (first, last uint8) {
	switch {
	case len(w.path) < len(w.target):
		first = w.target[len(w.path)] - '0'
	case w.choose != nil:
		first = w.choose()
	default:
		return 0, 1
	}
	return first, first
}

// pausing stays true once it is, so that all regions found come before all nodes pushed.
func (w *walker) pausing() bool {
	w.paused = w.paused || w.pause()
	return w.paused
}

// leave pushes the current cell, or the part of it that is being visited.
func (w *walker) leave() {
	if below := len(w.path) - len(w.target); below > 0 {
		w.push(string(w.path), math.Ldexp(1, -below))
	} else {
		w.push(w.target, 1)
	}
}

// abandoned leaves the current cell for later if the shape has failed on it.
func (w *walker) abandoned() bool {
	if w.failed {
		w.paused = true
		w.leave()
	}
	return w.failed
}

// gather returns the test of a gate. Its row lasts until the stack of floats is cut back.
func (w *walker) gather(k, index int) test {
	row := w.floats.take(w.stride)
	clear(row[len(w.scratch):])
	return w.test(row, k, index)
}

// decide records a gate's side, or else adds its test to the batch.
func (w *walker) decide(t *test, positive, negative bool) (crosses bool) {
	switch side := &w.frames[t.stage].side[t.gate]; {
	case positive && negative:
		w.tests = append(w.tests, *t)
		return true
	case positive:
		*side = 1
	case negative:
		*side = 0
	default:
		*side = w.stages[t.stage].gates[t.gate].tie
	}
	w.floats.top -= w.stride
	return false
}

func (w *walker) addWall(t *test) {
	row := w.floats.take(w.stride)
	copy(row, t.row)
	size, err := t.size, t.err
	if !(err <= loosest*size && size < huge) {
		size, err = w.exactTest(t).shrunk().round(row)
	}
	inverse := 1 / size
	for c := range row {
		row[c] *= inverse
	}
	w.walls = append(w.walls, wall{row: row, err: slack*err*inverse + rowRounding, test: t})
}

// exactWall returns a wall's form, with the sign of its row. For a side at infinity that is the
// form of the finite side, whose constant then stands for an arbitrarily large number.
func (w *walker) exactWall(index int) *form {
	if t := w.walls[index].test; t != nil {
		return w.exactTest(t)
	}
	return combine(len(w.scratch), 1, term{float64(1 - index%2*2), variable(len(w.scratch), index/2)})
}

// stack hands out scratch slices, which a depth-first search frees by lowering top.
type stack[T any] struct {
	items []T
	top   int
}

func (s *stack[T]) take(n int) []T {
	s.top += n
	if s.top > len(s.items) {
		s.items = make([]T, 2*s.top) // The slices handed out so far keep the old array.
	}
	return s.items[s.top-n : s.top : s.top]
}
