package check

import (
	"bufio"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// An error that wraps neither of these is about the model or the property.
var (
	// ErrDamaged says that a file is no certificate, or is cut short or beyond a limit.
	ErrDamaged = errors.New("the certificate is damaged")
	// ErrNotProved says that a certificate does not prove its claim of the given files.
	ErrNotProved = errors.New("the certificate does not hold")
)

const (
	signature = "plica certificate 1\n"
	// MostClaimBytes limits the text of all the claims of a certificate together.
	MostClaimBytes = 256 << 20
	// Unpacked, a file may have this many bytes, and this many more for each of its own.
	freeBytes, mostRatio = 32 << 20, 100
)

// Certificate is a file that is whole, and that has yet to be checked.
type Certificate struct {
	Claims []Claim
	file   io.ReadSeeker
}

// Files is what a certificate is checked against: the contents of one or two of plica's JSON models, and
// of a property in VNN-LIB 1.
type Files struct{ Model, Other, Property []byte }

// Read reads a certificate's claims, and goes through the rest to refuse a damaged file before any work.
func Read(file io.ReadSeeker) (*Certificate, error) {
	c := &Certificate{file: file}
	err := c.each(func(claim *Claim, p *proof) error {
		c.Claims = append(c.Claims, *claim)
		_, err := io.CopyN(io.Discard, p.r, int64(p.left))
		return damaged(err)
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Check replays every proof, and returns in lines of words each claim that is thereby true of the files.
func (c *Certificate) Check(ctx context.Context, files Files) (statements [][]string, err error) {
	var m, other *model
	if m, err = readModel(files.Model); err != nil {
		return nil, fmt.Errorf("the model: %w", err)
	}
	if files.Other != nil {
		if other, err = readModel(files.Other); err != nil {
			return nil, fmt.Errorf("the other model: %w", err)
		}
	}
	err = c.each(func(claim *Claim, p *proof) error {
		q, err := newQuestion(claim, m, other, files.Property)
		if err != nil {
			return err
		}
		statements = append(statements, q.words)
		return q.replay(ctx, p)
	})
	if err != nil {
		return nil, err
	}
	return statements, nil
}

func damaged(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// each calls a function with each claim and its proof, which the function has to read.
func (c *Certificate) each(visit func(*Claim, *proof) error) error {
	size, errEnd := c.file.Seek(0, io.SeekEnd)
	if _, errStart := c.file.Seek(0, io.SeekStart); errEnd != nil || errStart != nil {
		return errors.Join(errEnd, errStart)
	}
	unpacked, err := gzip.NewReader(c.file)
	if err != nil {
		return damaged(errors.New("it is not compressed with gzip"))
	}
	r := bufio.NewReaderSize(unpacked, 1<<16)
	if start, _ := r.ReadSlice('\n'); string(start) != signature {
		return damaged(fmt.Errorf("it does not start with %q", signature))
	}
	room, claimRoom := freeBytes+mostRatio*uint64(size), uint64(MostClaimBytes)
	length := func(limit uint64) (uint64, error) {
		n, err := binary.ReadUvarint(r)
		if err == nil && n > min(limit, room) {
			err = errors.New("it unpacks to more than a certificate may")
		}
		room -= n
		return n, damaged(err)
	}
	for {
		const leastClaimBytes = 1 << 10 // in memory
		n, err := length(claimRoom)
		if err != nil {
			return err
		}
		claimRoom -= min(max(n, leastClaimBytes), claimRoom)
		text, errText := io.ReadAll(io.LimitReader(r, int64(n)))
		claim := new(Claim)
		if err := errors.Join(errText, decode(text, claim)); err != nil {
			return damaged(err)
		}
		if n, err = length(math.MaxInt64); err != nil {
			return err
		}
		if err := visit(claim, &proof{r: r, left: n}); err != nil {
			return err
		}
		if _, err := r.Peek(1); errors.Is(err, io.EOF) {
			return nil
		}
	}
}
