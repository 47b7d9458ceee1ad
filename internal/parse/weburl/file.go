package weburl

import (
	"net/url"
	"strings"
)

// FilePath returns the path that a file: URL names. For a browser, "file:etc" is one too.
func FilePath(s string, forBrowser bool) (string, bool) {
	if !strings.Contains(s, ":") {
		return "", false
	}
	scheme, rest := cutScheme(s)
	if strings.EqualFold(scheme, "view-source") {
		scheme, rest = cutScheme(rest)
	}
	if !strings.EqualFold(scheme, "file") {
		return "", false
	}
	rest = strings.Map(asBrowserReads, rest)
	if !forBrowser && !strings.HasPrefix(rest, "/") {
		return "", false
	}
	rest, _ = url.PathUnescape(escapeStrayPercent(withoutQuery(rest))) // no bad escape is left
	return "/" + strings.TrimPrefix(withoutHost(rest), "/"), true
}

// cutScheme returns the scheme as a browser reads it, and the rest as it is, so that a long text is not copied.
func cutScheme(s string) (scheme, rest string) {
	s = strings.TrimFunc(s, func(r rune) bool { return r <= ' ' })
	scheme, rest, _ = strings.Cut(s, ":")
	return strings.Map(asBrowserReads, scheme), rest
}

// asBrowserReads drops tabs and line ends, and takes a backslash for a slash. It is for strings.Map.
func asBrowserReads(r rune) rune {
	const drop = -1
	switch r {
	case '\t', '\n', '\r':
		return drop
	case '\\':
		return '/'
	}
	return r
}

// withoutHost drops the "//host" from what follows "file:", since some programs ignore it.
// It keeps the "C:" of file://C:/x, which some take for a drive.
func withoutHost(s string) string {
	hostAndPath, hasHost := strings.CutPrefix(s, "//")
	if !hasHost {
		return s
	}
	host, path, _ := strings.Cut(hostAndPath, "/")
	if strings.HasSuffix(host, ":") {
		return hostAndPath
	}
	return path
}
