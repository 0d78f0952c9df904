package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/present/figure"
	"github.com/plica-nn/plica/modelfile"
)

func (a *app) saveOptions() *modelfile.SaveOptions {
	return &modelfile.SaveOptions{Force: a.force, Warn: func(message string) { a.warn("%s", message) }}
}

// saveModel writes a model in the format that the extension of path names.
func (a *app) saveModel(path string, model *plica.Model) error {
	return modelfile.Save(path, model, a.saveOptions())
}

// saveWork is saveModel after a long run. What only the finished model shows, such as a weight
// beyond float32, must not lose that run, so it then goes into a new file of plica's own format.
func (a *app) saveWork(path string, model *plica.Model) error {
	err := a.saveModel(path, model)
	if err == nil {
		return nil
	}
	spare := fmt.Sprintf("%s.%.8s.json", path, model.Hash())
	if modelfile.Save(spare, model, nil) != nil {
		return err
	}
	return fmt.Errorf("%w\nThe model is kept in %s", err, spare)
}

func (a *app) saveFigure(path string, picture *figure.Figure) error {
	if err := picture.Save(path); err != nil {
		return err
	}
	a.wrote(path)
	return nil
}

// limitFlags bounds a long command.
type limitFlags struct {
	threads int
	timeout duration
}

func (f *limitFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.threads, "threads", 0, "the most threads to use (default: one for each core)")
	cmd.Flags().Var(&f.timeout, "timeout", "stop after this long, such as 30s or 5m, and report what there is")
	under(cmd, longRuns, "threads", "timeout")
}

// start returns the context of the run, and settles the number of threads.
func (f *limitFlags) start(cmd *cobra.Command) (context.Context, context.CancelFunc, error) {
	const mostThreads = 4096
	if f.threads < 0 || f.threads > mostThreads {
		return nil, nil, fmt.Errorf("--threads must be from 1 to %d, not %d", mostThreads, f.threads)
	}
	if f.threads == 0 {
		f.threads = runtime.GOMAXPROCS(0)
	}
	if f.timeout == 0 {
		return cmd.Context(), func() {}, nil
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Duration(f.timeout))
	return ctx, cancel, nil
}

// duration is a flag that takes 90s or 1m30s, and a bare number as seconds.
type duration time.Duration

func (d *duration) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return errors.New("expected a time such as 30s, 5m or 1h")
	}
	*d = duration(value)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (*duration) Type() string { return "duration" }
