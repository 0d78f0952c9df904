package region

import (
	"math"
	"math/big"
)

type vector = [mostVertexAxes + 1]float64

// point is where some walls meet, in homogeneous coordinates: (1, t) times a positive number, or
// (0, direction) at infinity. Each point is solved for afresh, so errors do not pile up with depth.
type point struct {
	at     vector  // with a largest magnitude of 1
	radius float64 // bounds each coordinate's error, with room for the rounding of a dot product
	walls  [mostVertexAxes]int32
	exact  *exactPoint // once it has been needed
}

// exactPoint is near + R·far for an arbitrarily large R. A finite point has no far.
type exactPoint struct{ near, far []big.Int }

const (
	// widestRadius is the error beyond which a point is rounded from its exact coordinates.
	widestRadius = 0x1p-10
	// minorRounding covers the at most nine roundings on the way to a minor, which is at most 1.
	minorRounding = 16 * roundoff
	// scaledRadius covers the rounding of a coordinate as it is scaled, and the five of a dot product, twice over.
	scaledRadius = 12 * roundoff
	// roundedRadius is the same for a coordinate that is first rounded from its exact value: seven, twice over.
	roundedRadius = 16 * roundoff
)

func (s *skeleton) addPoint(walls *[mostVertexAxes]int32) int32 {
	s.points = append(s.points, point{walls: *walls})
	p, all := &s.points[len(s.points)-1], s.w.walls
	row := func(j int) *vector { return (*vector)(all[walls[j]].row) }
	switch s.axes {
	case 0:
		p.at[0] = 1
	case 1:
		p.at[0], p.at[1] = row(0)[1], -row(0)[0]
	case 2:
		cross2(&p.at, row(0), row(1))
	case 3:
		cross3(&p.at, row(0), row(1), row(2))
	default:
		cross4(&p.at, row(0), row(1), row(2), row(3))
	}
	// A minor is linear in each row and at most the product of their 1-norms, which are 1. So the rows'
	// errors add up.
	err := minorRounding
	for _, wall := range walls[:s.axes] {
		err += all[wall].err
	}
	// The minors give the point up to a factor. One coordinate has a known sign, which fixes that.
	known := p.at[0]
	largest := math.Abs(known)
	if !s.w.bounded {
		for _, wall := range walls[:s.axes] {
			if all[wall].far {
				known = p.at[wall/2+1] * float64(wall%2*2-1)
			}
		}
		largest = max(largest, math.Abs(p.at[1]), math.Abs(p.at[2]), math.Abs(p.at[3]), math.Abs(p.at[4]))
	}
	err *= slack
	if math.Abs(known) > err && err < widestRadius*largest {
		factor := math.Copysign(1/largest, known)
		p.at = vector{p.at[0] * factor, p.at[1] * factor, p.at[2] * factor, p.at[3] * factor, p.at[4] * factor}
		p.radius = err*math.Abs(factor) + scaledRadius
	} else {
		s.roundPoint(p)
	}
	return int32(len(s.points) - 1)
}

func (s *skeleton) roundPoint(p *point) {
	exact := form{coef: s.exactPoint(p).near}
	if p.exact.far != nil {
		exact.coef = p.exact.far
	}
	p.at, p.radius = vector{}, roundedRadius
	exact.shrunk().round(p.at[:])
	largest := 0.0
	for _, v := range p.at {
		largest = max(largest, math.Abs(v))
	}
	for c := range p.at {
		p.at[c] /= largest
	}
}

func (s *skeleton) exactPoint(p *point) *exactPoint {
	if p.exact == nil {
		forms, far := make([]*form, s.axes), make([]bool, s.axes)
		for j, wall := range p.walls[:s.axes] {
			forms[j], far[j] = s.w.exactWall(int(wall)), s.w.walls[wall].far
		}
		p.exact = meet(forms, far)
	}
	return p.exact
}

// signsAt returns the sign of a test at a point, as that of test 0.
func (s *skeleton) signsAt(index int32, t *test) signs {
	p, row := &s.points[index], (*vector)(t.row)
	v := row[0]*p.at[0] + row[1]*p.at[1] + row[2]*p.at[2] + row[3]*p.at[3] + row[4]*p.at[4]
	if math.Abs(v) > t.size*p.radius+slack*t.err {
		return 1 << (math.Float64bits(v) >> 63 * batchSize)
	}
	if t.err == 0 {
		return 0 // Only the zero row has no error.
	}
	if s.w.isConic(t) && s.isApex(p) {
		return 0
	}
	return signsOf(s.exactPoint(p).sign(s.w.exactTest(t)), 0)
}

func (p *exactPoint) sign(f *form) int {
	if sign := f.signAt(p.far); sign != 0 {
		return sign
	}
	return f.signAt(p.near)
}

