package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// A command returns one of these to set the exit status once it has printed its result.
// Any other error is bad input or usage.
const (
	errRefuted   exitStatus = 1
	errBadInput  exitStatus = 2
	errUndecided exitStatus = 3
)

type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// app is what every command shares.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json, quiet    bool
	force          bool
	writeErr       error    // the first failure to write a result
	written        []string // the files beside the result
	certificate    string   // the file of --certificate
}

// Main runs plica with the given arguments and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C then ends the process at once.

	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if a.written != nil {
		a.note("wrote %s", strings.Join(a.written, " and "))
	}
	if a.writeErr != nil {
		err = fmt.Errorf("cannot write the result: %w", a.writeErr)
	}
	var status exitStatus
	switch {
	case err == nil || errors.As(err, &status):
	case errors.Is(err, context.Canceled):
		a.say("plica: interrupted")
		status = errUndecided
	case errors.Is(err, context.DeadlineExceeded):
		a.say("plica: the time ran out")
		status = errUndecided
	default:
		a.say("plica: %v", err)
		status = errBadInput
	}
	return int(status)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "plica",
		Short: "Fit a multilayer perceptron, build one, and know exactly what it computes",
		Long: `Fit a multilayer perceptron, build one, and know exactly what it computes.

Exit status: 0 done or proved, 1 refuted, 2 bad input or usage, 3 undecided.`,
		Example: `  plica fit pump.csv --target power_w -o pump.json
  plica predict pump.json new-rows.csv`,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.guardFiles,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(usageError)
	groupFlagsInHelp(root)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object in place of the text")
	root.PersistentFlags().BoolVarP(&a.quiet, "quiet", "q", false, "show no progress or notes; warnings still show")
	root.PersistentFlags().BoolVar(&a.force, "force", false,
		"let an output replace an input, a file of another kind, or source that plica did not write")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Fit and use", a.fitCommand(), a.predictCommand(), a.scoreCommand(), a.exportCommand())

	group("Build", a.newCommand(), a.composeCommand(), a.approxCommand())

	group("Look inside", a.showCommand(), a.regionsCommand(), a.exploreCommand())

	group("Prove", a.rangeCommand(), a.lipschitzCommand(), a.monotoneCommand(), a.diffCommand(), a.verifyCommand(), a.checkCommand(),
		a.simplifyCommand())

	group("Beyond one machine", a.mergeCommand())

	root.AddCommand(a.versionCommand(), a.supportsCommand())
	a.answerAsVerifier(root)
	return root
}

func usageError(cmd *cobra.Command, err error) error {
	help := fmt.Sprintf("Usage: %s\nSee '%s --help'.", cmd.UseLine(), cmd.CommandPath())
	return fmt.Errorf("%w\n%s", err, help)
}

// arguments requires exactly the named positional arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usageError(cmd, fmt.Errorf("%s is missing", names[len(args)]))
		case len(args) > len(names):
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[len(names)]))
		}
		return nil
	}
}
