package scan

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/strictjson"
	"hookpin/internal/parse/weburl"
)

// Entry returns the findings in one server's entry of the configuration. None of them quotes a secret.
func Entry(s claude.Server) []Finding {
	found := slices.Concat(packageFindings(s.Launch.Words()), plainHTTPFindings(s.Launch), blankedFindings(s.Launch))
	if s.Source == claude.Project { // the only scope that is committed
		found = append(found, secretFindings(s.Launch)...)
	}
	for i := range found {
		found[i].Server = s.Name
		found[i].File = s.File
		found[i].Line = s.Line
	}
	return found
}

func plainHTTPFindings(launch claude.Launch) []Finding {
	place, addresses := "url", []string{launch.URL}
	if launch.URL == "" {
		place, addresses = "args", launch.Args
	}
	for _, address := range addresses {
		if strings.HasPrefix(address, "-") { // --url=ADDRESS
			_, address, _ = strings.Cut(address, "=")
		}
		u, err := url.Parse(withDefaults(strings.TrimSpace(address)))
		if err != nil {
			continue
		}
		lacksTLS := u.Scheme == "http" || u.Scheme == "ws"
		if lacksTLS && !isLocal(u.Hostname()) {
			return []Finding{{
				Rule:     plainHTTP,
				Severity: Medium,
				Place:    place,
				Excerpt:  u.Scheme + "://" + u.Host,
				Message: "It is reached without TLS, " +
					"so others on the network can read its credentials and change what it says.",
				Advice: "Use https.",
			}}
		}
	}
	return nil
}

// blankedFindings reports each variable that a remote server's entry asks for and never gets.
func blankedFindings(launch claude.Launch) (found []Finding) {
	check := func(place, value string) {
		for _, variable := range claude.Variables(value) {
			if claude.AlwaysBlanked(variable.Name) {
				found = append(found, Finding{
					Rule:     blankedVariable,
					Severity: Medium,
					Place:    place,
					Excerpt:  excerpt("${" + variable.Name + "}"),
					Message: "It asks for a variable that is meant for another service. " +
						"Claude Code and hookpin send a remote server nothing in its place.",
					Advice: "If this server is to have a credential, put that in a variable of its own.",
				})
			}
		}
	}
	check("url", launch.URL)
	for _, name := range slices.Sorted(maps.Keys(launch.Headers)) {
		check("headers."+name, launch.Headers[name])
	}
	return found
}

// isLocal reports whether host is this machine, or is not known.
func isLocal(host string) bool {
	host = weburl.FoldHost(host)
	return weburl.Loopback(host) || host == "" || host == "host.docker.internal"
}

// withDefaults returns what is written in the file itself: ${NAME:-default} as its default, and ${NAME} as nothing.
func withDefaults(s string) string {
	return claude.ReplaceVariables(s, func(v claude.Variable) string { return v.Default })
}

func secretFindings(launch claude.Launch) (found []Finding) {
	check := func(place, name, value string) {
		if holdsSecret(name, withDefaults(value)) {
			found = append(found, Finding{
				Rule:     secretInConfig,
				Severity: High,
				Place:    place,
				Message:  "A secret is written in a file that is shared with the repository.",
				Advice: "Write ${NAME} in its place and set that variable. " +
					"If the file was ever committed, revoke the secret.",
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		check("env."+name, name, launch.Env[name])
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Headers)) {
		check("headers."+name, name, launch.Headers[name])
	}
	check("url", "", launch.URL)
	check("command", "", launch.Command)
	check("headersHelper", "", launch.HeadersHelper)
	option := "" // the argument before, if this one may be its value
	for i, arg := range launch.Args {
		check(fmt.Sprintf("args.%d", i), option, arg)
		option = ""
		if strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			option = arg
		}
	}
	return found
}

// holdsSecret reports whether the value of a variable, header or option is or holds a secret.
// It also looks inside NAME=value, "Header: value" and JSON.
func holdsSecret(name, value string) bool {
	if strings.HasPrefix(value, "-") {
		name = "" // the option before this one took no value
	}
	if object, err := strictjson.Parse(value); err == nil && object.IsObject() {
		for key, member := range object.ForEach {
			if holdsSecret(key.Str, member.String()) {
				return true
			}
		}
		return false
	}
	if i := strings.IndexAny(value, "=:"); i > 0 {
		innerName, innerValue := value[:i], value[i+1:]
		if isIdentifier(innerName) && secret.Held(innerName, innerValue) != nil {
			return true
		}
	}
	return secret.Held(name, value) != nil
}
