package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

var errSilence = errors.New("the server is silent")

// A caller is the lister's end of a connection. Sending and receiving run
// beside it, so that a server that stops reading or writing cannot hold it
// past its deadline.
type caller struct {
	ctx    context.Context
	cancel context.CancelFunc
	conn   Conn
	root   string

	nextID   int
	outgoing chan string
	incoming chan frame
	batch    []Message // received and not yet looked at
}

func newCaller(ctx context.Context, conn Conn, root string) *caller {
	c := &caller{conn: conn, root: root, outgoing: make(chan string, 16), incoming: make(chan frame)}
	c.ctx, c.cancel = context.WithCancel(ctx)
	go c.sendAll()
	go c.receiveAll()
	return c
}

func (c *caller) close() {
	c.cancel()
	c.conn.Close()
}

func (c *caller) sendAll() {
	for {
		select {
		case line := <-c.outgoing:
			_ = c.conn.Send(parseOne(line)) // Receive gives the better account of a broken connection
		case <-c.ctx.Done():
			return
		}
	}
}

func (c *caller) receiveAll() {
	for {
		text, err := c.conn.Receive()
		select {
		case c.incoming <- frame{text, err}:
		case <-c.ctx.Done():
			return
		}
		if _, survivable := errors.AsType[*RequestError](err); err != nil && !survivable {
			return
		}
	}
}

func (c *caller) post(line string) {
	select {
	case c.outgoing <- line:
	case <-c.ctx.Done():
	}
}

func object(members []string) string { return "{" + strings.Join(members, ",") + "}" }

// send makes a request and returns its id.
func (c *caller) send(method, params string) gjson.Result {
	id := strconv.Itoa(c.nextID)
	c.nextID++
	c.post(`{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":` + params + `}`)
	return gjson.Parse(id)
}

// await returns the response to one of ids, answering the server's requests
// and skipping its log lines meanwhile.
func (c *caller) await(giveUp <-chan time.Time, ids ...gjson.Result) (Message, error) {
	awaited := func(got gjson.Result) bool {
		return got.Exists() && slices.ContainsFunc(ids, func(id gjson.Result) bool { return id.Exists() && sameID(id, got) })
	}
	for {
		m, err := c.next(giveUp)
		failure, failed := errors.AsType[*RequestError](err)
		switch {
		case failed && !sameID(ids[0], failure.ID):
		case err != nil:
			return Message{}, err
		case m.IsRequest() && m.Err == nil:
			c.post(c.answer(m))
		case m.Method == "" && awaited(m.ID):
			return m, nil
		}
	}
}

func (c *caller) next(giveUp <-chan time.Time) (Message, error) {
	for len(c.batch) == 0 {
		select {
		case f := <-c.incoming:
			if f.err != nil {
				return Message{}, f.err
			}
			c.batch = Parse(f.text)
		case <-giveUp:
			return Message{}, errSilence
		case <-c.ctx.Done():
			return Message{}, c.ctx.Err()
		}
	}
	m := c.batch[0]
	c.batch = c.batch[1:]
	return m, nil
}

func (c *caller) answer(request Message) string {
	switch request.Method {
	case "ping":
		return Response(request.ID, "{}")
	case "elicitation/create":
		return Response(request.ID, `{"action":"cancel"}`)
	case "roots/list":
		if c.root == "" {
			return Response(request.ID, `{"roots":[]}`)
		}
		root := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(c.root), "/")}
		return Response(request.ID, `{"roots":[{"uri":`+Quote(root.String())+`}]}`)
	}
	return ErrorResponse(request.ID, CodeNoMethod, "Method not found")
}

// An rpcError is a server's refusal of a request.
type rpcError struct {
	method string
	code   int64
}

func (e rpcError) Error() string {
	return fmt.Sprintf("the server refused %s (error %d)", e.method, e.code)
}

// outcome turns what await returned into a result or an error.
func outcome(method string, m Message, err error) (gjson.Result, error) {
	switch {
	case err != nil:
	case m.Err != nil:
		err = fmt.Errorf("the server's answer to %s cannot be used: %w", method, m.Err)
	case m.Error.Exists():
		err = quoting(rpcError{method, m.Error.Get("code").Int()}, m.Error.Get("message").Str)
	}
	return m.Result, err
}
