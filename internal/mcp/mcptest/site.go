package mcptest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
)

// A Site is an MCP server and its strict authorisation server, on loopback.
type Site struct {
	*httptest.Server
	Metadata map[string]any // of the authorisation server
	Deny     bool           // the person says no

	mu        sync.Mutex
	challenge string
	issued    int    // tokens so far; only the last is good
	access    string // the access token that the MCP server takes
	granted   string // the scopes of the last login
	needed    string // a scope that the MCP server wants
}

// NewSite serves spec at /mcp to whoever has logged in. The caller closes it.
func NewSite(spec Spec) *Site {
	mux := http.NewServeMux()
	s := &Site{Server: httptest.NewServer(mux), access: "none"}
	s.Metadata = object{
		"issuer":                           s.URL,
		"authorization_endpoint":           s.URL + "/authorize",
		"token_endpoint":                   s.URL + "/token",
		"registration_endpoint":            s.URL + "/register",
		"code_challenge_methods_supported": []string{"S256"},
	}
	server := Handler(func() Spec {
		s.mu.Lock()
		defer s.mu.Unlock()
		spec.Token = s.access
		return spec
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if scope := s.missingScope(); scope != "" && r.Header.Get("Authorization") != "" {
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+scope+`"`)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server.ServeHTTP(w, r)
	})
	mux.HandleFunc("/.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"resource": s.URL + "/mcp", "authorization_servers": []string{s.URL}})
	})
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, s.Metadata)
	})
	mux.HandleFunc("/register", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusCreated, object{"client_id": "client", "token_endpoint_auth_method": "none"})
	})
	mux.HandleFunc("/authorize", s.authorize)
	mux.HandleFunc("/token", s.token)
	mux.HandleFunc("/away", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusTemporaryRedirect)
	})
	return s
}

// Need makes the MCP server refuse a login that lacks the scope.
func (s *Site) Need(scope string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.needed = scope
}

func (s *Site) missingScope() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if strings.Contains(s.granted, s.needed) {
		return ""
	}
	return s.needed
}

// Revoke ends the access token, and the refresh token too if all is set.
// It returns how many logins and refreshes there have been.
func (s *Site) Revoke(all bool) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	issued := s.issued
	s.access = "revoked"
	if all {
		s.issued++
	}
	return issued
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Site) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.challenge = r.FormValue("code_challenge")
	s.granted = r.FormValue("scope")
	answer := url.Values{"state": {r.FormValue("state")}, "code": {"code"}}
	isWellFormed := r.FormValue("resource") == s.URL+"/mcp" && r.FormValue("code_challenge_method") == "S256"
	if s.Deny || !isWellFormed {
		answer = url.Values{"state": answer["state"], "error": {"access_denied"}}
	}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (s *Site) token(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isRightClient := r.FormValue("resource") == s.URL+"/mcp" && r.FormValue("client_id") == "client"
	if !isRightClient || !s.hasValidGrant(r) {
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant", "error_description": r.Form.Encode()})
		return
	}
	s.issued++
	s.access = fmt.Sprint("access-", s.issued)
	reply(w, http.StatusOK, object{
		"access_token":  s.access,
		"refresh_token": fmt.Sprint("refresh-", s.issued),
		"token_type":    "Bearer",
		"expires_in":    time.Hour.Seconds(),
	})
}

// hasValidGrant reports whether r has the latest refresh token, or the code with its PKCE verifier.
func (s *Site) hasValidGrant(r *http.Request) bool {
	if r.FormValue("grant_type") == "refresh_token" {
		return r.FormValue("refresh_token") == fmt.Sprint("refresh-", s.issued)
	}
	challenge := oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	return r.FormValue("code") == "code" && challenge == s.challenge
}

// Browse is a browser in which another page first guesses at the callback.
func Browse(address string) {
	u, _ := url.Parse(address)
	for _, target := range []string{u.Query().Get("redirect_uri") + "?code=forged&state=guess", address} {
		resp, err := http.Get(target)
		if err == nil {
			_, _ = io.Copy(io.Discard, resp.Body)
			_ = resp.Body.Close()
		}
	}
}
