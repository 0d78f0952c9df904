package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/modelfile"
)

// modelFlags is how every command reads a MODEL, so that all of them see the same function.
type modelFlags struct {
	options modelfile.LoadOptions
	cmd     *cobra.Command
	others  []string // the models that flags name
}

func (f *modelFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.options.Activation, "activation", "",
		"for a .safetensors model: the hidden activation, or one for each hidden layer, by `NAME`")
	cmd.Flags().StringVar(&f.options.OutputActivation, "output-activation", "",
		"for a .safetensors model: the activation or link after the last layer, by `NAME`")
	under(cmd, readingModels, "activation", "output-activation")
	f.registerChoices(cmd)
}

// registerChoices leaves out the activations, for a command that has those flags already.
func (f *modelFlags) registerChoices(cmd *cobra.Command) {
	f.cmd = cmd
	cmd.Flags().StringSliceVar(&f.options.Layers, "layers", nil,
		"for a .safetensors model: the `NAMES` of the layers to run, in order")
	cmd.Flags().StringSliceVar(&f.options.Outputs, "outputs", nil,
		"for an .onnx model: the `NAMES` of the outputs to take")
	cmd.Flags().StringVar(&f.options.NnetUnits, "nnet-units", "",
		"for a .nnet model: its `UNITS`, physical or scaled (default physical)")
	under(cmd, readingModels, "layers", "outputs", "nnet-units")
}

// checkNotData catches arguments that are the wrong way round.
func checkNotData(path string) error {
	if !hasExtension(path, ".csv", ".tsv", ".xlsx", ".parquet", ".npy", ".vnnlib") {
		return nil
	}
	_, err := modelfile.Load(path, nil)
	return fmt.Errorf("%w; MODEL is the first argument", err)
}

func (f *modelFlags) load(path string) (*plica.Model, error) {
	if err := checkNotData(path); err != nil {
		return nil, err
	}
	if err := f.checkFormats(slices.Concat(f.cmd.Flags().Args(), f.others, []string{path})); err != nil {
		return nil, err
	}
	model, err := loadModel(f.cmd, path, f.options)
	if err != nil {
		return nil, err
	}
	notes := &app{stderr: f.cmd.ErrOrStderr(), quiet: flagText(f.cmd, "quiet") == "true"}
	for _, note := range model.Origin().Notes {
		notes.note("%s: %s", path, note)
	}
	return model, nil
}

// checkFormats refuses a flag that concerns none of the command's files, and so would do nothing.
func (f *modelFlags) checkFormats(paths []string) error {
	for _, use := range []struct {
		given           bool
		flag, extension string
	}{
		{f.options.Activation != "", "activation", ".safetensors"},
		{f.options.OutputActivation != "", "output-activation", ".safetensors"},
		{len(f.options.Layers) > 0, "layers", ".safetensors"},
		{len(f.options.Outputs) > 0, "outputs", ".onnx"},
		{f.options.NnetUnits != "", "nnet-units", ".nnet"},
	} {
		concerns := func(path string) bool { return hasExtension(path, use.extension) }
		if use.given && !slices.ContainsFunc(paths, concerns) {
			return fmt.Errorf("--%s says how to read a model in %s, and there is none", use.flag, use.extension)
		}
	}
	return nil
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, modelfile.Format(path))
}

// loadModel tells the command's guard of each side file that the model reads.
func loadModel(cmd *cobra.Command, path string, options modelfile.LoadOptions) (*plica.Model, error) {
	if root, err := os.OpenRoot(filepath.Dir(path)); err == nil {
		defer root.Close() //nolint:errcheck // It was only read.
		options.SideFiles = guardOf(cmd).Folder(root.FS())
	}
	return modelfile.Load(path, &options)
}