// chart returns the coordinates of a finite point.
func (p *exactPoint) chart() []*big.Rat {
	t := make([]*big.Rat, len(p.near)-1)
	for k := range t {
		t[k] = new(big.Rat).SetFrac(&p.near[k+1], &p.near[0])
	}
	return t
}

// meet returns the point at which n forms in n coordinates are zero, or nil if there is no one such
// point. The constant of a form that is marked far is multiplied by R.
func meet(forms []*form, far []bool) *exactPoint {
	n := len(forms)
	rows := make([][]big.Int, n) // the slopes, the near constant and the far one
	for i, f := range forms {
		rows[i] = make([]big.Int, n+2)
		for k := range n {
			rows[i][k].Set(&f.coef[k+1])
		}
		rows[i][n+oneIf(far != nil && far[i])].Neg(&f.coef[0])
	}
	// This is Gauss–Jordan elimination in Bareiss's form, in which each division is exact.
	previous, left, right := big.NewInt(1), new(big.Int), new(big.Int)
	for k := range n {
		pivot := k
		for pivot < n && rows[pivot][k].Sign() == 0 {
			pivot++
		}
		if pivot == n {
			return nil
		}
		rows[k], rows[pivot] = rows[pivot], rows[k]
		for i, row := range rows {
			for c := k + 1; c < n+2 && i != k; c++ {
				row[c].Quo(left.Sub(left.Mul(&row[c], &rows[k][k]), right.Mul(&row[k], &rows[k][c])), previous)
			}
		}
		previous = &rows[k][k]
	}
	p := &exactPoint{near: make([]big.Int, n+1)}
	sign := big.NewInt(int64(previous.Sign()))
	p.near[0].Abs(previous)
	for k, row := range rows {
		p.near[k+1].Mul(&row[n], sign)
		if row[n+1].Sign() != 0 {
			if p.far == nil {
				p.far = make([]big.Int, n+1)
			}
			p.far[k+1].Mul(&row[n+1], sign)
		}
	}
	return p
}

// cross2, cross3 and cross4 set p to the signed minors of the rows, at which all of them are zero.

func cross2(p, a, b *vector) {
	p[0], p[1], p[2] = a[1]*b[2]-a[2]*b[1], a[2]*b[0]-a[0]*b[2], a[0]*b[1]-a[1]*b[0]
}

func cross3(p, a, b, c *vector) {
	m01, m02, m03 := a[0]*b[1]-a[1]*b[0], a[0]*b[2]-a[2]*b[0], a[0]*b[3]-a[3]*b[0]
	m12, m13, m23 := a[1]*b[2]-a[2]*b[1], a[1]*b[3]-a[3]*b[1], a[2]*b[3]-a[3]*b[2]
	p[0] = c[1]*m23 - c[2]*m13 + c[3]*m12
	p[1] = c[2]*m03 - c[0]*m23 - c[3]*m02
	p[2] = c[0]*m13 - c[1]*m03 + c[3]*m01
	p[3] = c[1]*m02 - c[0]*m12 - c[2]*m01
}

func cross4(p, a, b, c, d *vector) {
	m01, m02, m03, m04 := a[0]*b[1]-a[1]*b[0], a[0]*b[2]-a[2]*b[0], a[0]*b[3]-a[3]*b[0], a[0]*b[4]-a[4]*b[0]
	m12, m13, m14 := a[1]*b[2]-a[2]*b[1], a[1]*b[3]-a[3]*b[1], a[1]*b[4]-a[4]*b[1]
	m23, m24, m34 := a[2]*b[3]-a[3]*b[2], a[2]*b[4]-a[4]*b[2], a[3]*b[4]-a[4]*b[3]
	m012, m013, m014 := c[0]*m12-c[1]*m02+c[2]*m01, c[0]*m13-c[1]*m03+c[3]*m01, c[0]*m14-c[1]*m04+c[4]*m01
	m023, m024, m034 := c[0]*m23-c[2]*m03+c[3]*m02, c[0]*m24-c[2]*m04+c[4]*m02, c[0]*m34-c[3]*m04+c[4]*m03
	m123, m124, m134 := c[1]*m23-c[2]*m13+c[3]*m12, c[1]*m24-c[2]*m14+c[4]*m12, c[1]*m34-c[3]*m14+c[4]*m13
	m234 := c[2]*m34 - c[3]*m24 + c[4]*m23
	p[0] = d[1]*m234 - d[2]*m134 + d[3]*m124 - d[4]*m123
	p[1] = d[2]*m034 - d[0]*m234 - d[3]*m024 + d[4]*m023
	p[2] = d[0]*m134 - d[1]*m034 + d[3]*m014 - d[4]*m013
	p[3] = d[1]*m024 - d[0]*m124 - d[2]*m014 + d[4]*m012
	p[4] = d[0]*m123 - d[1]*m023 + d[2]*m013 - d[3]*m012
}
