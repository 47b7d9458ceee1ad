package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
)

// wantLogin logs in, and compares the scopes that are asked for.
func (s *site) wantLogin(t *testing.T, options Options, scopes string) {
	t.Helper()
	options.Visit = func(address string) {
		u, _ := url.Parse(address)
		asked := slices.Sorted(strings.FieldsSeq(u.Query().Get("scope"))) // the SDK puts them in any order
		if got := strings.Join(asked, " "); got != scopes {
			t.Errorf("the scopes are %q, want %q", got, scopes)
		}
		mcptest.Browse(address)
	}
	if err := Login(t.Context(), s.machine, s.endpoint, options); err != nil {
		t.Fatal(err)
	}
}

func TestTheNextLoginStepsUp(t *testing.T) {
	s := newSite(t)
	s.wantLogin(t, Options{Scopes: []string{"read"}}, "read")
	s.Need("write")
	err := Advise(s.list(t.Context()), "mail")
	if !errors.Is(err, mcp.ErrScope) || !strings.Contains(fmt.Sprint(err), "hookpin login mail") {
		t.Fatalf("without the scope: %v", err)
	}
	if strings.Contains(mcp.Cause(err), "write") {
		t.Errorf("the model would read the server's words: %s", mcp.Cause(err))
	}
	s.wantLogin(t, Options{}, "read write")
	if err := s.list(t.Context()); err != nil {
		t.Error(err)
	}
	s.wantLogin(t, Options{Scopes: []string{"read"}}, "read") // the entry's limit holds
}

func TestAnEntryNamesTheMetadata(t *testing.T) {
	s := newSite(t)
	s.endpoint.Header = map[string]string{"X-Team": "blue", "Authorization": "Bearer old"}
	clear(s.Metadata) // discovery would fail
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/metadata" || r.Header.Get("X-Team") != "" {
			t.Errorf("another origin got %s with %v", r.URL, r.Header)
		}
		fmt.Fprintf(w, `{"issuer":"http://%s/tenant","authorization_endpoint":"%[2]s/authorize",
			"token_endpoint":"%[2]s/token","registration_endpoint":"%[2]s/register",
			"code_challenge_methods_supported":["S256"],"scopes_supported":["read"]}`, r.Host, s.URL)
	}))
	defer elsewhere.Close()
	s.wantLogin(t, Options{MetadataURL: s.URL + "/away?to=" + elsewhere.URL + "/metadata"}, "read")

	err := Login(t.Context(), s.machine, s.endpoint, Options{MetadataURL: s.URL + "/missing"})
	if !strings.Contains(fmt.Sprint(err), "oauth.authServerMetadataUrl") {
		t.Errorf("with no metadata there: %v", err)
	}
}

func TestTheEntrysHeadersGoToItsOwnOriginOnly(t *testing.T) {
	header := map[string]string{"X-Team": "blue", "authorization": "Bearer old"}
	g := guard{server: mcp.Endpoint{URL: "https://example.com/mcp", Header: header}}
	for target, want := range map[string]string{
		"https://example.com/token":      "map[X-Team:[blue]]",
		"https://example.com:8443/token": "map[]",
		"https://id.example.com/token":   "map[]",
	} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
		if got := fmt.Sprint(g.withEntrysHeaders(req).Header); got != want {
			t.Errorf("%s gets %s", target, got)
		}
	}
}
