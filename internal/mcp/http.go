package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"hookpin/internal/store/files"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	// acceptTimeout bounds the wait for a server to accept a message that needs no answer.
	acceptTimeout = 30 * time.Second
)

var (
	errNoResponse = errors.New("the server's answer holds no MCP response")
	errExpired    = errors.New("the server has forgotten the session (HTTP 404)")
)

// An httpConn speaks Streamable HTTP: a POST for each message, and with legacy
// servers a session and a stream for what the server says unasked.
type httpConn struct {
	*remote
	renewing sync.Mutex // held while an expired session is replaced

	mu               sync.Mutex
	session, version string
	handshake        []Message                     // initialize and its notification, to renew a session with
	inFlight         map[string]context.CancelFunc // by IDKey
	mirrors          map[string][]mirror           // by tool
}

func dialHTTP(ctx context.Context, e Endpoint) (Conn, error) {
	r, err := newRemote(ctx, e)
	if err != nil {
		return nil, err
	}
	return &httpConn{remote: r, inFlight: map[string]context.CancelFunc{}, mirrors: map[string][]mirror{}}, nil
}

// Send waits for a notification to be accepted, so that no later request overtakes it.
func (c *httpConn) Send(m Message) error {
	if ctx := c.track(m); m.IsRequest() {
		go c.request(ctx, m)
		return nil
	}
	return c.notify(m)
}

// track keeps what later messages depend on, and returns the context of a request.
func (c *httpConn) track(m Message) context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch m.Method {
	case "initialize":
		c.handshake = []Message{m}
	case "notifications/initialized":
		c.handshake = append(c.handshake, m)
	case "notifications/cancelled":
		// To a modern server, hanging up is the cancellation.
		if cancel := c.inFlight[IDKey(m.Params.Get("requestId"))]; cancel != nil {
			cancel()
		}
	}
	if !m.IsRequest() {
		return c.ctx
	}
	ctx, cancel := context.WithCancel(c.ctx)
	c.inFlight[IDKey(m.ID)] = cancel
	return ctx
}

func (c *httpConn) notify(m Message) error {
	ctx, cancel := context.WithTimeout(c.ctx, acceptTimeout)
	defer cancel()
	err := c.post(ctx, c.URL, m, c.headers(m))
	if err == nil && m.Method == "notifications/initialized" {
		go c.listen()
	}
	return err
}

func (c *httpConn) request(ctx context.Context, m Message) {
	header := c.headers(m)
	response, err := c.exchange(ctx, m, header)
	if errors.Is(err, errExpired) {
		if err = c.renew(header.Get(sessionHeader)); err == nil {
			response, err = c.exchange(ctx, m, c.headers(m))
		}
	}
	cancelled := ctx.Err() != nil
	c.mu.Lock()
	if cancel := c.inFlight[IDKey(m.ID)]; cancel != nil {
		cancel()
		delete(c.inFlight, IDKey(m.ID))
	}
	c.mu.Unlock()
	if err == nil {
		c.deliver(response, nil)
	} else if !cancelled {
		c.deliver("", &RequestError{m.ID, err})
	}
}

// exchange posts a request, delivers what precedes its response, and returns that.
func (c *httpConn) exchange(ctx context.Context, m Message, header http.Header) (string, error) {
	resp, err := c.do(ctx, http.MethodPost, c.URL, m.Raw, header)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotFound && header.Get(sessionHeader) != "" {
		return "", errExpired
	}
	if m.Method == "initialize" && succeeded(resp) {
		c.mu.Lock()
		c.session = resp.Header.Get(sessionHeader)
		c.mu.Unlock()
	}
	if isStream(resp) {
		return c.follow(ctx, m, resp.Body)
	}
	body, err := files.ReadAll(resp.Body, max(resp.ContentLength, 0), MaxMessage)
	switch {
	case errors.Is(err, files.ErrTooLarge):
		return "", errTooLarge
	case err != nil:
		return "", fmt.Errorf("reading the server's answer: %w", err)
	case !succeeded(resp):
		return refusal(m, resp.StatusCode, string(body))
	}
	if response := c.sift(m, string(body)); response != "" {
		return response, nil
	}
	return "", errNoResponse
}

// refusal makes a response of an HTTP error, if that is part of the protocol.
func refusal(m Message, status int, body string) (string, error) {
	var said Message
	if messages := Parse(body); len(messages) == 1 && messages[0].Err == nil {
		said = messages[0]
	}
	switch {
	case said.Error.Exists() && said.ID.Exists() && sameID(m.ID, said.ID):
		return said.Raw, nil
	case m.Method == "server/discover" && status != http.StatusForbidden:
		// Legacy servers refuse a request outside a session in many ways. This is how they would say it on stdio.
		return ErrorResponse(m.ID, CodeNoMethod, "Method not found"), nil
	}
	return "", quoting(statusError(status), said.Error.Get("message").Str)
}

// sift returns the response to request if frame holds it, and delivers all else.
func (c *httpConn) sift(request Message, frame string) (response string) {
	for _, m := range Parse(frame) {
		if m.Method != "" || !m.ID.Exists() || !request.IsRequest() || !sameID(request.ID, m.ID) {
			c.deliver(m.Raw, nil)
		} else if response == "" {
			c.learn(request, m.Result)
			response = m.Raw
		}
	}
	return response
}

func (c *httpConn) learn(request Message, result gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch request.Method {
	case "initialize":
		c.version = result.Get("protocolVersion").Str
	case "tools/list":
		for _, tool := range result.Get("tools").ForEach {
			if name := tool.Get("name").Str; len(c.mirrors) < MaxItems || c.mirrors[name] != nil {
				c.mirrors[name] = findMirrors(tool.Get("inputSchema"), "arguments")
			}
		}
	}
}

func (c *httpConn) currentSession() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session
}

// renew repeats the handshake, which a client on stdio would not know to do.
// The server's answer goes to nobody, so new instructions are never read.
func (c *httpConn) renew(expired string) error {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	c.mu.Lock()
	session, handshake := c.session, c.handshake
	c.mu.Unlock()
	if session != expired {
		return nil
	}
	_, err := c.exchange(c.ctx, handshake[0], http.Header{})
	if err == nil && len(handshake) > 1 {
		err = c.notify(handshake[1])
	}
	return err
}

// Close tells the server that the session is over, even if the caller's deadline has passed.
func (c *httpConn) Close() {
	c.cancel()
	header := c.headers(Message{})
	c.mu.Lock()
	c.session = ""
	c.mu.Unlock()
	if header.Get(sessionHeader) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if resp, err := c.do(ctx, http.MethodDelete, c.URL, "", header); err == nil {
		_ = resp.Body.Close()
	}
}
