//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	check(t, err)
	return info.Mode()
}

func TestLinksAndPermissionsAreKept(t *testing.T) {
	folder := t.TempDir()
	link, path := filepath.Join(folder, "latest.json"), filepath.Join(folder, "a.json")
	check(t, os.Symlink("a.json", link))
	check(t, Write(link, text("old"))) // The link leads nowhere yet.
	check(t, os.Chmod(path, 0o640))
	check(t, Write(link, text("new")))
	wantFolder(t, path, "new", 2)
	if modeOf(t, link)&fs.ModeSymlink == 0 || modeOf(t, path) != 0o640 {
		t.Errorf("the modes are %v and %v", modeOf(t, link), modeOf(t, path))
	}
}

func TestAPipeIsWrittenAndNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, unix.Mkfifo(path, 0o600))
	check(t, Check(path))
	read := make(chan []byte)
	go func() {
		data, _ := os.ReadFile(path)
		read <- data
	}()
	check(t, Write(path, text("new")))
	if modeOf(t, path)&fs.ModeNamedPipe == 0 {
		t.Fatal("the pipe was replaced")
	}
	if data := <-read; string(data) != "new" {
		t.Errorf("the reader got %q", data)
	}
}
