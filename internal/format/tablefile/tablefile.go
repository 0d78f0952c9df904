package tablefile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/format/npy"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/table"
)

// Source is a table that has not been opened yet.
type Source struct {
	Path    string    // "-" for Stdin, which messages then call by Options.Name if that is set
	Stdin   io.Reader // may be nil for any other path
	Sheet   string    // of a workbook; the default is its first visible table of numbers
	Options table.Options
}

// Read reads the whole table.
func (s Source) Read(ctx context.Context) (*table.Table, error) {
	in, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if in.isArray {
		next, stop := iter.Pull2(table.Typed(npy.Columns(in.text, true), &in.options))
		defer stop()
		t, err, _ := next()
		return t, err
	}
	t, err := table.Read(in.text, &in.options)
	if err == nil {
		t.Notes = slices.Concat(in.notes, t.Notes)
	}
	return t, err
}

// Stream is [table.Stream] for any format.
func (s Source) Stream(ctx context.Context) iter.Seq2[*table.Table, error] {
	return func(yield func(*table.Table, error) bool) {
		in, err := s.open(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer in.close()
		parts := table.Stream(in.text, &in.options)
		if in.isArray {
			parts = table.Typed(npy.Columns(in.text, false), &in.options)
		}
		for t, err := range parts {
			if err == nil {
				t.Notes, in.notes = slices.Concat(in.notes, t.Notes), nil
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

// input is an open Source.
type input struct {
	text    io.Reader
	isArray bool // text is then a .npy file
	options table.Options
	notes   []string
	closers []func()
}

func (in *input) close() {
	for _, closer := range slices.Backward(in.closers) {
		closer()
	}
}

// closeLater takes what was only read, whose failure to close loses nothing.
func (in *input) closeLater(c io.Closer) { in.closers = append(in.closers, func() { _ = c.Close() }) }

func (s Source) open(ctx context.Context) (*input, error) {
	in := &input{options: s.Options}
	if in.options.Name = s.Path; s.Path == "-" {
		in.options.Name = cmp.Or(s.Options.Name, "standard input")
	}
	if err := guard(func() error { return in.open(ctx, s) }); err != nil {
		in.close()
		if failed := (*fs.PathError)(nil); errors.As(err, &failed) && failed.Path == s.Path {
			err = failed.Err
		}
		return nil, fmt.Errorf("%s: %w", in.options.Name, err)
	}
	return in, nil
}

// open goes by a file's first bytes, which standard input has too.
func (in *input) open(ctx context.Context, s Source) error {
	src := s.Stdin
	if s.Path != "-" {
		file, err := os.Open(s.Path)
		if err != nil {
			return err
		}
		in.closeLater(file)
		src = file
	}
	buffered := bufio.NewReader(interruptible{ctx, src})
	head, err := buffered.Peek(len(npy.Magic))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	in.isArray = string(head) == npy.Magic
	isWorkbook := bytes.HasPrefix(head, []byte("PK\x03\x04"))
	isParquet := bytes.HasPrefix(head, []byte("PAR1\x15")) ||
		bytes.HasPrefix(head, []byte("PAR")) && strings.EqualFold(filepath.Ext(s.Path), ".parquet")
	switch o := in.options; {
	case s.Sheet != "" && !isWorkbook:
		return option.Errorf("it is not a workbook, so Options.Sheet does not apply")
	case !isWorkbook && !isParquet:
		in.text = sizedText{buffered, regularSize(src)}
		return nil
	case o.Separator != 0 || o.Encoding != "":
		return option.Errorf("it is not a text file, so Options.Separator and Options.Encoding do not apply")
	case isParquet && o.Decimal == ',':
		return option.Errorf("it is a Parquet file, so Options.Decimal does not apply")
	}
	in.options.Separator, in.options.Decimal = ',', '.'
	if isWorkbook {
		return in.openWorkbook(ctx, buffered, s.Sheet, s.Options.Decimal)
	}
	file, size, err := in.seekable(src, buffered)
	if err != nil {
		return err
	}
	return in.openParquet(ctx, file, size)
}

// regularSize returns the size of src if it is a regular file, and otherwise 0.
func regularSize(src io.Reader) int64 {
	if file, ok := src.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

// sizedText lets package table make room for the rows at once.
type sizedText struct {
	io.Reader
	size int64
}

func (t sizedText) Size() int64 { return t.size }

// seekable returns src if it is a regular file, and otherwise a temporary copy of its contents.
func (in *input) seekable(src, contents io.Reader) (io.ReaderAt, int64, error) {
	if size := regularSize(src); size > 0 {
		return src.(*os.File), size, nil
	}
	file, err := atomicfile.NewScratch("")
	if err != nil {
		return nil, 0, err
	}
	in.closeLater(file)
	size, err := io.Copy(file, contents)
	return file, size, err
}

// interruptible stops reading on Ctrl-C.
type interruptible struct {
	ctx context.Context
	src io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.src.Read(p)
	if err != nil && r.ctx.Err() != nil {
		err = r.ctx.Err() // Ctrl-C has also ended the writer of a pipe, so this is not the table's end.
	}
	return n, err
}

// guard turns a decoding library's panic on a damaged file into an error.
func guard(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it is damaged: %v", cause)
		}
	}()
	return decode()
}
