package overwrite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/option"
)

// Check reports what keeps an output of that kind from being written to path: the place, or unless
// force is set, a file there that is write-protected or holds something else.
func Check(path string, kind Kind, force bool) error {
	if err := atomicfile.Check(path); err != nil {
		return err
	}
	old := replacedBy(path)
	if force || old == nil {
		return nil
	}
	if old.Mode().Perm()&0o222 == 0 {
		return refusal(path, "a file that is write-protected")
	}
	if old.Size() == 0 {
		return nil
	}
	switch found, err := kindOf(path); {
	case err != nil:
		return refusal(path, fmt.Sprintf("a file that cannot be read (%v)", err))
	case found == kind:
		return nil
	case found == unknown && kind == Source:
		return refusal(path, "source that plica did not write")
	case found == unknown:
		return refusal(path, fmt.Sprintf("a file that is not %s", kind))
	default:
		return refusal(path, fmt.Sprintf("%s with %s", found, kind))
	}
}

func refusal(path, what string) error {
	return option.Errorf("cannot write %s: it would replace %s; choose another name, or give Options.Force", path, what)
}

// replacedBy returns the regular file that writing to path would replace, or nil.
func replacedBy(path string) fs.FileInfo {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || atomicfile.IsStream(path) {
		return nil
	}
	return info
}

// Guard keeps the outputs of one run off its inputs and off each other, however each is spelled.
// It may be told of them in any order.
type Guard struct {
	// Force lets an output replace an input.
	Force bool

	inputs  []input
	outputs []string
}

type input struct {
	name string
	info fs.FileInfo
}

// Reads tells the guard of an input. One that does not exist is left to its reader to report.
func (g *Guard) Reads(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // Nothing is there to lose.
	}
	return g.ReadsFile(path, info)
}

// ReadsFile is [Guard.Reads] for a file that has no path, such as standard input.
func (g *Guard) ReadsFile(name string, info fs.FileInfo) error {
	in := input{name, info}
	g.inputs = append(g.inputs, in)
	for _, path := range g.outputs {
		if err := g.keepApart(in, path); err != nil {
			return err
		}
	}
	return nil
}

// Writes tells the guard of an output. Two in one place are refused even by force.
func (g *Guard) Writes(path string) error {
	same := func(other string) bool { return atomicfile.Same(path, other) }
	if slices.ContainsFunc(g.outputs, same) {
		return fmt.Errorf("cannot write %s: another of the outputs goes there too; give each a file of its own", path)
	}
	g.outputs = append(g.outputs, path)
	for _, in := range g.inputs {
		if err := g.keepApart(in, path); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guard) keepApart(in input, output string) error {
	old := replacedBy(output)
	switch {
	case g.Force || old == nil || !os.SameFile(in.info, old):
		return nil
	case in.name == output:
		return refusal(output, "a file that is being read")
	}
	return refusal(output, "a file that is being read, as "+in.name)
}

// Prints tells the guard of the file behind standard output, once it knows of all the others.
func (g *Guard) Prints(info fs.FileInfo) error {
	if g.Force || !info.Mode().IsRegular() {
		return nil
	}
	for _, in := range g.inputs {
		if os.SameFile(in.info, info) {
			return fmt.Errorf("standard output goes to a file that is being read, as %s", in.name)
		}
	}
	for _, path := range g.outputs {
		if old := replacedBy(path); old != nil && os.SameFile(old, info) {
			return fmt.Errorf("cannot write %s: standard output goes there too", path)
		}
	}
	return nil
}

// Folder returns a view of a folder in which each file that is opened counts as an input.
func (g *Guard) Folder(folder fs.FS) fs.FS { return watchedFolder{g, folder} }

type watchedFolder struct {
	guard  *Guard
	folder fs.FS
}

func (w watchedFolder) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.folder, name) }

func (w watchedFolder) Open(name string) (fs.File, error) {
	file, err := w.folder.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = w.guard.ReadsFile(name, info)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
