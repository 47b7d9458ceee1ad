package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"mime"
	"net/http"

	"github.com/tmaxmax/go-sse"
)

// openStream makes a GET request for a stream of events.
func (r *remote) openStream(ctx context.Context, header http.Header) (io.ReadCloser, error) {
	header.Set("Accept", "text/event-stream")
	resp, err := r.do(ctx, http.MethodGet, r.URL, "", header)
	if err != nil {
		return nil, err
	}
	if isStream(resp) {
		return resp.Body, nil
	}
	_ = resp.Body.Close()
	if succeeded(resp) {
		return nil, errors.New("the server did not answer with a stream of events")
	}
	return nil, statusError(resp.StatusCode)
}

// events yields the server-sent events in body, each of which may hold a message of the greatest size.
func events(body io.Reader) iter.Seq2[sse.Event, error] {
	const framing = 1 << 10 // room for the names of an event's fields, its type and its id
	return sse.Read(body, &sse.ReadConfig{MaxEventSize: maxMessage + framing})
}

func isMessage(event sse.Event) bool {
	hasMessageType := event.Type == "" || event.Type == "message"
	return hasMessageType && event.Data != ""
}

func isStream(resp *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return succeeded(resp) && kind == "text/event-stream"
}

func streamError(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return errTooLarge
	}
	return fmt.Errorf("reading the server's stream of events: %w", quoteTransport(err))
}
