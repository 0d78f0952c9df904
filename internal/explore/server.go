package explore

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"time"
)

//go:embed web/*.html web/*.css web/*.js
var embedded embed.FS

const (
	mostRequestBytes = 1 << 20
	mostJobs         = 4 // at once; others wait
)

// Server answers the page.
type Server struct {
	mux    *http.ServeMux
	models *store[*heldModel]
	tables *store[*dataset]
	runs   runs
	jobs   chan struct{}
	start  Start
	name   string
}

// New returns a server whose page opens with start.
func New(start Start) *Server {
	s := &Server{
		mux: http.NewServeMux(), jobs: make(chan struct{}, mostJobs), start: start, name: rand.Text(),
		models: newStore[*heldModel]("model"), tables: newStore[*dataset]("table"),
	}
	s.mux.HandleFunc("GET /{$}", serveAsset)
	s.mux.HandleFunc("GET /{file}", serveAsset)
	s.mux.HandleFunc("POST /api/upload", s.upload)
	s.mux.Handle("POST /api/train", answer(s.train))
	s.mux.Handle("POST /api/end", answer(s.endRun))
	s.mux.Handle("POST /api/advance", answer(s.advance))
	s.mux.Handle("POST /api/start", job(s, s.begin))
	s.mux.Handle("POST /api/example", job(s, s.openExample))
	s.mux.Handle("POST /api/variables", job(s, variablesOf))
	s.mux.Handle("POST /api/sample", job(s, s.sample))
	s.mux.Handle("POST /api/fit", job(s, s.fitWhole))
	s.mux.Handle("POST /api/view", job(s, s.view))
	s.mux.Handle("POST /api/approximate", job(s, s.approximate))
	s.mux.Handle("POST /api/prove", job(s, s.prove))
	s.mux.Handle("POST /api/export", job(s, s.export))
	return s
}

// Listen opens a port of the loopback interface. Port 0 picks a free one.
func Listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp4", fmt.Sprintf("127.0.0.1:%d", port))
}

// Serve answers until ctx ends, and then cancels all work.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	defer s.runs.endAll()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if err := checkSender(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// checkSender refuses other sites, and names that were rebound to loopback. Any port will do, so
// that a tunnel may forward to this one.
func checkSender(r *http.Request) error {
	if host := (&url.URL{Host: r.Host}).Hostname(); !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
		return errors.New("the explorer answers only as 127.0.0.1 or localhost")
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return errors.New("the explorer answers only its own page")
	}
	return new(http.CrossOriginProtection).Check(r)
}

// The system's own table of types may call a script plain text, which a browser will not run.
var assetTypes = map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("file")
	if name == "" {
		name = "index.html"
	}
	data, err := fs.ReadFile(embedded, "web/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)]+"; charset=utf-8")
	_, _ = w.Write(data) // It fails only if the page has gone.
}

// answer makes a handler of a function from JSON to JSON. Its context ends if the page drops the request.
func answer[Request, Response any](f func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := readRequest(w, r, &request); err != nil {
			respond(w, nil, err)
			return
		}
		response, err := f(r.Context(), request)
		respond(w, response, err)
	}
}

// job is answer for work that has to wait its turn.
func job[Request, Response any](s *Server, f func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return answer(func(ctx context.Context, request Request) (none Response, _ error) {
		leave, err := s.takeTurn(ctx)
		if err != nil {
			return none, err
		}
		defer leave()
		return f(ctx, request)
	})
}

func (s *Server) takeTurn(ctx context.Context) (leave func(), _ error) {
	select {
	case s.jobs <- struct{}{}:
		return func() { <-s.jobs }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
