// Package fixed turns a model into a program that uses only integers, for processors that have no
// floating-point unit.
//
// [Compile] takes every scale from a range that is proved on the model's box, and none from sample rows. It
// proves that no sum overflows, how far each output can be from the model's, and which trends hold exactly.
// Package modelfile writes the program as C, and [Program.Run] gives the same bits as that C.
package fixed
