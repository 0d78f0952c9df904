package region

import "bytes"

// Neighbouring regions of a line differ in few units. So a stage that sums many units of the first gated
// stage keeps its exact rows from region to region, and adds only what has changed. Summing afresh would
// cost the square of the units. An exact term costs about as much as exactTermCost terms in floats.
const (
	leastRunningInputs = 512
	exactTermCost      = 128
)

// keepsRunning reports whether stage k is loaded by [network.update].
func (n *network) keepsRunning(k int) bool {
	a := n.stages[k].layer.A()
	followsFirstGates := k == n.loaded+1 && len(n.stages[k-1].gates) > 0
	return len(n.axes) == 1 && followsFirstGates && a.Cols() >= max(leastRunningInputs, exactTermCost*a.Rows())
}

// update brings the rows of stage k, and the pieces of the stage before it, up to that stage's sides.
func (n *network) update(k int) {
	before, f := &n.frames[k-1], &n.frames[k]
	if n.summed == nil {
		n.summed = make([]uint8, len(before.side))
		for i, bias := range n.stages[k].layer.B() {
			f.exact[i] = combine(len(n.scratch), bias)
		}
		var outputs []change
		for unit := range before.piece {
			outputs = n.appendOutput(outputs, k-1, unit, 1)
		}
		n.addChanges(k, outputs)
	}
	var changes []change
	changed := func(from int) int { return firstDifference(n.summed, before.side, from) }
	for gate := changed(0); gate < len(n.summed); gate = changed(gate) {
		unit := int(n.stages[k-1].gates[gate].unit)
		changes = n.appendOutput(changes, k-1, unit, -1)
		before.piece[unit] += before.side[gate] - n.summed[gate]
		changes = n.appendOutput(changes, k-1, unit, 1)
		n.summed[gate] = before.side[gate]
	}
	n.addChanges(k, changes)
}

// change is a unit's output on some piece, which is to be added or taken away.
type change struct {
	unit   int
	sign   float64
	output *form
}

// appendOutput appends a unit's output on its current piece, unless that is zero.
func (n *network) appendOutput(changes []change, k, unit int, sign float64) []change {
	if output := n.exactOutput(k, unit); output != nil {
		return append(changes, change{unit, sign, output})
	}
	return changes
}

func (n *network) addChanges(k int, changes []change) {
	f, a := &n.frames[k], n.stages[k].layer.A()
	terms := make([]term, 0, 1+len(changes))
	for i, sum := range f.exact {
		terms = append(terms[:0], term{1, sum})
		for _, c := range changes {
			terms = append(terms, term{c.sign * a.At(i, c.unit), c.output})
		}
		f.exact[i] = combine(len(n.scratch), 0, terms...)
		f.set(i, f.exact[i], n.scratch)
	}
	n.summands += len(changes)
}

// firstDifference returns the first place from the given one on where two slices differ, or their length.
func firstDifference(a, b []uint8, from int) int {
	for _, block := range [...]int{4096, 64, 1} {
		for from+block <= len(a) && bytes.Equal(a[from:from+block], b[from:from+block]) {
			from += block
		}
	}
	return from
}
