package formula

import (
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// rewriting spells a function of x through others.
type rewriting func(r *reader, node ast.Node, x *Expr) *Expr

var derived = map[string]rewriting{
	"log2": logarithm(2), "log10": logarithm(10),
	"sec": reciprocalOf("cos"), "csc": reciprocalOf("sin"), "cot": cotangent,
	"sech": reciprocalOf("cosh"), "csch": reciprocalOf("sinh"), "coth": reciprocalOf("tanh"),
	"asec": atReciprocal("acos"), "acsc": atReciprocal("asin"), "acot": atReciprocal("atan"),
	"asech": atReciprocal("acosh"), "acsch": atReciprocal("asinh"), "acoth": atReciprocal("atanh"),
}

func logarithm(base int64) rewriting {
	return func(r *reader, node ast.Node, x *Expr) *Expr {
		log := functions["log"]
		return r.binary(node, Div, r.unary(node, log, x), r.unary(node, log, r.rational(big.NewRat(base, 1))))
	}
}

func reciprocalOf(name string) rewriting {
	return func(r *reader, node ast.Node, x *Expr) *Expr {
		return r.unary(node, Reciprocal, r.unary(node, functions[name], x))
	}
}

func atReciprocal(name string) rewriting {
	return func(r *reader, node ast.Node, x *Expr) *Expr {
		return r.unary(node, functions[name], r.unary(node, Reciprocal, x))
	}
}

// cotangent is not 1/tan, which would be undefined at π/2.
func cotangent(r *reader, node ast.Node, x *Expr) *Expr {
	return r.binary(node, Div, r.unary(node, functions["cos"], x), r.unary(node, functions["sin"], x))
}

func isFunction(name string) bool { return functions[name] != nil || derived[name] != nil }

// plainName turns ln into log, and arcsin and the like into asin.
func plainName(name string) string {
	if name == "ln" {
		return "log"
	}
	if rest, ok := strings.CutPrefix(name, "arc"); ok && isFunction(rest) && isFunction("a"+rest) {
		return "a" + rest
	}
	return name
}

func (r *reader) call(node ast.Node, name string, arguments []ast.Node) (*Expr, error) {
	at := node.Location().From
	operands, err := r.convertAll(arguments...)
	if err != nil {
		return nil, err
	}
	name = plainName(name)
	switch op, isExtreme := map[string]Op{"min": Min, "max": Max}[name]; {
	case isExtreme && len(operands) >= 2:
		e := operands[0]
		for _, operand := range operands[1:] {
			e = r.binary(node, op, e, operand)
		}
		return e, nil
	case isExtreme:
		return nil, r.errorAt(at, "%s takes two or more arguments", name)
	case name == "pow" && len(operands) == 2:
		return r.binary(node, Pow, operands[0], operands[1]), nil
	case name == "pow":
		return nil, r.errorAt(at, "pow takes two arguments")
	case r.variables[name] != nil && !isFunction(name) || name == "pi" || name == "e":
		return nil, r.errorAt(at, "%s is not a function; write a product as %s*(…)", name, name)
	case !isFunction(name):
		known := slices.AppendSeq([]string{"max", "min", "pow"}, maps.Keys(functions))
		known = slices.AppendSeq(known, maps.Keys(derived))
		slices.Sort(known)
		return nil, r.errorAt(at, "unknown function %q; choose from %s", name, strings.Join(known, ", "))
	case len(operands) != 1:
		return nil, r.errorAt(at, "%s takes one argument, not %d", name, len(operands))
	case derived[name] != nil:
		return derived[name](r, node, operands[0]), nil
	}
	return r.unary(node, functions[name], operands[0]), nil
}
