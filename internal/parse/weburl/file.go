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
	s = strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) // as a browser does
	scheme, rest, _ := strings.Cut(strings.Map(asBrowserReads, s), ":")
	if strings.EqualFold(scheme, "view-source") {
		scheme, rest, _ = strings.Cut(rest, ":")
	}
	namesPath := forBrowser || strings.HasPrefix(rest, "/")
	if !strings.EqualFold(scheme, "file") || !namesPath {
		return "", false
	}
	rest, _ = url.PathUnescape(escapeStrayPercent(withoutQuery(rest))) // no bad escape is left
	return "/" + strings.TrimPrefix(withoutHost(rest), "/"), true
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
