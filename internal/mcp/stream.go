package mcp

import (
	"context"
	"errors"
	"io"
	"time"
)

// follow reads a stream up to the response to request. A server may hang up
// before that, if it has numbered its events so that the stream can be resumed.
func (c *httpConn) follow(ctx context.Context, request Message, body io.ReadCloser) (string, error) {
	for lastID := ""; ; {
		response, err := c.readStream(request, body, &lastID)
		if response != "" || lastID == "" || errors.Is(err, errTooLarge) || !pause(ctx, time.Second) {
			return response, err
		}
		if body, err = c.resume(ctx, lastID); err != nil {
			return "", err
		}
	}
}

func (c *httpConn) readStream(request Message, body io.ReadCloser, lastID *string) (string, error) {
	defer body.Close()
	for event, err := range events(body) {
		if err != nil {
			return "", streamError(err)
		}
		if event.LastEventID != "" {
			*lastID = event.LastEventID
		}
		if isMessage(event) {
			if response := c.sift(request, event.Data); response != "" {
				return response, nil
			}
		}
	}
	return "", errNoResponse
}

func (c *httpConn) resume(ctx context.Context, lastID string) (io.ReadCloser, error) {
	header := c.headers(Message{})
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	return c.openStream(ctx, header)
}

// listen keeps the stream for unasked messages open while its session lasts, if the server offers one.
func (c *httpConn) listen() {
	session, lastID := c.currentSession(), ""
	for wait := time.Second; session == c.currentSession(); wait = min(2*wait, time.Minute) {
		body, err := c.resume(c.ctx, lastID)
		if err == nil {
			_, _ = c.readStream(Message{}, body, &lastID)
			wait = time.Second
		}
		if wrongDoor(err) || !pause(c.ctx, wait) {
			return
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
