package check

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
)

// Limits that bound the memory of a check, whatever a certificate holds.
const (
	mostDepth    = 64      // of proofs within proofs, of which plica puts the shorter inside
	mostCutTerms = 1 << 23 // in the cuts of a cell and of those around it
	mostHandOver = 8 << 20 // bytes of a proof that another thread takes
)

// proof reads a known number of bytes. After the first error it returns zeros.
type proof struct {
	r    *bufio.Reader
	left uint64
	err  error
}

func (p *proof) fail(kind error, cause string) {
	if p.err == nil {
		p.err = fmt.Errorf("%w: %s", kind, cause)
	}
	p.left = 0
}

func (p *proof) ReadByte() (byte, error) {
	if p.left == 0 {
		p.fail(ErrDamaged, "a step is cut short")
		return 0, nil
	}
	p.left--
	b, err := p.r.ReadByte()
	if err != nil {
		p.fail(ErrDamaged, err.Error())
	}
	return b, nil
}

func (p *proof) byte() byte {
	b, _ := p.ReadByte()
	return b
}

func (p *proof) whole() uint64 {
	n, err := binary.ReadUvarint(p)
	if err != nil {
		p.fail(ErrDamaged, err.Error())
	}
	return n
}

// list reads how many entries follow, and calls a function with the place that starts each.
// Places are below a limit, and are written as the signed step from the one before.
func (p *proof) list(limit int, entry func(place int)) {
	count, place := p.whole(), int64(0)
	for i := uint64(0); i < count && p.err == nil; i++ {
		step := p.whole()
		if place += int64(step>>1) ^ -int64(step&1); count > uint64(limit) || place < 0 || place >= int64(limit) {
			p.fail(ErrNotProved, "a step names a unit, a cut or a case that is not there")
		} else {
			entry(int(place))
		}
	}
}

// number reads a count of bytes, and as many of the leading bytes of a float64.
func (p *proof) number() ball {
	count, bits := int(p.byte()), uint64(0)
	for i := range min(count, 8) {
		bits |= uint64(p.byte()) << (56 - 8*i)
	}
	x := math.Float64frombits(bits)
	if count > 8 || !(math.Abs(x) <= math.MaxFloat64) {
		p.fail(ErrDamaged, "a number is not finite")
		return ball{}
	}
	return fromFloat(x)
}

// units reads a list of units. After the network's own come the atoms of a sole open case.
func (p *proof) units(c *cell, entry func(node int)) {
	var atoms []int
	if len(c.open) == 1 {
		atoms = c.open[0].nodes
	}
	p.list(len(c.names)+len(atoms), func(place int) {
		if place < len(c.names) {
			entry(c.names[place])
		} else {
			entry(atoms[place-len(c.names)])
		}
	})
}

func (p *proof) terms(c *cell) (terms []term) {
	p.units(c, func(node int) { terms = append(terms, term{node, p.number()}) })
	return terms
}

// replay is the threads of one check. Its context ends at the first error.
type replay struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	busy    chan struct{}
	threads sync.WaitGroup
}

// replay checks the proof of a question: parts, each of which rules out some cases, until none is left.
func (q *question) replay(ctx context.Context, p *proof) error {
	r := &replay{busy: make(chan struct{}, runtime.GOMAXPROCS(0))}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	r.busy <- struct{}{}
	covered := make([]bool, len(q.cases))
	for p.left > 0 && r.ctx.Err() == nil {
		var places []int
		p.list(len(covered), func(place int) { places, covered[place] = append(places, place), true })
		if c, err := q.part(places); err != nil {
			r.stop(err)
		} else {
			r.inner(p, c, 0, 0)
		}
	}
	if place := slices.Index(covered, false); place >= 0 {
		p.fail(ErrNotProved, fmt.Sprintf("case %d of the claim has no proof", place))
	}
	if p.err != nil {
		r.stop(p.err)
	}
	<-r.busy
	r.threads.Wait()
	return context.Cause(r.ctx)
}

