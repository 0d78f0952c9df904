// Package emit writes a model as C99 or Go source that needs no runtime.
//
// Package rounding bounds the error of the C. Any change to the order of its operations, or to
// c_functions.tmpl, must be made there too.
package emit
