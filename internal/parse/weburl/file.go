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
	s = strings.Map(func(r rune) rune {
		switch r {
		case '\t', '\n', '\r':
			return -1
		case '\\':
			return '/'
		}
		return r
	}, s)
	scheme, rest, _ := strings.Cut(s, ":")
	if strings.EqualFold(scheme, "view-source") {
		scheme, rest, _ = strings.Cut(rest, ":")
	}
	if !strings.EqualFold(scheme, "file") || !forBrowser && !strings.HasPrefix(rest, "/") {
		return "", false
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if unescaped, err := url.PathUnescape(rest); err == nil {
		rest = unescaped
	}
	if below, ok := strings.CutPrefix(rest, "//"); ok {
		// Some programs ignore the host, and some take file://C:/x for a drive.
		host, name, _ := strings.Cut(below, "/")
		if rest = name; strings.HasSuffix(host, ":") {
			rest = below
		}
	}
	return "/" + strings.TrimPrefix(rest, "/"), true
}
