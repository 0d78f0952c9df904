// Package plica holds multilayer perceptrons: it builds them, combines them, evaluates them
// and stores them.
//
// A [Network] is a sequence of layers (A, b) with an activation for each unit. A [Model] adds
// what the numbers mean: column names, categories, fills for missing values, scaling, the output
// link and the domain box. [Compile] turns a model into an [Evaluator] that runs on vector kernels.
//
// Layers, networks, models and evaluators are immutable, and so safe for concurrent use.
// Constructors copy the slices that they are given, and methods return copies.
// Each weight is a finite float64 and means exactly that real number.
package plica
