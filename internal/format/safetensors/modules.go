package safetensors

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/option"
)

// module is the tensors that share a name, but for its last part.
type module struct {
	name         string
	weight, bias *tensor
	other        *tensor // the first that is neither
	transposed   bool    // whether the weight is inputs × outputs, as Flax and Keras keep it
}

// isSlopes reports whether a checked module is a PReLU, and not a linear layer.
func (m *module) isSlopes() bool { return len(m.weight.Shape) == 1 }

func (m *module) sizes() (inputs, outputs int) {
	if m.transposed {
		return m.weight.Shape[0], m.weight.Shape[1]
	}
	return m.weight.Shape[1], m.weight.Shape[0]
}

var (
	// TensorFlow adds these to the name of a variable.
	variableSuffix = regexp.MustCompile(`(:0|/\.ATTRIBUTES/VARIABLE_VALUE)$`)
	// Keras 3 numbers a layer's variables, so only the layer's name says what they are.
	kerasVariable = regexp.MustCompile(`^((?:.*[./])?(dense|p_re_lu)(?:_[0-9]+)?)[./]vars[./]([01])$`)
	kerasRoles    = map[string]string{"dense0": "kernel", "dense1": "bias", "p_re_lu0": "alpha"}
)

// splitName returns the module of a tensor, and its role there.
func splitName(name string) (module, role string) {
	if match := kerasVariable.FindStringSubmatch(name); match != nil {
		return match[1], kerasRoles[match[2]+match[3]]
	}
	name = variableSuffix.ReplaceAllString(name, "")
	cut := strings.LastIndexAny(name, "./")
	if cut < 0 && !slices.Contains([]string{"weight", "kernel", "bias"}, name) {
		return name, ""
	}
	return name[:max(cut, 0)], name[cut+1:]
}

// modulesOf returns the modules in the order of their names, with 2 before 10.
func modulesOf(tensors []*tensor) (modules []*module) {
	byName := map[string]*module{}
	for _, t := range tensors {
		name, role := splitName(t.name)
		if byName[name] == nil {
			byName[name] = &module{name: name}
			modules = append(modules, byName[name])
		}
		isKerasSlopes := role == "alpha" && strings.Contains(strings.ReplaceAll(name, "_", ""), "prelu")
		switch m := byName[name]; {
		case (role == "weight" || role == "kernel" || isKerasSlopes) && m.weight == nil:
			m.weight, m.transposed = t, role == "kernel"
		case role == "bias" && m.bias == nil:
			m.bias = t
		default:
			m.other = cmp.Or(m.other, t)
		}
	}
	numbers := make(map[*module][]string, len(modules))
	for _, m := range modules {
		numbers[m] = digits.FindAllString(m.name, -1)
	}
	slices.SortStableFunc(modules, func(a, b *module) int {
		return slices.CompareFunc(numbers[a], numbers[b], compareNumbers)
	})
	return modules
}

var digits = regexp.MustCompile(`[0-9]+`)

func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

var (
	namesStatistics    = regexp.MustCompile(`(running|moving)_(mean|var)|num_batches_tracked|batch_?norm`)
	namesNormalisation = regexp.MustCompile(`(?i)norm|(^|[^a-z])(ln|bn)([^a-z]|$)`)
	namesEmbedding     = regexp.MustCompile(`(?i)(^|[^a-z])(embs?|embeds?|embeddings?|wte|wpe)([^a-z]|$)`)
)

// check refuses a module that is neither a linear layer nor a PReLU. Where only its name speaks
// against it, a user who has listed it knows better.
func (m *module) check(listed bool) error {
	t, what := cmp.Or(m.other, m.weight, m.bias), ""
	switch rank := len(t.Shape); {
	case m.other != nil && namesStatistics.MatchString(t.name):
		what = "belongs to a batch normalisation"
	case m.other == nil && m.weight == nil:
		what = "has no weight beside it"
	case m.other == nil && rank == 1 && m.bias != nil, rank == 1 && !listed && namesNormalisation.MatchString(t.name):
		what = "belongs to a layer normalisation or the like"
	case m.other != nil:
		what = "is no weight or bias of a linear layer"
	case rank > 2:
		what = fmt.Sprintf("has the shape %v, as a convolution does, so it is no linear layer", t.Shape)
	case rank == 0:
		what = "is one number, so it is no linear layer"
	case rank == 2 && m.bias == nil && !listed && namesEmbedding.MatchString(m.name):
		what = "seems to be an embedding"
	default:
		return nil
	}
	return option.Errorf("the tensor %q %s. A state dict does not say how it is used: export the model to ONNX, "+
		"or if that tensor plays no part, list the layers with LoadOptions.Layers", t.name, what)
}
