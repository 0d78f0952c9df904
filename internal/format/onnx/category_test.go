package onnx

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/table"
)

// answers returns what a model makes of a table with the columns x0 and x1, which is read with the model or without.
func answers(t *testing.T, model *plica.Model, rows string, options *table.Options) string {
	t.Helper()
	data, err := table.Read(strings.NewReader("x0,x1\n"+strings.ReplaceAll(rows, " ", "\n")), options)
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := table.NewPredictor(model, 1)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for answer, err := range predictor.Rows(t.Context(), data) {
		if err != nil {
			return "refused"
		}
		all = append(all, fmt.Sprint(answer.Outputs))
	}
	return strings.Join(all, "")
}

const (
	firstColumn = "float E 3,2 1 2 3 4 5 6; int k - 0; out y; a = Gather x k axis=1;"
	ordinal     = "text x N,2; i = ml.LabelEncoder a keys_strings='u,'v values_int64s=1,0"
	impute      = "text x N,2; g = ml.LabelEncoder a keys_strings=' values_int64s=1 default_int64=0; c = Cast g to=9;" +
		"string fill 1 v; f = Where c fill a;"
)

var categories = []struct{ name, graph, rows, want string }{
	{"embedding", "whole x N,2; y = Gather E a", "2,0 0,0", "[5 6][1 2]"},
	{"embedding of a float", "in x N,2; i = Cast a to=7; y = Gather E i", "1,0", "[3 4]"},
	{"index beyond the table", "whole x N,2; y = Gather E a", "3,0", "refused"},
	{"index from the end", "whole x N,2; y = Gather E a", "-1,0", "refused"},
	{"shared table", "whole x N,2; int o 2 0 2; i = Add x o; e = Gather E i; y = Flatten e", "1,0", "[3 4 5 6]"},
	{"embedding of text", ordinal + " default_int64=2; y = Gather E i", "u,p v,p w,p", "[3 4][1 2][5 6]"},
	{"default beyond the table", ordinal + " default_int64=9; y = Gather E i", "w,p", "refused"},
	{"one-hot", "whole x N,2; int d - 3; float v 2 -1 2; y = OneHot a d v", "1,0 -1,0 3,0", "[-1 2 -1][-1 -1 2][-1 -1 -1]"},
	{"one-hot of text", ordinal + " default_int64=-1; int d - 3; float v 2 0 1; y = OneHot i d v", "u,p w,p", "[0 1 0][0 0 1]"},
	{"empty as a level", "text x N,2; y = ml.OneHotEncoder a cats_strings='u,'", "u,p ,p w,p", "[1 0][0 1][0 0]"},
	{"imputed text", impute + "y = ml.OneHotEncoder f cats_strings='u,'v", "u,p v,p ,p w,p", "[1 0][0 1][0 1][0 0]"},
	{"imputed, then ordinal", impute + "y = ml.LabelEncoder f keys_strings='u,'v values_floats=3.0,4.0 default_float=9.0",
		"u,p ,p w,p", "[3][4][9]"},
	{"imputed float", "in x N,2; f = ml.Imputer a imputed_value_floats=2.0 replaced_value_float=nan;" +
		"y = ml.OneHotEncoder f cats_int64s=1,2", "1,0 ,0 2,0 3,0", "[1 0][0 1][0 1][0 0]"},
	{"imputed integer", "whole x N,2; f = ml.Imputer a imputed_value_int64s=2 replaced_value_int64=-1;" +
		"y = ml.OneHotEncoder f cats_int64s=1,2", "-1,0 3,0", "[0 1][0 0]"},
	{"gap in a column that is not read", "in x N,2; y = Relu a", "3, 4,1", "[3][4]"},
}

func TestCategories(t *testing.T) {
	for _, c := range categories {
		t.Run(c.name, func(t *testing.T) {
			model := mustRead(t, sketch(18, firstColumn+c.graph))
			written := mustRead(t, mustWrite(t, model, false))
			for _, got := range []string{
				answers(t, model, c.rows, &table.Options{Model: model}),
				answers(t, model, c.rows, nil),
				answers(t, written, c.rows, &table.Options{Model: written}),
			} {
				if got != c.want {
					t.Errorf("got %s, want %s", got, c.want)
				}
			}
		})
	}
}
