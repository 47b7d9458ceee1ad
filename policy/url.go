package policy

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hookpin/internal/parse/glob"
	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// A urlPattern is a host, with a scheme, port and path if the entry has them.
type urlPattern struct {
	scheme, port string
	host         glob.Pattern
	numeric      bool         // it is meant for IP addresses, as 10.* is
	network      netip.Prefix // in place of host
	path         glob.Path
}

func parseURLPattern(source string) (p urlPattern, err error) {
	if strings.Contains(source, "/") {
		if p.network, err = netip.ParsePrefix(source); err == nil {
			return p, nil
		}
	}
	scheme, rest := weburl.SplitScheme(source)
	host, urlPath, _ := strings.Cut(rest, "/")
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') && (host[0] == '[' || strings.Count(host, ":") == 1) {
		host, p.port = host[:colon], strings.TrimSuffix(host[colon+1:], "*")
	}
	if strings.Contains(host, ":") {
		host = strings.Trim(host, "[]")
	}
	if host == "" || host[0] == '.' || strings.ContainsAny(host, "@#") || checkSingle(host) != nil || strings.ContainsAny(urlPath, "?#") || strings.Trim(p.port, "0123456789") != "" {
		return p, errors.New(`write one host or URL without a query, such as "*.example.com" or "https://example.com/docs/**"`)
	}
	p.scheme = strings.TrimSuffix(scheme, "*")
	p.numeric = strings.Trim(host, "0123456789.*?") == "" && strings.ContainsAny(host, "0123456789")
	if p.host, err = glob.Compile(weburl.FoldHost(host)); err == nil && urlPath != "" {
		// A path holds what is under it, so a last star adds nothing.
		p.path, err = glob.CompilePath(strings.TrimSuffix("/"+weburl.FoldPath(urlPath), "/*"))
	}
	return p, err
}

func (p *urlPattern) covers(q *urlPattern) bool {
	return !p.network.IsValid() && !q.network.IsValid() && (p.port == "" || p.port == q.port) && p.host.Covers(&q.host) && p.path.Holds(q.path.String())
}

func (p *urlPattern) matches(u weburl.URL, permits bool) bool {
	if p.numeric || p.network.IsValid() {
		if ip, err := netip.ParseAddr(u.Host); err != nil || !p.numeric {
			return p.network.Contains(ip)
		}
	}
	// A place that is denied over https is not open over http.
	return p.host.Match(u.Host) && (p.scheme == "" || p.scheme == u.Scheme || !permits) && (p.port == "" || p.port == u.Port) && p.path.Holds(u.Path)
}

// A link is a place that a call contacts.
type link struct {
	shell.Target
	url weburl.URL
	err error
}

func newLink(t shell.Target) link {
	l := link{Target: t}
	if !t.Unknown {
		l.url, l.err = weburl.Parse(t.URL)
	}
	return l
}

// contacts returns every URL of the call, for a rule without args.
func (c *subject) contacts() []link {
	return c.links.get(func() (all []link) {
		for _, t := range c.analysis().Targets {
			all = append(all, newLink(t))
		}
		if !c.IsMCP() && c.Tool != "WebFetch" && c.Tool != "Monitor" {
			return all
		}
		word := remembering(lastWord)
		for n := range strictjson.Walk(gjson.Parse(c.Input)) {
			if !n.IsKey && !n.IsArray() && !n.IsEmpty() && c.isURL(n, word(n.Key())) {
				all = append(all, newLink(shell.Target{URL: n.Text()}))
			}
		}
		return all
	})
}

// isURL reports whether an argument is a URL on the network, by the last word of its name or by its look.
func (c *subject) isURL(n strictjson.Node, word string) bool {
	if !namesURL(word) {
		return c.IsMCP() && looksLikeURL(n)
	}
	s := strings.TrimSpace(n.Str)
	if _, isFile := weburl.FilePath(s, true); isFile {
		return false
	}
	if !c.IsMCP() {
		return true // the tool takes nothing else there
	}
	if scheme, _ := weburl.SplitScheme(s); scheme != "" {
		// A uri such as notes://inbox names one of the server's own resources.
		return isNetworkScheme(scheme) || !strings.HasPrefix(word, "uri")
	}
	return mayNameHost(s)
}

func namesURL(word string) bool { return hasWord("url urls uri uris href webhook", word) }

func isNetworkScheme(scheme string) bool {
	return hasWord("http https ws wss ftp ftps sftp ssh git", scheme)
}

// looksLikeURL tells a URL from prose that starts with one.
func looksLikeURL(n strictjson.Node) bool {
	if scheme, _ := weburl.SplitScheme(strings.TrimSpace(n.Str)); !isNetworkScheme(scheme) {
		return false
	}
	place, _, _ := strings.Cut(strings.TrimSpace(n.Text()), "?")
	return !strings.ContainsAny(place, " \n")
}

// mayNameHost reports whether a browser could take s, which has no "scheme://", for a place on the network.
func mayNameHost(s string) bool {
	switch scheme, _, hasColon := strings.Cut(s, ":"); {
	case hasColon && hasWord("about data blob javascript mailto urn", strings.ToLower(scheme)):
		return false
	case strings.HasPrefix(s, "//") || strings.HasPrefix(s, `/\`):
		return true
	}
	return s != "" && !strings.ContainsAny(s[:1], "#./") && strings.ContainsAny(s, ".:")
}

func (c *subject) hosts() (hosts []string) {
	const most = 32
	for _, l := range c.contacts() {
		if l.url.Host == "" || len(hosts) == most || slices.Contains(hosts, l.url.Host) {
			continue
		}
		// In lower case, a secret in a host name would not be found again.
		if strings.Contains(l.URL, l.url.Host) || c.mask(l.URL) == l.URL {
			hosts = append(hosts, l.url.Host)
		}
	}
	return hosts
}

type urlRule struct{ *lists[urlPattern] }

func compileURL(r *Rule) (checker, error) {
	l, err := compileLists(r, grammar[urlPattern]{parseURLPattern, (*urlPattern).covers})
	return urlRule{l}, err
}

func (r urlRule) judge(q inquiry) {
	var links []link
	if len(q.args) == 0 {
		links = q.contacts()
		q.require(len(links) > 0, "a URL")
	} else {
		for n := range q.selected(false) {
			links = append(links, newLink(shell.Target{URL: n.Text()}))
		}
	}
	for _, l := range links {
		q.say(r.answer(q.rule.Rule, l), "the URL", l.URL).Match = l.url.Host
	}
}

func (r urlRule) answer(rule *Rule, l link) outcome {
	switch {
	case l.Unknown:
		return r.unknown(rule)
	case l.err != nil:
		return r.unreadable(l.err.Error())
	}
	return r.lookup(func(p *urlPattern, permits bool) bool { return p.matches(l.url, permits) })
}
