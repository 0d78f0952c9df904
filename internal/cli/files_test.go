package cli

import (
	"io"
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestEveryFileFlagIsGuarded(t *testing.T) {
	namesFile := regexp.MustCompile("`(FILE|MODEL|DATA|TABLE)`|\\bfile (to write|of)\\b")
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		guarded := map[string]bool{}
		for _, f := range fileFlags {
			guarded[f.flag] = guarded[f.flag] || f.command == "" || f.command == topCommand(cmd)
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if (flag.Name == "output" || namesFile.MatchString(flag.Usage)) && !guarded[flag.Name] {
				t.Errorf("%s --%s names a file, so it needs a line in fileFlags", cmd.CommandPath(), flag.Name)
			}
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit((&app{stdout: io.Discard, stderr: io.Discard}).rootCommand())
}
