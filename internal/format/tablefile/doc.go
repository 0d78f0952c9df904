// Package tablefile opens a table in any format. A workbook or a Parquet file is turned into CSV
// as it is read, so that package table gives every format the same types, checks and messages.
// A NumPy array has its types already, and is taken as it is.
package tablefile
