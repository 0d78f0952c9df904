// Package leastsq minimises sums of squares by the Levenberg–Marquardt method.
package leastsq
