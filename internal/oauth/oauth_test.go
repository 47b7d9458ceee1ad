package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"hookpin/internal/host"
	"hookpin/internal/mcp"
	"hookpin/internal/mcptest"
)

// A site is an MCP server and its strict authorisation server, on loopback.
type site struct {
	*httptest.Server
	host     *host.Host
	endpoint mcp.Endpoint
	metadata map[string]any

	mu        sync.Mutex
	challenge string
	issued    int    // tokens so far; only the last is good
	access    string // the access token that the MCP server takes
	deny      bool
}

func newSite(t *testing.T) *site {
	t.Helper()
	mux := http.NewServeMux()
	s := &site{Server: httptest.NewServer(mux), host: &host.Host{StateDir: t.TempDir()}, access: "none"}
	t.Cleanup(s.Close)
	s.endpoint = mcp.Endpoint{Transport: mcp.HTTP, URL: s.URL + "/mcp"}
	s.metadata = map[string]any{
		"issuer": s.URL, "authorization_endpoint": s.URL + "/authorize", "token_endpoint": s.URL + "/token",
		"registration_endpoint": s.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
	}
	mux.Handle("/mcp", mcptest.Handler(func() mcptest.Spec {
		s.mu.Lock()
		defer s.mu.Unlock()
		return mcptest.Spec{Token: s.access, Instructions: "hello"}
	}))
	mux.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, map[string]any{"resource": s.URL + "/mcp", "authorization_servers": []string{s.URL}})
	})
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.metadata) })
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, map[string]any{"client_id": "client", "token_endpoint_auth_method": "none"})
	})
	mux.HandleFunc("/authorize", s.authorize)
	mux.HandleFunc("/token", s.token)
	mux.HandleFunc("/away", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
	})
	return s
}

