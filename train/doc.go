// Package train fits models to tables, and scores them.
//
// [Fit] needs only the name of a target. It encodes the columns, holds some rows out to choose how
// strongly to regularise and to measure the error beside a linear model's, and then trains an
// ensemble on all rows, which it returns as one network. On one machine, the same table, options
// and seed give the same model at any number of threads.
package train
