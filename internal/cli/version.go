package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica/internal/cpu/kernel"
)

// version is set by the linker in a release. Otherwise the build knows its module's version.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Name the build and the kernels in use",
		Example: "  plica version --json",
		Args:    arguments(),
		RunE: func(*cobra.Command, []string) error {
			r := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
				Kernels  string `json:"kernels"`
			}{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, kernel.Name()}
			return a.report(r, func() { a.printf("plica %s, %s, %s, %s kernels\n", r.Version, r.Go, r.Platform, r.Kernels) })
		},
	}
}
