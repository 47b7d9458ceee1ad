package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"hookpin/internal/mcp"
	"hookpin/internal/mcp/mcptest"
	"hookpin/internal/show"
	"hookpin/internal/store/machine"
)

type site struct {
	*mcptest.Site
	machine  *machine.Machine
	endpoint mcp.Endpoint
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := mcptest.NewSite(mcptest.Spec{})
	t.Cleanup(s.Close)
	return &site{
		Site:     s,
		machine:  &machine.Machine{StateDir: t.TempDir()},
		endpoint: mcp.Endpoint{Transport: mcp.HTTP, URL: s.URL + "/mcp"},
	}
}

func (s *site) list(ctx context.Context) error {
	_, err := mcp.List(ctx, Attach(s.machine, s.endpoint))
	return err
}

func TestLoginRefreshLogout(t *testing.T) {
	s := newSite(t)
	advice := fmt.Sprint(Advise(s.list(t.Context()), "my mail"))
	if !strings.Contains(advice, `hookpin login 'my mail'`) || !strings.Contains(advice, "[pins] skip") {
		t.Fatalf("before the login: %s", advice)
	}
	if err := Login(t.Context(), s.machine, s.endpoint, Options{Visit: mcptest.Browse}); err != nil {
		t.Fatal(err)
	}
	if err := s.list(t.Context()); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(loginPath(s.machine, s.endpoint.URL))
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the login's file has the mode %v", info.Mode())
	}
	if token, _ := Attach(s.machine, mcp.Endpoint{URL: s.URL + "/other"}).Tokens(t.Context(), ""); token != "" {
		t.Error("another URL got the token")
	}

	s.Revoke(false)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := s.list(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	issued := s.Revoke(true)
	if issued != 2 {
		t.Errorf("eight connections refreshed %d times, want once", issued-1)
	}
	if err := s.list(t.Context()); !errors.Is(err, mcp.ErrUnauthorized) || strings.Contains(err.Error(), "refresh-") {
		t.Errorf("with a dead refresh token: %v", err)
	}
	for _, want := range []bool{true, false} {
		had, err := Logout(s.machine, s.endpoint.URL)
		if had != want || err != nil {
			t.Errorf("Logout: %v, %v", had, err)
		}
	}
}

func TestLoginOutcomes(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a code went to another origin")
	}))
	defer other.Close()
	for _, c := range []struct {
		name    string
		arrange func(*site, *Options)
		want    string
	}{
		{"a query", func(s *site, _ *Options) { s.endpoint.URL += "?key=sesame-1234" }, "<nil>"},
		{"registered by hand", func(s *site, o *Options) {
			delete(s.Metadata, "registration_endpoint")
			o.ClientID = "client"
		}, "<nil>"},
		{"no registration", func(s *site, _ *Options) { delete(s.Metadata, "registration_endpoint") }, "--client-id"},
		{"refused", func(s *site, _ *Options) { s.Deny = true }, "the login was refused: access_denied"},
		{"no PKCE", func(s *site, _ *Options) { delete(s.Metadata, "code_challenge_methods_supported") }, "PKCE"},
		{"not a web address", func(s *site, o *Options) {
			s.Metadata["authorization_endpoint"] = "file://localhost/notes.txt"
			o.Visit = func(string) { t.Error("it was opened") }
		}, "https"},
		{"redirected", func(s *site, _ *Options) {
			s.Metadata["token_endpoint"] = s.URL + "/away?to=" + other.URL
		}, "another origin"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t)
			options := Options{Visit: mcptest.Browse}
			c.arrange(s, &options)
			err := Login(t.Context(), s.machine, s.endpoint, options)
			isLoggedIn := s.list(t.Context()) == nil
			if !strings.Contains(fmt.Sprint(err), c.want) || isLoggedIn != (err == nil) {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}

func TestALoginErrorKeepsItsHintApart(t *testing.T) {
	s := newSite(t)
	delete(s.Metadata, "registration_endpoint")
	err := Login(t.Context(), s.machine, s.endpoint, Options{Visit: mcptest.Browse})
	if _, hint := show.SplitHint(err); !strings.Contains(hint, "--client-id") {
		t.Errorf("the hint of %v is %q", err, hint)
	}
}

func TestUnreadableLogin(t *testing.T) {
	s := newSite(t)
	path := loginPath(s.machine, s.endpoint.URL)
	for l, want := range map[login]string{{Version: 2}: "newer hookpin", {Version: 1}: "damaged"} {
		if err := l.write(path); err != nil {
			t.Fatal(err)
		}
		if err := s.list(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// No address here is contacted.
func TestPermit(t *testing.T) {
	inside := []string{
		"10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1",
	}
	never := []string{
		"169.254.0.1", "fe80::1%eth0", "0.0.0.0", "0.1.2.3", "::", "224.0.0.1", "255.255.255.255",
		"2002:a00:1::", "::a00:1",
	}
	for _, c := range []struct {
		server reach
		target string
		addrs  []string
		want   bool
	}{
		{public, "https://example.com", []string{"203.0.113.1", "2001:db8::1"}, true},
		{public, "https://example.com", inside, false},
		{public, "https://example.com", []string{"127.0.0.1", "::1", "::ffff:127.0.0.1"}, false},
		{private, "https://example.com", inside, true},
		{private, "https://example.com", []string{"203.0.113.1"}, true},
		{private, "https://example.com", []string{"127.0.0.1"}, false},
		{loopback, "https://example.com", never, false},
		{forbidden, "https://example.com", never, false},
		{loopback, "http://localhost", []string{"127.0.0.1", "::1"}, true},
		{loopback, "http://example.com", []string{"203.0.113.1", "10.0.0.1"}, false},
		{loopback, "javascript:alert(1)", []string{"127.0.0.1"}, false},
		{loopback, "file://localhost/x", []string{"127.0.0.1"}, false},
	} {
		target, _ := url.Parse(c.target)
		for _, addr := range c.addrs {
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
