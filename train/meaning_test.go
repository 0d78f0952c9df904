package train_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
	"github.com/plica-nn/plica/train"
)

// fitWritten fits a line to a small synthetic table, which it reads from text.
func fitWritten(t *testing.T, reading table.Options, options train.Options) (plica.Schema, error) {
	t.Helper()
	text := "x,bad,even,region\n"
	for row := range 40 {
		text += fmt.Sprintf("%v,%d,%d,%s\n", float64(row)/4, row/20, row%2, []string{"EU", "NA", "APAC"}[row%3])
	}
	data, err := table.Read(strings.NewReader(text), &reading)
	if err != nil {
		t.Fatal(err)
	}
	options.Linear = true
	result, err := train.Fit(t.Context(), data, options)
	if err != nil {
		return plica.Schema{}, err
	}
	return result.Model.Schema(), nil
}

func TestTargetsOfZeroAndOneGiveProbabilities(t *testing.T) {
	for _, c := range []struct {
		options train.Options
		want    string
	}{
		{train.Options{Targets: []string{"bad"}}, "softmax [0 1]"},
		{train.Options{Targets: []string{"bad", "even"}}, "sigmoid []"},
		{train.Options{Targets: []string{"bad", "x"}}, "none []"},
		{train.Options{Targets: []string{"bad"}, Task: train.Regress}, "none []"},
		{train.Options{Targets: []string{"bad"}, Loss: train.Squared}, "none []"},
	} {
		s, err := fitWritten(t, table.Options{}, c.options)
		if got := fmt.Sprint(s.Link, s.Classes); err != nil || got != c.want {
			t.Errorf("%v gives %s, %v; want %s", c.options.Targets, got, err, c.want)
		}
	}
}

func TestAClassNamedNAIsNotGuessed(t *testing.T) {
	options := train.Options{Targets: []string{"region"}}
	if _, err := fitWritten(t, table.Options{}, options); !strings.Contains(fmt.Sprint(err), "Options.ExactLevels") {
		t.Errorf("the error is %v", err)
	}
	s, err := fitWritten(t, table.Options{ExactLevels: true}, options)
	if err != nil || !slices.Equal(s.Classes, []string{"APAC", "EU", "NA"}) {
		t.Errorf("with exact levels the classes are %q, %v", s.Classes, err)
	}
	s, err = fitWritten(t, table.Options{Missing: []string{"NA"}}, options)
	if err != nil || !slices.Equal(s.Classes, []string{"APAC", "EU"}) {
		t.Fatalf("with the mark the classes are %q, %v", s.Classes, err)
	}
	if !slices.Equal(s.Inputs[0].Missing, []string{"NA"}) {
		t.Errorf("the model remembers the marks %q", s.Inputs[0].Missing)
	}
}
