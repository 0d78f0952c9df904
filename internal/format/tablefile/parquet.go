package tablefile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"

	"github.com/plica-nn/plica/internal/option"
)

// parquetFile reads a few rows of one row group at a time.
type parquetFile struct {
	header  []byte
	formats []valueFormat // for each leaf column; nil for one that is left out
	groups  []parquet.RowGroup
	rows    parquet.Rows
	left    int64 // rows that the open group still has to give
	batch   []parquet.Row
}

func (in *input) openParquet(ctx context.Context, src io.ReaderAt, size int64) error {
	if o := in.options; o.TitleRows != nil || o.NoHeader {
		return option.Errorf("a Parquet file names its columns, so Options.TitleRows and Options.NoHeader do not apply")
	}
	if err := checkFooter(src, size); err != nil {
		return err
	}
	file, err := parquet.OpenFile(src, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		lenientCodecs())
	if err != nil {
		return damagedParquet(err)
	}
	const batchCells = 4096
	paths := file.Schema().Columns()
	p := &parquetFile{groups: file.RowGroups(), formats: make([]valueFormat, len(paths)),
		batch: make([]parquet.Row, 1+batchCells/max(1, len(paths)))}
	var lists []string
	var exact []rounding
	for i, path := range paths {
		leaf, _ := file.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			lists = append(lists, path[0])
			continue
		}
		p.formats[i] = formatOf(leaf.Node.Type())
		exact = append(exact, roundingOf(leaf.Node.Type()))
		p.header = append(appendText(p.header, strings.Join(path, ".")), ',')
	}
	if p.header == nil {
		return errors.New("it has no columns of single values")
	}
	p.header[len(p.header)-1] = '\n'
	if lists != nil {
		in.notes = append(in.notes, "left out the columns of lists or maps: "+quoteAll(lists))
	}
	in.closers = append(in.closers, p.closeGroup)
	in.options.TitleRows, in.options.AllRows = new(0), true
	in.text = &converted{ctx: ctx, more: p.appendRows, exact: exact, place: func(record int) string {
		if record == 1 {
			return "the column names"
		}
		return fmt.Sprintf("row %d", record-1)
	}}
	return nil
}

// lenientCodec takes no bytes for no values. Java's writer leaves a version 2 page of nulls so,
// though it marks the page as compressed.
type lenientCodec struct{ compress.Codec }

func (c lenientCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.Codec.Decode(dst, src)
}

func lenientCodecs() parquet.FileOption {
	var codecs []compress.Codec
	for code := format.Snappy; code <= format.Lz4Raw; code++ {
		codecs = append(codecs, lenientCodec{parquet.LookupCompressionCodec(code)})
	}
	return parquet.FileCompressionCodecs(codecs...)
}

// checkFooter keeps a damaged length from being allocated.
func checkFooter(src io.ReaderAt, size int64) error {
	var tail [8]byte
	n, _ := src.ReadAt(tail[:], max(0, size-int64(len(tail)))) // A failure shows in n.
	switch {
	case string(tail[4:]) == "PARE":
		return errors.New("it is an encrypted Parquet file")
	case n < len(tail) || string(tail[4:]) != "PAR1" || int64(binary.LittleEndian.Uint32(tail[:])) > size:
		return damagedParquet(errors.New("it has no footer"))
	}
	return nil
}

func damagedParquet(err error) error {
	//nolint:errorlint // A wrapped io.EOF would pass for the end.
	return fmt.Errorf("the Parquet data is damaged or cut short: %v", err)
}

func (p *parquetFile) closeGroup() {
	if p.rows != nil {
		_, p.rows = p.rows.Close(), nil // It was only read.
	}
}

func (p *parquetFile) appendRows(text []byte) ([]byte, error) {
	text, p.header = append(text, p.header...), nil
	if p.left <= 0 {
		if p.closeGroup(); len(p.groups) == 0 {
			return text, io.EOF
		}
		p.rows, p.left, p.groups = p.groups[0].Rows(), p.groups[0].NumRows(), p.groups[1:]
		return text, nil
	}
	n, err := p.rows.ReadRows(p.batch)
	if p.left -= int64(n); n == 0 && err == nil {
		err = io.ErrNoProgress
	}
	if err != nil && (!errors.Is(err, io.EOF) || p.left > 0) {
		return text, damagedParquet(err)
	}
	for _, row := range p.batch[:n] {
		for _, v := range row {
			if appendValue := p.formats[v.Column()]; appendValue != nil {
				if !v.IsNull() {
					text = appendValue(text, v)
				}
				text = append(text, ',')
			}
		}
		text[len(text)-1] = '\n'
	}
	return text, nil
}
