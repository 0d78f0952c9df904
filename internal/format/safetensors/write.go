package safetensors

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/format/columnmeta"
	"github.com/plica-nn/plica/internal/graph"
	"github.com/plica-nn/plica/internal/graph/layer"
	"github.com/plica-nn/plica/internal/op"
)

// torchKey holds the Python expression that Sequential returns.
const torchKey = "plica.torch"

const maxParameters = 1 << 29

// stage is a Linear module and the activation after it.
type stage struct {
	layer.Layer
	torch, spelling string
	slopes          []float64 // of a PReLU
}

// Write returns the float32 state dict of the torch.nn.Sequential that [Sequential] describes.
// Fills and levels go into the metadata.
func Write(model *plica.Model) ([]byte, error) {
	stages, err := stagesOf(model)
	if err != nil {
		return nil, err
	}
	p, index, parameters := &packer{header: map[string]any{}}, 0, int64(0)
	var spellings []string
	for _, s := range stages {
		a, name := s.A(), strconv.Itoa(index)
		if parameters += int64(a.Rows()) * int64(a.Cols()); parameters > maxParameters {
			return nil, fmt.Errorf("its matrices have more than %d entries when dense", maxParameters)
		}
		if err := p.add(name+".weight", a.Values(), a.Rows(), a.Cols()); err != nil {
			return nil, err
		}
		if err := p.add(name+".bias", s.B(), a.Rows()); err != nil {
			return nil, err
		}
		if s.slopes != nil {
			if err := p.add(strconv.Itoa(index+1)+".weight", s.slopes, len(s.slopes)); err != nil {
				return nil, err
			}
		}
		if index, spellings = index+1, append(spellings, s.spelling); s.torch != "" {
			index++
		}
	}
	link := model.Schema().Link
	if link != plica.LinkNone {
		spellings = append(spellings, link.String())
	}
	return p.pack(map[string]string{
		"format": "pt", torchKey: sequential(stages, link), activationsKey: strings.Join(spellings, ","), columnmeta.Key: columnmeta.Encode(model),
	})
}

// Sequential returns the Python expression for the module that loads a model's state dict.
func Sequential(model *plica.Model) (string, error) {
	stages, err := stagesOf(model)
	return sequential(stages, model.Schema().Link), err
}

var linkModules = map[plica.Link]string{
	plica.LinkSigmoid: "nn.Sigmoid()", plica.LinkSoftmax: "nn.Softmax(dim=-1)", plica.LinkLogSoftmax: "nn.LogSoftmax(dim=-1)",
}

func sequential(stages []stage, link plica.Link) string {
	var modules []string
	for _, s := range stages {
		modules = append(modules, fmt.Sprintf("nn.Linear(%d, %d)", s.A().Cols(), s.A().Rows()), s.torch)
	}
	modules = slices.DeleteFunc(append(modules, linkModules[link]), func(module string) bool { return module == "" })
	return "nn.Sequential(" + strings.Join(modules, ", ") + ")"
}

// stagesOf gives each scaling a diagonal layer of its own, since folding it into the weights would round them.
func stagesOf(model *plica.Model) ([]stage, error) {
	g := graph.Of(model)
	var stages []stage
	if len(g.Before) > 0 {
		scaling, err := joined(g.Before)
		if err != nil {
			return nil, fmt.Errorf("the scaling of its inputs overflows: %w", err)
		}
		stages = append(stages, stage{Layer: scaling, spelling: op.Identity.String()})
	}
	for _, step := range g.Steps[len(g.Before):] {
		layers, err := withoutMixedClips(step.Layer)
		if err != nil {
			return nil, err
		}
		for _, l := range layers {
			s, err := newStage(l)
			if err != nil {
				return nil, fmt.Errorf("layer %d %w, so the network is no torch.nn.Sequential: write .onnx instead", step.Number, err)
			}
			stages = append(stages, s)
		}
	}
	return stages, nil
}

// joined makes one Linear module of several scaling steps. That rounds far less than float32 will.
func joined(steps []graph.Step) (layer.Layer, error) {
	factors, terms := steps[0].Diagonals()
	terms = slices.Clone(terms)
	for _, step := range steps[1:] {
		for i := range factors {
			factor, term := step.Diagonal(i)
			factors[i], terms[i] = factors[i]*factor, float64(terms[i]*factor)+term
		}
	}
	entries := make([]layer.Entry, len(factors))
	for i, factor := range factors {
		entries[i] = layer.Entry{Row: i, Col: i, Value: factor}
	}
	return layer.FromEntries(len(entries), entries, terms)
}

var plainModules = map[op.Kind]string{
	op.Identity: "", op.ReLU: "nn.ReLU()", op.Sigmoid: "nn.Sigmoid()", op.Tanh: "nn.Tanh()",
	op.Softplus: "nn.Softplus()", op.GELU: "nn.GELU()", op.GELUTanh: "nn.GELU(approximate='tanh')",
	op.SiLU: "nn.SiLU()", op.SELU: "nn.SELU()", op.Hardswish: "nn.Hardswish()", op.Mish: "nn.Mish()",
}

func newStage(l layer.Layer) (stage, error) {
	f := l.Func(0)
	s := stage{Layer: l, spelling: f.String()}
	p, q := f.Params()
	module, plain := plainModules[f.Kind()]
	switch {
	case len(l.Runs()) > 1 || f.Kind() == op.PReLU:
		return hingeStage(l)
	case plain:
		s.torch = module
	case f.Kind() == op.LeakyReLU:
		s.torch = fmt.Sprintf("nn.LeakyReLU(%v)", p)
	case f.Kind() == op.ELU:
		s.torch = fmt.Sprintf("nn.ELU(%v)", p)
	case f.Kind() == op.Clip:
		s.torch = fmt.Sprintf("nn.Hardtanh(%v, %v)", max(p, -math.MaxFloat32), min(q, math.MaxFloat32))
	case f == op.Swish.Func():
		s.torch = plainModules[op.SiLU]
	default:
		return s, fmt.Errorf("has the activation %v, for which PyTorch has no module", f)
	}
	return s, nil
}

// hingeStage writes any mixture of identity, ReLU and leaky units as one PReLU.
func hingeStage(l layer.Layer) (stage, error) {
	s := stage{Layer: l, spelling: op.PReLU.String(), torch: fmt.Sprintf("nn.PReLU(%d)", len(l.B()))}
	for _, f := range l.Funcs() {
		switch slope, _ := f.Params(); f.Kind() {
		case op.Identity:
			s.slopes = append(s.slopes, 1)
		case op.ReLU, op.LeakyReLU, op.PReLU:
			s.slopes = append(s.slopes, slope)
		default:
			return s, fmt.Errorf("mixes %v with other activations", f)
		}
	}
	return s, nil
}
