// Package columnmeta keeps a model's names, levels, fills, box and classes in the metadata of
// another tool's format. Scaling and the link are left out, because those formats compute them.
package columnmeta
