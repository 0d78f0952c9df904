package taylor

import "slices"

// MaxDegree is the highest degree of a [Space].
const MaxDegree = 5

// Space lists the monomials in some variables up to a degree: the constant, the variables in order,
// and the rest by degree. It is immutable.
type Space struct {
	vars, degree int
	monomials    []monomial
	upTo         []int // upTo[k] monomials have a degree of at most k
	squares      []int // the index of each variable's square, if the degree allows
}

type monomial struct {
	powers   []byte
	degree   int
	rest     int     // this monomial is monomials[rest] times variable last
	last     int     // the highest variable in it
	ways     float64 // its multinomial coefficient
	even     bool    // it is never negative
	products []int32 // its product with each monomial, as far as the degree allows
}

// NewSpace returns the space of the given number of variables and a degree from 1 to MaxDegree.
func NewSpace(vars, degree int) *Space {
	s := &Space{vars: vars, degree: degree, upTo: []int{1}}
	s.monomials = []monomial{{powers: make([]byte, vars), ways: 1, even: true}}
	index := map[string]int32{string(s.monomials[0].powers): 0}
	for k, from := 1, 0; k <= degree; k++ {
		for rest := from; rest < s.upTo[k-1]; rest++ {
			for v := s.monomials[rest].last; v < vars; v++ {
				powers := slices.Clone(s.monomials[rest].powers)
				powers[v]++
				if k == 2 && powers[v] == 2 {
					s.squares = append(s.squares, len(s.monomials))
				}
				index[string(powers)] = int32(len(s.monomials))
				s.monomials = append(s.monomials, monomial{
					powers: powers, degree: k, rest: rest, last: v,
					ways: s.monomials[rest].ways * float64(k) / float64(powers[v]),
					even: !slices.ContainsFunc(powers, func(p byte) bool { return p%2 == 1 }),
				})
			}
		}
		from, s.upTo = s.upTo[k-1], append(s.upTo, len(s.monomials))
	}
	sum := make([]byte, vars)
	for i := range s.monomials {
		a := &s.monomials[i]
		for _, b := range s.monomials[:s.upTo[degree-a.degree]] {
			for v := range sum {
				sum[v] = a.powers[v] + b.powers[v]
			}
			a.products = append(a.products, index[string(sum)])
		}
	}
	return s
}

// Work is one thread's memory for models in a space.
type Work struct {
	*Space
	slab []float64
	used int
	// Blame adds up, for each variable, its share of the remainders since the last Reset.
	// It suggests which side of the cell to split.
	Blame []float64
}

// NewWork returns empty memory.
func (s *Space) NewWork() *Work { return &Work{Space: s, Blame: make([]float64, s.vars)} }

// Reset starts on another cell. Earlier models must not be used again.
func (w *Work) Reset() {
	w.used = 0
	clear(w.Blame)
}

func (w *Work) zeros(n int) []float64 {
	if w.used+n > len(w.slab) {
		w.slab, w.used = make([]float64, 2*len(w.slab)+n), 0
	}
	w.used += n
	coefficients := w.slab[w.used-n : w.used]
	clear(coefficients)
	return coefficients
}
