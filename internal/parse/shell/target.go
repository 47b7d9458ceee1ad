package shell

import (
	"strings"

	"hookpin/internal/parse/weburl"
)

// address follows a URL, a host, or a word that may be either or neither.
func (r *invocation) address(x arg) {
	v, role := x.value, x.role
	if name, ok := weburl.FilePath(v.text, false); ok {
		r.read(v.with(name), false)
		return
	}
	switch {
	case v.text == "" || v.text[0] == '+': // dig +short
	case v.known() && !strings.ContainsAny(v.text, ".:") && (x.kind == isEither && role == "url" || v.text == strings.ToUpper(v.text) && v.text[0] >= 'A'): // an option's value, or dig's MX
	case role == "url":
		r.contact(r.cmd, newTarget(v, "http"))
	case role == "host" && !strings.HasPrefix(v.text, "/"): // a database's host may be a socket
		scheme := "tcp"
		if strings.Contains(r.cmd.Program, "sh") {
			scheme = "ssh"
		}
		r.contact(r.cmd, newTarget(v.with(strings.TrimPrefix(v.text, "@")), scheme))
	case strings.Contains(v.text, "://") || role == "repo" && isRemote(v.text):
		r.remote(v)
	case role == "repo" && !v.known():
		r.contact(r.cmd, Target{URL: v.word().Text, Unknown: true})
	default:
		r.guess(v, false)
	}
}

// proxies reports a proxy that the script has set for a network command.
func (r *invocation) proxies() {
	for _, name := range [...]string{"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		if b := r.pick(name); b.first().text != "" {
			r.contact(r.cmd, newTarget(b.first(), "http"))
		}
	}
}

// isRemote reports whether text is a URL or host:path. C:/x is a drive.
func isRemote(text string) bool {
	colon := strings.IndexByte(text, ':')
	return colon > 0 && !isAbsolute(text) && !strings.Contains(text[:colon], "/")
}

// remote reports a URL or scp's [user@]host:path.
func (r *invocation) remote(v value) {
	if !r.has(network) && r.has(remotePaths) && !r.has(slashContents) {
		return // docker cp: the path is in a container
	}
	if !strings.Contains(v.text, "://") {
		start := strings.IndexByte(v.text, ']') + 1
		if host, name, ok := strings.Cut(v.text[start:], ":"); ok {
			v = v.with(v.text[:start] + host + "/" + strings.TrimLeft(name, ":/"))
		}
	}
	r.contact(r.cmd, newTarget(v, "ssh"))
}

// newTarget returns v as a URL. It is known if its host is.
func newTarget(v value, scheme string) Target {
	rest := v.text
	if before, after, ok := strings.Cut(rest, "://"); ok && !strings.ContainsAny(before, "/?#") {
		scheme, rest = before[strings.LastIndexByte(before, '+')+1:], after // git+https
	} else if strings.HasPrefix(rest, ":") { // HTTPie's short form
		rest = "localhost" + rest
	}
	end := strings.IndexAny(rest+"/", "/?#")
	authority := strings.TrimSuffix(rest[:end], ":"+hole)
	if user, host, ok := strings.Cut(authority, "@"); ok && strings.Contains(user, hole) {
		authority = host
	}
	if strings.Contains(scheme+authority, hole) {
		return Target{URL: v.word().Text, Unknown: true}
	}
	return Target{URL: scheme + "://" + authority + literal(rest[end:]).standIn()}
}

func (a *analyzer) contact(c *Command, t Target) {
	c.Network, c.Targets = true, append(c.Targets, t)
	if a.isNew("t" + t.URL) {
		a.Targets = append(a.Targets, t)
	}
}
