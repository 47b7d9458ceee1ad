package mcp

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestBrokenHTTPIsQuotedAsTheServersText(t *testing.T) {
	for _, answer := range []string{
		"UNSEEN\r\n\r\n",
		"HTTP/1.1 200 OK\r\nUNSEEN words\r\n\r\n",
		"HTTP/1.1 307 Moved\r\nLocation: http://[UNSEEN\r\nConnection: close\r\n\r\n",
		"HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nUNSEEN words\r\n\r\n",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, answer)
			_ = conn.Close()
		}))
		_, err := List(t.Context(), Endpoint{Transport: HTTP, URL: server.URL})
		server.Close()
		if err == nil || !strings.Contains(err.Error(), "UNSEEN") || strings.Contains(Cause(err), "UNSEEN") {
			t.Errorf("%q: %v", answer, err)
		}
	}
}

func TestAShortPasswordThatAServerRepeatsIsConcealed(t *testing.T) {
	e := Endpoint{
		Command: []string{"srv", "--password", "letmein1", "--mode", "readonly"},
		Env:     []string{"DB_PASSWORD=postgres", "DB=mysql://app:violet-71@db/shop", "CREDENTIALS=/etc/a.json"},
	}
	got := e.Conceal("letmein1 readonly postgres mysql://app:violet-71@db/shop /etc/a.json")
	if want := "[hidden] readonly [hidden] mysql://app:[hidden]@db/shop /etc/a.json"; got != want {
		t.Errorf("got %s", got)
	}
}
