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

const whiteSpace = " \t\n"

// maskWords masks the secrets in a command line.
func maskWords(words []string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		before := ""
		if i > 1 { // words[0] is the program
			before = words[i-1]
		}
		masked[i] = maskWord(before, word)
	}
	return masked
}

// maskWord masks one word of a command line. before is the word before it, which may be its option.
func maskWord(before, word string) string {
	if isSecretOption(before) && isCredential(word) && !strings.HasPrefix(word, "-") {
		return secretMark
	}
	return maskArgument(word)
}

// maskArgument masks the secrets in one word of a command line, which may be NAME=VALUE.
func maskArgument(word string) string {
	name, value, hasValue := strings.Cut(word, "=")
	if !hasValue {
		return maskInside(word)
	}
	if isOneAssignment(name, value) && isSecretName(name) && isCredential(value) {
		return name + "=" + secretMark
	}
	isOption := strings.HasPrefix(name, "-") && !strings.Contains(name, " ")
	if isOption && !strings.HasPrefix(value, "-") {
		return name + "=" + maskArgument(value) // --env=TOKEN=…, --url=https://…
	}
	return maskInside(word)
}

// isOneAssignment tells TOKEN=abc from other words with "=" in them, whose value does not reach to their end.
func isOneAssignment(name, value string) bool {
	isScript := strings.ContainsAny(name+value, whiteSpace)
	isURLOrJSON := strings.ContainsAny(name, "/?:{")
	isList := strings.Contains(value, ";") // Password=abc;Port=1
	return !isScript && !isURLOrJSON && !isList
}

// isSecretOption reports whether word is an option, such as --token, whose secret is the next word.
func isSecretOption(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") && isSecretName(word)
}

// switchWords begin the options that take no value, such as --no-auth.
var switchWords = []string{
	"no", "use", "with", "without", "enable", "disable", "skip", "allow", "require", "ask", "show", "hide",
}

// isSecretName is secret.Named without the switches.
func isSecretName(name string) bool {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(name, "-")), "-")
	return !slices.Contains(switchWords, first) && secret.Named(name)
}

// isCredential reports whether a value with a secret's name is one, and not a variable, file, package or switch.
func isCredential(value string) bool {
	return isCredentialValue(value) && !patterns().packageName.MatchString(value)
}

// isCredentialValue is isCredential for a variable or header. Unlike an option,
// which may be a switch, that is never followed by a package: mcp-pass is a password.
func isCredentialValue(value string) bool {
	return value != "" && !hasVariable(value) && !patterns().notCredential.MatchString(value)
}

func hasVariable(s string) bool { return strings.Contains(s, "${") }

// maskInside masks the secrets inside one word: a URL, a header, JSON or a script.
func maskInside(word string) string {
	if word == "" {
		return ""
	}
	matches := secret.Formats(word)
	find := func(pattern *regexp.Regexp, isSecret func(name, value string) bool) {
		for _, at := range pattern.FindAllStringSubmatchIndex(word, -1) {
			name := word[at[2]:at[3]]
			value := secret.Match{Start: at[4], End: at[5]}
			if isSecret(name, word[value.Start:value.End]) {
				matches = append(matches, value)
			}
		}
	}
	p := patterns()
	for _, pattern := range p.namedValues {
		find(pattern, isNamedSecret)
	}
	find(p.plainPassword, func(_, password string) bool { return !hasVariable(password) })
	if !strings.ContainsAny(word, whiteSpace) {
		find(p.anyPassword, func(scheme, password string) bool {
			// In a web address, a # or ? in the password would make the text before it the host.
			isWeb := slices.Contains([]string{"http", "https", "ws", "wss"}, strings.ToLower(scheme))
			return !isWeb && !hasVariable(password)
		})
	}
	if strings.HasPrefix(word, "http") {
		find(p.longSegment, func(_, segment string) bool { return looksRandom(segment) })
	}
	return maskMatches(word, matches)
}

func isNamedSecret(name, value string) bool {
	hasSecretName := isSecretName(name) || name == "sig" // the signature in a signed URL
	runsCommand := strings.Contains(value, "$(")
	return hasSecretName && isCredential(value) && !runsCommand
}

// looksRandom reports whether s looks generated. A hash in hex does not count, since it chooses code.
func looksRandom(s string) bool {
	const minBytesPerSeparator = 12 // text made of words has a "-" or "_" more often
	hasDigit := strings.ContainsAny(s, "0123456789")
	hasBothCases := s != strings.ToLower(s) && s != strings.ToUpper(s)
	separators := strings.Count(s, "-") + strings.Count(s, "_")
	return hasDigit && hasBothCases && separators <= len(s)/minBytesPerSeparator
}

type maskPatterns struct {
	notCredential, packageName *regexp.Regexp

	// In each of these, group 1 is a name or what stands for one, and group 2 is the value.
	namedValues   []*regexp.Regexp
	plainPassword *regexp.Regexp // in a URL, of characters that cannot end its host
	anyPassword   *regexp.Regexp // in a URL
	longSegment   *regexp.Regexp // of a URL's path
}

var patterns = sync.OnceValue(func() *maskPatterns {
	const (
		inert = `[\w.~+/=%@:!*-]` // nothing that ends a word or starts a command in a shell
		value = `([\w.~+%!*]` + inert + `*)`
		// Without a space after the colon, most names are those of images or hosts, so only a few count.
		headerName = `([\w-]+: +|\b(?:x-[\w-]+|api-?key|authorization):)`
	)
	notCredentials := []string{
		`^\$\w+$`,                         // a shell's variable
		`^(true|false|none|stdio)$`,       // a setting
		`^(bearer|basic|token)$`,          // the word before a credential
		`^[.~]*/[a-z._-]+(/|$)`,           // a path
		`^[a-z]:\\`,                       // a path on Windows
		`^[a-z+]+://`,                     // a URL
		`\.(m?js|ts|py|sh|jar|json|pem)$`, // a file
	}
	packageNames := []string{
		`^=`,                                // the version in mcp-auth==1.0
		`^@[\w.-]+/`,                        // a package with a scope
		`@(latest|next|[~^]?\d+\.[\w.-]+)$`, // a package with a version
		`\bmcp\b`,                           // a server's package
	}
	return &maskPatterns{
		notCredential: regexp.MustCompile(`(?i)` + strings.Join(notCredentials, "|")),
		packageName:   regexp.MustCompile(`(?i)` + strings.Join(packageNames, "|")),
		namedValues: []*regexp.Regexp{
			// NAME=value
			regexp.MustCompile(`([\w.-]+)=["']?` + value),
			// Name: Bearer value
			regexp.MustCompile(`(?i)` + headerName + `(?:(?:bearer|basic|token) +)?` + value),
			// "name": "value", also with escaped quotes
			regexp.MustCompile(`\\?"([\w.-]+)\\?"\s*:\s*\\?"([^"'\\` + "`" + `]*)\\?"`),
			// --name value
			regexp.MustCompile(`\s(--?[\w-]+) +["']?` + value),
			// ${NAME:-value}
			regexp.MustCompile(`\$\{(\w+):-(` + inert + `+)\}`),
		},
		plainPassword: regexp.MustCompile(`(://)[\w.%+-]*:([\w.~+=%@:!*,-]+)@`),
		anyPassword:   regexp.MustCompile(`(\w+)://[^/:]*:([^/]+)@`),
		longSegment:   regexp.MustCompile(`(/)([\w=%-]{24,})`),
	}
})
