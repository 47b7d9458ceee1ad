// Package oauth logs in to remote MCP servers and keeps the logins.
//
// A login belongs to a URL, never to a server's name, so an entry that borrows
// a name gets no token. Tokens go only to that URL's origin and to the token
// endpoint that issued them. They are kept unencrypted in owner-only files:
// logins/HASH.json in the state folder, where HASH is the first 16 bytes, in
// hex, of the SHA-256 of the URL, and the content is a [login] as JSON.
package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"hookpin/internal/mcp"
	"hookpin/internal/show"
	"hookpin/internal/store/files"
	"hookpin/internal/store/machine"
)

const (
	version      = 1 // of the stored format
	maxLoginFile = 1 << 20
	maxScopeText = 4096 // in all; more would not fit in the address of a login
)

// A login is a token and what it takes to renew it.
type login struct {
	Version      int           `json:"version"`
	Resource     string        `json:"resource"`
	Reach        reach         `json:"reach"` // of the server, when the person logged in
	TokenURL     string        `json:"token_url"`
	ClientID     string        `json:"client_id"`
	ClientSecret string        `json:"client_secret,omitempty"`
	Token        *oauth2.Token `json:"token"`
	// Scope has the scopes that were asked for, and those that the server has since found missing.
	Scope string `json:"scope,omitempty"`
}

func loginPath(m *machine.Machine, serverURL string) string {
	return filepath.Join(m.StateDir, "logins", fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(serverURL))))
}

// readLogin returns nil if there is no login.
func readLogin(path string) (*login, error) {
	data, err := files.Read(path, maxLoginFile)
	if files.Missing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var l login
	err = json.Unmarshal(data, &l)
	switch {
	case l.Version > version:
		return nil, show.Hint(fmt.Errorf("the login in %s was written by a newer hookpin", path), "upgrade hookpin")
	case err != nil || l.Token == nil:
		return nil, fmt.Errorf("%w, and the one in %s is damaged", mcp.ErrUnauthorized, path)
	}
	return &l, nil
}

func (l *login) write(path string) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return files.WritePrivate(path, data)
}

// Logout forgets the login for a URL, and reports whether there was one.
func Logout(m *machine.Machine, serverURL string) (bool, error) {
	err := os.Remove(loginPath(m, serverURL))
	if files.Missing(err) {
		return false, nil
	}
	return err == nil, err
}

// Attach returns e with its stored login. The file is read for each request, so
// a running relay sees a new login at once.
func Attach(m *machine.Machine, e mcp.Endpoint) mcp.Endpoint {
	path := loginPath(m, e.URL)
	e.Tokens = func(ctx context.Context, rejected string) (string, error) {
		l, err := readLogin(path)
		if l != nil && !l.usable(rejected) {
			l, err = renew(ctx, e, path, rejected)
		}
		if l == nil {
			return "", err
		}
		return l.Token.AccessToken, nil
	}
	e.NoteScopes = func(scopes []string) { _ = noteScopes(path, scopes) } // the next refusal names them again
	return e
}

// noteScopes adds to the scopes that the next login asks for.
func noteScopes(path string, scopes []string) error {
	unlock, err := files.Lock(path + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	l, err := readLogin(path)
	if l == nil {
		return err
	}
	l.Scope = strings.Join(union(strings.Fields(l.Scope), scopes), " ")
	if len(l.Scope) > maxScopeText {
		return files.ErrTooLarge
	}
	return l.write(path)
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Advise adds the next step to err, if it says that the named server wants a login.
func Advise(err error, server string) error {
	run := `run "hookpin login ` + show.Line(show.ShellWords(server)) + `"`
	switch {
	case errors.Is(err, mcp.ErrScope):
		return show.Hint(err, run+", which asks for them; if its entry has oauth.scopes, add them there first")
	case errors.Is(err, mcp.ErrUnauthorized):
		return show.Hint(err, run+", or check its Authorization header; to go without a pin, add it to [pins] skip")
	}
	return err
}

func (l *login) usable(rejected string) bool {
	return l.Token.Valid() && l.Token.AccessToken != rejected
}

// renew returns the login with a fresh token, or nil if it cannot be renewed.
// It holds a lock, since a refresh token may work only once and several processes share it.
func renew(ctx context.Context, e mcp.Endpoint, path, rejected string) (*login, error) {
	unlock, err := files.Lock(path + ".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Another process may have renewed the login while this one waited for the lock.
	l, err := readLogin(path)
	if l == nil || l.usable(rejected) {
		return l, err
	}
	if l.Token.RefreshToken == "" {
		return nil, nil
	}
	l.Token, err = l.refresh(ctx, e)
	if err != nil {
		return nil, err
	}
	return l, l.write(path)
}

func (l *login) refresh(ctx context.Context, e mcp.Endpoint) (*oauth2.Token, error) {
	// oauth2.Config cannot name the resource in a refresh, as MCP requires. This one lets every parameter be set.
	config := clientcredentials.Config{
		ClientID:     l.ClientID,
		ClientSecret: l.ClientSecret,
		TokenURL:     l.TokenURL,
		EndpointParams: url.Values{
			"grant_type":    {"refresh_token"},
			"refresh_token": {l.Token.RefreshToken},
			"resource":      {l.Resource},
		},
	}
	if l.ClientSecret == "" {
		config.AuthStyle = oauth2.AuthStyleInParams
	}
	client := &http.Client{
		Transport:     &guard{reach: l.Reach, server: e},
		CheckRedirect: mcp.SameOriginOnly,
		Timeout:       refreshTimeout,
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	// The library's error quotes the answer, which may repeat the token.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if refusal.Response.StatusCode < http.StatusInternalServerError {
			return nil, fmt.Errorf("%w, and the stored one has expired", mcp.ErrUnauthorized)
		}
		err = fmt.Errorf("the authorisation server answered HTTP %d", refusal.Response.StatusCode)
	}
	if err != nil {
		return nil, fmt.Errorf("renewing the login: %w", mcp.WithoutURL(err))
	}
	return token, nil
}
