package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"hookpin/internal/mcp"
)

// A reach is how far inside this machine's network an address lies. A login may lead no further in than
// its server is, so that a public server cannot point hookpin at a private one. Logins store these numbers.
type reach int

const (
	public reach = iota
	private
	loopback
	forbidden // such as link-local, where clouds keep their metadata services
)

// The ranges that netip has no method for.
var (
	forbiddenRanges = []string{
		"0.0.0.0/8",      // "this network"
		"192.0.0.0/24",   // assignments of protocols
		"240.0.0.0/4",    // reserved
		"::/96",          // IPv4-compatible
		"2002::/16",      // 6to4
		"64:ff9b:1::/48", // local NAT64
	}
	privateRanges = []string{
		"100.64.0.0/10", // carrier-grade NAT
		"fec0::/10",     // site-local
	}
)

// nat64Range holds addresses that lead to the IPv4 address in their last four bytes.
const nat64Range = "64:ff9b::/96"

func reachOf(addr netip.Addr) reach {
	addr = addr.Unmap().WithZone("")
	if isWithin(addr, nat64Range) {
		addr = netip.AddrFrom4([net.IPv4len]byte(addr.AsSlice()[net.IPv6len-net.IPv4len:]))
	}
	switch {
	case addr.IsLoopback():
		return loopback
	case !addr.IsGlobalUnicast() || isWithin(addr, forbiddenRanges...):
		return forbidden
	case addr.IsPrivate() || isWithin(addr, privateRanges...):
		return private
	}
	return public
}

func isWithin(addr netip.Addr, ranges ...string) bool {
	return slices.ContainsFunc(ranges, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
}

// permit decides whether a server of the given reach may send hookpin, or the
// browser, to target, whose host has the addresses addrs.
func permit(server reach, target *url.URL, addrs []netip.Addr) error {
	furthestAllowed := min(server, loopback)
	allLoopback := len(addrs) > 0
	for _, addr := range addrs {
		if reachOf(addr) > furthestAllowed {
			return fmt.Errorf("the server points the login at %s, a private address that it has no business with",
				target.Host)
		}
		allLoopback = allLoopback && reachOf(addr) == loopback
	}
	isLocalHTTP := target.Scheme == "http" && allLoopback
	isConfidential := target.Scheme == "https" || isLocalHTTP
	if target.Host == "" || !isConfidential {
		return fmt.Errorf("a login needs https, but the address begins with %.60q", target.Scheme+"://"+target.Host)
	}
	return nil
}

// A guard makes only the requests that permit allows. It connects to the very
// addresses that it judged, so a name cannot change its meaning in between.
type guard struct {
	reach   reach
	server  mcp.Endpoint
	known   map[string][]netip.Addr // the server's own host, looked up once
	refusal error                   // the first one, kept because the library's discovery drops errors
}

// guardFor returns the guard for a login to the server e, whose address is u.
func guardFor(ctx context.Context, e mcp.Endpoint, u *url.URL) (*guard, error) {
	g := &guard{server: e}
	addrs, err := g.lookUp(ctx, u)
	if len(addrs) > 0 {
		// A name with one public address is public, whatever else it claims.
		g.reach = forbidden
		for _, addr := range addrs {
			g.reach = min(g.reach, reachOf(addr))
		}
	}
	g.known = map[string][]netip.Addr{u.Hostname(): addrs}
	return g, err
}

func proxyFor(u *url.URL) *url.URL {
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: u})
	return proxy
}

// lookUp returns the addresses of u's host. Behind a proxy it may find none, and the proxy resolves the name.
func (g *guard) lookUp(ctx context.Context, u *url.URL) ([]netip.Addr, error) {
	if addrs, ok := g.known[u.Hostname()]; ok || u.Host == "" {
		return addrs, nil
	}
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", u.Hostname())
	if proxyFor(u) != nil {
		return addrs, nil
	}
	return addrs, err
}

// check returns the addresses of u's host, and an error if permit refuses them.
func (g *guard) check(ctx context.Context, u *url.URL) ([]netip.Addr, error) {
	addrs, err := g.lookUp(ctx, u)
	if err != nil {
		return nil, err
	}
	err = permit(g.reach, u, addrs)
	if g.refusal == nil {
		g.refusal = err
	}
	return addrs, err
}

func (g *guard) RoundTrip(req *http.Request) (*http.Response, error) {
	addrs, err := g.check(req.Context(), req.URL)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if proxyFor(req.URL) == nil {
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			return dialAny(ctx, network, address, addrs)
		}
	}
	return transport.RoundTrip(g.withEntrysHeaders(req))
}

// withEntrysHeaders adds them to a request to the server's own origin, where a gateway may want them for every
// path. It is done for each request, since net/http would carry them along a redirect to any other origin.
func (g *guard) withEntrysHeaders(req *http.Request) *http.Request {
	server, err := url.Parse(g.server.URL)
	if err != nil || mcp.Origin(server) != mcp.Origin(req.URL) {
		return req
	}
	req = req.Clone(req.Context())
	for name, value := range g.server.Header {
		if !strings.EqualFold(name, "Authorization") && req.Header.Get(name) == "" {
			req.Header.Set(name, strings.TrimSpace(value))
		}
	}
	return req
}

// dialAny connects to the port of address at the first of addrs that answers.
func dialAny(ctx context.Context, network, address string, addrs []netip.Addr) (net.Conn, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	var failures error
	for _, addr := range addrs {
		dialer := net.Dialer{Timeout: dialTimeout}
		conn, err := dialer.DialContext(ctx, network, net.JoinHostPort(addr.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}
