package mcptest

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// Handler serves Streamable HTTP at /mcp and the older SSE transport at /sse.
// It calls spec for each request.
func Handler(spec func() Spec) http.Handler {
	h := &handler{server: server{spec: spec}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /mcp", h.post)
	mux.HandleFunc("GET /sse", h.stream)
	mux.HandleFunc("POST /messages/{stream}", h.postToStream)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := spec().Token; token != "" && r.Header.Get("Authorization") != "Bearer "+token {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

type handler struct {
	server
	streams sync.Map // a chan string for each open SSE stream, by its id
}

func (h *handler) answerBody(r *http.Request) []string {
	body, _ := io.ReadAll(r.Body)
	return h.answer(h.read(string(body)))
}

func (h *handler) post(w http.ResponseWriter, r *http.Request) {
	lines := h.answerBody(r)
	switch len(lines) {
	case 0:
		w.WriteHeader(http.StatusAccepted)
	case 1:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, lines[0])
	default:
		for _, line := range lines {
			writeEvent(w, "message", line)
		}
	}
}

func writeEvent(w http.ResponseWriter, name, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	_ = http.NewResponseController(w).Flush()
}

func (h *handler) stream(w http.ResponseWriter, r *http.Request) {
	const maxUnsent = 100
	id := rand.Text()
	lines := make(chan string, maxUnsent)
	h.streams.Store(id, lines)
	defer h.streams.Delete(id)
	writeEvent(w, "endpoint", "/messages/"+id)
	for {
		select {
		case line := <-lines:
			writeEvent(w, "message", line)
		case <-r.Context().Done():
			return
		}
	}
}

func (h *handler) postToStream(w http.ResponseWriter, r *http.Request) {
	stream, _ := h.streams.Load(r.PathValue("stream"))
	lines, ok := stream.(chan string)
	if !ok {
		http.NotFound(w, r)
		return
	}
	for _, line := range h.answerBody(r) {
		lines <- line
	}
	w.WriteHeader(http.StatusAccepted)
}
