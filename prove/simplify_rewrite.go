package prove

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/num/interval"
	"github.com/plica-nn/plica/internal/op"
)

// rewriter builds a smaller network layer by layer. It holds each number of the old network as a
// form in the last new layer, so the bound on their difference needs no search.
type rewriter struct {
	layers [][]newUnit
	errors []float64 // by output

	dead, alwaysOn, duplicate int
	// movesJump says that rounding moved the wall of a Heaviside unit, which no small bound covers.
	movesJump bool

	ranges []interval.Interval // of the last new layer's values
	// The layer that is being built.
	units     []newUnit
	newRanges []interval.Interval
	alike     map[unitKey]int
	adder     formAdder
}

type newUnit struct {
	f       op.Func
	bias    float64
	columns []int
	weights []float64
}

// unitKey is the same for units whose arguments are positive multiples of each other.
type unitKey struct {
	f   op.Func
	row string
}

// rewrite takes the piece, if any, that each hidden unit stays on. If careful is set, it rounds
// nothing that a Heaviside unit may depend on.
func rewrite(layers []plica.Layer, pieces [][]*op.Piece, inputs []interval.Interval, careful bool) *rewriter {
	r := &rewriter{ranges: inputs, alike: map[unitKey]int{}}
	lastJump := -1
	for k, l := range layers {
		if careful && slices.ContainsFunc(layer.Layer(l).Funcs(), op.Func.Jumps) {
			lastJump = k
		}
	}
	values := make([]form, len(inputs))
	for j := range values {
		values[j] = column(j)
	}
	arguments := r.adder.through(layers[0], values)
	for k, l := range layers[:len(layers)-1] {
		if k < lastJump {
			arguments = r.exactLayer(layer.Layer(l), layers[k+1], pieces[k], arguments)
		} else {
			arguments = r.hiddenLayer(layer.Layer(l), layers[k+1], pieces[k], arguments)
		}
	}
	for i, z := range arguments {
		r.errors = append(r.errors, r.add(layer.Layer(layers[len(layers)-1]).Func(i), z).constant.Mag())
	}
	r.endLayer()
	return r
}

// exactLayer leaves out only the units that are 0, and returns the next layer's arguments.
func (r *rewriter) exactLayer(l layer.Layer, next plica.Layer, pieces []*op.Piece, arguments []form) []form {
	values := make([]form, len(arguments))
	for i, z := range arguments {
		if piece := pieces[i]; piece != nil && piece.Slope == 0 && piece.Intercept == 0 {
			r.dead++
		} else {
			values[i] = r.add(l.Func(i), z)
		}
	}
	r.endLayer()
	return r.adder.through(next, values)
}

// hiddenLayer returns the next layer's arguments.
func (r *rewriter) hiddenLayer(l layer.Layer, next plica.Layer, pieces []*op.Piece, arguments []form) []form {
	values, linear := make([]form, len(arguments)), make([]form, len(arguments))
	count := 0
	for i, z := range arguments {
		switch f, piece := l.Func(i), pieces[i]; {
		case piece != nil && piece.Slope == 0:
			values[i].constant, r.dead = interval.Point(piece.Intercept), r.dead+1
		case len(z.terms) == 0:
			values[i].constant, r.dead = f.Enclose(z.constant), r.dead+1
		case piece != nil:
			r.adder.add(interval.Point(piece.Slope), z)
			if linear[i], count = r.adder.take(piece.Intercept), count+1; f != (op.Func{}) {
				r.alwaysOn++
			}
		default:
			values[i] = r.addOnce(f, z)
		}
	}
	// The linear units stay, or the columns that they read are carried, or the sums that are read
	// from them are: whichever takes the fewest units. With no other unit, the layer goes.
	const mostWeights = 1 << 22
	columns, sums := columnsOf(linear), readersOf(next, linear)
	folds := len(columns)*sums <= mostWeights
	var shares []form
	switch {
	case folds && len(r.units) == 0:
		shares = r.adder.through(unbiased{next}, linear)
	case folds && sums < min(count, len(columns)):
		shares = r.adder.through(unbiased{next}, linear)
		r.carry(shares, shares)
	case folds && len(columns) < count:
		shares = r.adder.through(unbiased{next}, linear)
		r.carryColumns(columns, shares)
	default:
		r.carry(values, linear)
	}
	r.endLayer()
	arguments = r.adder.through(next, values)
	for i, share := range shares {
		r.adder.add(interval.Point(1), arguments[i])
		r.adder.add(interval.Point(1), share)
		arguments[i] = r.adder.take(0)
	}
	return arguments
}

