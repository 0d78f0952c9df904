package explore

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plica-nn/plica"
	"github.com/plica-nn/plica/internal/testkit/exploretest"
)

func TestListensOnLoopbackOnly(t *testing.T) {
	listener := must(Listen(t.Context(), 0))(t)
	defer func() { _ = listener.Close() }()
	if address := listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		t.Errorf("it listens on %v", address)
	}
}

func TestRefusesForeignSenders(t *testing.T) {
	s := serve(t)
	own := must(url.Parse(s.url))(t).Host
	for _, c := range []struct {
		host, header, value string
		want                int
	}{
		{own, "Origin", "http://" + own, http.StatusOK},
		{"localhost:9000", "Origin", "http://localhost:9000", http.StatusOK}, // through a tunnel
		{"other.example", "Origin", "http://other.example", http.StatusForbidden},
		{"localhost.other.example", "Accept", "*/*", http.StatusForbidden},
		{"127.0.0.1.other.example:80", "Accept", "*/*", http.StatusForbidden},
		{own, "Origin", "http://other.example", http.StatusForbidden},
		{own, "Origin", "http://127.0.0.1:1", http.StatusForbidden},
		{own, "Origin", "null", http.StatusForbidden},
		{own, "Sec-Fetch-Site", "cross-site", http.StatusForbidden},
	} {
		// Only the headers name other hosts: each request goes to the test's own server.
		request := s.request(t.Context(), "start", "{}")
		request.Host = c.host
		request.Header.Set(c.header, c.value)
		if status, _ := s.send(request); status != c.want {
			t.Errorf("Host %s and %s %s give status %d, want %d", c.host, c.header, c.value, status, c.want)
		}
	}
}

func TestReadsNoFileThatItWasNotGiven(t *testing.T) {
	s, private := serve(t), filepath.Join(t.TempDir(), "private.csv")
	if err := os.WriteFile(private, []byte("secret,other\n1,2\n3,4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]int{"": 200, "main.js": 200, "server.go": 404, "..%2Fserver.go": 404, "tsconfig.json": 404, url.PathEscape(private): 404} {
		if status, _ := s.send(must(http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+path, nil))(t)); status != want {
			t.Errorf("/%s gives status %d, want %d", path, status, want)
		}
	}
	var o opened
	if message := s.post("upload?name="+url.QueryEscape(private), "sent,too\n5,6\n7,8\n", &o); message != "" || o.Table.Columns[0].Name != "sent" {
		t.Errorf("an upload with a file's name gives %+v and %q", o.Table, message)
	}
	if message := s.post("export", exportRequest{subject: s.example("ten"), File: private}, nil); !strings.Contains(message, "there is no file") {
		t.Errorf("exporting a path says %q", message)
	}
}

func TestRefusesALargeUploadUnread(t *testing.T) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/api/upload?name=big.csv", nil)
	request.ContentLength = mostUploadBytes + 1
	response := httptest.NewRecorder()
	New(Start{}).ServeHTTP(response, request)
	if text := response.Body.String(); response.Code != http.StatusBadRequest || !strings.Contains(text, "big.csv: it is larger than the limit of 256 MiB") {
		t.Errorf("status %d: %s", response.Code, text)
	}
}

func TestRefusesBadRequestsWithTheCause(t *testing.T) {
	s := serve(t)
	ten := s.example("ten")
	model, fit := `"model": {"id": "`+ten.Model.ID+`"}`, `"table": "`+ten.Table+`", "target": "y", "inputs": ["x"], "activation": "relu"`
	sliced := func(fields string) string {
		return `{` + model + `, "slice": {"axes": [0], "sides": [{"lo": "0", "hi": "1"}], "span": [{}, {}], ` + fields + `}}`
	}
	for _, c := range [][3]string{
		{"view", `{"model": {"id": "gone"}}`, "no longer holds this model"},
		{"view", `{"modle": {}}`, `unknown field "modle"`},
		{"view", `"` + strings.Repeat("a", mostRequestBytes) + `"`, "too large"},
		{"view", `{"model": {"id": "` + ten.Model.ID + `", "edits": {"10": 1}}}`, "no such parameter"},
		{"view", sliced(`"output": 1`), "the output must be from 0 to 0"},
		{"view", sliced(`"axes": [1]`), "the axes must be"},
		{"view", sliced(`"through": [1]`), "does not suit the model"},
		{"view", sliced(`"through": [1, 2, 3]`), "needs a table"},
		{"view", sliced(`"sides": [{"lo": "2", "hi": "1"}]`), `the range of "x"`},
		{"view", sliced(`"sides": [{"lo": "1", "hi": "1"}]`), "must differ"},
		{"prove", `{` + model + `, "claim": "range", "seconds": 601}`, "from 1 to 600"},
		{"prove", `{` + model + `, "claim": "convex", "seconds": 1}`, `no claim "convex"`},
		{"train", `{` + fit + `, "epochs": 100001}`, "from 1 to 100000"},
		{"train", `{` + fit + `, "epochs": 1, "hidden": [257]}`, "from 1 to 256"},
		{"train", `{` + fit + `, "epochs": 1, "hidden": [1, 1, 1, 1, 1, 1, 1, 1, 1]}`, "from 0 to 8"},
		{"advance", `{"run": "gone"}`, "has ended"},
		{"sample", `{"text": "x", "sides": {"x": {"lo": "0", "hi": "1"}}, "rows": 100001}`, "from 4 to 100000"},
		{"sample", `{"text": "log(x)", "sides": {"x": {"lo": "-1", "hi": "1"}}, "rows": 50}`, "undefined"},
		{"approximate", `{"text": "2", "activation": "relu"}`, "no variable"},
		{"variables", `{"text": "sinx"}`, `unknown name "sinx"`},
		{"approximate", `{"text": "sin(xy)", "sides": {"xy": {"lo": "0", "hi": "1"}}, "activation": "relu", "units": 3}`, `unknown name "xy"`},
		{"upload?name=list.txt", "milk\neggs\nbread\n", "no table to learn from"},
		{"upload?name=empty.csv", "a,b\n", "empty.csv"},
		{"upload?name=a.csv&title-rows=two", "a,b\n1,2\n", "whole number"},
		{"upload?name=a.json", "{", "a.json"},
	} {
		if message := s.post(c[0], c[1], nil); !strings.Contains(message, c[2]) {
			t.Errorf("%s with %.200s says %q, want %q", c[0], c[1], message, c[2])
		}
	}
}

