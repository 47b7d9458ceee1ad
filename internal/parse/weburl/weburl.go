// Package weburl reads a URL for comparison. It refuses every spelling on
// which browsers, curl and net/url disagree, and never asks DNS.
package weburl

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"hookpin/internal/parse/spelling"
)

// A URL is the normal form of a place on the network, in lower case.
type URL struct {
	Scheme, Host string
	Port         string // filled in for the web's schemes
	Path         string // cleaned, without a leading or trailing slash
}

// SplitScheme returns the scheme of "scheme://rest" in lower case, if s has one.
func SplitScheme(s string) (scheme, rest string) {
	const maxSchemeAndSlashes = 32
	scheme, _, found := strings.Cut(s[:min(len(s), maxSchemeAndSlashes)], "://")
	if !found || !isScheme(scheme) {
		return "", s
	}
	return strings.ToLower(scheme), s[len(scheme)+len("://"):]
}

// isScheme also accepts the stars of a pattern. A single letter is a Windows drive, and no scheme.
func isScheme(s string) bool {
	notInScheme := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+-*", r)
	}
	longEnough := len(s) > 1 || s == "*"
	return longEnough && !strings.ContainsFunc(s, notInScheme)
}

// Parse reads s. One without a scheme is taken as https.
func Parse(s string) (URL, error) {
	s = strings.TrimSpace(s)
	if scheme, _ := SplitScheme(s); scheme == "" {
		s = "https://" + strings.TrimPrefix(s, "//")
	}
	s = withoutQuery(s)
	if strings.Contains(s, `\`) {
		return URL{}, errors.New("it holds a backslash")
	}
	_, rest := SplitScheme(s)
	authority, _, _ := strings.Cut(rest, "/")
	pathStart := len(s) - len(rest) + len(authority)
	u, err := url.Parse(s[:pathStart] + escapeStrayPercent(s[pathStart:]))
	ambiguousAuthority := strings.Count(authority, "@") > 1 || strings.HasSuffix(authority, ":")
	if err != nil || u.Hostname() == "" || ambiguousAuthority {
		return URL{}, errors.New("it is malformed")
	}
	host, err := readHost(u.Hostname())
	if err != nil {
		return URL{}, err
	}
	if hidesDotDot(u) {
		return URL{}, errors.New(`its path hides a ".."`)
	}
	return URL{Scheme: u.Scheme, Host: host, Port: portOf(u), Path: FoldPath(u.Path)}, nil
}

// withoutQuery drops the query and the fragment, which name no place and may hold anything.
func withoutQuery(s string) string { return spelling.Before(s, "?#") }

// hidesDotDot reports whether parsers would differ on where a ".." in u's path leads. They do not agree
// on whether an encoded slash or backslash ends a segment, whether an empty segment counts, or what "..;" is.
func hidesDotDot(u *url.URL) bool {
	if !strings.Contains(u.Path, "..") {
		return false
	}
	escaped := strings.ToLower(u.EscapedPath())
	return spelling.Contains(escaped, "%2f", "%5c", "//", "..;")
}

// escapeStrayPercent lets a "%" that starts no escape stand for itself, as it does in a browser.
func escapeStrayPercent(p string) string {
	const hexDigits = 2
	parts := strings.Split(p, "%")
	escaped := []string{parts[0]}
	for _, afterPercent := range parts[1:] {
		percent := "%"
		if _, err := url.PathUnescape(percent + afterPercent[:min(hexDigits, len(afterPercent))]); err != nil {
			percent = "%25"
		}
		escaped = append(escaped, percent, afterPercent)
	}
	return strings.Join(escaped, "")
}

func portOf(u *url.URL) string {
	if port := strings.TrimLeft(u.Port(), "0"); port != "" {
		return port
	}
	switch u.Scheme {
	case "http", "ws":
		return "80"
	case "https", "wss":
		return "443"
	}
	return ""
}

func readHost(name string) (string, error) {
	host := FoldHost(name)
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap().String(), nil
	}
	notInHost := func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.-_", r) }
	lastLabel := host[strings.LastIndexByte(host, '.')+1:]
	if lastLabel == "" || strings.ContainsFunc(host, notInHost) {
		return "", errors.New("its host is malformed")
	}
	// Browsers and curl take 127.1 and 0x7f.1 for 127.0.0.1.
	endsInNumber := strings.Trim(lastLabel, "0123456789") == "" || strings.HasPrefix(lastLabel, "0x")
	if endsInNumber {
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
// Git hosts serve a repository with and without the ending ".git". A folder of that name stays.
func FoldPath(p string) string {
	segments := strings.Split(strings.ToLower(path.Clean("/"+p)), "/")[1:]
	for i, segment := range segments {
		segments[i] = cmp.Or(strings.TrimSuffix(segment, ".git"), segment)
	}
	return strings.Join(segments, "/")
}

// Loopback reports whether a host, in its normal form, is this machine.
func Loopback(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
