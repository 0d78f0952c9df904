package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings of a command's help. The flags that most people need have none, and come first.
const (
	mainFlags      = "Flags"
	whatMustHold   = "What must hold"
	sizeBudget     = "A budget"
	whichColumns   = "Columns"
	heldOutRows    = "Held-out rows"
	architecture   = "The network"
	optimisation   = "Training"
	pictures       = "Plots"
	longRuns       = "Long runs"
	readingTables  = "Reading a table"
	readingModels  = "Reading a model"
	headingOfAFlag = "heading" // the key of a flag's annotation
)

var headings = []string{
	mainFlags, whatMustHold, sizeBudget, whichColumns, heldOutRows, architecture, optimisation, pictures, longRuns, readingTables, readingModels,
}

// under lists the named flags under a heading of the command's help.
func under(cmd *cobra.Command, heading string, names ...string) {
	for _, name := range names {
		if err := cmd.Flags().SetAnnotation(name, headingOfAFlag, []string{heading}); err != nil {
			panic(err) // No such flag: every run of any command would show it.
		}
	}
}

func init() { cobra.AddTemplateFunc("flagsByHeading", flagsByHeading) }

func groupFlagsInHelp(root *cobra.Command) {
	const ungrouped = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ungrouped, "{{flagsByHeading .}}", 1))
}

func flagsByHeading(cmd *cobra.Command) string {
	cmd.Flags().SortFlags = false
	var sections []string
	for _, heading := range headings {
		flags := pflag.NewFlagSet(heading, pflag.ContinueOnError)
		flags.SortFlags = false
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if cmd.InheritedFlags().Lookup(flag.Name) == nil && headingOf(flag) == heading {
				flags.AddFlag(flag)
			}
		})
		if flags.HasAvailableFlags() {
			sections = append(sections, fmt.Sprintf("%s:\n%s", heading, strings.TrimRight(flags.FlagUsages(), "\n")))
		}
	}
	return strings.Join(sections, "\n\n")
}

func headingOf(flag *pflag.Flag) string {
	if heading := flag.Annotations[headingOfAFlag]; heading != nil {
		return heading[0]
	}
	return mainFlags
}
