package formula

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/plica-nn/plica/internal/num/interval"
)

// The limits of a formula's text.
const (
	MaxLength  = 10_000 // characters
	MaxNesting = 200    // brackets inside one another
)

// Formula is one or more expressions in some variables.
type Formula struct {
	Outputs   []*Expr
	Names     []string // of the outputs; "" for one that has none
	Variables []*Expr
}

// Parse reads expressions separated by semicolons, each of which may start with NAME =.
//
// If variables is nil, every name but pi and e is a variable, and they are listed in alphabetical
// order. Otherwise those are the variables, and they may hide the two constants.
func Parse(text string, variables []string) (*Formula, error) {
	r := &reader{
		text:      []rune(plainSigns.Replace(text)),
		known:     map[identity]*Expr{},
		variables: map[string]*Expr{},
		closed:    variables != nil,
	}
	if len(r.text) > MaxLength {
		return nil, fmt.Errorf("the formula has %d characters, and the limit is %d", len(r.text), MaxLength)
	}
	for _, name := range variables {
		if r.variables[name] != nil {
			return nil, fmt.Errorf("the variable %q is given twice", name)
		}
		r.variables[name] = &Expr{Op: Variable, Name: name}
	}
	f := &Formula{}
	for part := range strings.SplitSeq(string(r.text), ";") {
		next := r.start + len([]rune(part)) + 1
		if strings.TrimSpace(part) != "" {
			name, e, err := r.output(part)
			if err != nil {
				return nil, err
			}
			if name != "" && slices.Contains(f.Names, name) {
				return nil, fmt.Errorf("the formula has two outputs named %q", name)
			}
			f.Names, f.Outputs = append(f.Names, name), append(f.Outputs, e)
		}
		r.start = next
	}
	if len(f.Outputs) == 0 {
		return nil, errors.New("the formula is empty")
	}
	if !r.closed {
		variables = slices.Sorted(maps.Keys(r.variables))
	}
	for _, name := range variables {
		f.Variables = append(f.Variables, r.variables[name])
	}
	return f, nil
}

// Constant reads a formula with no variables, such as 2*pi, and returns it as a Number.
func Constant(text string) (*Expr, error) {
	f, err := Parse(text, []string{})
	switch {
	case err != nil:
		return nil, err
	case len(f.Outputs) > 1 || f.Names[0] != "":
		return nil, errors.New("expected one number")
	case f.Outputs[0].Op != Number:
		if _, trouble := Compile(f.Outputs, nil).Enclose(nil); trouble.Kind != Sound {
			return nil, errors.New(trouble.Explain(""))
		}
		return nil, errors.New("a part of it is too large for float64")
	}
	return f.Outputs[0], nil
}

// plainSigns undoes typesetting, for a formula that was pasted from a page.
var plainSigns = strings.NewReplacer("−", "-", "–", "-", "×", "*", "·", "*", "⋅", "*", "÷", "/", "²", "^2", "³", "^3")

