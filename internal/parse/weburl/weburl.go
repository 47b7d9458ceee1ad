// Package weburl reads a URL for comparison. It refuses every spelling on
// which browsers, curl and net/url disagree, and never asks DNS.
package weburl

import (
	"errors"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// A URL is the normal form of a place on the network, in lower case.
type URL struct {
	Scheme, Host string
	Port         string // filled in for the web's schemes
	Path         string // cleaned, without a leading or trailing slash
}

// SplitScheme returns the scheme of "scheme://rest" in lower case, if s has one.
func SplitScheme(s string) (scheme, rest string) {
	scheme, _, ok := strings.Cut(s[:min(len(s), 32)], "://")
	notInScheme := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+-*", r)
	}
	if !ok || len(scheme) < 2 && scheme != "*" || strings.ContainsFunc(scheme, notInScheme) {
		return "", s
	}
	return strings.ToLower(scheme), s[len(scheme)+len("://"):]
}

// Parse reads s. One without a scheme is taken as https.
func Parse(s string) (URL, error) {
	s = strings.TrimSpace(s)
	if scheme, _ := SplitScheme(s); scheme == "" {
		s = "https://" + strings.TrimPrefix(s, "//")
	}
	// The query and fragment name no place, and may hold anything.
	if end := strings.IndexAny(s, "?#"); end >= 0 {
		s = s[:end]
	}
	if strings.Contains(s, `\`) {
		return URL{}, errors.New("it holds a backslash")
	}
	_, rest := SplitScheme(s)
	authority, _, _ := strings.Cut(rest, "/")
	u, err := url.Parse(s[:len(s)-len(rest)] + authority + escapeStrayPercent(rest[len(authority):]))
	if err != nil || u.Hostname() == "" || strings.Count(authority, "@") > 1 || strings.HasSuffix(authority, ":") {
		return URL{}, errors.New("it is malformed")
	}
	host, err := readHost(u.Hostname())
	if err != nil {
		return URL{}, err
	}
	// Parsers differ on whether an encoded slash, an empty segment or "..;" is a segment to climb out of.
	escaped := strings.ToLower(u.EscapedPath())
	if strings.Contains(u.Path, "..") && slices.ContainsFunc([]string{"%2f", "%5c", "//", "..;"}, func(odd string) bool { return strings.Contains(escaped, odd) }) {
		return URL{}, errors.New(`its path hides a ".."`)
	}
	return URL{u.Scheme, host, portOf(u), FoldPath(u.Path)}, nil
}

// escapeStrayPercent lets a "%" that starts no escape stand for itself, as it does in a browser.
func escapeStrayPercent(p string) string {
	parts := strings.Split(p, "%")
	for i := 1; i < len(parts); i++ {
		if _, err := url.PathUnescape("%" + parts[i][:min(2, len(parts[i]))]); err != nil {
			parts[i] = "25" + parts[i]
		}
	}
	return strings.Join(parts, "%")
}

func portOf(u *url.URL) string {
	switch port := strings.TrimLeft(u.Port(), "0"); {
	case port != "":
		return port
	case u.Scheme == "http" || u.Scheme == "ws":
		return "80"
	case u.Scheme == "https" || u.Scheme == "wss":
		return "443"
	}
	return ""
}

func readHost(name string) (string, error) {
	host := FoldHost(name)
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String(), nil
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	switch {
	case last == "" || strings.ContainsFunc(host, func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.-_", r) }):
		return "", errors.New("its host is malformed")
	case strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x"):
		return "", errors.New("its host is an unusual spelling of an IP address")
	}
	return host, nil
}

// FoldHost returns the normal form of a host name, or of a pattern for one.
func FoldHost(host string) string {
	if strings.ContainsFunc(host, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if ascii, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false)).ToASCII(host); err == nil {
			host = ascii
		}
	}
	// A trailing dot names the same host.
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// FoldPath returns the normal form of a URL's path, or of a pattern for one.
// Git hosts serve a repository with and without ".git".
func FoldPath(p string) string {
	return strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(path.Clean("/" + p)[1:])+"/", ".git/", "/"), "/")
}

// Loopback reports whether a host, in its normal form, is this machine.
func Loopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
