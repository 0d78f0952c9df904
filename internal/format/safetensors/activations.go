package safetensors

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/op"
	"github.com/plica-nn/plica/internal/option"
)

// activationsKey holds an activation for each layer, and then perhaps a link.
const activationsKey = "plica.activations"

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// cutLink takes the last spelling off a list if it is one of the links.
func cutLink(spellings []string, links ...plica.Link) ([]string, plica.Link) {
	for _, link := range links {
		if n := len(spellings); n > 0 && strings.EqualFold(spellings[n-1], link.String()) {
			return spellings[:n-1], link
		}
	}
	return spellings, plica.LinkNone
}

var allLinks = []plica.Link{plica.LinkSigmoid, plica.LinkSoftmax, plica.LinkLogSoftmax}

func setActivations(steps []step, spellings []string) (err error) {
	for k, spelling := range spellings {
		if steps[k].f, err = op.Parse(spelling); err != nil {
			return err
		}
	}
	return nil
}

// activateAsRecorded sets the activations that plica wrote into a file, and returns the link.
func activateAsRecorded(steps []step, recorded string, o Options) (plica.Link, error) {
	spellings := splitList(recorded)
	for _, given := range splitList(o.Activation + "," + o.OutputActivation) {
		if !slices.Contains(spellings, given) {
			return 0, option.Errorf("the file records its activations as %q: "+
				"leave out LoadOptions.Activation and LoadOptions.OutputActivation", recorded)
		}
	}
	link := plica.LinkNone
	if len(spellings) > len(steps) {
		spellings, link = cutLink(spellings, allLinks...)
	}
	if len(spellings) != len(steps) {
		return 0, fmt.Errorf("its metadata %q has %d activations for %d layers", activationsKey, len(spellings), len(steps))
	}
	return link, setActivations(steps, spellings)
}

// activate sets the activations that the user has named, and returns the link.
func activate(steps []step, o Options) (plica.Link, error) {
	// No hidden layer can have a softmax, so one at the end of their list is not in doubt.
	hidden, link := cutLink(splitList(o.Activation), plica.LinkSoftmax, plica.LinkLogSoftmax)
	last := splitList(o.OutputActivation)
	if link == plica.LinkNone {
		last, link = cutLink(last, allLinks...)
	}
	if len(last) > 1 {
		return 0, option.Errorf("LoadOptions.OutputActivation is an activation, a link, or one of each, not %q",
			o.OutputActivation)
	}
	if err := setActivations(steps[len(steps)-1:], last); err != nil {
		return 0, err
	}
	hidden, err := forEachHidden(steps, hidden)
	if err != nil {
		return 0, err
	}
	return link, setActivations(steps, hidden)
}

// forEachHidden returns a spelling for each hidden layer.
func forEachHidden(steps []step, given []string) ([]string, error) {
	switch hidden := len(steps) - 1; {
	case len(given) == hidden:
		return given, nil
	case len(given) == 0:
		return nil, option.Errorf("a state dict does not record its activation: name it, as in LoadOptions.Activation=relu")
	case len(given) > 1 || hidden == 0 && strings.EqualFold(given[0], plica.LinkSigmoid.String()):
		return nil, option.Errorf("LoadOptions.Activation has %d entries for %d hidden layers; give one for all, "+
			"or one for each, and name what follows the last layer with LoadOptions.OutputActivation", len(given), hidden)
	}
	if m := unevenGap(steps); m != nil {
		return nil, option.Errorf("the layers' numbers leave room for an activation after some of them, but not after %q: "+
			"give LoadOptions.Activation a list of %d, with identity where there is none", m.name, len(steps)-1)
	}
	_, err := op.Parse(given[0])
	return slices.Repeat(given, len(steps)-1), err
}

// unevenGap finds a layer of a Sequential that the next follows at once, while others have a module between.
func unevenGap(steps []step) (tight *module) {
	loose := false
	for k := 1; k < len(steps); k++ {
		from, okFrom := slotOf(steps[k-1].module)
		to, okTo := slotOf(steps[k].module)
		switch {
		case !okFrom || !okTo || from.parent != to.parent:
		case to.index == from.index+1:
			tight = steps[k-1].module
		default:
			loose = true
		}
	}
	if !loose {
		return nil
	}
	return tight
}
