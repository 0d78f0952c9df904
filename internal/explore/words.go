package explore

import (
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/present/wording"
)

// controls has the page's label for each of the libraries' options that it offers.
var controls = map[string]string{
	"Separator": "Separator", "Decimal": "Decimal mark", "TitleRows": "Title rows", "Encoding": "Encoding", "Sheet": "Sheet",
	"Missing": "Missing marks", "Ignore": "Leave out", "Categorical": "Categories", "Numeric": "Numbers",
	"NoHeader": "The first row is data", "AllRows": "Every row is data", "ExactLevels": "Levels as written",
	"Activation": "Hidden activation", "OutputActivation": "Last activation", "Layers": "Layers", "Outputs": "Outputs",
	"Hidden": "Widths", "Activations": "Activation", "Optimizer": "Method", "Rate": "Rate", "Epochs": "Epochs", "Holdout": "Held out",
	"From": "Start from the plotted model", "Flash": "Flash", "Of": "Of the class", "Box": "Ranges",
	"Tolerance": "An error", "Units": "A width", "Method": "Method", "Certificate": "Certificate",
}

// inPageWords spells each option in a library's message as the page's control for it, or says where it is to be had.
func inPageWords(message string) string {
	return option.Respell(message, func(field string) string {
		if label, found := controls[field]; found {
			return "“" + label + "”"
		}
		return "the command line's " + wording.Flag(field)
	})
}

// remarks is messages for the page. It is never null there.
func remarks(messages ...string) []string {
	spelled := make([]string, len(messages))
	for i, message := range messages {
		spelled[i] = inPageWords(message)
	}
	return spelled
}
