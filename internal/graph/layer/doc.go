// Package layer stores one layer of a network, dense or sparse, and gives plica's own packages
// the direct view of it that the public plica.Layer hides. Convert with layer.Layer(l) and
// plica.Layer(l).
//
// Constructors take ownership of their slices and accessors return views, so nothing is copied.
// Nobody may write to either afterwards.
package layer
