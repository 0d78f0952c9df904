package prove

// This file runs a search with a journal, and makes the certificate from that.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
	"github.com/plica-nn/plica/internal/format/atomicfile"
	"github.com/plica-nn/plica/internal/option"
	"github.com/plica-nn/plica/internal/proof/certificate"
	"github.com/plica-nn/plica/internal/proof/search"
)

// JournalOf returns the file in which a search with a certificate keeps the proof behind its checkpoint.
func JournalOf(checkpoint string) string { return checkpoint + ".journal" }

// delivery takes a proof whose journal is still open.
type delivery = certificate.Add

// toFile returns the delivery of one claim to a file of its own.
func toFile(path string) delivery {
	return func(claim *check.Claim, proof *certificate.Proof) error {
		return atomicfile.Write(path, func(w io.Writer) error { return writeOne(w, claim, proof) })
	}
}

func writeOne(w io.Writer, claim *check.Claim, proof *certificate.Proof) error {
	return certificate.Write(w, func(add certificate.Add) error { return add(claim, proof) })
}

// scratchFolder is beside a certificate, where there has to be room for about as much anyway.
func scratchFolder(path string) string {
	if atomicfile.IsStream(path) {
		return os.TempDir()
	}
	return filepath.Dir(path)
}

func (p *plan) searchAndCertify(ctx context.Context) (f findings, err error) {
	c := p.certifier
	p.prepare()
	if err := cmp.Or(p.completeDraft(), atomicfile.Check(p.Certificate)); err != nil {
		return f, err
	}
	p.nameProblems()
	p.question["certificate"], p.question["layout"], c.Question = true, p.layout(), p.question
	if err := p.openJournal(); err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, c.journal.Close()) }()
	if f, err = p.search(ctx); err != nil {
		return f, err
	}
	if p.Shards > 0 {
		f.Report.Certified = true
		return f, atomicfile.Write(p.Certificate, c.journal.Pack)
	}
	deliver := p.deliver
	if deliver == nil {
		deliver = toFile(p.Certificate)
	}
	return f, c.conclude(&f, scratchFolder(p.Certificate), deliver)
}

func (p *plan) openJournal() error {
	c := p.certifier
	question, err := json.Marshal(c.draft)
	if err != nil {
		return err
	}
	c.run = rand.Uint64() | 1
	if p.Checkpoint == "" {
		c.journal, err = certificate.Temporary(scratchFolder(p.Certificate), question)
		return err
	}
	if _, err := os.Stat(p.Checkpoint); errors.Is(err, fs.ErrNotExist) {
		c.journal, err = certificate.Create(JournalOf(p.Checkpoint), question)
		return err
	}
	c.resumed = true
	if c.journal, err = certificate.Resume(JournalOf(p.Checkpoint), question); err != nil {
		return option.Errorf("%s can give no certificate unless it was made with Options.Certificate, for this question: %w", p.Checkpoint, err)
	}
	return nil
}

// conclude delivers the certificate of a search that has ended, or notes why there is none.
func (c *certifier) conclude(f *findings, scratch string, deliver delivery) error {
	note := &f.Report.CertificateNote
	if c.Decides && f.verdict() != Proved {
		*note = "the search did not reach a verdict"
		if f.verdict() == Refuted {
			*note = "the claim is refuted, and the counterexample shows that"
		}
		return nil
	}
	index, err := c.journal.Index()
	if err != nil {
		return err
	}
	if !c.setLimits(f, index.Ties) {
		*note = "a bound is beyond the range of float64"
		return nil
	}
	proof, err := index.Prove(c.Problems, c.Cases)
	if err != nil {
		return err
	}
	if c.Decides && (len(index.Ties) > 0 || proof.HasUnsearchedCases) {
		const tie = "the claim holds with no room to spare somewhere, which the search settled in rational arithmetic"
		if c.models == nil {
			*note = tie + ", so the certificate may not check"
		} else if err := c.try(proof, scratch); errors.Is(err, check.ErrNotProved) {
			*note = tie + " and the checker's rules cannot; loosen it slightly"
			return nil
		} else if err != nil {
			return err
		}
	}
	f.Report.Certified = true
	return deliver(&c.Claim, proof)
}

// setLimits states the bounds that the journal proves, and reports whether they are finite. Where exact
// arithmetic did better than floats, they are looser than the findings.
func (c *certifier) setLimits(f *findings, ties []certificate.Tie) bool {
	targetOf := func(problem int) int { return min(problem, len(f.targets)-1) }
	bounds := make([]float64, len(f.targets))
	for t := range bounds {
		bounds[t] = f.bound(t).Proved
	}
	if c.Claim.Kind == "difference" {
		bounds[0] = max(bounds[0], 0)
	}
	for _, tie := range ties {
		if t := targetOf(tie.Problem); !c.Decides && tie.Value > bounds[t] {
			bounds[t] = tie.Value
			f.Report.CertificateNote = "its bounds are slightly looser than these, which leave no room for rounding"
		}
	}
	limits := slices.Clone(bounds)
	for t := range limits {
		switch {
		case c.Decides:
			limits[t] = math.Inf(1) // The journal has only the bounds that were enough.
		case math.IsInf(bounds[t], 0):
			return false
		case c.Linked:
			limits[t] = min(sigmoidOuter(float64(2*(t%2)-1)).Invert(bounds[t]), math.MaxFloat64)
		}
	}
	for i := range c.Problems {
		c.Problems[i].Limit = limits[targetOf(i)]
	}
	if c.Claim.Kind == "difference" && !c.Decides {
		c.Claim.Limit = bounds[0]
	}
	for k := 0; c.Claim.Kind == "range" && 2*k < len(bounds); k++ {
		r := check.Range{Output: f.chosen()[k], Min: 0 - bounds[2*k], Max: bounds[2*k+1]}
		if c.Linked {
			r.Scores = [2]float64{-limits[2*k], limits[2*k+1]}
		}
		c.Claim.Ranges = append(c.Claim.Ranges, r)
	}
	return true
}

