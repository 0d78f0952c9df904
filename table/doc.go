// Package table holds typed columns, reads them from CSV and TSV as people save them, and turns
// them into a model's rows.
//
// [Read] works out the separator, the decimal mark and the header, and [Options] overrides each.
// What it worked out is in [Table.Notes], and what it left out in [Table.Warnings]. An error names
// the line, the column and the cause. [Stream] reads in constant memory, and a [Matcher] lays the
// rows out for an evaluator.
package table
