package certificate

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"

	"github.com/plica-nn/plica/check"
)

const signature = "plica certificate 1\n"

// compress only codes the bytes by their frequency. Most are digits of multipliers, which do not repeat,
// and so a search for repeats gains little and takes longer than the proof did.
func compress(w io.Writer, write func(io.Writer) error) error {
	packed, err := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(packed, 1<<16)
	return errors.Join(write(buffered), buffered.Flush(), packed.Close())
}

// Add puts a claim and its proof in a certificate. Requirements have no proof.
type Add func(claim *check.Claim, p *Proof) error

// Write writes a certificate of the claims that a function adds, one at a time.
func Write(w io.Writer, claims func(Add) error) error {
	return compress(w, func(w io.Writer) error {
		out := output{w: w}
		out.bytes([]byte(signature))
		return claims(out.add)
	})
}

func (o *output) add(claim *check.Claim, p *Proof) error {
	text, err := json.Marshal(claim)
	if err != nil {
		return err
	}
	if p == nil {
		p = new(Proof)
	}
	o.journal, o.window = p.journal, window{}
	o.bytes(binary.AppendUvarint(nil, uint64(len(text))))
	o.proof(&proof{pieces: []piece{{own: text, inner: &p.proof}}})
	return o.err
}

type output struct {
	w       io.Writer
	journal *Journal
	window  window
	err     error
}

func (o *output) bytes(bytes []byte) {
	if o.err == nil {
		_, o.err = o.w.Write(bytes)
	}
}

func (o *output) proof(p *proof) {
	for _, next := range p.pieces {
		o.bytes(next.own)
		if next.length > 0 && o.err == nil {
			var steps []byte
			steps, o.err = o.window.read(o.journal, next.extent)
			o.bytes(steps)
		}
		if next.inner == nil {
			continue
		}
		if next.length != unwrapped {
			o.bytes(binary.AppendUvarint(nil, uint64(next.inner.size)))
		}
		o.proof(next.inner)
	}
}
