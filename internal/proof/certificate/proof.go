package certificate

import (
	"bytes"
	"cmp"
	"hash/crc64"
	"math/bits"
	"slices"
)

// Problem says what the entries of one tree have to show.
type Problem struct {
	// Root is the problem whose steps on the whole domain serve this one too.
	Root int
	// Cases has each goal's case in the claim, which a bound of at most Limit rules out.
	Cases []int
	Limit float64 `json:"-"`
}

// Index says where a journal has each entry.
type Index struct {
	Ties []Tie

	journal *Journal
	cells   map[cellKey]extent
	runs    map[int][]*run // by problem
}

type cellKey struct {
	problem int
	id      uint64
}

// extent is some bytes of the journal.
type extent struct{ offset, length int64 }

// run is the steps that one run took on a whole domain.
type run struct {
	id, digest uint64
	steps      proof
}

// proof is the pieces of a certificate that show one cell empty.
type proof struct {
	pieces []piece
	size   int64
}

// piece is some bytes, then some of the journal's, and then perhaps a proof with its length.
type piece struct {
	own []byte
	extent
	inner *proof
}

func (p *proof) add(next piece) {
	p.size += int64(len(next.own)) + next.length
	if next.inner != nil {
		p.size += int64((bits.Len64(uint64(next.inner.size)|1)+6)/7) + next.inner.size
	}
	if len(next.own) > 0 || next.length > 0 || next.inner != nil {
		p.pieces = append(p.pieces, next)
	}
}

// located is an entry that was read from a record, of which its steps are views.
type located struct {
	Entry
	record []byte
	offset int64
}

func locate(record []byte, offset int64) (*located, error) {
	e, c := &located{record: record, offset: offset}, codec{bytes: record, reads: true}
	if c.entry(&e.Entry); c.failed {
		return nil, errTorn
	}
	return e, nil
}

func (e *located) piece(steps []byte) piece {
	return piece{extent: extent{e.offset + int64(cap(e.record)-cap(steps)), int64(len(steps))}}
}

// Index reads through the journal, once the search has ended.
func (j *Journal) Index() (*Index, error) {
	if err := j.flush(); err != nil {
		return nil, err
	}
	x, table := &Index{journal: j, cells: map[cellKey]extent{}, runs: map[int][]*run{}}, crc64.MakeTable(crc64.ECMA)
	_, _, err := scan(j.reader(), func(record []byte, offset int64) error {
		e, err := locate(record, offset)
		if err != nil {
			return err
		}
		if e.Run == 0 {
			x.cells[cellKey{e.Problem, e.ID}], x.Ties = extent{offset, int64(len(record))}, append(x.Ties, e.Ties...)
			return nil
		}
		runs := x.runs[e.Problem]
		if len(runs) == 0 || runs[len(runs)-1].id != e.Run {
			runs = append(runs, &run{id: e.Run})
		}
		last := runs[len(runs)-1]
		last.steps.add(e.piece(e.Steps))
		x.runs[e.Problem], last.digest = runs, crc64.Update(last.digest, table, e.Steps)
		return nil
	})
	return x, err
}

// Proof is the proof of one claim. It reads from its journal, which has to stay open.
type Proof struct {
	// HasUnsearchedCases says that some case is in no problem.
	HasUnsearchedCases bool

	journal *Journal
	proof
}

// Prove lays out the proof of some problems. Any further case has to be impossible by its box alone.
func (x *Index) Prove(problems []Problem, cases int) (*Proof, error) {
	whole, covered := &Proof{journal: x.journal}, make([]bool, cases)
	for i, problem := range problems {
		t := tree{Index: x, Problem: problem, place: i}
		var goals []int
		for goal, place := range problem.Cases {
			goals, covered[place] = append(goals, goal), true
		}
		part := x.rootSteps(problem.Root)
		part.append(t.cell(0, goals))
		if t.err != nil {
			return nil, t.err
		}
		whole.add(piece{own: appendPlaces(nil, problem.Cases), inner: part})
	}
	for place := range cases {
		if !covered[place] {
			whole.HasUnsearchedCases = true
			whole.add(piece{own: appendPlaces(nil, []int{place}), inner: new(proof)})
		}
	}
	return whole, nil
}

// rootSteps returns the steps of each run that did not merely repeat an earlier one.
func (x *Index) rootSteps(problem int) *proof {
	steps, seen := new(proof), map[uint64]bool{}
	for _, r := range x.runs[problem] {
		if !seen[r.digest] {
			steps.append(&r.steps)
			steps.add(piece{own: []byte{'i'}})
		}
		seen[r.digest] = true
	}
	return steps
}

// append goes on with another proof, without copying its pieces.
func (p *proof) append(rest *proof) {
	p.size += rest.size
	p.pieces = append(p.pieces, piece{inner: rest, extent: extent{length: unwrapped}})
}

// unwrapped marks a piece whose inner proof has no length before it.
const unwrapped = -1

