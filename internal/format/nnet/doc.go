// Package nnet reads the .nnet text format, in which the ACAS Xu networks were published.
package nnet
