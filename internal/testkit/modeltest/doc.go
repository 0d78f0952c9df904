// Package modeltest makes random models and rows, for the tests of readers and writers.
package modeltest
