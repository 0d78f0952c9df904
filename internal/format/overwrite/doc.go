// Package overwrite decides whether an output may take the place of a file.
//
// [Check] looks at what the file holds. A [Guard] also knows the other files of a run.
package overwrite
