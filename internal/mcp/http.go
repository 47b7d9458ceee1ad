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
	ctx := c.track(m)
	if m.IsRequest() {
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
		// A modern server learns that a request is cancelled when its HTTP request is closed.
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
		c.startListening()
	}
	return err
}

// request delivers the response to m, or a RequestError. A request that was cancelled gets no error.
func (c *httpConn) request(ctx context.Context, m Message) {
	var response string
	err := c.whileStarting(ctx, m.Method, func() (err error) {
		response, err = c.exchangeOrRenew(ctx, m)
		return err
	})
	wasCancelled := ctx.Err() != nil
	c.untrack(m)
	if err == nil {
		c.deliver(response, nil)
	} else if !wasCancelled {
		c.deliver("", &RequestError{ID: m.ID, Err: err})
	}
}

func (c *httpConn) untrack(request Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := IDKey(request.ID)
	if cancel := c.inFlight[key]; cancel != nil {
		cancel()
		delete(c.inFlight, key)
	}
}

// exchangeOrRenew is exchange, tried once more in a new session if the server has forgotten this one.
func (c *httpConn) exchangeOrRenew(ctx context.Context, m Message) (string, error) {
	header := c.headers(m)
	response, err := c.exchange(ctx, m, header)
	if !errors.Is(err, errExpired) {
		return response, err
	}
	if err := c.renew(header.Get(sessionHeader)); err != nil {
		return "", err
	}
	return c.exchange(ctx, m, c.headers(m))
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
		c.setSession(resp.Header.Get(sessionHeader))
	}
	if isStream(resp) {
		return c.followStream(ctx, m, resp.Body)
	}
	body, err := files.ReadAll(resp.Body, max(resp.ContentLength, 0), maxMessage)
	switch {
	case errors.Is(err, files.ErrTooLarge):
		return "", errTooLarge
	case err != nil:
		return "", fmt.Errorf("reading the server's answer: %w", quoteTransport(err))
	case !succeeded(resp):
		return refusalAsResponse(m, resp.StatusCode, string(body))
	}
	response := c.takeResponse(m, string(body))
	if response == "" {
		return "", errNoResponse
	}
	return response, nil
}

// refusalAsResponse makes a response of an HTTP error, if that is part of the protocol.
func refusalAsResponse(m Message, status int, body string) (string, error) {
	var said Message
	if messages := Parse(body); len(messages) == 1 && messages[0].Err == nil {
		said = messages[0]
	}
	switch {
	case IsOpening(m.Method) && status == http.StatusServiceUnavailable: // whatever it says, it is to be tried again
	case said.Error.Exists() && said.isResponseTo(m.ID):
		return said.Raw, nil
	case m.Method == "server/discover" && status != http.StatusForbidden:
		// Legacy servers refuse a request outside a session in many ways. This is how they would say it on stdio.
		return ErrorResponse(m.ID, CodeNoMethod, "Method not found"), nil
	}
	return "", withQuote(statusError(status), said.Error.Get("message").Str)
}

// takeResponse returns the response to request if frame holds it, and delivers all else.
func (c *httpConn) takeResponse(request Message, frame string) (response string) {
	for _, m := range Parse(frame) {
		if !m.isResponseTo(request.ID) {
			c.deliver(m.Raw, nil)
		} else if response == "" {
			c.learnFromResult(request, m.Result)
			response = m.Raw
		}
	}
	return response
}

// learnFromResult keeps what the headers of later requests need.
func (c *httpConn) learnFromResult(request Message, result gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch request.Method {
	case "initialize":
		c.version = result.Get("protocolVersion").Str
	case "tools/list":
		for _, tool := range result.Get("tools").ForEach {
			name := tool.Get("name").Str
			hasRoom := len(c.mirrors) < maxItems || c.mirrors[name] != nil
			if hasRoom {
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

func (c *httpConn) setSession(session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session = session
}

// renew repeats the handshake, which a client on stdio would not know to do.
// The server's answer goes to nobody, so new instructions are never read.
func (c *httpConn) renew(expired string) error {
	c.renewing.Lock()
	defer c.renewing.Unlock()
	c.mu.Lock()
	alreadyRenewed := c.session != expired
	handshake := c.handshake
	c.mu.Unlock()
	if alreadyRenewed {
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
	c.setSession("")
	if header.Get(sessionHeader) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	resp, err := c.do(ctx, http.MethodDelete, c.URL, "", header)
	if err == nil {
		_ = resp.Body.Close()
	}
}
