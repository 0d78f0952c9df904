package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFolder checks what path holds, and that its folder has that many files and so no leftovers.
func wantFolder(t *testing.T, path, content string, files int) {
	t.Helper()
	data, err := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(data) != content || len(entries) != files {
		t.Errorf("the file holds %.20q (%v), want %.20q; the folder holds %v", data, err, content, entries)
	}
}

func TestTheOldFileStaysUntilTheNewIsWhole(t *testing.T) {
	path, long := filepath.Join(t.TempDir(), "a.json"), strings.Repeat("new", 100_000)
	check(t, Write(path, text("old")))
	check(t, Check(path))
	wantFolder(t, path, "old", 1)

	failure := errors.New("the model is too large")
	err := Write(path, func(w io.Writer) error { return errors.Join(text(long)(w), failure) })
	if !errors.Is(err, failure) || !strings.Contains(err.Error(), path) {
		t.Errorf("the error is %v", err)
	}
	wantFolder(t, path, "old", 1)

	func() {
		defer func() { _ = recover() }()
		_ = Write(path, func(io.Writer) error { panic(failure) })
	}()
	wantFolder(t, path, "old", 1)

	check(t, Write(path, func(w io.Writer) error {
		check(t, text(long)(w))
		if data, err := os.ReadFile(path); string(data) != "old" {
			t.Errorf("during the write the file holds %.20q (%v)", data, err)
		}
		return nil
	}))
	wantFolder(t, path, long, 1)
}

func TestANamedDraftIsPublishedOrRemoved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	for want, end := range map[string]func(*draft) error{"old": (*draft).discard, "new": (*draft).publish} {
		check(t, Write(path, text("old")))
		d, err := newNamedDraft(path)
		check(t, err)
		check(t, d.complete(nil, text("new")))
		wantFolder(t, path, "old", 2)
		check(t, end(d))
		wantFolder(t, path, want, 1)
	}
}

func TestFilesAreReplacedTogetherOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	source, header := filepath.Join(folder, "a.c"), filepath.Join(folder, "a.h")
	check(t, WriteAll(File{source, text("old")}, File{header, text("old")}))
	failure := errors.New("the disk is full")
	err := WriteAll(File{source, text("new")}, File{header, func(io.Writer) error { return failure }})
	if !errors.Is(err, failure) || !strings.Contains(err.Error(), header) {
		t.Errorf("the error is %v", err)
	}
	wantFolder(t, source, "old", 2)
	wantFolder(t, header, "old", 2)
}

func TestImpossiblePathsAreNamed(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "file")
	check(t, Write(file, text("old")))
	for _, path := range []string{"", folder, filepath.Join(folder, "absent", "a.json"), filepath.Join(file, "a.json")} {
		for _, err := range []error{Check(path), Write(path, text("new"))} {
			if err == nil || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") || strings.Contains(err.Error(), ".tmp") {
				t.Errorf("%q gave the error %v", path, err)
			}
		}
	}
	wantFolder(t, file, "old", 1)
}
