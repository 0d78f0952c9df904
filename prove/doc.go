// Package prove says what a model can and cannot do on a box of its inputs: its [Range], its
// [Lipschitz] constant, whether it is [Monotone], how far it is from another model ([Diff]), and
// whether it meets a property ([Verify], [Class]), or keeps its answer near some rows ([Robust]).
// [Simplify] removes units that the box never uses, and [Rounding] bounds the error of exported C.
//
// A proof is about the model as a real-valued function, in the user's units and after its link;
// pass [plica.Model.Logits] to leave the link out. Each bound is computed with its rounding errors
// added, ties are settled in exact arithmetic, and a witness is replayed before it is reported.
//
// Every search is a branch and bound that may be stopped at any time. The end of its context is no
// error: the result is then still sound, and its [Report] is not Complete.
package prove