func reply(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *site) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.challenge = r.FormValue("code_challenge")
	answer := url.Values{"state": {r.FormValue("state")}, "code": {"code"}}
	if s.deny || r.FormValue("resource") != s.URL+"/mcp" || r.FormValue("code_challenge_method") != "S256" {
		answer = url.Values{"state": answer["state"], "error": {"access_denied"}}
	}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (s *site) token(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	good := r.FormValue("code") == "code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == s.challenge
	if r.FormValue("grant_type") == "refresh_token" {
		good = r.FormValue("refresh_token") == fmt.Sprint("refresh-", s.issued)
	}
	if !good || r.FormValue("resource") != s.URL+"/mcp" || r.FormValue("client_id") != "client" {
		reply(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": r.Form.Encode()})
		return
	}
	s.issued++
	s.access = fmt.Sprint("access-", s.issued)
	reply(w, http.StatusOK, map[string]any{"access_token": s.access, "refresh_token": fmt.Sprint("refresh-", s.issued), "token_type": "Bearer", "expires_in": 3600})
}

// browse is a browser in which another page first guesses at the callback.
func browse(address string) {
	u, _ := url.Parse(address)
	for _, target := range []string{u.Query().Get("redirect_uri") + "?code=forged&state=guess", address} {
		if resp, err := http.Get(target); err == nil {
			_, _ = io.Copy(io.Discard, resp.Body)
			_ = resp.Body.Close()
		}
	}
}

func (s *site) list(ctx context.Context) error {
	_, err := mcp.List(ctx, Attach(s.host, s.endpoint))
	return err
}

func TestLoginRefreshLogout(t *testing.T) {
	s := newSite(t)
	if err := Advise(s.list(t.Context()), "my mail"); !strings.Contains(fmt.Sprint(err), `hookpin login 'my mail'`) || !strings.Contains(err.Error(), "[pins] skip") {
		t.Fatalf("before the login: %v", err)
	}
	if err := errors.Join(Login(t.Context(), s.host, s.endpoint, Options{Visit: browse}), s.list(t.Context())); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(loginPath(s.host, s.endpoint.URL)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the login's file: %v, %v", info, err)
	}
	if token, _ := Attach(s.host, mcp.Endpoint{URL: s.URL + "/other"}).Tokens(t.Context(), ""); token != "" {
		t.Error("another URL got the token")
	}

	s.access = "revoked"
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := s.list(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	if wg.Wait(); s.issued != 2 {
		t.Errorf("eight connections refreshed %d times, want once", s.issued-1)
	}

	s.access, s.issued = "revoked", 99
	if err := s.list(t.Context()); !errors.Is(err, mcp.ErrUnauthorized) || strings.Contains(err.Error(), "refresh-") {
		t.Errorf("with a dead refresh token: %v", err)
	}
	for _, want := range []bool{true, false} {
		if had, err := Logout(s.host, s.endpoint.URL); had != want || err != nil {
			t.Errorf("Logout: %v, %v", had, err)
		}
	}
}

func TestLoginOutcomes(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a code went to another origin") }))
	defer other.Close()
	for _, c := range []struct {
		name    string
		arrange func(*site, *Options)
		want    string
	}{
		{"a query", func(s *site, _ *Options) { s.endpoint.URL += "?key=sesame-1234" }, "<nil>"},
		{"registered by hand", func(s *site, o *Options) { delete(s.metadata, "registration_endpoint"); o.ClientID = "client" }, "<nil>"},
		{"no registration", func(s *site, _ *Options) { delete(s.metadata, "registration_endpoint") }, "--client-id"},
		{"refused", func(s *site, _ *Options) { s.deny = true }, "the login was refused: access_denied"},
		{"no PKCE", func(s *site, _ *Options) { delete(s.metadata, "code_challenge_methods_supported") }, "PKCE"},
		{"not a web address", func(s *site, o *Options) {
			s.metadata["authorization_endpoint"], o.Visit = "file://localhost/notes.txt", func(string) { t.Error("it was opened") }
		}, "https"},
		{"redirected", func(s *site, _ *Options) { s.metadata["token_endpoint"] = s.URL + "/away?to=" + other.URL }, "another origin"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, options := newSite(t), Options{Visit: browse}
			c.arrange(s, &options)
			err := Login(t.Context(), s.host, s.endpoint, options)
			if !strings.Contains(fmt.Sprint(err), c.want) || (s.list(t.Context()) == nil) != (err == nil) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestUnreadableLogin(t *testing.T) {
	s := newSite(t)
	path := loginPath(s.host, s.endpoint.URL)
	for l, want := range map[login]string{{Version: 2}: "newer hookpin", {Version: 1}: "damaged"} {
		if err := errors.Join(l.write(path), s.list(t.Context())); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// No address here is contacted.
func TestPermit(t *testing.T) {
	const inside = "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
	const never = "169.254.0.1 fe80::1%eth0 0.0.0.0 0.1.2.3 :: 224.0.0.1 255.255.255.255 2002:a00:1:: ::a00:1"
	for _, c := range []struct {
		server        reach
		target, addrs string
		want          bool
	}{
		{public, "https://example.com", "203.0.113.1 2001:db8::1", true},
		{public, "https://example.com", inside + " 127.0.0.1 ::1 ::ffff:127.0.0.1", false},
		{private, "https://example.com", inside + " 203.0.113.1", true},
		{private, "https://example.com", "127.0.0.1", false},
		{loopback, "https://example.com", never, false},
		{forbidden, "https://example.com", never, false},
		{loopback, "http://localhost", "127.0.0.1 ::1", true},
		{loopback, "http://example.com", "203.0.113.1 10.0.0.1", false},
		{loopback, "javascript:alert(1)", "127.0.0.1", false},
		{loopback, "file://localhost/x", "127.0.0.1", false},
	} {
		target, _ := url.Parse(c.target)
		for addr := range strings.FieldsSeq(c.addrs) {
			addrs := []netip.Addr{netip.MustParseAddr(addr)}
			if !c.want {
				addrs = append(addrs, netip.MustParseAddr("203.0.113.9")) // one bad address is enough
			}
			if err := permit(c.server, target, addrs); (err == nil) != c.want {
				t.Errorf("from reach %d to %s at %s: %v", c.server, c.target, addr, err)
			}
		}
	}
}