// try runs the checker on a proof, where the search cannot tell whether that will hold.
func (c *certifier) try(proof *certificate.Proof, scratch string) (err error) {
	files := check.Files{Property: c.property}
	for k, model := range c.models {
		if *[]*[]byte{&files.Model, &files.Other}[k], err = model.MarshalJSON(); err != nil {
			return err
		}
	}
	file, err := atomicfile.NewScratch(scratch)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := writeOne(file, &c.Claim, proof); err != nil {
		return err
	}
	read, err := check.Read(file)
	if err == nil {
		_, err = read.Check(context.Background(), files)
	}
	return err
}

// certifyRows gives a function a delivery that is safe for concurrent use, and that puts the claims about
// rows in one file. If there are none, there is no file.
func certifyRows(path string, model *plica.Model, rows int, decide func(delivery) error) error {
	const bytesPerSide, bytesPerClaim = 64, 1024
	if path == "" {
		return decide(nil)
	}
	if most := check.MostClaimBytes / (bytesPerClaim + bytesPerSide*len(model.Schema().Inputs)); rows > most {
		return uncertifiable("one holds at most %d rows of this model, not %d", most, rows)
	}
	var mu sync.Mutex
	errNone := errors.New("no row is proved")
	outcome := errNone
	err := atomicfile.Write(path, func(w io.Writer) error {
		return certificate.Write(w, func(add certificate.Add) error {
			if err := decide(func(claim *check.Claim, proof *certificate.Proof) error {
				mu.Lock()
				defer mu.Unlock()
				outcome = nil
				return add(claim, proof)
			}); err != nil {
				outcome = err
			}
			return outcome
		})
	})
	if errors.Is(err, errNone) {
		return nil
	}
	if outcome != nil && !errors.Is(outcome, errNone) {
		return outcome // It is not about the file.
	}
	return err
}

// MergeCertified is [Merge] for shards that had [Options.Certificate]. It joins the files that they wrote,
// in any order, into one certificate at a path.
func MergeCertified(path string, files []string, parts ...[]byte) (Result, error) {
	return merge(parts, func(whole *search.Record, f *findings) (err error) {
		c := new(certifier)
		if c.journal, err = certificate.Temporary(scratchFolder(path), []byte("{}")); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.journal.Close()) }()
		joined := map[int]bool{}
		for _, name := range files {
			if err := c.join(name, whole, joined); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		if len(joined) != len(whole.Data) {
			return fmt.Errorf("the %d shards each wrote a part of the certificate, and %d of those are given", len(whole.Data), len(joined))
		}
		return c.conclude(f, "", toFile(path))
	})
}

func (c *certifier) join(name string, whole *search.Record, joined map[int]bool) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	question, err := c.journal.Unpack(file)
	if err != nil {
		return err
	}
	c.draft = draft{}
	if err := json.Unmarshal(question, &c.draft); err != nil {
		return err
	}
	var asked map[string]any
	if json.Unmarshal(whole.Question, &asked) != nil || !reflect.DeepEqual(asked, c.Question) || c.Shards != len(whole.Data) {
		return errors.New("it is a part of another search's certificate")
	}
	joined[c.Shard] = true
	return nil
}

// CertifyRequirements writes a certificate that a piecewise-linear model meets some requirements by the
// signs and sizes of its weights, as [plica.Model.Meets] shows them.
func CertifyRequirements(path string, model *plica.Model, requirements ...plica.Requirement) error {
	if len(requirements) == 0 {
		return uncertifiable("there is no requirement")
	}
	if _, err := model.WithRequirements(requirements...); err != nil {
		return err
	}
	if err := checkPiecewiseLinear(model); err != nil {
		return err
	}
	c, schema := &certifier{models: []*plica.Model{model}}, model.Schema()
	c.Claim = check.Claim{Kind: "requirements", Model: model.Hash()}
	for _, r := range requirements {
		stated := check.Requirement{Kind: string(r.Kind), Output: slices.Index(schema.OutputNames(), r.Output)}
		for _, name := range r.Inputs {
			stated.Inputs = append(stated.Inputs, slices.IndexFunc(schema.Inputs, func(in plica.Input) bool { return in.Name == name }))
		}
		if r.Kind == plica.OutputRange && !math.IsInf(r.Min, 0) {
			stated.Min = &r.Min
		}
		if r.Kind == plica.MaxSlope || r.Kind == plica.OutputRange && !math.IsInf(r.Max, 0) {
			stated.Max = &r.Max
		}
		c.Claim.Requirements = append(c.Claim.Requirements, stated)
	}
	if err := cmp.Or(atomicfile.Check(path), c.try(nil, scratchFolder(path))); err != nil {
		return err
	}
	return toFile(path)(&c.Claim, nil)
}
