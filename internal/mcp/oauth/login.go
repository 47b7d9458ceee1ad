package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

const (
	requestTimeout = 30 * time.Second
	dialTimeout    = requestTimeout / 4 // for each of a host's addresses
	refreshTimeout = 15 * time.Second

	maxErrorText = 2000
	callbackPath = "/callback"
)

// Options adjust a login.
type Options struct {
	// ClientID and ClientSecret name a client that was registered by hand. Without them hookpin registers itself.
	ClientID, ClientSecret string
	// Port is where the browser comes back to. Zero is any free port.
	Port int
	// Scopes, if there are any, are the only ones to ask for.
	Scopes []string
	// MetadataURL, if set, is the address of the authorisation server's metadata, in place of discovery.
	MetadataURL string
	// Visit takes the person to an http or https address.
	Visit func(address string)
}

// A flow is one login in progress.
type flow struct {
	Options
	guard    *guard
	listener net.Listener
	login    login
	earlier  []string // the scopes of the login that this one replaces
}

// Login runs MCP's OAuth flow for the remote server at e and stores the result.
func Login(ctx context.Context, m *machine.Machine, e mcp.Endpoint, options Options) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", options.Port))
	if err != nil {
		return show.Hint(fmt.Errorf("waiting for the browser: %w", err), "choose another port with --port")
	}
	defer listener.Close()
	f := &flow{Options: options, listener: listener}
	path := loginPath(m, e.URL)
	if earlier, _ := readLogin(path); earlier != nil { // a damaged one is replaced all the same
		f.earlier = strings.Fields(earlier.Scope)
	}
	if err := f.run(ctx, e); err != nil {
		return concealed(err, e)
	}
	unlock, err := files.Lock(path + ".lock") // or a relay could write the earlier login back
	if err != nil {
		return err
	}
	defer unlock()
	return f.login.write(path)
}

// concealed returns err with e's secrets masked, since the library's errors quote URLs and answers.
func concealed(err error, e mcp.Endpoint) error {
	problem, hint := show.SplitHint(err)
	masked := errors.New(show.Clip(e.Conceal(problem), maxErrorText))
	if hint == "" {
		return masked
	}
	return show.Hint(masked, show.Clip(e.Conceal(hint), maxErrorText))
}

func (f *flow) run(ctx context.Context, e mcp.Endpoint) error {
	req, err := firstRequest(ctx, e)
	if err != nil {
		return err
	}
	f.guard, err = guardFor(ctx, e, req.URL)
	if err != nil {
		return err
	}
	client := &http.Client{Transport: f.guard, CheckRedirect: redirectPolicy, Timeout: requestTimeout}
	challenge, err := client.Do(req)
	if err != nil {
		return mcp.WithoutURL(err)
	}
	_ = challenge.Body.Close()
	handler, err := auth.NewAuthorizationCodeHandler(f.config(client))
	if err != nil {
		return err
	}
	// A server that wants a login only for some calls is taken through discovery all the same.
	unauthorized := &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge.Header, Body: http.NoBody}
	// Most servers leave the query out of their name, and it may hold a secret, so the first try is without it.
	withoutQuery := req.Clone(ctx)
	withoutQuery.URL.RawQuery = ""
	if f.MetadataURL != "" {
		client.Transport, err = fetchMetadata(ctx, client, f.MetadataURL, withoutQuery.URL.String())
		if err != nil {
			return err
		}
		unauthorized.Header = nil // the entry's word replaces the server's
	}
	err = handler.Authorize(ctx, withoutQuery, unauthorized)
	failedInDiscovery := err != nil && !f.reachedBrowser()
	if failedInDiscovery && req.URL.RawQuery != "" {
		err = handler.Authorize(ctx, req, unauthorized)
	}
	if err != nil {
		return f.explain(err, challenge.StatusCode)
	}
	return nil
}

// firstRequest returns the request whose answer says where to log in.
func firstRequest(ctx context.Context, e mcp.Endpoint) (*http.Request, error) {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":0,"method":"ping"}`
	if e.Transport == mcp.SSE {
		method, body = http.MethodGet, ""
	}
	e.Header = nil // the guard adds them
	req, err := e.NewRequest(ctx, method, e.URL, body)
	if err != nil {
		return nil, err
	}
	// The URL goes to the authorisation server as the name of the resource, so it must hold no password.
	req.URL.User = nil
	req.URL.Fragment = ""
	return req, nil
}

