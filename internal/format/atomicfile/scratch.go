package atomicfile

import (
	"errors"
	"os"
)

// Scratch is a file that is gone once it is closed.
type Scratch struct {
	*os.File
	isNamed bool
}

// NewScratch makes one in a folder. Where an open file may be removed, not even a kill leaves it behind.
func NewScratch(folder string) (*Scratch, error) {
	file, err := os.CreateTemp(folder, ".plica-*.tmp")
	if err != nil {
		return nil, err
	}
	return &Scratch{file, os.Remove(file.Name()) != nil}, nil
}

// Close removes the file too.
func (s *Scratch) Close() error {
	err := s.File.Close()
	if s.isNamed {
		return errors.Join(err, os.Remove(s.Name()))
	}
	return err
}
