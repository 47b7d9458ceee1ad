package policy

import (
	"errors"
	"slices"
	"strings"

	"hookpin/internal/jsonv"
	"hookpin/internal/shell"
	"hookpin/internal/weburl"
	"hookpin/internal/wild"
)

// A urlPattern is a host, with a scheme, port and path if the entry has them.
type urlPattern struct {
	scheme, port string
	host         wild.Pattern
	path         wild.Path
}

func parseURLPattern(source string) (p urlPattern, err error) {
	scheme, rest := weburl.SplitScheme(source)
	host, urlPath, _ := strings.Cut(rest, "/")
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') && (host[0] == '[' || strings.Count(host, ":") == 1) {
		host, p.port = host[:colon], strings.TrimSuffix(host[colon+1:], "*")
	}
	if strings.Contains(host, ":") {
		host = strings.Trim(host, "[]")
	}
	if host == "" || host[0] == '.' || strings.ContainsAny(host, "@ #") || strings.ContainsAny(urlPath, "?#") || strings.Trim(p.port, "0123456789") != "" {
		return p, errors.New(`write a host or a URL without a query, such as "*.example.com" or "https://example.com/docs/**"`)
	}
	p.scheme = strings.TrimSuffix(scheme, "*")
	if p.host, err = wild.Compile(weburl.FoldHost(host)); err == nil && urlPath != "" {
		// A path holds what is under it, so a last star adds nothing.
		p.path, err = wild.CompilePath(strings.TrimSuffix("/"+weburl.FoldPath(urlPath), "/*"))
	}
	return p, err
}

func (p *urlPattern) covers(q *urlPattern) bool {
	return (p.port == "" || p.port == q.port) && p.host.Covers(&q.host) && p.path.Holds(q.path.String())
}

func (p *urlPattern) matches(u weburl.URL, permits bool) bool {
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
		for n := range jsonv.Walk(c.Input) {
			if !n.IsKey && !n.IsArray() && !n.IsEmpty() && c.isURL(n, word(n.Key())) {
				all = append(all, newLink(shell.Target{URL: n.Text()}))
			}
		}
		return all
	})
}

// isURL reports whether an argument is a URL on the network, by the last word of its name or by its look.
func (c *subject) isURL(n *jsonv.Node, word string) bool {
	named := false
	switch word {
	case "url", "urls", "uri", "uris", "href", "webhook":
		named = true
	}
	if !c.IsMCP() && !named || !n.IsString() {
		return named && !c.IsMCP()
	}
	if !named && !strings.Contains(n.Head(32), "://") {
		return false // prose, which need not be decoded
	}
	s := strings.TrimSpace(n.Text())
	if _, isFile := fileURLPath(s); isFile {
		return false
	}
	switch scheme, _ := weburl.SplitScheme(s); scheme {
	case "http", "https", "ws", "wss", "ftp", "ftps", "sftp", "ssh", "git":
		return named || !strings.ContainsAny(s, " \n")
	case "":
		before, _, hasColon := strings.Cut(strings.ToLower(s[:min(len(s), 12)]), ":")
		local := hasColon && slices.Contains([]string{"about", "data", "blob", "javascript", "mailto", "urn"}, before)
		relative := s == "" || s[0] == '#' || s[0] == '.' || s[0] == '/' && !strings.HasPrefix(s, "//") && !strings.HasPrefix(s, `/\`)
		return !c.IsMCP() || named && !local && !relative && strings.ContainsAny(s, ".:")
	}
	// A uri such as notes://inbox names one of the server's own resources.
	return named && !strings.HasPrefix(word, "uri")
}

func (c *subject) hosts() (hosts []string) {
	const most = 32
	for _, l := range c.contacts() {
		if l.url.Host != "" && len(hosts) < most && !slices.Contains(hosts, l.url.Host) {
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
	if len(q.rule.args) == 0 {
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
	return r.lookup(rule, func(p *urlPattern, permits bool) bool { return p.matches(l.url, permits) })
}
