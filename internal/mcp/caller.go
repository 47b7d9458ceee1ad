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

	"hookpin/internal/parse/strictjson"
)

var errSilence = errors.New("the server is silent")

// maxQueued is how many messages may wait for a server that is not reading.
const maxQueued = 16

// A caller is the lister's end of a connection. Sending and receiving have
// goroutines of their own, so that a server that stops reading or writing cannot
// hold the caller past its deadline.
type caller struct {
	ctx    context.Context
	cancel context.CancelFunc
	conn   Conn
	root   string

	isModern  bool // the server answered server/discover
	sawChange bool // it has announced other tools
	nextID    int
	outgoing  chan string
	incoming  chan frame
	batch     []Message // received and not yet looked at
}

func newCaller(ctx context.Context, conn Conn, root string) *caller {
	c := &caller{conn: conn, root: root, outgoing: make(chan string, maxQueued), incoming: make(chan frame)}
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
		case c.incoming <- frame{text: text, err: err}:
		case <-c.ctx.Done():
			return
		}
		if err != nil && !isRequestError(err) {
			return
		}
	}
}

// post queues a message to be sent.
func (c *caller) post(line string) {
	select {
	case c.outgoing <- line:
	case <-c.ctx.Done():
	}
}

// send makes a request and returns its id.
func (c *caller) send(method, params string) gjson.Result {
	id := strconv.Itoa(c.nextID)
	c.nextID++
	c.post(`{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":` + params + `}`)
	return gjson.Parse(id)
}

// await returns the response to one of ids, skipping all else meanwhile.
// It fails if the first of those requests does, and with errSilence if giveUp, which may be nil, fires.
func (c *caller) await(giveUp <-chan time.Time, ids ...gjson.Result) (Message, error) {
	for {
		m, err := c.next(giveUp)
		if failure, ok := errors.AsType[*RequestError](err); ok && !sameID(ids[0], failure.ID) {
			continue
		}
		switch {
		case err != nil:
			return Message{}, err
		case slices.ContainsFunc(ids, m.isResponseTo):
			return m, nil
		}
	}
}

// next returns the server's next message, after answering it if it is a request.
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
	if m.IsRequest() && m.Err == nil {
		c.post(c.answer(m))
	}
	c.sawChange = c.sawChange || m.Method == toolsChanged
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
		return Response(request.ID, `{"roots":[{"uri":`+strictjson.Quote(root.String())+`}]}`)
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

// resultOf returns the result in the response to method, or the error that it stands for.
func resultOf(method string, response Message) (gjson.Result, error) {
	switch {
	case response.Err != nil:
		return gjson.Result{}, unusable(method, response.Err)
	case response.Error.Exists():
		refusal := rpcError{method: method, code: response.Error.Get("code").Int()}
		return gjson.Result{}, withQuote(refusal, response.Error.Get("message").Str)
	}
	return response.Result, nil
}

func unusable(method string, cause error) error {
	return fmt.Errorf("the server's answer to %s cannot be used: %w", method, cause)
}
