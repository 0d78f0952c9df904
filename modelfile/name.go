package modelfile

import (
	"path/filepath"
	"strings"
)

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

func stem(name string) string { return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) }
