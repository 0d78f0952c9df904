package check_test

// This file writes certificates by the documented format alone, and takes the prover's apart.

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
	"github.com/plica-nn/plica/prove"
)

const signature = "plica certificate 1\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *plica.Model { return must(plica.ReadJSON(strings.NewReader(text))) }

// sized puts its length before some bytes.
func sized(parts ...[]byte) []byte {
	joined := slices.Concat(parts...)
	return append(binary.AppendUvarint(nil, uint64(len(joined))), joined...)
}

// list writes entries, each of which is a place and then its numbers.
func list(entries ...[]float64) []byte {
	data, last := binary.AppendUvarint(nil, uint64(len(entries))), 0.0
	for _, entry := range entries {
		data, last = binary.AppendVarint(data, int64(entry[0]-last)), entry[0]
		for _, x := range entry[1:] {
			data = binary.BigEndian.AppendUint64(append(data, 8), math.Float64bits(x))
		}
	}
	return data
}

func at(entry ...float64) []float64 { return entry }

func step(kind byte, lists ...[]byte) []byte { return append([]byte{kind}, slices.Concat(lists...)...) }

func zipped(data []byte) []byte {
	var file bytes.Buffer
	w := must(gzip.NewWriterLevel(&file, gzip.BestSpeed))
	must(w.Write(data))
	must(0, w.Close())
	return file.Bytes()
}

// certificate is one claim with its proof.
type certificate struct {
	claim check.Claim
	proof []byte
}

func (c certificate) file() []byte {
	return zipped(slices.Concat([]byte(signature), sized(must(json.Marshal(c.claim))), sized(c.proof)))
}

func (c certificate) check(files check.Files) ([][]string, error) { return checkFile(c.file(), files) }

func checkFile(file []byte, files check.Files) ([][]string, error) {
	read, err := check.Read(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return read.Check(context.Background(), files)
}

// made returns the certificate that a call of the prover writes.
func made[R any](t testing.TB, call func(*prove.Options) (R, error)) (c certificate) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "proof.cert")
	must(call(&prove.Options{Certificate: path, Threads: 1}))
	data := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(path)))))))
	data = data[len(signature):]
	next := func() []byte {
		length, n := binary.Uvarint(data)
		part := data[n:][:length]
		data = data[n+len(part):]
		return part
	}
	must(0, json.Unmarshal(next(), &c.claim))
	c.proof = next()
	return c
}

func filesOf(models ...*plica.Model) check.Files {
	files := check.Files{Model: must(models[0].MarshalJSON())}
	if len(models) > 1 {
		files.Other = must(models[1].MarshalJSON())
	}
	return files
}
