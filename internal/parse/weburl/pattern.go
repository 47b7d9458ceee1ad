package weburl

import "strings"

// A Pattern is a policy's entry for URLs, such as "https://*.example.com:8443/docs/**", in its parts.
// A part that is left out is empty, and so is the port "*".
type Pattern struct{ Scheme, Host, Port, Path string }

// SplitPattern cuts an entry into its parts. It checks none of them.
func SplitPattern(entry string) (p Pattern) {
	scheme, rest := SplitScheme(entry)
	p.Scheme = scheme
	p.Host, p.Path, _ = strings.Cut(rest, "/")

	// The colons of an IPv6 address start no port, unless one follows its brackets.
	colon := strings.LastIndexByte(p.Host, ':')
	mayHavePort := strings.HasPrefix(p.Host, "[") || strings.Count(p.Host, ":") == 1
	if mayHavePort && colon > strings.LastIndexByte(p.Host, ']') {
		p.Port = strings.TrimSuffix(p.Host[colon+1:], "*")
		p.Host = p.Host[:colon]
	}
	return p
}
