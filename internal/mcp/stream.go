package mcp

import (
	"context"
	"errors"
	"io"
	"time"
)

// The waits before a stream is opened again. Each failure in a row doubles the wait for the unasked stream.
const (
	reconnectDelay    = time.Second
	maxReconnectDelay = time.Minute
)

// followStream reads a stream up to the response to request. A server may hang up
// before that, if it has numbered its events so that the stream can be resumed.
func (c *httpConn) followStream(ctx context.Context, request Message, body io.ReadCloser) (string, error) {
	var lastID string
	for {
		response, err := c.readStream(request, body, &lastID)
		canResume := lastID != "" && !errors.Is(err, errTooLarge)
		if response != "" || !canResume {
			return response, err
		}
		sleep(ctx, reconnectDelay)
		if ctx.Err() != nil {
			return "", err
		}
		body, err = c.resumeStream(ctx, lastID)
		if err != nil {
			return "", err
		}
	}
}

// readStream returns the response to request, and delivers what precedes it. It notes each event's id in lastID.
func (c *httpConn) readStream(request Message, body io.ReadCloser, lastID *string) (string, error) {
	defer body.Close()
	for event, err := range events(body) {
		if err != nil {
			return "", streamError(err)
		}
		if event.LastEventID != "" {
			*lastID = event.LastEventID
		}
		if !isMessage(event) {
			continue
		}
		response := c.takeResponse(request, event.Data)
		if response != "" {
			return response, nil
		}
	}
	return "", errNoResponse
}

func (c *httpConn) resumeStream(ctx context.Context, lastID string) (io.ReadCloser, error) {
	header := c.headers(Message{})
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	return c.openStream(ctx, header)
}

// maxStreamWait is short, since some servers send the head of a stream only with its first event.
var maxStreamWait = 250 * time.Millisecond

// startListening waits a moment for the stream of unasked messages. A server drops what it
// would send there until that is open, such as its question during a call that came first.
func (c *httpConn) startListening() {
	waiting, stopWaiting := context.WithTimeout(c.ctx, maxStreamWait)
	go c.listen(stopWaiting)
	<-waiting.Done()
}

// listen keeps that stream open while its session lasts, if the server offers one. It calls tried after each try.
func (c *httpConn) listen(tried func()) {
	var lastID string
	session := c.currentSession()
	delay := reconnectDelay
	for c.ctx.Err() == nil && session == c.currentSession() {
		body, err := c.resumeStream(c.ctx, lastID)
		tried()
		if isUnsupported(err) {
			return
		}
		if err == nil {
			_, _ = c.readStream(Message{}, body, &lastID)
			delay = reconnectDelay
		}
		sleep(c.ctx, delay)
		delay = min(2*delay, maxReconnectDelay)
	}
}

// sleep returns after d, or sooner if ctx ends.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
