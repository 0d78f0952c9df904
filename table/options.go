package table

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plica-nn/plica"
)

// Options overrides what reading works out by itself. The zero value, or nil, overrides nothing.
type Options struct {
	// Name is what messages call the input. ReadFile uses the path by default.
	Name string

	// Separator stands between cells: an ASCII character, where ' ' means any run of spaces and tabs.
	Separator rune
	// Decimal is the decimal mark, '.' or ','.
	Decimal rune
	// TitleRows, if it is set, is the number of lines above the header.
	TitleRows *int
	// NoHeader says that the first row is data. The columns are then x0, x1, …, and any Model
	// takes them in order.
	NoHeader bool
	// Encoding is a name such as "windows-1252". The default is UTF-8, or what a byte-order mark says.
	Encoding string
	// Missing lists marks for a missing value, besides the usual ones and those of any Model.
	Missing []string
	// ExactLevels makes each text a level as it is written, less spare spaces. No spellings are
	// joined, and only an empty cell or a mark in Missing is a missing level.
	ExactLevels bool
	// AllRows reads every row below the header as data. Empty rows, a row of units, repeats of the
	// header and closing totals or remarks are otherwise left out, and the table says so.
	AllRows bool

	// Categorical and Numeric fix the types of the columns that they name.
	// Categorical keeps the labels of a column of numbers as text.
	Categorical, Numeric []string
	// Ignore names columns that are neither parsed nor stored.
	Ignore []string
	// Keep names columns to copy into [Table.Kept], whether or not they are also parsed.
	Keep []string

	// Model, if it is set, has only its inputs read, with its types and under its names, and
	// besides them the columns that Categorical and Numeric name. A model with unnamed inputs
	// takes the columns x0, x1, … if all are there, and the other columns in order if none is.
	Model *plica.Model
	// Like, if it is set and Model is not, has the columns that bear the names of its inputs and of its
	// target read with its levels, classes and marks. The other columns are read too.
	Like *plica.Model
}

func (o *Options) check() error {
	switch sep := o.Separator; {
	case sep < 0 || sep >= utf8.RuneSelf || strings.ContainsRune("\"\r\n", sep) || unicode.IsLetter(sep) || unicode.IsDigit(sep):
		return fmt.Errorf("%q cannot be the separator; use a tab, a space or an ASCII sign such as a comma", sep)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("the decimal mark must be a point or a comma, not %q", o.Decimal)
	case o.TitleRows != nil && *o.TitleRows < 0:
		return errors.New("the number of title rows cannot be negative")
	}
	return nil
}
