package mcp

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A legacy server that forgets its first session, and hangs up on a call before it answers.
func TestHTTPRenewsASessionAndResumesAStream(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var seen []string
	sessions := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		method := Parse(string(body))[0].Method
		session := r.Header.Get(sessionHeader)
		resumed := r.Header.Get("Last-Event-ID")
		if r.Method == http.MethodGet && resumed == "" {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		parts := []string{r.Method, method, session, r.Header.Get(versionHeader), resumed}
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		seen = append(seen, strings.Join(parts, " "))
		w.Header().Set("Content-Type", "text/event-stream")
		switch {
		case method == "initialize":
			sessions++
			w.Header().Set(sessionHeader, fmt.Sprint("s", sessions))
			fmt.Fprint(w, "data: {\"id\":1,\r\ndata: \"result\":{\"protocolVersion\":\"v\"}}\r\n\r\n")
		case method == "tools/call" && session == "s1":
			w.WriteHeader(http.StatusNotFound)
		case method == "tools/call":
			fmt.Fprint(w, "id: e1\ndata:\n\n")
		case resumed != "":
			fmt.Fprint(w, "id: e2\ndata: {\"id\":2,\"result\":{}}\n\n")
		}
	}))
	defer server.Close()
	conn, _ := Dial(t.Context(), Endpoint{Transport: HTTP, URL: server.URL}, nil)
	for _, step := range []struct{ send, want string }{
		{`{"id":1,"method":"initialize"}`, `{"id":1, "result":{"protocolVersion":"v"}}`},
		{`{"method":"notifications/initialized"}`, ""},
		{`{"id":2,"method":"tools/call"}`, `{"id":2,"result":{}}`},
	} {
		if err := conn.Send(Parse(step.send)[0]); err != nil {
			t.Fatal(err)
		}
		if step.want == "" {
			continue
		}
		got, err := conn.Receive()
		if got != step.want {
			t.Fatalf("got %s, %v; want %s", got, err, step.want)
		}
	}
	conn.Close()
	server.Close()
	want := []string{
		"POST initialize", "POST notifications/initialized s1 v", "POST tools/call s1 v",
		"POST initialize", "POST notifications/initialized s2 v", "POST tools/call s2 v", "GET s2 v e1", "DELETE s2 v",
	}
	if !slices.Equal(seen, want) {
		t.Errorf("the server saw %q", seen)
	}
}

func TestNoRequestOvertakesTheStreamOfUnaskedMessages(t *testing.T) {
	usual := maxStreamWait
	maxStreamWait = time.Minute
	t.Cleanup(func() { maxStreamWait = usual })
	var wasAsked atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			wasAsked.Store(true)
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	}))
	defer server.Close()
	conn, _ := Dial(t.Context(), Endpoint{Transport: HTTP, URL: server.URL}, nil)
	defer conn.Close()
	if err := conn.Send(Parse(`{"method":"notifications/initialized"}`)[0]); err != nil || !wasAsked.Load() {
		t.Errorf("the handshake ended with %v, before the stream was asked for", err)
	}
}
