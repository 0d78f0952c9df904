package npy

import (
	"errors"
	"strconv"
	"strings"
)

var errLiteral = errors.New("its header is damaged")

// literal reads the Python in a header. A dict, a list and a tuple each become a []any, which for a dict
// has keys and values in turn.
type literal struct{ rest string }

func parseLiteral(text string) (any, error) {
	l := &literal{text}
	value, err := l.value(0)
	if err == nil && strings.TrimSpace(l.rest) != "" {
		err = errLiteral
	}
	return value, err
}

func (l *literal) skip(token string) (found bool) {
	l.rest = strings.TrimLeft(l.rest, " \n")
	l.rest, found = strings.CutPrefix(l.rest, token)
	return found
}

func (l *literal) value(depth int) (any, error) {
	switch {
	case l.skip("{"):
		return l.items("}", depth)
	case l.skip("["):
		return l.items("]", depth)
	case l.skip("("):
		return l.items(")", depth)
	case l.skip("'"):
		return l.text('\'')
	case l.skip(`"`):
		return l.text('"')
	case l.skip("True"):
		return true, nil
	case l.skip("False"):
		return false, nil
	}
	rest := strings.TrimLeft(l.rest, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(l.rest, rest))
	if err != nil {
		return nil, errLiteral
	}
	l.rest = rest
	return n, nil
}

func (l *literal) items(end string, depth int) (any, error) {
	const deepest = 16
	if depth == deepest {
		return nil, errLiteral
	}
	items := []any{}
	for !l.skip(end) {
		if len(items) > 0 && !l.skip(",") && !l.skip(":") {
			return nil, errLiteral
		}
		if l.skip(end) {
			break
		}
		item, err := l.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func (l *literal) text(quote byte) (any, error) {
	var text strings.Builder
	for l.rest == "" || l.rest[0] != quote {
		r, _, rest, err := strconv.UnquoteChar(l.rest, quote)
		if err != nil {
			return nil, errLiteral
		}
		text.WriteRune(r) // In Python, \xe9 is a character and not a byte.
		l.rest = rest
	}
	l.rest = l.rest[1:]
	return text.String(), nil
}
