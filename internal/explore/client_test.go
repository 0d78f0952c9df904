package explore

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

// site is a running server.
type site struct {
	*Server
	t   testing.TB
	url string
}

func serve(t testing.TB) *site {
	t.Helper()
	s := New(Start{})
	return &site{s, t, exploretest.Serve(t, s.Serve)}
}

func must[T any](value T, err error) func(testing.TB) T { return exploretest.Must(value, err) }

func (s *site) request(ctx context.Context, path string, body any) *http.Request {
	text, isText := body.(string)
	if !isText {
		text = string(must(json.Marshal(body))(s.t))
	}
	return must(http.NewRequestWithContext(ctx, http.MethodPost, s.url+"api/"+path, strings.NewReader(text)))(s.t)
}

func (s *site) send(request *http.Request) (status int, body []byte) {
	s.t.Helper()
	response := must(http.DefaultClient.Do(request))(s.t)
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, must(io.ReadAll(response.Body))(s.t)
}

// post sends text as it is and anything else as JSON. It decodes the answer, or returns its message.
func (s *site) post(path string, body, answer any) (message string) {
	s.t.Helper()
	status, text := s.send(s.request(s.t.Context(), path, body))
	var refusal struct{ Error string }
	if status != http.StatusOK || answer == nil {
		answer = &refusal
	}
	if err := json.NewDecoder(bytes.NewReader(text)).Decode(answer); err != nil && answer != &refusal {
		s.t.Fatalf("%s answered %q: %v", path, text, err)
	}
	return refusal.Error
}

func (s *site) example(id string) subject {
	s.t.Helper()
	o := must(s.openExample(s.t.Context(), exampleRequest{id}))(s.t)
	shown := subject{Model: modelRef{ID: o.Model}}
	if o.Table != nil {
		shown.Table, shown.Target = o.Table.ID, o.Table.Target
	}
	return shown
}