// reachedBrowser reports whether discovery and registration are done, and the person was sent to log in.
func (f *flow) reachedBrowser() bool { return f.login.Resource != "" }

// explain returns the most useful account of a failed login. status is the server's answer to the first request.
func (f *flow) explain(err error, status int) error {
	switch {
	case f.guard.refusal != nil:
		return f.guard.refusal
	case f.reachedBrowser():
		return err
	case status != http.StatusUnauthorized:
		return fmt.Errorf("the server does not ask for a login (it answered HTTP %d), and offers none", status)
	}
	return show.Hint(err, "if the server needs a client registered by hand, pass --client-id; "+
		"if it takes a fixed token, set a header in its entry")
}

// redirectPolicy lets only a GET leave its origin: that fetches metadata, and carries no secret.
func redirectPolicy(req *http.Request, via []*http.Request) error {
	if via[0].Method == http.MethodGet && len(via) < mcp.MaxRedirects {
		req.Header.Del("Referer")
		return nil
	}
	return mcp.SameOriginOnly(req, via)
}

func (f *flow) config(client *http.Client) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:              "http://" + f.listener.Addr().String() + callbackPath,
		AuthorizationCodeFetcher: f.fetchCode,
		ScopeFilter:              f.chooseScopes,
		RequestRefreshToken:      true,
		AcceptUnadvertisedIss:    true, // an issuer that the answer names is checked all the same
		Client:                   client,
		NewTokenSource:           f.keepToken,
	}
	if f.ClientID == "" {
		metadata := &oauthex.ClientRegistrationMetadata{
			ClientName:              "hookpin",
			RedirectURIs:            []string{config.RedirectURL},
			TokenEndpointAuthMethod: "none",
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
		}
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: metadata}
		return config
	}
	// This is the address that people register for Claude Code, so one client serves both.
	_, port, _ := net.SplitHostPort(f.listener.Addr().String())
	config.RedirectURL = "http://localhost:" + port + callbackPath
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.ClientID}
	if f.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.ClientSecret}
	}
	return config
}

// chooseScopes returns the scopes to ask for, given those that the server names now. A new login keeps what the
// last one had, or a step up for one tool would lose the others.
func (f *flow) chooseScopes(named []string) []string {
	if len(f.Scopes) > 0 {
		return slices.Clone(f.Scopes)
	}
	return union(f.earlier, named)
}

// keepToken is where the library hands over the token, and what it takes to renew it.
func (f *flow) keepToken(_ context.Context, config *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
	f.login = login{
		Version:      version,
		Resource:     f.login.Resource,
		Reach:        f.guard.reach,
		TokenURL:     config.Endpoint.TokenURL,
		ClientID:     config.ClientID,
		ClientSecret: config.ClientSecret,
		Token:        token,
		Scope:        strings.Join(config.Scopes, " "),
	}
	return oauth2.StaticTokenSource(token), nil
}

// fetchCode sends the person to the authorisation server and waits for the browser to come back.
func (f *flow) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	address, err := url.Parse(args.URL)
	if err != nil {
		return nil, fmt.Errorf("the authorisation address is malformed: %w", mcp.WithoutURL(err))
	}
	if _, err := f.guard.check(ctx, address); err != nil {
		return nil, err
	}
	f.login.Resource = address.Query().Get("resource")
	f.guard.refusal = nil // discovery has found another way
	answers := make(chan url.Values, 1)
	server := &http.Server{Handler: callback(address.Query().Get("state"), answers), ReadHeaderTimeout: requestTimeout}
	go func() { _ = server.Serve(f.listener) }()
	defer server.Close()
	f.Visit(address.String())
	select {
	case answer := <-answers:
		return readAnswer(answer)
	case <-ctx.Done():
		return nil, show.Hint(errors.New("the browser did not come back in time"),
			"log in again; over SSH, choose a --port and forward it")
	}
}

// readAnswer reads the query with which the browser came back.
func readAnswer(query url.Values) (*auth.AuthorizationResult, error) {
	if query.Get("code") == "" {
		reason := cmp.Or(query.Get("error_description"), query.Get("error"))
		return nil, fmt.Errorf("the login was refused: %s", show.Line(reason))
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

// callback takes only the answer that carries state, so no other page can end or spoil the login.
func callback(state string, answers chan<- url.Values) http.HandlerFunc {
	const page = "hookpin has the answer. You can close this page.\n"
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != callbackPath || r.URL.Query().Get("state") != state {
			http.NotFound(w, r)
			return
		}
		// The page must be whole before the server closes.
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
}
