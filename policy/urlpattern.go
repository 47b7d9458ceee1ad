package policy

import (
	"errors"
	"net/netip"
	"strings"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/weburl"
)

// A urlPattern is a host, with a scheme, port and path if the entry has them.
type urlPattern struct {
	scheme, port string
	host         glob.Pattern
	numeric      bool         // it is meant for IP addresses, as 10.* is
	network      netip.Prefix // in place of all the rest
	path         glob.Path
}

const digits = "0123456789"

var errNotOneURL = errors.New(
	`write one host or URL without a query, such as "*.example.com" or "https://example.com/docs/**"`)

func parseURLPattern(source string) (p urlPattern, err error) {
	if strings.Contains(source, "/") {
		if network, err := netip.ParsePrefix(source); err == nil {
			return urlPattern{network: network}, nil
		}
	}
	parts := weburl.SplitPattern(source)
	host := parts.Host
	if strings.Contains(host, ":") {
		host = strings.Trim(host, "[]") // around an IPv6 address, they are no class
	}
	hasQuery := strings.ContainsAny(parts.Path, "?#")
	if !isOneHost(host) || hasQuery || strings.Trim(parts.Port, digits) != "" {
		return p, errNotOneURL
	}
	p.scheme = strings.TrimSuffix(parts.Scheme, "*")
	p.port = parts.Port
	p.numeric = strings.Trim(host, digits+".*?") == "" && strings.ContainsAny(host, digits)
	p.host, err = glob.Compile(weburl.FoldHost(host))
	if err == nil && parts.Path != "" {
		// A path holds what is under it, so a last star adds nothing.
		p.path, err = glob.CompilePath(strings.TrimSuffix("/"+weburl.FoldPath(parts.Path), "/*"))
	}
	return p, err
}

func isOneHost(host string) bool {
	return host != "" && host[0] != '.' && !strings.ContainsAny(host, "@#") && checkSingle(host) == nil
}

func (p *urlPattern) takesPort(port string) bool { return p.port == "" || p.port == port }

func (p *urlPattern) covers(q *urlPattern) bool {
	if p.network.IsValid() || q.network.IsValid() {
		return false
	}
	return p.takesPort(q.port) && p.host.Covers(&q.host) && p.path.Holds(q.path.String())
}

func (p *urlPattern) matches(u weburl.URL, aim aim) bool {
	if p.numeric || p.network.IsValid() {
		ip, err := netip.ParseAddr(u.Host)
		if err != nil {
			return false // such as the name 10.example.com
		}
		if p.network.IsValid() {
			return p.network.Contains(ip)
		}
	}
	// A place that is denied over https is not open over http.
	takesScheme := p.scheme == "" || p.scheme == u.Scheme || aim == toStop
	return takesScheme && p.takesPort(u.Port) && p.host.Match(u.Host) && p.path.Holds(u.Path)
}
