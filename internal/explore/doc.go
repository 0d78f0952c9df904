// Package explore is the explorer in the browser: a page, the server behind it, and a report that
// is the same page with its answers built in.
//
// The page keeps its own state and only draws. The server holds models and tables under ids, and
// answers from the packages that the commands use.
package explore
