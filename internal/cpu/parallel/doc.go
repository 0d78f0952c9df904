// Package parallel shares short loops among threads, without allocating. It is for loops of
// microseconds to milliseconds, which would be over before a new goroutine had woken.
package parallel
