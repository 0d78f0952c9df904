// Package match is the one place that decides when two texts name the same thing: a column and an
// input, the outputs of two models, a cell and a level, or a label and a class.
//
// An exact spelling wins. Failing that, ever looser spellings are tried, and one that fits several
// names fits none. Things pair by place only if one side has no names and no name says otherwise.
package match
