package formula

import (
	"fmt"
	"regexp"
)

var (
	shortName = regexp.MustCompile(`^\pL\d*$`)
	// A name, and then a power or a space, at the end of the text.
	unappliedName = regexp.MustCompile(`([\pL_][\pL\d_]*)(?:\s*(\^|\*\*)\s*-?[\d.]+\s*|\s+[\d.]*)$`)
)

// CheckUndeclared refuses a variable that only the formula names, unless it is one letter with
// optional digits. A longer one is more often a slip, such as sinx or xy.
func CheckUndeclared(name string) error {
	if shortName.MatchString(name) {
		return nil
	}
	return fmt.Errorf("the formula has the unknown name %q; write a function as sin(x) and a product as x*y", name)
}

// missingOperator explains two operands in a row, of which the second starts after this text.
func (r *reader) missingOperator(before string) string {
	switch match := unappliedName.FindStringSubmatch(before); {
	case match == nil || !isFunction(plainName(match[1])) || r.variables[match[1]] != nil:
		return "an operator is missing; write a product with *, as in 2*x"
	case match[2] != "":
		return fmt.Sprintf("a power goes after the argument; write %s(x)^2", match[1])
	default:
		return fmt.Sprintf("a function's argument needs brackets; write %s(x)", match[1])
	}
}
