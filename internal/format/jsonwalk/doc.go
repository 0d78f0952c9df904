// Package jsonwalk reads JSON more strictly than json.Unmarshal, which takes null for 0, "a" for
// "A" and the last of two equal keys. Its errors name the line, the column and the path.
package jsonwalk
