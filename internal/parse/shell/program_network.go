package shell

import (
	"strings"

	"hookpin/internal/parse/weburl"
)

// followAddress follows a URL, a host, or a word that may be either or neither.
func (r *invocation) followAddress(x arg) {
	v := x.value
	if name, ok := weburl.FilePath(v.text, false); ok {
		r.readCurlGlob(v.withText(name))
		return
	}
	if isNoAddress(x) {
		return
	}
	isRepositoryOnHost := x.role == roleRepo && isRemote(v.text)
	switch {
	case x.role == roleURL:
		r.contact(newTarget(v, "http"))
	case x.role == roleHost && !strings.HasPrefix(v.text, "/"): // a database's host may be a socket file
		scheme := "tcp"
		if strings.Contains(r.cmd.Program, "sh") { // ssh, mosh, ssh-copy-id and their kin
			scheme = "ssh"
		}
		host := strings.TrimPrefix(v.text, "@") // dig @server
		r.contact(newTarget(v.withText(host), scheme))
	case strings.Contains(v.text, "://") || isRepositoryOnHost:
		r.contactRemote(v)
	case x.role == roleRepo && !v.known():
		r.contact(unknownTarget(v))
	default:
		r.guessPath(v, needsDotOrSlash)
	}
}

// isNoAddress reports whether x only stands in the place of an address.
func isNoAddress(x arg) bool {
	if x.text == "" || strings.HasPrefix(x.text, "+") { // dig +short
		return true
	}
	if !x.known() || strings.ContainsAny(x.text, ".:") {
		return false
	}
	mayBeOptionValue := x.kind == kindOperandOrValue && x.role == roleURL
	isCapitalWord := x.text == strings.ToUpper(x.text) && x.text[0] >= 'A' // dig's MX
	return mayBeOptionValue || isCapitalWord
}

func (r *invocation) contact(t Target) { r.reportTarget(r.cmd, t) }

var proxyVariables = []string{"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}

// contactProxies reports any proxy that the script has set for a network command.
func (r *invocation) contactProxies() {
	for _, name := range proxyVariables {
		proxy := r.pick(name).first()
		if proxy.text != "" {
			r.contact(newTarget(proxy, "http"))
		}
	}
}

// isRemote reports whether text is a URL or host:path. C:/x is a drive.
func isRemote(text string) bool {
	host, _, hasColon := strings.Cut(text, ":")
	return hasColon && host != "" && !strings.Contains(host, "/") && !isAbsolute(text)
}

// isOnAnotherMachine reports whether the program takes the operand for host:path.
func (r *invocation) isOnAnotherMachine(operand string) bool {
	return r.has(traitRemotePaths) && isRemote(operand)
}

// contactRemote reports a URL or scp's [user@]host:path.
func (r *invocation) contactRemote(v value) {
	// Of the programs that take host:path, scp and rsync have the trait slash and the
	// clients of clouds have net. For the others, such as docker cp, it is a container.
	isContainer := r.has(traitRemotePaths) && !r.has(traitNetwork) && !r.has(traitSlashContents)
	if isContainer {
		return
	}
	if !strings.Contains(v.text, "://") {
		afterBrackets := strings.IndexByte(v.text, ']') + 1 // the colons in [::1] do not end the host
		if host, name, ok := strings.Cut(v.text[afterBrackets:], ":"); ok {
			v = v.withText(v.text[:afterBrackets] + host + "/" + strings.TrimLeft(name, ":/"))
		}
	}
	r.contact(newTarget(v, "ssh"))
}

// newTarget returns v as a URL, with scheme unless it has its own. It is known if its host is.
func newTarget(v value, scheme string) Target {
	rest := v.text
	if before, after, ok := strings.Cut(rest, "://"); ok && !strings.ContainsAny(before, "/?#") {
		scheme = before[strings.LastIndexByte(before, '+')+1:] // git+https is https
		rest = after
	} else if strings.HasPrefix(rest, ":") { // HTTPie's short form
		rest = "localhost" + rest
	}
	end := strings.IndexAny(rest+"/", "/?#")
	authority, resource := rest[:end], rest[end:]

	// An unknown port or user leaves the host known.
	authority = strings.TrimSuffix(authority, ":"+hole)
	if user, host, ok := strings.Cut(authority, "@"); ok && strings.Contains(user, hole) {
		authority = host
	}
	if strings.Contains(scheme+authority, hole) {
		return unknownTarget(v)
	}
	return Target{URL: scheme + "://" + authority + starForHoles(resource)}
}

func unknownTarget(v value) Target { return Target{URL: v.word().Text, Unknown: true} }
