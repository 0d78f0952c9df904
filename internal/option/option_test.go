package option_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/option"
)

func TestErrorNamesItsFirstOption(t *testing.T) {
	err := option.Errorf("column %q needs Options.Decimal or Options.Ignore: %w", "Options.Sheet", io.EOF)
	var named *option.Error
	if !errors.As(fmt.Errorf("a.csv: %w", err), &named) || named.Option != "Decimal" || !errors.Is(err, io.EOF) {
		t.Errorf("got %#v", err)
	}
	if err := option.Errorf("there is no column %q", "Options.Sheet"); errors.As(err, &named) {
		t.Errorf("a user's text was taken for the option %s", named.Option)
	}
}

func TestRespell(t *testing.T) {
	for message, want := range map[string]string{
		"give Options.Tolerance or Options.Units.":  "give <TOLERANCE> or <UNITS>.",
		"as in LoadOptions.Activation=relu":         "as in <ACTIVATION> relu",
		`"a \" Options.B" needs Options.Ignore="c"`: `"a \" Options.B" needs <IGNORE> "c"`,
		"Options.csv has no options":                "Options.csv has no options",
	} {
		got := option.Respell(message, func(field string) string { return "<" + strings.ToUpper(field) + ">" })
		if got != want {
			t.Errorf("%s became %s, want %s", message, got, want)
		}
	}
}
