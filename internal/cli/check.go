package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/check"
)

func (a *app) checkCommand() *cobra.Command {
	var models modelFlags
	cmd := &cobra.Command{
		Use:   "check CERTIFICATE MODEL [PROPERTY | OTHER]",
		Short: "Replay a certificate in exact arithmetic, and say what it proves",
		Long: `Replay a certificate in exact arithmetic, and say what it proves of the given files.

--certificate FILE makes one, in verify, range, diff, monotone and show. The checker shares no code with
the prover and searches for nothing. Read the claim that it prints: that is what has been established.

Exit status: 0 it holds, 1 it does not, 2 a file is damaged.`,
		Example: `  plica range pump.json --certificate range.cert
  plica check range.cert pump.json
  plica check unsat.cert acas.onnx prop_3.vnnlib`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return arguments("CERTIFICATE", "MODEL", "PROPERTY or OTHER")(cmd, args)
			}
			return arguments("CERTIFICATE", "MODEL")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.check(cmd, &models, args[0], args[1:]) },
	}
	models.register(cmd)
	return cmd
}

func (a *app) check(cmd *cobra.Command, models *modelFlags, path string, others []string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	certificate, err := check.Read(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	subject, err := readSubject(models, certificate.Claims[0], others)
	if err != nil {
		return err
	}
	statements, err := certificate.Check(cmd.Context(), subject.files)
	if errors.Is(err, check.ErrNotProved) {
		return a.reportUnproved(path, subject, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return a.report(newCheckResult(subject, certificate.Claims, statements), func() {
		a.printf("The certificate holds, of\n")
		a.printTable(subject.rows)
		for _, lines := range statements {
			a.printf("\n")
			a.printLines(slices.Values(lines))
		}
	})
}

// subject is the files that a certificate is checked against.
type subject struct {
	files  check.Files
	models []*plica.Model
	rows   [][]string // each file's name and hash
	// strangers lists the files that are not those for which the certificate says that it was made.
	strangers []string
}

func readSubject(models *modelFlags, claim check.Claim, paths []string) (s *subject, err error) {
	needs := cmp.Or(map[string]string{"property": "a PROPERTY", "difference": "the OTHER model"}[claim.Kind], "no other file")
	if takesTwo := claim.Kind == "property" || claim.Kind == "difference"; takesTwo != (len(paths) == 2) {
		return nil, fmt.Errorf("a certificate of a %.40s takes its MODEL and %s", displayName(claim.Kind), needs)
	}
	s = new(subject)
	s.files.Model, err = s.addModel(models, paths[0], claim.Model)
	if err != nil {
		return nil, err
	}
	switch claim.Kind {
	case "property":
		s.files.Property, err = s.addProperty(paths[1], claim.Property)
	case "difference":
		s.files.Other, err = s.addModel(models, paths[1], claim.Other)
	}
	return s, err
}

func (s *subject) note(name, hash, madeFor string) {
	s.rows = append(s.rows, []string{"  " + displayName(name), hash})
	if hash != madeFor {
		s.strangers = append(s.strangers, name)
	}
}

// addModel returns a model as the checker reads it. A proof with --logits was about the model before its link.
func (s *subject) addModel(models *modelFlags, path, madeFor string) ([]byte, error) {
	model, err := models.load(path)
	if err != nil {
		return nil, err
	}
	if model.Hash() != madeFor && model.Logits().Hash() == madeFor {
		model, path = model.Logits(), "the logits of "+path
	}
	s.models = append(s.models, model)
	s.note(path, model.Hash(), madeFor)
	return model.MarshalJSON()
}

func (s *subject) addProperty(path, madeFor string) ([]byte, error) {
	property, err := readProperty(path)
	if err != nil {
		return nil, err
	}
	s.note(path, property.Hash(), madeFor)
	return []byte(property.Text()), nil
}

func (a *app) reportUnproved(path string, s *subject, cause error) error {
	for _, name := range s.strangers {
		a.note("%s was made for another file than %s.", path, name)
	}
	result := struct {
		Holds bool   `json:"holds"`
		Cause string `json:"cause"`
	}{Cause: cause.Error()}
	if err := a.report(result, func() { a.printf("%s: %v\n", path, cause) }); err != nil {
		return err
	}
	return errRefuted
}
