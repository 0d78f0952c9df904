package certificate

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"sync"

	"github.com/plica-nn/plica/internal/format/atomicfile"
)

// Journal is a file of records, each with its length and checksum. The first says what is asked, and the
// others are entries. It is safe for concurrent use until the search ends.
type Journal struct {
	// Question is the first record.
	Question []byte

	mu      sync.Mutex
	file    *os.File
	lasting bool
	closer  io.Closer
	writer  *bufio.Writer
	record  []byte
	err     error
}

const (
	journalSignature = "plica proof journal 1\n"
	recordHead       = 8
	mostRecordBytes  = 1 << 30
)

func newJournal(file *os.File, question []byte) *Journal {
	return &Journal{Question: question, file: file, closer: file, lasting: true, writer: bufio.NewWriterSize(file, 1<<18)}
}

func (j *Journal) begin() *Journal {
	_, j.err = j.writer.WriteString(journalSignature)
	if j.write(append(make([]byte, recordHead), j.Question...)); j.lasting {
		j.err = j.flush()
	}
	return j
}

// Temporary starts a journal in a folder, and removes it when it is closed.
func Temporary(folder string, question []byte) (*Journal, error) {
	scratch, err := atomicfile.NewScratch(folder)
	if err != nil {
		return nil, err
	}
	j := newJournal(scratch.File, question)
	j.closer, j.lasting = scratch, false
	return j.begin(), nil
}

// Create starts a journal that outlives its run. It replaces no file but another journal.
func Create(path string, question []byte) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	start, err := io.ReadAll(io.LimitReader(file, int64(len(journalSignature))))
	if err == nil && len(start) > 0 && string(start) != journalSignature {
		err = fmt.Errorf("%s is in the way of the proof's journal: move it, or name another checkpoint", path)
	}
	if err == nil {
		err = cut(file, 0)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return newJournal(file, question).begin(), nil
}

// Resume goes on with a journal, after its last record that is whole.
func Resume(path string, question []byte) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	asked, end, _ := scan(file, func([]byte, int64) error { return nil }) // A crash may have torn the last one.
	if !bytes.Equal(asked, question) {
		err = fmt.Errorf("%s is not the journal of this proof", path)
	} else {
		err = cut(file, end)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return newJournal(file, question), nil
}

func cut(file *os.File, size int64) error {
	_, err := file.Seek(size, io.SeekStart)
	return errors.Join(err, file.Truncate(size))
}

var errTorn = errors.New("the proof's journal is damaged or cut short")

// scan passes a view of each entry's record and its offset. It also returns where the last whole one ends.
func scan(from io.Reader, visit func(record []byte, offset int64) error) (question []byte, end int64, err error) {
	r := bufio.NewReaderSize(from, 1<<18)
	if start, _ := r.ReadSlice('\n'); string(start) != journalSignature {
		return nil, 0, errors.New("this is no shard's part of a certificate")
	}
	end = int64(len(journalSignature))
	var record bytes.Buffer
	for {
		var head [recordHead]byte
		if _, err := io.ReadFull(r, head[:]); errors.Is(err, io.EOF) && question != nil {
			return question, end, nil
		} else if err != nil {
			return question, end, errTorn
		}
		record.Reset()
		length := int64(binary.LittleEndian.Uint32(head[:]))
		_, err := io.CopyN(&record, r, min(length, mostRecordBytes))
		if err != nil || length == 0 || crc32.ChecksumIEEE(record.Bytes()) != binary.LittleEndian.Uint32(head[4:]) {
			return question, end, errTorn
		}
		if question == nil {
			question = bytes.Clone(record.Bytes())
		} else if err := visit(record.Bytes(), end+recordHead); err != nil {
			return question, end, err
		}
		end += recordHead + length
	}
}

// write adds a record that has room for its head.
func (j *Journal) write(record []byte) {
	body := record[recordHead:]
	if j.err == nil && len(body) > mostRecordBytes {
		j.err = errors.New("the proof of one cell takes more than 1 GiB")
	}
	if j.err == nil {
		binary.LittleEndian.PutUint32(record, uint32(len(body)))
		binary.LittleEndian.PutUint32(record[4:], crc32.ChecksumIEEE(body))
		_, j.err = j.writer.Write(record)
	}
}

// Add appends an entry, and returns the first error of any call.
func (j *Journal) Add(e *Entry) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	c := codec{bytes: append(j.record[:0], make([]byte, recordHead)...)}
	c.entry(e)
	j.record = c.bytes
	if j.write(j.record); j.lasting && j.err == nil {
		j.err = j.writer.Flush() // A checkpoint may count on it at any time.
	}
	return j.err
}

func (j *Journal) flush() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err == nil {
		j.err = j.writer.Flush()
	}
	return j.err
}

// Close ends the use of the journal.
func (j *Journal) Close() error {
	return errors.Join(j.flush(), j.closer.Close())
}

func (j *Journal) reader() io.Reader { return io.NewSectionReader(j.file, 0, math.MaxInt64) }

// Pack writes the journal as a shard's part of a certificate.
func (j *Journal) Pack(w io.Writer) error {
	if err := j.flush(); err != nil {
		return err
	}
	return compress(w, func(w io.Writer) error {
		_, err := io.Copy(w, j.reader())
		return err
	})
}

// Unpack adds the entries of what [Journal.Pack] wrote, and returns its question.
func (j *Journal) Unpack(r io.Reader) (question []byte, err error) {
	if r, err = gzip.NewReader(r); err != nil {
		return nil, errors.New("this is no shard's part of a certificate")
	}
	question, _, err = scan(r, func(record []byte, _ int64) error {
		j.record = append(append(j.record[:0], make([]byte, recordHead)...), record...)
		j.write(j.record)
		return j.err
	})
	return question, err
}