// inner reads a length, and checks that so many bytes show a cell empty: on another thread, if one is free.
func (r *replay) inner(p *proof, c *cell, depth, held int) {
	within := &proof{r: p.r, left: p.whole()}
	if within.left > p.left || depth > mostDepth {
		p.fail(ErrDamaged, "its proofs do not nest, or nest too deep")
		return
	}
	p.left -= within.left
	if within.left <= mostHandOver {
		select {
		case r.busy <- struct{}{}:
			data := make([]byte, within.left)
			if _, err := io.ReadFull(p.r, data); err != nil {
				p.fail(ErrDamaged, err.Error())
			}
			within.r, c.coefficients = bufio.NewReader(bytes.NewReader(data)), nil // It needs its own scratch.
			r.threads.Go(func() { r.prove(within, c, depth, held); <-r.busy })
			return
		default:
		}
	}
	r.prove(within, c, depth, held)
}

// prove follows steps until the cell is empty, and stops the check if it never is.
func (r *replay) prove(p *proof, c *cell, depth, held int) {
	for !c.empty && p.err == nil {
		if r.ctx.Err() != nil {
			return
		}
		if p.left == 0 {
			p.fail(ErrNotProved, fmt.Sprintf("in one cell it does not rule out case %d of the claim", c.open[0].place))
		} else if inside := r.step(p, c, held); inside != nil {
			r.inner(p, inside, depth+1, held+cutTerms(c))
		}
	}
	if _, err := io.CopyN(io.Discard, p.r, int64(p.left)); err != nil {
		p.fail(ErrDamaged, err.Error())
	}
	if p.err != nil {
		r.stop(p.err)
	}
}

// step applies one step. If that sets a part of the cell aside, it returns the part, whose proof follows.
func (r *replay) step(p *proof, c *cell, held int) (inside *cell) {
	switch p.byte() {
	case 'i':
		c.intervals()
	case 's':
		p.units(c, func(node int) { c.slopes[node] = [2]ball{p.number(), p.number()} })
	case 'b':
		objective, multipliers, cuts := p.terms(c), p.terms(c), []term(nil)
		p.list(len(c.cuts), func(cut int) { cuts = append(cuts, term{cut, p.number()}) })
		if slices.ContainsFunc(cuts, func(t term) bool { return t.weight.mid < 0 }) {
			p.fail(ErrNotProved, "the multiplier of a cut is negative")
			return nil
		}
		c.bound(objective, multipliers, cuts)
	case 'c':
		if c.cut(p.terms(c)); held+cutTerms(c) > mostCutTerms {
			p.fail(ErrDamaged, "it keeps too many cuts")
		}
	case 'k':
		var kept [][]term
		p.list(len(c.cuts), func(cut int) { kept = append(kept, c.cuts[cut]) })
		c.cuts = kept
	case '<':
		inside = c.clone()
		p.split(c, inside, c)
	case '>':
		inside = c.clone()
		p.split(c, c, inside)
	case 'a':
		var aside []hypothesis
		inside = c.clone()
		isAside := make([]bool, len(c.open))
		p.list(len(c.open), func(k int) { aside, isAside[k] = append(aside, c.open[k]), true })
		var rest []hypothesis
		for k, h := range c.open {
			if !isAside[k] {
				rest = append(rest, h)
			}
		}
		inside.assume(aside)
		c.assume(rest)
	default:
		p.fail(ErrDamaged, "a step is of no known kind")
	}
	return inside
}

// split narrows two copies of a cell to where one unit's argument is below a number, and where it is not.
func (p *proof) split(c, below, above *cell) {
	at := p.terms(c)
	if len(at) != 1 {
		p.fail(ErrDamaged, "a split needs one unit")
		return
	}
	z := c.ranges[at[0].node]
	below.narrow(at[0].node, z.upTo(at[0].weight, true))
	above.narrow(at[0].node, z.from(at[0].weight))
}

func cutTerms(c *cell) (count int) {
	for _, cut := range c.cuts {
		count += 1 + len(cut)
	}
	return count
}
