package atomicfile

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAKilledWriterLeavesOnlyTheOldFile(t *testing.T) {
	const variable = "PLICA_TEST_KILLED_WRITE"
	if path := os.Getenv(variable); path != "" {
		check(t, Write(path, func(w io.Writer) error {
			check(t, text(strings.Repeat("new", 100_000))(w))
			return syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}))
	}
	folder := t.TempDir()
	probe := createUnnamed(folder)
	if probe == nil {
		t.Skip("this file system has no unnamed files")
	}
	check(t, probe.Close())
	path := filepath.Join(folder, "a.json")
	check(t, Write(path, text("old")))

	writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+path)
	if err := writer.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("the writer ended with %v", err)
	}
	wantFolder(t, path, "old", 1)
}

func TestAnOpenScratchFileHasNoName(t *testing.T) {
	folder := t.TempDir()
	scratch, err := NewScratch(folder)
	check(t, err)
	if entries, err := os.ReadDir(folder); len(entries) > 0 || err != nil {
		t.Errorf("the folder holds %v (%v)", entries, err)
	}
	check(t, scratch.Close())
}
