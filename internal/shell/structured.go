package shell

import (
	"net/url"
	"slices"
	"strings"
)

// structured follows the arguments that hold a path or a host in a syntax of
// their program's own.
func (r *invocation) structured(x arg) {
	v := x.value
	switch x.role {
	case "url", "host", "remote", "repo":
		r.address(v, x.role)
	case "via": // it sends the request somewhere that the URL does not say
		r.guess(v, false)
		r.contact(r.cmd, Target{URL: v.word().Text, Unknown: true})
	case "data": // @file, name=@file, name@file, name=<file;type=…
		if i := strings.IndexAny(v.text, "@<"); i >= 0 && !strings.ContainsAny(v.text[:i], " {\"&") && !strings.Contains(strings.TrimSuffix(v.text[:i], "="), "=") {
			name, _, _ := strings.Cut(v.text[i+1:], ";")
			r.read(r.home(v.with(strings.Trim(name, `"`))), false)
		}
	case "mount": // source:target or type=bind,source=…
		source, _, bound := strings.Cut(v.text, ":")
		for field := range strings.SplitSeq(v.text, ",") {
			if key, text, _ := strings.Cut(field, "="); key == "source" || key == "src" {
				source, bound = text, true
			}
		}
		if bound && strings.ContainsAny(source, "./") {
			r.touch(r.home(v.with(source)), File{Access: Read, Tree: true})
		}
	case "rev": // a revision, a path, or revision:path
		if strings.HasPrefix(v.text, ":!") || strings.HasPrefix(v.text, ":^") || strings.HasPrefix(v.text, ":(") {
			return
		}
		if name := v.text[strings.LastIndexByte(v.text, ':')+1:]; !r.has(namesOnly) {
			r.guess(v.with(name), true)
		}
	case "socket": // socat's TCP:host:port, FILE:name and so on
		kind, rest, ok := strings.Cut(v.text, ":")
		rest, _, _ = strings.Cut(rest, ",")
		switch kind = strings.ToLower(kind); {
		case !ok:
			r.guess(v, false)
		case kind == "exec" || kind == "system":
			r.child(v.with(rest), nil)
		case slices.Contains([]string{"file", "open", "gopen", "create"}, kind):
			r.read(v.with(rest), false)
		case !strings.Contains(kind, "listen") && !strings.Contains(kind, "unix"):
			r.contact(r.cmd, newTarget(v.with(rest), "tcp"))
		}
	}
}

// address follows a URL, a host, or a word that may be either or neither.
func (r *invocation) address(v value, role role) {
	if name, ok := fileURL(v.text); ok {
		r.read(v.with(name), false)
		return
	}
	switch {
	case v.text == "":
	case role == "url":
		r.contact(r.cmd, newTarget(v, "http"))
	case role == "host" && !strings.HasPrefix(v.text, "/"): // a database's host may be a socket
		r.contact(r.cmd, newTarget(v, "ssh"))
	case strings.Contains(v.text, "://") || role == "repo" && isRemote(v.text):
		r.remote(v)
	case role == "repo" && !v.known():
		r.contact(r.cmd, Target{URL: v.word().Text, Unknown: true})
	default:
		r.guess(v, false)
	}
}

func fileURL(text string) (string, bool) {
	if len(text) < 6 || !strings.EqualFold(text[:6], "file:/") {
		return "", false
	}
	name := text[5:]
	if rest, ok := strings.CutPrefix(name, "//"); ok {
		name = rest[max(strings.IndexByte(rest, '/'), 0):]
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return name, true
}

// isRemote reports whether text is a URL or host:path. C:/x is a drive.
func isRemote(text string) bool {
	colon := strings.IndexByte(text, ':')
	return colon > 0 && !isAbsolute(text) && !strings.Contains(text[:colon], "/")
}

// remote reports a URL or scp's [user@]host:path.
func (r *invocation) remote(v value) {
	r.paths++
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

// code reports the files that a program in another language names. It looks at
// the text between any two quotes, since it does not know the language's syntax.
func (r *invocation) code(v value) {
	lower := strings.ToLower(v.text)
	atHome := strings.Contains(lower, "home") || strings.Contains(lower, "~")
	name := func(text string) {
		if text == "" || len(text) > 256 || !strings.ContainsAny(text, "./") || strings.ContainsAny(text, " \n()[];,=\\") {
			return
		}
		r.touch(r.home(literal(text)), File{Access: Read, Named: true})
		if i := strings.Index("/"+text, "/."); atHome && i >= 0 && !strings.HasPrefix(text[i:], "./") {
			r.touch(literal(r.env.Home+"/"+text[i:]), File{Access: Read, Named: true})
		}
	}
	pieces := strings.FieldsFunc(v.text, func(c rune) bool { return c == '"' || c == '\'' || c == '`' })
	joined := ""
	for i, piece := range pieces {
		if !r.spendOn(piece) {
			return
		}
		if i > 0 && runsCommand(pieces[i-1]) || strings.Contains(v.text[:min(len(v.text), 512)], "`"+piece+"`") {
			for word := range strings.FieldsSeq(piece) {
				name(word)
			}
		}
		// The parts of a path may be joined: home / ".ssh" / "id_rsa".
		switch {
		case strings.Trim(piece, " ,/+") == "" && joined != "" && len(joined) < 256:
			joined += "/"
			continue
		case strings.HasSuffix(joined, "/"):
			name(joined + piece)
			joined += piece
		default:
			joined = piece
		}
		name(strings.TrimLeft(strings.TrimSuffix(piece, `\`), "<"))
	}
}

// runsCommand reports whether code ends in a call that hands its string to a shell.
func runsCommand(code string) bool {
	code = strings.TrimRight(code, "( f")
	return slices.ContainsFunc([]string{"system", "popen", "Popen", "exec", "execSync", "run", "call", "output"},
		func(call string) bool { return strings.HasSuffix(code, call) })
}
