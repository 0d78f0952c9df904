package table

import "github.com/plica-nn/plica"

// Options overrides what reading works out by itself. The zero value, or nil, overrides nothing.
// Messages call an option by the plica command's flag for it, such as --decimal.
type Options struct {
	// Name is what messages call the input. ReadFile uses the path by default.
	Name string

	// Separator stands between cells: an ASCII character, where ' ' means any run of spaces and tabs.
	Separator rune
	// Decimal is the decimal mark, '.' or ','.
	Decimal rune
	// TitleRows, if it is set, is the number of lines above the header.
	TitleRows *int
	// NoHeader says that the first row is data. The columns are then x0, x1, …
	NoHeader bool
	// Encoding is a name such as "windows-1252". The default is UTF-8, or what a byte-order mark says.
	Encoding string
	// Missing lists marks for a missing value, besides the usual ones.
	Missing []string
	// KeepEmpty reads an empty row as a row of missing values, where it is otherwise skipped.
	KeepEmpty bool

	// Categorical and Numeric fix the types of the columns that they name.
	// Categorical keeps the labels of a column of numbers as text.
	Categorical, Numeric []string
	// Ignore names columns that are neither parsed nor stored.
	Ignore []string
	// Keep names columns to copy into [Table.Kept], whether or not they are also parsed.
	Keep []string

	// Model, if it is set, has only its inputs read, with its types and under its names, and
	// besides them the columns that Categorical and Numeric name. A model with unnamed inputs
	// takes the columns x0, x1, … if all are there, and otherwise the other columns in order.
	Model *plica.Model
}
