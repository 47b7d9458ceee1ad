package mcp

import (
	"context"
	"errors"
	"sync"
)

// A fallbackConn speaks Streamable HTTP, until the server refuses initialize as
// only an SSE server would. It then speaks SSE, so an entry may give either type.
type fallbackConn struct {
	ctx      context.Context
	cancel   context.CancelFunc
	endpoint Endpoint

	mu         sync.Mutex
	conn       Conn
	initialize Message // the last one sent
}

func dialWithFallback(ctx context.Context, e Endpoint) (Conn, error) {
	conn, err := dialHTTP(ctx, e)
	if err != nil {
		return nil, err
	}
	c := &fallbackConn{endpoint: e, conn: conn}
	c.ctx, c.cancel = context.WithCancel(ctx)
	return c, nil
}

func (c *fallbackConn) current() (conn Conn, initialize Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn, c.initialize
}

func (c *fallbackConn) Send(m Message) error {
	c.mu.Lock()
	if m.Method == "initialize" {
		c.initialize = m
	}
	conn := c.conn
	c.mu.Unlock()
	return conn.Send(m)
}

func (c *fallbackConn) Receive() (string, error) {
	conn, _ := c.current()
	text, err := conn.Receive()
	failure, _ := errors.AsType[*RequestError](err)
	if failure == nil || !isUnsupported(failure) || IsSSE(conn) {
		return text, err
	}
	_, initialize := c.current()
	if !initialize.IsRequest() || !sameID(initialize.ID, failure.ID) {
		return text, err
	}
	overSSE, sseErr := dialSSE(c.ctx, c.endpoint)
	if sseErr != nil {
		return text, err // it is no SSE server, so the first error is the one to report
	}
	conn.Close()
	c.mu.Lock()
	c.conn = overSSE
	c.mu.Unlock()
	if err := overSSE.Send(initialize); err != nil {
		return "", err
	}
	return overSSE.Receive()
}

func (c *fallbackConn) Close() {
	c.cancel()
	conn, _ := c.current()
	conn.Close()
}

// IsSSE reports whether a connection speaks SSE, whichever transport it was dialled with.
func IsSSE(conn Conn) bool {
	if fallback, ok := conn.(*fallbackConn); ok {
		conn, _ = fallback.current()
	}
	_, ok := conn.(*sseConn)
	return ok
}
