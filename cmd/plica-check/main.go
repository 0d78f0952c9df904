// Command plica-check is package check alone, for those who want to read all the code that they trust.
//
//	plica-check CERTIFICATE MODEL.json [PROPERTY.vnnlib | OTHER.json]
//
// The exit status is 0 if the certificate holds, 1 if it does not, and 2 if a file cannot be read.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/plica-nn/plica/check"
)

func main() {
	text, err := run(os.Args[1:])
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "plica-check:", err)
	if errors.Is(err, check.ErrNotProved) {
		os.Exit(1)
	}
	os.Exit(2)
}

func run(paths []string) (text string, err error) {
	if len(paths) != 2 && len(paths) != 3 {
		return "", errors.New("usage: plica-check CERTIFICATE MODEL.json [PROPERTY.vnnlib | OTHER.json]")
	}
	file, err := os.Open(paths[0])
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	certificate, err := check.Read(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", paths[0], err)
	}
	var files check.Files
	into := []*[]byte{&files.Model, &files.Other}
	if certificate.Claims[0].Kind == "property" {
		into[1] = &files.Property
	}
	text = "The certificate holds, of these files by their SHA-256:\n"
	for i, path := range paths[1:] {
		if *into[i], err = os.ReadFile(path); err != nil {
			return "", err
		}
		text += fmt.Sprintf("%x  %s\n", sha256.Sum256(*into[i]), path)
	}
	statements, err := certificate.Check(context.Background(), files)
	if err != nil {
		return "", fmt.Errorf("%s: %w", paths[0], err)
	}
	for _, lines := range statements {
		text += "\n" + strings.Join(lines, "\n") + "\n"
	}
	return text, nil
}