// carry gives each form that is not empty an identity unit, and sets its value.
func (r *rewriter) carry(values, forms []form) {
	for i, z := range forms {
		if len(z.terms) > 0 {
			values[i] = r.addOnce(op.Func{}, z)
		}
	}
}

// carryColumns gives each column an identity unit, and makes the forms read those.
func (r *rewriter) carryColumns(columns []int, forms []form) {
	first := len(r.units)
	for _, j := range columns {
		r.add(op.Func{}, column(j))
	}
	for _, z := range forms {
		for n, t := range z.terms {
			place, _ := slices.BinarySearch(columns, t.column)
			z.terms[n].column = first + place
		}
	}
}

// endLayer leaves out a layer that has no unit, so that forms stay in the one before.
func (r *rewriter) endLayer() {
	if len(r.units) > 0 {
		r.layers, r.ranges = append(r.layers, r.units), r.newRanges
	}
	r.units, r.newRanges = nil, nil
	clear(r.alike)
}

// add appends a unit for f(z), and returns f(z) as a form in the new layer.
func (r *rewriter) add(f op.Func, z form) form {
	u := z.nearest(f)
	r.units, r.newRanges = append(r.units, u), append(r.newRanges, f.Enclose(u.form().enclose(r.ranges)))
	value := r.asMultiple(len(r.units)-1, 1, z)
	r.movesJump = r.movesJump || f.Jumps() && !value.constant.IsZero()
	return value
}

// addOnce is add, unless f(z) is a multiple of a unit that the layer has.
func (r *rewriter) addOnce(f op.Func, z form) form {
	u, size := z.nearest(f), 1.0
	if len(u.weights) > 0 && (f.Homogeneous() || f.Jumps()) {
		size = math.Abs(u.weights[0])
	}
	row := binary.LittleEndian.AppendUint64(nil, math.Float64bits(u.bias/size+0))
	for n, j := range u.columns {
		row = binary.LittleEndian.AppendUint64(binary.AppendUvarint(row, uint64(j)), math.Float64bits(u.weights[n]/size))
	}
	key := unitKey{f, string(row)}
	if twin, found := r.alike[key]; found && len(u.weights) > 0 {
		ratio := u.weights[0] / r.units[twin].weights[0]
		if value := r.asMultiple(twin, ratio, z); ratio >= 0x1p-64 && ratio <= 0x1p64 && (!f.Jumps() || value.constant.IsZero()) {
			r.duplicate++
			return value
		}
	}
	r.alike[key] = len(r.units)
	return r.add(f, z)
}

// asMultiple returns f(z) in terms of a new unit whose argument, times ratio, is near z.
// The ratio is 1 unless f is homogeneous or a step.
func (r *rewriter) asMultiple(unit int, ratio float64, z form) form {
	u := r.units[unit]
	r.adder.add(interval.Point(1), z)
	r.adder.add(interval.Point(-ratio), u.form())
	rest := r.adder.take(0).enclose(r.ranges)
	reach := u.form().enclose(r.ranges).Scale(ratio).Add(rest.Hull(interval.Interval{}))
	change := min(interval.MulUp(u.f.EncloseSlope(reach).Mag(), rest.Mag()), u.f.Enclose(reach).Width())
	if !u.f.Homogeneous() {
		ratio = 1
	}
	return form{interval.Around(0, change), []formTerm{{unit, interval.Point(ratio)}}}
}

// assemble returns the network without the units that nothing reads, and their number.
func assemble(inputs int, layers [][]newUnit) (network *plica.Network, unused int, err error) {
	var built []plica.Layer
	units := layers[len(layers)-1]
	for k := len(layers) - 2; ; k-- {
		var read []int
		for _, u := range units {
			read = append(read, u.columns...)
		}
		slices.Sort(read)
		read = slices.Compact(read)
		width, first := len(read), k < 0 || len(read) == 0
		if first {
			width = inputs
		}
		var entries []layer.Entry
		biases, funcs := make([]float64, len(units)), make([]op.Func, len(units))
		for i, u := range units {
			biases[i], funcs[i] = u.bias, u.f
			for n, j := range u.columns {
				if !first {
					j, _ = slices.BinarySearch(read, j)
				}
				entries = append(entries, layer.Entry{Row: i, Col: j, Value: u.weights[n]})
			}
		}
		l, err := layer.FromEntries(width, entries, biases, funcs...)
		if err != nil {
			return nil, 0, err
		}
		if built = append(built, plica.Layer(l)); first {
			for _, cutOff := range layers[:k+1] {
				unused += len(cutOff)
			}
			break
		}
		units, unused = nil, unused+len(layers[k])-len(read)
		for _, j := range read {
			units = append(units, layers[k][j])
		}
	}
	slices.Reverse(built)
	network, err = plica.NewNetwork(built...)
	return network, unused, err
}