func TestDroppedWorkIsCancelled(t *testing.T) {
	s := serve(t)
	// Its range would take far longer than the test's patience.
	hard := must(plica.NewModel(must(plica.NewRandom([]int{30, 80, 80, 80, 1}, plica.ReLU, 1))(t), plica.Schema{}))(t)
	body := proofRequest{subject: subject{Model: modelRef{ID: s.keepModel(&heldModel{Model: hard})}}, Claim: "range", Whole: true, Seconds: mostProofSeconds}
	ctx, drop := context.WithCancel(t.Context())
	request, failed := s.request(ctx, "prove", body), make(chan error)
	go func() {
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			_ = response.Body.Close()
		}
		failed <- err
	}()
	exploretest.Eventually(t, "the proof starts", func() bool { return len(s.jobs) == 1 })
	drop()
	if <-failed == nil {
		t.Fatal("the proof ended before it was dropped")
	}
	exploretest.Eventually(t, "the proof stops", func() bool { return len(s.jobs) == 0 })
}

func TestStoreForgetsTheLeastRecentlyUsed(t *testing.T) {
	s := newStore[int]("number")
	used, idle := s.put(1, 1), s.put(2, 1)
	must(s.get(used))(t)
	for range mostStoredValues/leastStoredValues - 1 {
		s.put(0, 1)
	}
	if _, err := s.get(idle); err == nil || must(s.get(used))(t) != 1 {
		t.Error("the idle value is still held, or the used one is not")
	}
	s.put(3, mostStoredValues)
	if s.order.Len() != 2 || must(s.get(used))(t) != 1 {
		t.Errorf("%d values are held beside one that fills the store, want only the one on show", s.order.Len()-1)
	}
}

// FuzzRequest checks that any request gets JSON for an answer. MODEL and TABLE stand for ids.
func FuzzRequest(f *testing.F) {
	paths := []string{"view", "prove", "export", "approximate", "sample", "upload?name=a.csv"}
	const shown = `"model":{"id":"MODEL","edits":{"0":2}},"table":"TABLE","target":"out","slice":{"axes":[0,1],"output":0,` +
		`"sides":[{"lo":"0","hi":"1","pin":0},{"lo":"0","hi":"1","pin":0}],"span":[{"lo":"0","hi":"1"},{"lo":"0","hi":"1"}]`
	const formula = `"text":"x*x","sides":{"x":{"lo":"0","hi":"1"}}`
	for i, body := range []string{
		`{` + shown + `},"formula":"a*b"}`, `{` + shown + `},"claim":"increasing","input":1,"seconds":1}`, `{` + shown + `,"through":[1,2,3]},"file":"regions.svg"}`,
		`{` + formula + `,"tolerance":0.1,"activation":"relu"}`, `{` + formula + `,"rows":9,"noise":1}`, "a,b\n1,x\n",
	} {
		f.Add(uint8(i), body)
	}
	s := &site{Server: New(Start{})}
	f.Fuzz(func(t *testing.T, path uint8, body string) {
		s.t = t
		xor := s.example("xor")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		reader := strings.NewReader(strings.NewReplacer("MODEL", xor.Model.ID, "TABLE", xor.Table).Replace(body))
		response := httptest.NewRecorder()
		s.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodPost, fmt.Sprint("http://localhost/api/", paths[int(path)%len(paths)]), reader))
		if answer := must(io.ReadAll(response.Body))(t); !json.Valid(answer) && ctx.Err() == nil {
			t.Errorf("the answer is %q", answer)
		}
	})
}
