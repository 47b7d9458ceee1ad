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
)

// A reach is how far inside this machine's network an address lies.
type reach int

const (
	public reach = iota
	private
	loopback
	forbidden // such as link-local, where clouds keep their metadata services
)

func reachOf(addr netip.Addr) reach {
	addr = addr.Unmap().WithZone("")
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	if within("64:ff9b::/96") { // NAT64 leads to the IPv4 address in the last four bytes
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	switch {
	case addr.IsLoopback():
		return loopback
	case !addr.IsGlobalUnicast() || slices.ContainsFunc([]string{"0.0.0.0/8", "192.0.0.0/24", "240.0.0.0/4", "::/96", "2002::/16", "64:ff9b:1::/48"}, within):
		return forbidden
	case addr.IsPrivate() || within("100.64.0.0/10") || within("fec0::/10"):
		return private
	}
	return public
}

// permit decides whether a server of the given reach may send hookpin, or the
// browser, to target, whose host has the addresses addrs.
func permit(server reach, target *url.URL, addrs []netip.Addr) error {
	local := len(addrs) > 0
	for _, addr := range addrs {
		if reachOf(addr) > min(server, loopback) {
			return fmt.Errorf("the server points the login at %s, a private address that it has no business with", target.Host)
		}
		local = local && reachOf(addr) == loopback
	}
	if target.Host == "" || target.Scheme != "https" && (target.Scheme != "http" || !local) {
		return fmt.Errorf("a login needs https, but the address begins with %.60q", target.Scheme+"://"+target.Host)
	}
	return nil
}

// A guard makes only the requests that permit allows. It connects to the very
// addresses that it judged, so a name cannot change its meaning in between.
type guard struct {
	reach   reach
	known   map[string][]netip.Addr // the server's own host, looked up once
	refusal error                   // the first; discovery swallows errors and tries elsewhere
}

// guardFor returns the guard for a login to the server at u.
func guardFor(ctx context.Context, u *url.URL) (*guard, error) {
	g := &guard{}
	addrs, err := g.lookUp(ctx, u)
	if len(addrs) > 0 {
		// A name with one public address is public, whatever else it claims.
		g.reach = reachOf(slices.MinFunc(addrs, func(a, b netip.Addr) int { return int(reachOf(a) - reachOf(b)) }))
	}
	g.known = map[string][]netip.Addr{u.Hostname(): addrs}
	return g, err
}

func proxyFor(u *url.URL) *url.URL {
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: u})
	return proxy
}

// lookUp may find nothing behind a proxy, which then resolves the name itself.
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

func (g *guard) check(ctx context.Context, u *url.URL) ([]netip.Addr, error) {
	addrs, err := g.lookUp(ctx, u)
	if err != nil {
		return nil, err
	}
	if err = permit(g.reach, u, addrs); g.refusal == nil {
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
	return transport.RoundTrip(req)
}

func dialAny(ctx context.Context, network, address string, addrs []netip.Addr) (net.Conn, error) {
	_, port, failures := net.SplitHostPort(address)
	for _, addr := range addrs {
		dialer := net.Dialer{Timeout: requestTimeout / 4}
		conn, err := dialer.DialContext(ctx, network, net.JoinHostPort(addr.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, failures
}
