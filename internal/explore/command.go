package explore

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/present/wording"
)

// savedModel is the file of a model that was made or changed in the page.
const savedModel = "model.json"

// command is plica's arguments. It reaches the page as a line for a POSIX shell.
type command []string

func (c command) MarshalJSON() ([]byte, error) {
	if c == nil {
		return json.Marshal("")
	}
	return json.Marshal(wording.CommandLine(c))
}

// apartFrom returns a name for an output that is not that of a source.
func apartFrom(source, name string) string {
	if strings.EqualFold(filepath.Base(source), name) {
		return "new-" + name
	}
	return name
}

func (m *heldModel) savedAs() string { return apartFrom(m.source, savedModel) }

// asOperand keeps a file's name from being read as a flag.
func asOperand(file string) string {
	if strings.HasPrefix(file, "-") && file != "-" {
		return "./" + file
	}
	return file
}

func (m *heldModel) commandFor(name string) command {
	if m.file == "" {
		return command{name, m.savedAs()}
	}
	return append(command{name, asOperand(m.file)}, m.flags...)
}

// recipe is a command, and what it does.
type recipe struct {
	Purpose string  `json:"purpose"`
	Command command `json:"command"`
}

// recipes lists the commands that make what the page shows and offers.
func (c *scene) recipes() (recipes []recipe) {
	add := func(purpose string, parts ...command) {
		recipes = append(recipes, recipe{purpose, slices.Concat(parts...)})
	}
	if c.made != nil {
		add("Make this model", c.made)
	}
	to := func(name string) command { return command{"-o", apartFrom(cmp.Or(c.file, c.source), name)} }
	ranges := c.slice.boxFlags(c.heldModel, true)
	add("Write ONNX", c.commandFor("export"), to("model.onnx"))
	add("Write C", c.commandFor("export"), ranges, to("model.c"))
	add("Write integer C", c.commandFor("export"), ranges, command{"--fixed", "16"}, to("model_fixed.c"))
	add("Write Go", c.commandFor("export"), to("model.go"))
	if c.frame != nil && c.frame.exact != nil {
		add("Draw the regions", c.commandFor("regions"), c.sliceFlags(), command{"-o", "regions.svg"})
	}
	add("Draw the network", c.commandFor("show"), command{"-o", "network.svg"})
	return recipes
}

func (c *scene) sliceFlags() (flags command) {
	schema := c.Schema()
	if c.slice.Through == nil {
		flags = c.slice.boxFlags(c.heldModel, false)
	} else {
		rows := c.slice.Through
		flags = slices.Concat(command{"--data", c.data.file}, c.data.flags, command{
			"--through-rows", fmt.Sprintf("%d,%d,%d", rows[0], rows[1], rows[2]), "--box", "s=" + c.slice.Span[0].text(), "--box", "t=" + c.slice.Span[1].text(),
		})
	}
	if c.slice.Output > 0 && classesOf(c.Model) == nil {
		flags = append(flags, "--of", schema.Outputs[c.slice.Output].Name)
	}
	return flags
}
