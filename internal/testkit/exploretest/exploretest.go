// Package exploretest has what the explorer's own tests share with those in a browser.
package exploretest

import (
	"context"
	"net"
	"testing"
	"time"
)

// Patience only keeps a broken test from hanging, so it is far above what a loaded machine needs.
const Patience = 2 * time.Minute

// Must returns a function that gives the value, or ends the test on the error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Eventually waits until something holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("it never happens that %s", what)
		}
	}
}

// Serve runs a server on a free port until the test ends, and returns its address.
func Serve(t testing.TB, serve func(context.Context, net.Listener) error) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	listener := Must(new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0"))(t)
	ended := make(chan error)
	go func() { ended <- serve(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return "http://" + listener.Addr().String() + "/"
}
