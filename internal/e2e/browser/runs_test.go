package browser

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"github.com/plica-nn/plica/internal/explore"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

// runWatch stands before a server, and knows which trainings have been started and not ended.
type runWatch struct {
	url  string
	mu   sync.Mutex
	open map[string]bool
}

func watchRuns(t testing.TB) *runWatch {
	w := &runWatch{open: map[string]bool{}}
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(exploretest.Serve(t, explore.New(explore.Start{}).Serve)))(t))
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		var asked bytes.Buffer
		r.Body = io.NopCloser(io.TeeReader(r.Body, &asked))
		answer := httptest.NewRecorder()
		// Even a request that the page drops starts a run, so its answer is awaited.
		proxy.ServeHTTP(answer, r.WithContext(t.Context()))
		switch r.URL.Path {
		case "/api/train":
			w.note(answer.Body.Bytes(), true)
		case "/api/end":
			w.note(asked.Bytes(), false)
		}
		maps.Copy(out.Header(), answer.Header())
		out.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(out) // It fails only if the page has gone.
	}))
	t.Cleanup(front.Close)
	w.url = front.URL
	return w
}

func (w *runWatch) note(message []byte, isOpen bool) {
	var ref struct{ Run string }
	if json.Unmarshal(message, &ref) != nil || ref.Run == "" {
		return // A refusal starts nothing.
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if isOpen {
		w.open[ref.Run] = true
	} else {
		delete(w.open, ref.Run)
	}
}

func (w *runWatch) live() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.open)
}