var (
	outputName   = regexp.MustCompile(`^\s*([\pL_][\pL\d_]*)\s*(?:\([\pL\d_,\s]*\)\s*)?=`)
	decimal      = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?0*\d{1,3})?$`)
	missingTimes = regexp.MustCompile(`^(bad number syntax|unexpected token (Identifier|Number|Bracket\("\())`)
)

type reader struct {
	text      []rune
	start     int // where the expression being read starts in text
	known     map[identity]*Expr
	variables map[string]*Expr
	closed    bool // no other variable is allowed
}

// identity is equal for two expressions only if they are the same function.
type identity struct {
	op   Op
	a, b *Expr
	f    *Function
	text string
}

// errorAt reports a fault at a position in the expression being read, and shows the place.
func (r *reader) errorAt(position int, format string, args ...any) error {
	const context = 30
	at := min(r.start+position, len(r.text))
	from := max(0, at-context)
	shown := strings.Map(func(c rune) rune {
		if !unicode.IsPrint(c) {
			return ' '
		}
		return c
	}, string(r.text[from:min(len(r.text), at+context)]))
	return fmt.Errorf("at character %d of the formula: %s\n  %s\n  %*s", at+1, fmt.Sprintf(format, args...), shown, at-from+1, "^")
}

func (r *reader) output(part string) (name string, e *Expr, err error) {
	if match := outputName.FindStringSubmatch(part); match != nil {
		name, part = match[1], part[len(match[0]):]
		r.start += len([]rune(match[0]))
	}
	if err := r.checkCharacters([]rune(part)); err != nil {
		return "", nil, err
	}
	tree, err := parser.Parse(part)
	var syntax *file.Error
	switch {
	case errors.As(err, &syntax) && strings.Contains(syntax.Message, "EOF"):
		return "", nil, r.errorAt(len([]rune(part)), "it ends too early")
	case syntax != nil && missingTimes.MatchString(syntax.Message):
		return "", nil, r.errorAt(syntax.From, "%s", r.missingOperator(r.excerpt(file.Location{To: syntax.From})))
	case syntax != nil && strings.HasPrefix(syntax.Message, "unexpected token"):
		return "", nil, r.errorAt(syntax.From, "unexpected %q", r.excerpt(syntax.Location))
	case syntax != nil && strings.HasPrefix(syntax.Message, "invalid"):
		return "", nil, r.errorAt(syntax.From, "the number before this place is malformed or too large; write a large one as 1e20")
	case err != nil:
		return "", nil, fmt.Errorf("the formula cannot be read: %w", err)
	}
	e, err = r.convert(tree.Node)
	return name, e, err
}

// checkCharacters keeps out the parser's own language, in which x//2 is x and a comment.
func (r *reader) checkCharacters(part []rune) error {
	var open []int
	for i, c := range part {
		switch {
		case c == '(':
			open = append(open, i)
			if len(open) > MaxNesting {
				return r.errorAt(i, "more than %d brackets are open", MaxNesting)
			}
		case c == ')' && len(open) > 0:
			open = open[:len(open)-1]
		case c == ',' && len(open) == 0:
			return r.errorAt(i, "unexpected comma; write decimals with a point, and separate outputs with ;")
		case c == '|':
			return r.errorAt(i, "write an absolute value as abs(x)")
		case i > 0 && part[i-1] == '/' && (c == '/' || c == '*'),
			!unicode.IsLetter(c) && !unicode.IsSpace(c) && !strings.ContainsRune("0123456789_.,+-*/^)", c):
			return r.errorAt(i, "unexpected %q", string(c))
		}
	}
	if len(open) > 0 {
		return r.errorAt(open[len(open)-1], "this bracket is never closed")
	}
	return nil
}

func (r *reader) excerpt(at file.Location) string {
	to := min(r.start+at.To, len(r.text))
	return string(r.text[min(r.start+at.From, to):to])
}

var operators = map[string]Op{"+": Add, "-": Sub, "*": Mul, "/": Div, "^": Pow, "**": Pow}

func (r *reader) convert(node ast.Node) (*Expr, error) {
	at := node.Location()
	switch node := node.(type) {
	case *ast.IntegerNode, *ast.FloatNode:
		text := r.excerpt(at)
		if !decimal.MatchString(text) {
			return nil, r.errorAt(at.From, "%q is not a decimal number within the range of float64", text)
		}
		value, _ := new(big.Rat).SetString(text)
		return r.rational(value), nil
	case *ast.IdentifierNode:
		return r.name(node)
	case *ast.UnaryNode:
		if node.Operator == "+" {
			return r.convert(node.Node)
		}
		if node.Operator == "-" {
			operand, err := r.convert(node.Node)
			if err != nil {
				return nil, err
			}
			return r.binary(node, Mul, r.rational(big.NewRat(-1, 1)), operand), nil
		}
	case *ast.BinaryNode:
		if op, ok := operators[node.Operator]; ok {
			operands, err := r.convertAll(node.Left, node.Right)
			if err != nil {
				return nil, err
			}
			return r.binary(node, op, operands[0], operands[1]), nil
		}
	case *ast.BuiltinNode:
		return r.call(node, node.Name, node.Arguments)
	case *ast.CallNode:
		if callee, ok := node.Callee.(*ast.IdentifierNode); ok {
			return r.call(node, callee.Value, node.Arguments)
		}
		return nil, r.errorAt(at.From, "write a function by its name alone, as in sin(x)")
	}
	return nil, r.errorAt(at.From, "unexpected %q", r.excerpt(at))
}

func (r *reader) convertAll(nodes ...ast.Node) ([]*Expr, error) {
	operands := make([]*Expr, len(nodes))
	for i, node := range nodes {
		var err error
		if operands[i], err = r.convert(node); err != nil {
			return nil, err
		}
	}
	return operands, nil
}

func (r *reader) name(node *ast.IdentifierNode) (*Expr, error) {
	switch name, at := node.Value, node.Location().From; {
	case r.variables[name] != nil:
	case name == "pi" || name == "π":
		return r.intern(identity{text: "pi"}, &Expr{Value: interval.Pi(), Nearest: math.Pi}), nil
	case name == "e":
		return r.intern(identity{text: "e"}, &Expr{Value: interval.E(), Nearest: math.E}), nil
	case functions[name] != nil: // A derived one may name a variable, as sec often does.
		return nil, r.errorAt(at, "%s is a function, so write %s(…)", name, name)
	case r.closed:
		known := append(slices.Sorted(maps.Keys(r.variables)), "pi", "e")
		return nil, r.errorAt(at, "unknown name %q; choose from %s", name, strings.Join(known, ", "))
	default:
		r.variables[name] = &Expr{Op: Variable, Name: name}
	}
	return r.variables[node.Value], nil
}

func (r *reader) rational(value *big.Rat) *Expr {
	e := &Expr{}
	e.setRational(value)
	return r.intern(identity{text: value.String()}, e)
}

func (r *reader) unary(node ast.Node, f *Function, a *Expr) *Expr {
	return r.intern(identity{op: Call, a: a, f: f}, &Expr{Op: Call, Func: f, A: a, source: node})
}

func (r *reader) binary(node ast.Node, op Op, a, b *Expr) *Expr {
	switch {
	case op == Mul && a == b: // As a square it is known not to be negative.
		return r.unary(node, Square, a)
	case op == Pow && b.Op == Number:
		return r.intern(identity{op: op, a: a, b: b}, &Expr{Op: Call, Func: power(b), A: a, source: node})
	case op == Pow && a == r.known[identity{text: "e"}]:
		return r.unary(node, functions["exp"], b)
	}
	return r.intern(identity{op: op, a: a, b: b}, &Expr{Op: op, A: a, B: b, source: node})
}

func (r *reader) intern(id identity, e *Expr) *Expr {
	if r.known[id] == nil {
		if e.Op != Number {
			e.fold()
		}
		r.known[id] = e
	}
	return r.known[id]
}
