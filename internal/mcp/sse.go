package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"
)

// openTimeout bounds the wait for a server to say where to post.
var openTimeout = acceptTimeout

// An sseConn speaks the transport of 2024-11-05: one long stream from the
// server, whose first event says where to post.
type sseConn struct {
	*remote
	target string // where to post
}

func dialSSE(ctx context.Context, e Endpoint) (Conn, error) {
	r, err := newRemote(ctx, e)
	if err != nil {
		return nil, err
	}
	c := &sseConn{remote: r}
	// The stream outlives the dial, so its context can have no deadline.
	deadline := time.AfterFunc(openTimeout, c.Close)
	err = c.open()
	inTime := deadline.Stop()
	if !inTime {
		return nil, errors.New("the server did not open its stream of events in time")
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// open starts to read the stream, and waits for the address to post to.
func (c *sseConn) open() error {
	var body io.ReadCloser
	err := c.whileStarting(c.ctx, openingStream, func() (err error) {
		body, err = c.openStream(c.ctx, http.Header{})
		return err
	})
	if err != nil {
		return err
	}
	go func() {
		err := c.read(body)
		c.deliver("", err)
	}()
	c.target, err = c.Receive()
	return err
}

// read delivers the address to post to, and then the messages. It returns why the stream ended.
func (c *sseConn) read(body io.ReadCloser) error {
	defer body.Close()
	opened := false
	for event, err := range events(body) {
		switch {
		case err != nil:
			return streamError(err)
		case opened && isMessage(event):
			c.deliver(event.Data, nil)
		case !opened && event.Type == "endpoint":
			target, err := c.url.Parse(event.Data)
			if err != nil || Origin(target) != Origin(c.url) {
				return errors.New("the server asks for messages to be posted to another origin")
			}
			c.deliver(target.String(), nil)
			opened = true
		}
	}
	return errors.New("the server closed its stream of events")
}

// Send does not wait on a request, since some servers finish the work before they accept it.
func (c *sseConn) Send(m Message) error {
	if !m.IsRequest() {
		ctx, cancel := context.WithTimeout(c.ctx, acceptTimeout)
		defer cancel()
		return c.post(ctx, c.target, m, nil)
	}
	go func() {
		if err := c.post(c.ctx, c.target, m, nil); err != nil {
			c.deliver("", &RequestError{ID: m.ID, Err: err})
		}
	}()
	return nil
}

func (c *sseConn) Close() { c.cancel() }
