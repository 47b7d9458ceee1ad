package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"hookpin/internal/show"
)

// A remote is what the two transports over HTTP share.
type remote struct {
	Endpoint
	ctx     context.Context
	cancel  context.CancelFunc
	url     *url.URL
	frames  chan frame
	dialled time.Time
}

func newRemote(ctx context.Context, e Endpoint) (*remote, error) {
	u, err := url.Parse(e.URL)
	if err != nil || !isWebAddress(u) {
		return nil, show.Hint(errors.New("the server's URL is not an http or https address"),
			"check its entry, and that the variables in it are set")
	}
	r := &remote{Endpoint: e, url: u, frames: make(chan frame), dialled: time.Now()}
	r.ctx, r.cancel = context.WithCancel(ctx)
	return r, nil
}

func isWebAddress(u *url.URL) bool {
	hasWebScheme := u.Scheme == "http" || u.Scheme == "https"
	return hasWebScheme && u.Host != ""
}

// deliver hands a frame or an error to Receive, unless the connection is closed first.
func (r *remote) deliver(text string, err error) {
	select {
	case r.frames <- frame{text: text, err: err}:
	case <-r.ctx.Done():
	}
}

func (r *remote) Receive() (string, error) {
	select {
	case f := <-r.frames:
		return f.text, f.err
	case <-r.ctx.Done():
		return "", r.ctx.Err()
	}
}

// do makes a request with the endpoint's headers and login, renewing a refused login once.
func (r *remote) do(ctx context.Context, method, target, body string, header http.Header) (*http.Response, error) {
	client := &http.Client{CheckRedirect: SameOriginOnly}
	var rejected string // the token that the server has refused
	for {
		req, err := r.NewRequest(ctx, method, target, body)
		if err != nil {
			return nil, err
		}
		maps.Copy(req.Header, header)
		token, err := r.authorize(req, rejected)
		if err != nil {
			return nil, err
		}
		resp, err := client.Do(req)
		if err != nil {
			return nil, fmt.Errorf("reaching %s: %w", Origin(r.url), quoteTransport(WithoutURL(err)))
		}
		if err := r.checkScopes(resp); err != nil {
			_ = resp.Body.Close()
			return nil, err
		}
		if resp.StatusCode != http.StatusUnauthorized {
			return resp, nil
		}
		_ = resp.Body.Close()
		if token == "" || rejected != "" {
			return nil, ErrUnauthorized
		}
		rejected = token
	}
}

// checkScopes returns ErrScope if that is what resp says, and has the missing scopes noted.
func (r *remote) checkScopes(resp *http.Response) error {
	if resp.StatusCode != http.StatusForbidden {
		return nil
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(resp.Header.Values("WWW-Authenticate"))
	for _, challenge := range challenges {
		if challenge.Params["error"] != "insufficient_scope" {
			continue
		}
		if r.NoteScopes != nil {
			r.NoteScopes(strings.Fields(challenge.Params["scope"]))
		}
		return withQuote(ErrScope, challenge.Params["scope"])
	}
	return nil
}

// post sends a message whose answer, if it has one, comes another way.
func (r *remote) post(ctx context.Context, target string, m Message, header http.Header) error {
	return r.whileStarting(ctx, m.Method, func() error {
		resp, err := r.do(ctx, http.MethodPost, target, m.Raw, header)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if !succeeded(resp) {
			return statusError(resp.StatusCode)
		}
		return nil
	})
}

// NewRequest returns a request to target with e's headers, and without its stored login.
func (e Endpoint) NewRequest(ctx context.Context, method, target, body string) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return nil, WithoutURL(err)
	}
	req.Header.Set("User-Agent", "claude-code/"+clientVersion+" ("+cmp.Or(e.Entrypoint, "cli")+")")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	for name, value := range e.Header {
		req.Header.Set(name, strings.TrimSpace(value))
	}
	return req, nil
}

// authorize adds the stored login to req and returns its token, unless req has an Authorization of its own.
func (r *remote) authorize(req *http.Request, rejected string) (string, error) {
	if r.Tokens == nil || req.Header.Get("Authorization") != "" {
		return "", nil
	}
	token, err := r.Tokens(req.Context(), rejected)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	return token, err
}

// WithoutURL drops the URL that net/http puts in its errors, since a URL may hold a secret.
func WithoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

// MaxRedirects is how many requests a chain of redirects may have.
const MaxRedirects = 10

// SameOriginOnly is a redirect policy that keeps headers and bodies from any
// origin but the one that they were meant for.
func SameOriginOnly(req *http.Request, via []*http.Request) error {
	first := via[0]
	switch {
	case Origin(req.URL) != Origin(first.URL):
		return show.Hint(withQuote(errors.New("it redirects to another origin"), Origin(req.URL)),
			"if you trust that address, configure it in place of this one")
	case req.Method != first.Method:
		return show.Hint(errors.New("it redirects in a way that drops the request"),
			"check the URL's path and its final slash")
	case len(via) >= MaxRedirects:
		return show.Hint(errors.New("it redirects in a loop"), "check the URL")
	}
	return nil
}

// Origin returns u's scheme, host and port, in one spelling.
func Origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// A statusError is an HTTP status that is not success.
type statusError int

func (s statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered HTTP %d %s", int(s), http.StatusText(int(s))))
}

// isUnsupported reports whether err is how a server answers a kind of request that it does not take
// at this address: a POST to an SSE server, or a GET to one that offers no stream.
func isUnsupported(err error) bool {
	status, _ := errors.AsType[statusError](err)
	refusals := []statusError{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}
	return slices.Contains(refusals, status)
}

func succeeded(resp *http.Response) bool {
	return resp.StatusCode >= http.StatusOK && resp.StatusCode < http.StatusMultipleChoices
}
