package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"
)

// A Conn carries messages to and from one server. One goroutine may receive
// while others send.
type Conn interface {
	Send(m Message) error
	// Receive returns the next frame, for [Parse]. After a [*RequestError] the
	// connection is still good; any other error is its end.
	Receive() (string, error)
	// Close ends the connection and the server's processes, and waits for that.
	Close()
}

// A RequestError says that one request will get no response.
type RequestError struct {
	ID  gjson.Result
	Err error
}

func (e *RequestError) Error() string { return e.Err.Error() }
func (e *RequestError) Unwrap() error { return e.Err }

// isRequestError reports whether err concerns one request, and leaves the connection good.
func isRequestError(err error) bool {
	_, ok := errors.AsType[*RequestError](err)
	return ok
}

// A frame is one result of Receive, on its way through a channel.
type frame struct {
	text string
	err  error
}

// Dial starts or reaches a server. What a process writes to its standard error
// goes to stderr. ctx bounds the requests to a remote server.
func Dial(ctx context.Context, e Endpoint, stderr io.Writer) (Conn, error) {
	switch e.Transport {
	case Stdio:
		return startProcess(e, stderr)
	case HTTP:
		return dialWithFallback(ctx, e)
	case SSE:
		return dialSSE(ctx, e)
	}
	return nil, fmt.Errorf("the transport %q is not one of stdio, http and sse", e.Transport)
}
