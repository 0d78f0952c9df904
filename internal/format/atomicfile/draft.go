package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// draft is a file that is not yet in its place.
type draft struct {
	file   *os.File
	target string
	name   string // empty for as long as the file has none
}

// newDraft prefers a file without a name, since a killed process cannot leave that behind.
func newDraft(target string) (*draft, error) {
	folder, _ := filepath.Split(target)
	if file := createUnnamed(folder + "."); file != nil {
		return &draft{file: file, target: target}, nil
	}
	return newNamedDraft(target)
}

func newNamedDraft(target string) (*draft, error) {
	name := nameBeside(target)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &draft{file, target, name}, nil
}

func nameBeside(target string) string {
	folder, _ := filepath.Split(target)
	return folder + ".plica-" + rand.Text()[:12] + ".tmp"
}

// complete puts all the data on the disk, with the permissions of the old file if there is one.
func (d *draft) complete(old fs.FileInfo, write func(io.Writer) error) error {
	if old != nil {
		if err := d.file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := fill(d.file, write); err != nil {
		return err
	}
	return d.file.Sync()
}

// publish goes by way of a name of its own, since only renaming can replace a file.
func (d *draft) publish() error {
	if d.name == "" {
		name := nameBeside(d.target)
		if err := link(d.file, name); err != nil {
			return err
		}
		d.name = name
	}
	if err := d.file.Close(); err != nil {
		return err
	}
	return os.Rename(d.name, d.target)
}

// discard fails harmlessly once the draft is published.
func (d *draft) discard() error {
	err := d.file.Close()
	if d.name == "" {
		return err
	}
	return errors.Join(err, os.Remove(d.name))
}
