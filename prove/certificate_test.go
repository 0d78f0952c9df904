package prove_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
	"github.com/plica-nn/plica/prove"
)

func filesOf(property *prove.Property, models ...*plica.Model) check.Files {
	files := check.Files{Model: must(models[0].MarshalJSON())}
	if len(models) > 1 {
		files.Other = must(models[1].MarshalJSON())
	}
	if property != nil {
		files.Property = []byte(property.Text())
	}
	return files
}

// replay has the checker go through a certificate, and returns its first claim.
func replay(t *testing.T, path string, files check.Files) check.Claim {
	t.Helper()
	file := must(os.Open(path))
	defer file.Close() //nolint:errcheck // It is only read.
	certificate := must(check.Read(file))
	if _, err := certificate.Check(t.Context(), files); err != nil {
		t.Errorf("%v, of\n%s%s%s\n%+v", err, files.Model, files.Other, files.Property, certificate.Claims[0])
	}
	return certificate.Claims[0]
}

// checkCertificate asks a question again for a certificate, so that the checker guards the prover.
// Only a refutation or a tie may go without.
func checkCertificate[R prove.Result](t *testing.T, options *prove.Options, files check.Files, ask func(*prove.Options) (R, error)) {
	t.Helper()
	certifying := *options
	certifying.Certificate = filepath.Join(t.TempDir(), "proof.cert")
	report, verdict, bounds := summary(must(ask(&certifying)))
	if !report.Certified {
		if verdict != prove.Refuted && !strings.Contains(report.CertificateNote, "no room to spare") {
			t.Errorf("there is no certificate: %s", report.CertificateNote)
		}
		return
	}
	claim := replay(t, certifying.Certificate, files)
	if claim.Kind == "range" && report.CertificateNote == "" {
		if r := claim.Ranges[0]; -r.Min != bounds[0].Proved || r.Max != bounds[1].Proved {
			t.Errorf("it certifies %+v, and reports %+v", r, bounds)
		}
	}
}

func TestCertificatesOfShardsAndResumedRunsJoin(t *testing.T) {
	model := must(plica.NewRandom([]int{4, 10, 10, 1}, must(plica.ParseActivation("relu")), 1)).Model()
	ask := func(ctx context.Context, o *prove.Options) *prove.RangeResult {
		return must(prove.Range(ctx, model, cube(4, -1, 1), o))
	}
	forFamilies(t, byBoth(continuous[:1]), 1, func(t *testing.T, _ *rand.Rand, f family) {
		folder := t.TempDir()
		path, want := filepath.Join(folder, "whole.cert"), ask(t.Context(), nil).Outputs[0].Max
		isTight := func(claim check.Claim) bool { return claim.Ranges[0].Max-want.Attained < 1e-4 }

		var parts [][]byte
		proofs := []string{filepath.Join(folder, "0.cert"), filepath.Join(folder, "1.cert")}
		for shard, proof := range proofs {
			parts = append(parts, ask(t.Context(), f.options(prove.Options{Shard: shard, Shards: 2, Certificate: proof})).Part)
		}
		if _, err := prove.MergeCertified(path, proofs[:1], parts...); err == nil {
			t.Error("a certificate was joined without one of its parts")
		}
		must(prove.MergeCertified(path, proofs, parts...))
		if !isTight(replay(t, path, filesOf(nil, model))) {
			t.Error("the shards certify a loose bound")
		}

		// Each run that is cut short certifies the bounds that it has.
		options, runs := f.options(prove.Options{Checkpoint: filepath.Join(folder, "search.json"), Certificate: path, Threads: 1}), 0
		for polls := 100; !ask(endsAfter(t, polls), options).Complete; polls *= 3 {
			replay(t, path, filesOf(nil, model))
			runs++
		}
		if !isTight(replay(t, path, filesOf(nil, model))) || runs == 0 {
			t.Errorf("after %d runs that were cut short, the bound is loose", runs)
		}
	})
}

func TestCertificatesOfManyLevels(t *testing.T) {
	kind := plica.Input{Name: "kind"}
	for level := range 400 {
		kind.Levels = append(kind.Levels, fmt.Sprint("level ", level))
	}
	net := must(plica.NewRandom([]int{2 + len(kind.Levels), 12, 12, 1}, plica.ReLU, 1))
	model := must(plica.NewModel(net, plica.Schema{Inputs: []plica.Input{{Name: "x"}, {Name: "z"}, kind}}))
	forFamilies(t, byBoth(continuous[:1])[1:], 1, func(t *testing.T, _ *rand.Rand, f family) {
		checkCertificate(t, f.options(prove.Options{Threads: 2}), filesOf(nil, model), func(o *prove.Options) (*prove.RangeResult, error) {
			return prove.Range(t.Context(), model, plica.Box{{Min: -1, Max: 1}, {Min: -1, Max: 1}, {}}, o)
		})
	})
}

// Ramps, flagged numbers, levels and a link are what the default fit has.
func TestCertificatesOfModelsLikeTheDefault(t *testing.T) {
	forFamilies(t, byBoth(continuous[:1]), 10, func(t *testing.T, random *rand.Rand, f family) {
		inputs := []plica.Input{
			{Name: "x", Offset: 0.2, Scale: 2, Fill: 0.1, HasFill: true, Flagged: true}, {Name: "z"}, {Name: "kind", Levels: []string{"a", "b"}},
		}
		const width = 5
		a, b := make([][]float64, 2*width), make([]float64, 2*width)
		for unit := range a {
			a[unit], b[unit] = make([]float64, width), normal(random)/2
			a[unit][unit%width] = 2 * normal(random)
		}
		schema, outputs := plica.Schema{Inputs: inputs}, 1
		if random.IntN(2) == 0 {
			schema.Link, schema.Classes, outputs = plica.LinkSoftmax, []string{"no", "yes"}, 2
		}
		ramps := must(plica.NewLayer(a, b, must(plica.ParseActivation("clip:0:1"))))
		layers := append([]plica.Layer{ramps}, f.network(random, 2*width, 6, 4, outputs).Layers()...)
		model := must(plica.NewModel(must(plica.NewNetwork(layers...)), schema))
		box := plica.Box{{Min: -1, Max: 1, Missing: pick(random, plica.MaybeMissing, plica.NeverMissing)}, {Min: -1, Max: 1}, {}}
		checkCertificate(t, f.options(prove.Options{Threads: 2}), filesOf(nil, model), func(o *prove.Options) (*prove.RangeResult, error) {
			return prove.Range(t.Context(), model, box, o)
		})
	})
}
