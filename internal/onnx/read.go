// Package onnx reads and writes multilayer perceptrons in ONNX.
package onnx

import (
	"fmt"
	"io/fs"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/activation"
	"github.com/plica-nn/plica/internal/layer"
)

// Read returns the model in a chain of Gemm, MatMul, Add and Relu nodes.
func Read(data []byte, _ fs.FS) (*plica.Model, error) {
	m, err := decode(data)
	if err != nil {
		return nil, err
	}
	var layers []layer.Layer
	var schema plica.Schema
	previous := ""
	for _, n := range m.graph.nodes {
		refusal := fmt.Errorf("%v is not read yet", n)
		if len(n.inputs) == 0 || len(n.outputs) != 1 || previous != "" && n.inputs[0] != previous {
			return nil, refusal
		}
		previous = n.outputs[0]
		var args [][]float64
		for _, name := range n.inputs[1:] {
			t := m.graph.initializers[name]
			if t == nil {
				return nil, refusal
			}
			count, err := t.count()
			if err != nil {
				return nil, err
			}
			at, err := t.numbers(count)
			if err != nil {
				return nil, err
			}
			values := make([]float64, count)
			for i := range values {
				values[i] = at(i)
			}
			args = append(args, values)
		}
		last := len(layers) - 1
		var l layer.Layer
		switch {
		case n.op == "Flatten":
		case n.op == "Sub" && last < 0 && schema.Inputs == nil && len(args) == 1:
			for _, v := range args[0] {
				schema.Inputs = append(schema.Inputs, plica.Input{Offset: v})
			}
		case n.op == "Gemm" && len(args) == 2 && len(n.attributes) == 1 && n.attributes[0].name == "transB":
			l, err = layer.FromDense(len(args[0])/max(1, len(args[1])), args[0], args[1])
			layers = append(layers, l)
		case n.op == "MatMul" && len(args) == 1 && len(m.graph.initializers[n.inputs[1]].sizes) == 2:
			sizes := m.graph.initializers[n.inputs[1]].sizes
			cols, rows := int(sizes[0]), int(sizes[1])
			a := make([]float64, len(args[0]))
			for k, v := range args[0] {
				a[k%rows*cols+k/rows] = v
			}
			l, err = layer.FromDense(cols, a, make([]float64, rows))
			layers = append(layers, l)
		case n.op == "Add" && last >= 0 && len(args) == 1 && layers[last].All(activation.Identity) && layers[last].NonZeros() == layers[last].A().NonZeros():
			layers[last], err = layer.New(layers[last].A(), args[0])
		case n.op == "Relu" && last >= 0:
			layers[last], err = layer.New(layers[last].A(), layers[last].B(), activation.ReLU.Func())
		default:
			err = refusal
		}
		if err != nil {
			return nil, err
		}
	}
	public := make([]plica.Layer, len(layers))
	for k, l := range layers {
		public[k] = plica.Layer(l)
	}
	net, err := plica.NewNetwork(public...)
	if err != nil {
		return nil, err
	}
	return plica.NewModel(net, schema)
}
