package onnx

import (
	"math"
	"strconv"
	"strings"

	"github.com/plica-nn/plica/internal/format/floats"
)

// sketch builds a file from lines of text, with ; or a line break between them:
//
//	in x N,3            a float32 input; "text" in place of "in" makes one of strings, and "whole" of integers
//	float W 2,3 1 2 …   a float32 initializer of that shape, where - is a scalar; also int, int8 and string
//	y = Op a b k=1,2    a node; an attribute is integers, or floats with a point, or 'text
//	out y z
//
// A bare number among a node's inputs is a float32 scalar, and _ is an input that is left out.
func sketch(opset int64, text string) message {
	return message(nil).integer(1, 8).bytes(7, sketchGraph(text)).bytes(8, message(nil).integer(2, opset))
}

func sketchGraph(text string) (graph message) {
	scalars := map[string]bool{}
	for _, line := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[1] == "=":
			graph = graph.bytes(1, sketchNode(words))
			for _, word := range words[3:] {
				if _, err := strconv.ParseFloat(word, 64); err == nil && !scalars[word] {
					graph, scalars[word] = graph.bytes(5, sketchTensor([]string{"float", word, "-", word})), true
				}
			}
		case words[0] == "in":
			graph = graph.bytes(11, sketchPort(words[1], typeFloat32, words[2]))
		case words[0] == "whole":
			graph = graph.bytes(11, sketchPort(words[1], typeInt64, words[2]))
		case words[0] == "text":
			graph = graph.bytes(11, sketchPort(words[1], typeString, words[2]))
		case words[0] == "out":
			for _, name := range words[1:] {
				graph = graph.bytes(12, message(nil).text(1, name))
			}
		default:
			graph = graph.bytes(5, sketchTensor(words))
		}
	}
	return graph
}

func sketchNode(words []string) (n message) {
	for name := range strings.SplitSeq(words[0], ",") {
		n = n.text(2, name)
	}
	if op, ok := strings.CutPrefix(words[2], "ml."); ok {
		n = n.text(4, op).text(7, mlDomain)
	} else if op, ok := strings.CutPrefix(op, "ms."); ok {
		n = n.text(4, op).text(7, runtimeDomain)
	} else {
		n = n.text(4, op)
	}
	for _, word := range words[3:] {
		name, values, isAttribute := strings.Cut(word, "=")
		if !isAttribute {
			n = n.text(1, strings.Trim(word, "_"))
			continue
		}
		a := message(nil).text(1, name)
		list := strings.Split(values, ",")
		if name == "equation" {
			list = []string{values}
		}
		for _, value := range list {
			switch number, _ := strconv.ParseFloat(value, 64); {
			case value[0] == '\'':
				a = a.text(9, value[1:])
			case value[0] == '@':
				a = a.text(21, value[1:])
			case strings.Contains(value, ".") || math.IsNaN(number):
				a = a.float(7, float32(number))
			default:
				a = a.integer(8, int64(number))
			}
		}
		n = n.bytes(5, a)
	}
	return n
}

func sketchPort(name string, dtype dataType, sizes string) message {
	var axes message
	for size := range strings.SplitSeq(sizes, ",") {
		n, _ := strconv.ParseInt(size, 10, 64)
		axes = axes.bytes(1, message(nil).integer(1, n))
	}
	return message(nil).text(1, name).bytes(2, message(nil).bytes(1, message(nil).integer(1, int64(dtype)).bytes(2, axes)))
}

func sketchTensor(words []string) (t message) {
	for size := range strings.SplitSeq(words[2], ",") {
		if n, err := strconv.ParseInt(size, 10, 64); err == nil {
			t = t.integer(1, n)
		}
	}
	dtype := map[string]dataType{"float": typeFloat32, "int": typeInt64, "int8": typeInt8, "string": typeString, "half": typeFloat16}[words[0]]
	t = t.integer(2, int64(dtype)).text(8, words[1])
	for _, word := range words[3:] {
		key, value, external := strings.Cut(word, "=")
		switch v, _ := strconv.ParseFloat(word, 64); {
		case external:
			t = t.integer(14, 1).bytes(13, message(nil).text(1, key).text(2, value))
		case dtype == typeString:
			t = t.text(6, word)
		case dtype == typeFloat32:
			raw, _ := floats.Append32(nil, v)
			t = t.bytes(4, raw)
		case dtype == typeInt8:
			t = t.integer(5, int64(v))
		default:
			t = t.integer(7, int64(v))
		}
	}
	return t
}
