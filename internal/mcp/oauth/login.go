package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

const requestTimeout = 30 * time.Second

// Options adjust a login.
type Options struct {
	// ClientID and ClientSecret name a client that was registered by hand. Without them hookpin registers itself.
	ClientID, ClientSecret string
	// Port is where the browser comes back to. Zero is any free port.
	Port int
	// Visit takes the person to an http or https address.
	Visit func(address string)
}

// A flow is one login in progress.
type flow struct {
	Options
	guard    *guard
	listener net.Listener
	login    login
}

// Login runs MCP's OAuth flow for the remote server at e and stores the result.
func Login(ctx context.Context, m *machine.Machine, e mcp.Endpoint, options Options) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", options.Port))
	if err != nil {
		return show.Hint(fmt.Errorf("waiting for the browser: %w", err), "choose another port with --port")
	}
	defer listener.Close()
	f := &flow{Options: options, listener: listener}
	if err := f.run(ctx, e); err != nil {
		// The library's errors quote URLs and answers.
		return errors.New(show.Clip(e.Conceal(err.Error()), 2000))
	}
	return f.login.write(loginPath(m, e.URL))
}

func (f *flow) run(ctx context.Context, e mcp.Endpoint) error {
	method, body := http.MethodPost, `{"jsonrpc":"2.0","id":0,"method":"ping"}`
	if e.Transport == mcp.SSE {
		method, body = http.MethodGet, ""
	}
	req, err := e.NewRequest(ctx, method, e.URL, body)
	if err != nil {
		return err
	}
	req.URL.User, req.URL.Fragment = nil, "" // the URL goes to the authorisation server, as the resource
	if f.guard, err = guardFor(ctx, req.URL); err != nil {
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
	asked := &http.Response{StatusCode: http.StatusUnauthorized, Header: challenge.Header, Body: http.NoBody}
	// Most servers leave the query out of their name, and it may hold a secret.
	bare := req.Clone(ctx)
	bare.URL.RawQuery = ""
	if err = handler.Authorize(ctx, bare, asked); err != nil && req.URL.RawQuery != "" && f.login.Resource == "" {
		err = handler.Authorize(ctx, req, asked)
	}
	switch {
	case err == nil:
		return nil
	case f.guard.refusal != nil:
		return f.guard.refusal
	case f.login.Resource != "":
		return err
	case challenge.StatusCode != http.StatusUnauthorized:
		return fmt.Errorf("the server does not ask for a login (it answered HTTP %d), and offers none", challenge.StatusCode)
	}
	return show.Hint(err, "if the server needs a client registered by hand, pass --client-id; if it takes a fixed token, set a header in its entry")
}

// redirectPolicy lets metadata move, since fetching it carries no secret, and nothing else.
func redirectPolicy(req *http.Request, via []*http.Request) error {
	if via[0].Method == http.MethodGet && len(via) < 10 {
		req.Header.Del("Referer")
		return nil
	}
	return mcp.SameOriginOnly(req, via)
}

func (f *flow) config(client *http.Client) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:              "http://" + f.listener.Addr().String() + "/callback",
		AuthorizationCodeFetcher: f.fetchCode,
		RequestRefreshToken:      true,
		AcceptUnadvertisedIss:    true, // it must still be the right one
		Client:                   client,
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			f.login = login{version, f.login.Resource, f.guard.reach, c.Endpoint.TokenURL, c.ClientID, c.ClientSecret, token}
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if f.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "hookpin", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return config
	}
	// This is the address that people register for Claude Code, so one client serves both.
	_, port, _ := net.SplitHostPort(f.listener.Addr().String())
	config.RedirectURL = "http://localhost:" + port + "/callback"
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: f.ClientID}
	if f.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: f.ClientSecret}
	}
	return config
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
	f.login.Resource, f.guard.refusal = address.Query().Get("resource"), nil
	answers := make(chan url.Values, 1)
	server := &http.Server{Handler: callback(address.Query().Get("state"), answers), ReadHeaderTimeout: requestTimeout}
	go func() { _ = server.Serve(f.listener) }()
	defer server.Close()
	f.Visit(address.String())
	select {
	case answer := <-answers:
		if answer.Get("code") == "" {
			return nil, fmt.Errorf("the login was refused: %s", show.Line(cmp.Or(answer.Get("error_description"), answer.Get("error"))))
		}
		return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
	case <-ctx.Done():
		return nil, show.Hint(errors.New("the browser did not come back in time"), "log in again; over SSH, choose a --port and forward it")
	}
}

// callback takes only the answer that carries state, so no other page can end or spoil the login.
func callback(state string, answers chan<- url.Values) http.HandlerFunc {
	const page = "hookpin has the answer. You can close this page.\n"
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/callback" || r.URL.Query().Get("state") != state {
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