// tree lays out the cells of one problem.
type tree struct {
	*Index
	Problem
	place  int
	window window
	err    error
}

// cell returns the proof that some goals are impossible in the cell of a visit.
func (t *tree) cell(id uint64, goals []int) *proof {
	e := new(located)
	if at, found := t.cells[cellKey{t.place, id}]; found && t.err == nil {
		var record []byte
		if record, t.err = t.window.read(t.journal, at); t.err == nil {
			e, t.err = locate(bytes.Clone(record), at.offset)
		}
		if t.err != nil {
			return new(proof)
		}
		delete(t.cells, cellKey{t.place, id}) // So not even a damaged journal leads in a circle.
	}
	p := new(proof)
	p.add(e.piece(e.Steps))
	t.beyond(p, e, nil, goals)
	return p
}

// beyond adds the proof that some goals are impossible beyond some splits of an entry's cell.
func (t *tree) beyond(p *proof, e *located, splits []Split, open []int) {
	open = slices.Clone(open)
	// settle gives some of the open goals a proof of their own.
	settle := func(goals []int, inner *proof) {
		var places []int
		for k, goal := range open {
			if slices.Contains(goals, goal) {
				places = append(places, k)
			}
		}
		if open = slices.DeleteFunc(open, func(goal int) bool { return slices.Contains(goals, goal) }); len(open) == 0 {
			p.append(inner)
		} else {
			p.add(piece{own: appendPlaces([]byte{'a'}, places), inner: inner})
		}
	}
	for _, b := range slices.Backward(e.Bounds) {
		if slices.Equal(b.Splits, splits) && slices.Contains(open, b.Goal) && b.Value <= t.Limit {
			inner := new(proof)
			inner.add(e.piece(b.Steps))
			settle([]int{b.Goal}, inner)
		}
	}
	var parts []Part
	var next *Split
	pending := map[int]bool{}
	note := func(path []Split, goals ...int) (isHere bool) {
		if len(path) < len(splits) || !slices.Equal(path[:len(splits)], splits) {
			return false
		}
		for _, goal := range goals {
			pending[goal] = true
		}
		if len(path) > len(splits) {
			next = cmp.Or(next, &path[len(splits)])
		}
		return len(path) == len(splits)
	}
	for _, part := range e.Parts {
		if note(part.Splits, part.Goals...) {
			parts = append(parts, part)
		}
	}
	for _, b := range slices.Backward(e.Bounds) {
		if len(b.Splits) > len(splits) {
			note(b.Splits, b.Goal)
		}
	}
	for _, goal := range slices.Clone(open) {
		if !pending[goal] {
			settle([]int{goal}, new(proof))
		}
	}
	if len(splits) == 0 && len(open) > 0 {
		p.add(e.piece(e.After))
	}
	t.divide(p, e, splits, open, parts, next)
}

// divide sets aside the goals of each part that is the very cell, and splits the cell for the others.
// Of two proofs the shorter goes inside, which keeps the nesting within the logarithm of the size.
func (t *tree) divide(p *proof, e *located, splits []Split, open []int, parts []Part, next *Split) {
	if len(open) == 0 {
		return
	}
	var steps [2][]byte
	proofs := [2]*proof{new(proof), new(proof)}
	if len(parts) == 0 {
		for k := range proofs {
			side := Split{next.Unit, next.At, k == 1}
			steps[k] = side.step()
			t.beyond(proofs[k], e, append(slices.Clip(splits), side), open)
		}
	} else {
		var goals, places [2][]int
		for place, goal := range open {
			k := 1
			if slices.Contains(parts[0].Goals, goal) {
				k = 0
			}
			goals[k], places[k] = append(goals[k], goal), append(places[k], place)
		}
		if goals[0] != nil {
			proofs[0] = t.cell(parts[0].ID, goals[0])
		}
		t.divide(proofs[1], e, splits, goals[1], parts[1:], next)
		for k := range proofs {
			if goals[1-k] == nil {
				p.append(proofs[k])
				return
			}
			steps[k] = appendPlaces([]byte{'a'}, places[k])
		}
	}
	shorter := 0
	if proofs[1].size < proofs[0].size {
		shorter = 1
	}
	p.add(piece{own: steps[shorter], inner: proofs[shorter]})
	p.append(proofs[1-shorter])
}

// window holds some bytes of a journal. A dive's entries lie together, so most reads find theirs.
type window struct {
	bytes  []byte
	offset int64
}

func (w *window) read(j *Journal, at extent) ([]byte, error) {
	const leastRead = 16 << 10
	if at.offset < w.offset || at.offset+at.length > w.offset+int64(len(w.bytes)) {
		size := int(max(at.length, leastRead))
		w.bytes, w.offset = slices.Grow(w.bytes[:0], size)[:size], at.offset
		n, err := j.file.ReadAt(w.bytes, at.offset)
		if w.bytes = w.bytes[:n]; int64(n) < at.length {
			return nil, err
		}
	}
	return w.bytes[at.offset-w.offset:][:at.length], nil
}
