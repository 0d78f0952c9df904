package modelfile

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// Format returns the extension that chooses a file's format, in lower case and without a final .gz.
func Format(name string) string {
	if extension(name) == ".gz" {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	return extension(name)
}

// unzip refuses data that unpack to more than the limit. It measures them first, so that a small
// file cannot take all the memory, and a large one takes only its size.
func unzip(data []byte, limit int64) ([]byte, error) {
	var size int64
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(r, limit+1))
	}
	if err != nil {
		return nil, fmt.Errorf("its name ends in .gz, but it cannot be unpacked: %w", err)
	}
	if size > limit {
		return nil, fmt.Errorf("it unpacks to more than %d bytes, the most for a model file", limit)
	}
	if err := r.Reset(bytes.NewReader(data)); err != nil {
		return nil, err
	}
	unpacked := make([]byte, size)
	_, err = io.ReadFull(r, unpacked)
	return unpacked, err
}
