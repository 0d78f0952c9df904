// Package figure draws plica's plots and diagrams in one style, and writes them as SVG, PNG or PDF.
//
// A figure's function builds its panels with [NewPlot] and returns [Single] or [Grid] of them, or
// draws freely through [New]. Any text may be a user's: it is never read as markup.
package figure
