package region

// sifting is what a sift found on one cell. Each visit walks down from the whole domain, and would sift
// all the gates again on its way. So where the first gated stage has many, the walker remembers its
// siftings along the last path. The gates that they decided still have their sides, since a sift of any
// other cell first forgets the siftings that it could spoil.
type sifting struct {
	path     string
	crossing []int32 // the batch's gates
	left     gatesLeft
}

// sift is the shape's sift, or what it found before on the same cell.
func (w *walker) sift(k int, left gatesLeft) gatesLeft {
	s, hasVertices := w.shape.(*skeleton)
	if len(w.stages[k].gates) <= manyGates || k > w.loaded || !hasVertices {
		return w.shape.sift(k, left)
	}
	if left.sifts < len(w.siftings) && w.siftings[left.sifts].path == string(w.path) {
		known := &w.siftings[left.sifts]
		for number, gate := range known.crossing {
			s.admit(k, int(gate), number)
		}
		return known.left
	}
	first := len(w.tests)
	found := sifting{path: string(w.path), left: s.sift(k, left)}
	found.left.sifts = left.sifts + 1
	for _, t := range w.tests[first:] {
		found.crossing = append(found.crossing, t.gate)
	}
	w.siftings = append(w.siftings[:left.sifts], found)
	return found.left
}
