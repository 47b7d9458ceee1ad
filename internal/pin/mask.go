package pin

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"hookpin/internal/parse/secret"
)

// What a mask covers can change without drift. So a mask must cover a whole
// credential, and never anything that chooses code or a host: no package name,
// no file, and in a script nothing that a shell would act on.

// maskWords masks the secrets in a command line.
func maskWords(words []string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case i > 1 && secretOption(words[i-1]) && credential(word) && !strings.HasPrefix(word, "-"):
			masked[i] = secretMark
		case assigns && !strings.ContainsAny(word, " \t\n") && !strings.ContainsAny(name, "/?:{") && !strings.Contains(value, ";") &&
			secretName(name) && credential(value):
			masked[i] = name + "=" + secretMark
		case assigns && strings.HasPrefix(name, "-") && !strings.HasPrefix(value, "-") && !strings.Contains(name, " "):
			masked[i] = name + "=" + maskWords([]string{value})[0] // --env=TOKEN=…, --url=https://…
		default:
			masked[i] = maskWord(word)
		}
	}
	return masked
}

func secretOption(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && secretName(word)
}

// secretName is secret.Named without the switches, such as --no-auth, that take no value.
func secretName(name string) bool {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(name, "-")), "-")
	switches := []string{"no", "use", "with", "without", "enable", "disable", "skip", "allow", "require", "ask", "show", "hide"}
	return !slices.Contains(switches, first) && secret.Named(name)
}

// credential reports whether a value with a secret's name is one, and not a variable, file, package or switch.
func credential(value string) bool {
	return value != "" && !strings.Contains(value, "${") && !patterns().notCredential.MatchString(value)
}

// maskWord masks the secrets inside one word: a URL, a header, JSON or a script.
func maskWord(word string) string {
	if word == "" {
		return ""
	}
	p := patterns()
	matches := secret.Formats(word)
	mask := func(re *regexp.Regexp, is func(name, value string) bool) {
		for _, at := range re.FindAllStringSubmatchIndex(word, -1) {
			if is(word[at[2]:at[3]], word[at[4]:at[5]]) {
				matches = append(matches, secret.Match{Start: at[4], End: at[5]})
			}
		}
	}
	named := func(name, value string) bool {
		return (secretName(name) || name == "sig") && credential(value) && !strings.Contains(value, "$(")
	}
	mask(p.assignment, named)
	mask(p.header, named)
	mask(p.member, named)
	mask(p.option, named)
	mask(p.fallback, named)
	mask(p.webPassword, func(_, value string) bool { return !strings.Contains(value, "${") })
	if !strings.ContainsAny(word, " \t\n") {
		mask(p.password, func(scheme, value string) bool {
			// In a web address, # or ? would end the host before the @.
			web := slices.Contains([]string{"http", "https", "ws", "wss"}, strings.ToLower(scheme))
			return !web && !strings.Contains(value, "${")
		})
	}
	if strings.HasPrefix(word, "http") {
		mask(p.segment, func(_, value string) bool { return random(value) })
	}
	return maskMatches(word, matches)
}

// random reports whether s looks generated. A hash in hex does not count: it chooses code.
func random(s string) bool {
	return strings.ContainsAny(s, "0123456789") && s != strings.ToLower(s) && s != strings.ToUpper(s) &&
		strings.Count(s, "-")+strings.Count(s, "_") <= len(s)/12
}

// In each pattern but the first, group 1 is a name and group 2 its value.
type maskPatterns struct {
	notCredential, assignment, header, member, option, fallback, webPassword, password, segment *regexp.Regexp
}

var compiled struct {
	sync.Once
	maskPatterns
}

func patterns() *maskPatterns {
	const inert = `[\w.~+/=%@:!*-]` // nothing that ends a word or starts a command in a shell
	const value = `([\w.~+%!*]` + inert + `*)`
	compiled.Do(func() {
		compiled.maskPatterns = maskPatterns{
			notCredential: regexp.MustCompile(`(?i)^(=|\$\w+$|(true|false|none|stdio)$|[.~]*/[a-z._-]+(/|$)|[a-z]:\\|@[\w.-]+/|[a-z+]+://)|` +
				`@(latest|next|[~^]?\d+\.[\w.-]+)$|\.(m?js|ts|py|sh|jar|json|pem)$|\bmcp\b|^(bearer|basic|token)$`),
			assignment: regexp.MustCompile(`([\w.-]+)=["']?` + value),
			// Without a space after the colon, most names are those of images or hosts.
			header:      regexp.MustCompile(`(?i)([\w-]+: +|\b(?:x-[\w-]+|api-?key|authorization):)(?:(?:bearer|basic|token) +)?` + value),
			member:      regexp.MustCompile(`\\?"([\w.-]+)\\?"\s*:\s*\\?"([^"'\\` + "`" + `]*)\\?"`),
			option:      regexp.MustCompile(`\s(--?[\w-]+) +["']?` + value),
			fallback:    regexp.MustCompile(`\$\{(\w+):-(` + inert + `+)\}`),
			webPassword: regexp.MustCompile(`(://)[\w.%+-]*:([\w.~+=%@:!*,-]+)@`),
			password:    regexp.MustCompile(`(\w+)://[^/:]*:([^/]+)@`),
			segment:     regexp.MustCompile(`(/)([\w=%-]{24,})`),
		}
	})
	return &compiled.maskPatterns
}
