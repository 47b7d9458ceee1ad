package footprint

import (
	"slices"
	"strings"

	"hookpin/internal/parse/shell"
	"hookpin/internal/parse/spelling"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

var (
	networkSchemes = []string{"http", "https", "ws", "wss", "ftp", "ftps", "sftp", "ssh", "git"}
	// A browser contacts no host for these.
	hostlessSchemes = []string{"about", "data", "blob", "javascript", "mailto", "urn"}
)

// A Link is a place on the network that a call contacts.
type Link struct {
	Written string
	Unknown bool       // only the running script will know it
	URL     weburl.URL // if it is known and can be read
	Err     error      // why it cannot be read
}

// LinkTo reads a place that a command contacts.
func LinkTo(target shell.Target) Link {
	link := Link{Written: target.URL, Unknown: target.Unknown}
	if !target.Unknown {
		link.URL, link.Err = weburl.Parse(target.URL)
	}
	return link
}

// LinkIn reads an argument as a URL.
func LinkIn(n strictjson.Node) Link { return LinkTo(shell.Target{URL: n.Text()}) }

func (f *Footprint) findLinks() (all []Link) {
	for _, target := range f.Script().Targets {
		all = append(all, LinkTo(target))
	}
	takesURLs := f.tool.sends || f.tool.url != "" || f.tool.socket != ""
	if !takesURLs {
		return all
	}
	for n := range f.nodes {
		isValue := !n.IsKey && !n.IsArray() && !n.IsEmpty()
		if isValue && f.isURL(n) {
			all = append(all, LinkIn(n))
		}
	}
	return all
}

// isURL reports whether an argument is a URL on the network, by its name or by its look.
func (f *Footprint) isURL(n strictjson.Node) bool {
	value := strings.TrimSpace(n.Str)
	if !namesURL(n.Key()) {
		return f.tool.sends && looksLikeURL(value)
	}
	if _, isFile := weburl.FilePath(value, true); isFile {
		return false
	}
	if !f.tool.sends {
		return true // WebFetch and Monitor take nothing else there
	}
	scheme, _ := weburl.SplitScheme(value)
	if scheme == "" {
		return mayNameHost(value)
	}
	// A uri such as notes://inbox names one of the server's own resources.
	isURI := singular(subjectWord(wordsOf(n.Key()))) == "uri"
	return slices.Contains(networkSchemes, scheme) || !isURI
}

// looksLikeURL tells a URL from other text, and from prose that starts with one.
func looksLikeURL(value string) bool {
	if scheme, _ := weburl.SplitScheme(value); !slices.Contains(networkSchemes, scheme) {
		return false
	}
	place, _, _ := strings.Cut(value, "?")
	return !strings.ContainsAny(place, " \n")
}

// mayNameHost reports whether a browser could take a value without "scheme://" for a place on the network.
func mayNameHost(value string) bool {
	scheme, _, hasColon := strings.Cut(value, ":")
	switch {
	case hasColon && slices.Contains(hostlessSchemes, strings.ToLower(scheme)):
		return false
	case spelling.HasPrefix(value, "//", `/\`):
		return true
	case spelling.HasPrefix(value, "#", ".", "/"):
		return false // a place on the same site
	}
	return strings.ContainsAny(value, ".:")
}
