package export

import (
	"cmp"
	"slices"
	"strings"

	"hookpin/internal/parse/weburl"
	"hookpin/policy"
)

// An address is one alternative of a URL entry, in its parts.
type address struct{ scheme, host, port, path string }

func addressesOf(entries ...string) (addresses []address) {
	for _, entry := range entries {
		for _, alternative := range alternatives(entry) {
			parts := weburl.SplitPattern(alternative)
			// A path holds what is under it, so last stars add nothing.
			folder := strings.TrimSuffix(strings.TrimSuffix("/"+parts.Path, "/**"), "/*")
			addresses = append(addresses, address{
				scheme: parts.Scheme,
				host:   strings.ToLower(strings.TrimSuffix(parts.Host, ".")),
				port:   parts.Port,
				path:   strings.Trim(folder, "/"),
			})
		}
	}
	return addresses
}

func hostsOf(entries []string) (hosts []string) {
	for _, a := range addressesOf(entries...) {
		hosts = append(hosts, a.host)
	}
	return hosts
}

// isDomain reports whether the client reads a's host as the policy does: a name, or "*." and a name.
func (a address) isDomain() bool {
	return isPlain(strings.TrimPrefix(a.host, "*.")) && !strings.Contains(a.host, ":")
}

const notAllHostTools = "left out, since Claude Code denies a domain to both WebFetch and its sandbox, " +
	"and this rule does not"

func (x *exporter) deniedHosts(r *policy.Rule) {
	entries, exceptions := denials(r)
	network := &x.out.Sandbox.Network
	for _, entry := range entries {
		for _, a := range addressesOf(entry) {
			switch {
			case !coversAll(r, "WebFetch", "Bash"):
				x.add(r.ID, entry, notAllHostTools)
			case overlapsAny(a.host, hostsOf(exceptions)):
				x.add(r.ID, entry, hasException)
			case !a.isDomain() || a.port != "" || a.path != "":
				x.add(r.ID, entry, noSpelling)
			default:
				x.deny("WebFetch(domain:" + a.host + ")")
				network.DeniedDomains = appendNew(network.DeniedDomains, a.host)
			}
		}
	}
}

// allowedHosts opens the sandbox to the hosts that the shell may contact.
func (x *exporter) allowedHosts(r *policy.Rule) {
	if !coversAll(r, "Bash") {
		return
	}
	entries, exceptions := split(r.Allow)
	network := &x.out.Sandbox.Network
	for _, entry := range entries {
		for _, a := range addressesOf(entry) {
			if !a.isDomain() {
				x.add(r.ID, entry, noSpelling)
			} else if !x.shutOut(a.host) {
				network.AllowedDomains = appendNew(network.AllowedDomains, a.host)
				if a.path != "" || a.port != "" || overlapsAny(a.host, hostsOf(exceptions)) {
					x.add(r.ID, entry, "the sandbox opens this whole domain; only the hook narrows it")
				}
			}
		}
	}
}

// shutOut reports whether some rule's allow list keeps the shell from all of host.
func (x *exporter) shutOut(host string) bool {
	return slices.ContainsFunc(x.rules, func(r *policy.Rule) bool {
		allowed, _ := split(r.Allow)
		keepsToList := r.Allow != nil && r.Unlisted != policy.Allow
		return r.Kind == "url" && coversAll(r, "Bash") && keepsToList && !overlapsAny(host, hostsOf(allowed))
	})
}

// serverURLs returns the client's patterns for a. Its paths are exact, query
// included, and a plain host means the default port only.
func (a address) serverURLs() []string {
	origin := cmp.Or(a.scheme, "*") + "://" + a.host
	origins := []string{origin}
	if a.port != "" {
		origins[0] += ":" + a.port
	} else if !strings.Contains(a.host, "*") {
		origins = append(origins, origin+":*")
	}
	var urls []string
	for _, origin := range origins {
		if a.path == "" {
			urls = append(urls, origin+"/*")
		} else {
			urls = append(urls, origin+"/"+a.path, origin+"/"+a.path+"/*", origin+"/"+a.path+"?*")
		}
	}
	return urls
}
