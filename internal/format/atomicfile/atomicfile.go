package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Write replaces the file at path with what write produces. After an error or a crash the old
// file is untouched. A replaced file keeps its permissions, and a symbolic link is followed.
func Write(path string, write func(io.Writer) error) error {
	return WriteAll(File{path, write})
}

// File is one of the files of [WriteAll].
type File struct {
	Path  string
	Write func(io.Writer) error
}

// WriteAll is [Write] for files that belong together. None is replaced until all are on the disk.
func WriteAll(files ...File) error {
	var b batch
	defer b.discard() // This also tidies up after a panic.
	for _, f := range files {
		if err := b.add(f); err != nil {
			return describe(f.Path, err)
		}
	}
	for _, d := range b.drafts {
		if err := d.publish(); err != nil {
			return describe(d.target, err)
		}
	}
	return nil
}

// Check reports early what would keep Write from creating path, so that no long run is lost to it.
func Check(path string) error {
	target, old, err := resolve(path)
	if err != nil || isStream(old) || standardStream(path) != nil {
		return describe(path, err)
	}
	d, err := newDraft(target)
	if err == nil {
		err = d.discard()
	}
	return describe(path, err)
}

// IsStream reports whether Write would send its data through path, and replace nothing.
func IsStream(path string) bool {
	info, _ := os.Stat(path) // What is not there is no stream.
	return isStream(info) || standardStream(path) != nil
}

// Same reports whether writing to two paths would replace or create the same file.
func Same(a, b string) bool {
	targetA, oldA, errA := resolve(a)
	targetB, oldB, errB := resolve(b)
	switch {
	case errA != nil || errB != nil || IsStream(a) || IsStream(b):
		return false
	case oldA != nil || oldB != nil:
		return os.SameFile(oldA, oldB)
	}
	folderA, nameA := filepath.Split(targetA)
	folderB, nameB := filepath.Split(targetB)
	infoA, _ := os.Stat(folderA + ".") // A missing folder is like no other.
	infoB, _ := os.Stat(folderB + ".")
	ignoresCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	return os.SameFile(infoA, infoB) && (nameA == nameB || ignoresCase && strings.EqualFold(nameA, nameB))
}

// standardStream returns the stream that path names, or nil. The shell may have tied it to a
// regular file, as in >> log.txt, which must then be added to and not replaced.
func standardStream(path string) *os.File {
	switch filepath.Clean(path) {
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return os.Stdout
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return os.Stderr
	}
	return nil
}

func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	// The temporary file's name would only confuse.
	if failed, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one is the caller's own message.
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

func resolve(path string) (target string, old fs.FileInfo, err error) {
	old, err = os.Stat(path)
	switch {
	case path == "":
		return "", nil, errors.New("the name is empty")
	case errors.Is(err, fs.ErrNotExist):
		return followDangling(path), nil, nil
	case err != nil:
		return "", nil, err
	case old.IsDir():
		return "", nil, errors.New("it is a folder")
	case isStream(old):
		return path, old, nil
	}
	target, err = filepath.EvalSymlinks(path)
	return target, old, err
}

// followDangling returns the missing file to which path leads, which EvalSymlinks refuses to do.
// It ends, because Stat reports a loop of links as another error.
func followDangling(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next // Join would drop a linked folder before "..".
		}
		path = next
	}
}

// isStream is true of a pipe or a device such as /dev/stdout, which renaming would destroy.
func isStream(info fs.FileInfo) bool { return info != nil && !info.Mode().IsRegular() }

func fill(file *os.File, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

type batch struct{ drafts []*draft }

func (b *batch) discard() {
	for _, d := range b.drafts {
		_ = d.discard() // The write's own error says more.
	}
}

// add writes a file's draft. A stream has none, and gets its data at once.
func (b *batch) add(f File) error {
	if stream := standardStream(f.Path); stream != nil {
		return fill(stream, f.Write)
	}
	target, old, err := resolve(f.Path)
	if err != nil {
		return err
	}
	if isStream(old) {
		stream, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		defer stream.Close() //nolint:errcheck // Flush has reported any failed write.
		return fill(stream, f.Write)
	}
	d, err := newDraft(target)
	if err != nil {
		return err
	}
	b.drafts = append(b.drafts, d)
	return d.complete(old, f.Write)
}
