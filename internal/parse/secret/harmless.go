package secret

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// This file says which settings of a .env file are known to be harmless. Whatever it does not know is hidden.

// A settingKind is the names that end in one of some words, with the test that their values must pass.
type settingKind struct {
	lastWords  string
	isHarmless func(value string) bool
}

var settingKinds = []settingKind{
	{"port ports", isPort},
	{
		"timeout ttl interval delay duration age lifetime expiry expiration in ms seconds minutes hours days size " +
			"limit length count max min workers threads concurrency connections retries attempts pool rate rounds " +
			"version uid gid puid pgid second minute hour day",
		isQuantity,
	},
	{"host hosts hostname domain domains server origin origins address addr ip bind endpoint brokers site", isHostList},
	{
		"env environment stage mode level log debug profile profiles driver adapter connection backend engine " +
			"provider mailer channel store disk queue format scheme protocol encryption sslmode encoding charset " +
			"locale locales lang language currency tz timezone zone region name title description theme browser db " +
			"database schema bucket prefix namespace module app image tag target platform version path dir " +
			"directory folder root file url base api logging compress compression",
		isPlainText,
	},
	{"user username", func(value string) bool { return slices.Contains(stockWords, value) }},
}

// stockValues are harmless under any name that does not speak of a secret.
var stockValues = []string{
	"true", "false", "yes", "no", "on", "off", "enabled", "disabled", "null", "none", "auto", "trace", "debug", "info",
	"warn", "warning", "error", "verbose", "silent", "localhost", ":memory:",
}

func isHarmlessSetting(name, value string) bool {
	const longestValue, longestSmallNumber = 120, 2
	if value == "" {
		return true
	}
	if len(value) > longestValue || !isPrintableASCII(value) || isSensitiveName(name) {
		return false
	}
	value = strings.TrimPrefix(withoutReferences(value), "file:")
	isSmallNumber := len(value) <= longestSmallNumber && digit.spells(value)
	if isSmallNumber || slices.Contains(stockValues, strings.ToLower(value)) || isPlainURL(value) {
		return true
	}
	nameWords := slices.Collect(words(name))
	isLimit := slices.Contains(nameWords, "max") && isQuantity(value) // MAX_UPLOAD
	isNamedPort := nameWords[0] == "port" && isPort(value)            // PORT_HTTP
	if isLimit || isNamedPort {
		return true
	}
	last := strings.TrimPrefix(nameWords[len(nameWords)-1], "pg") // PGHOST
	return slices.ContainsFunc(settingKinds, func(kind settingKind) bool {
		return slices.Contains(strings.Fields(kind.lastWords), last) && kind.isHarmless(value)
	})
}

var (
	// sensitiveWords make a name or a comment doubtful, although its value may be too weak to be a live secret.
	sensitiveWords = []string{
		"pin", "code", "codes", "otp", "totp", "mfa", "seed", "private", "signature", "signing", "license", "licence",
		"dsn", "hook", "hooks", "login", "invite", "answer", "phrase", "card", "cvv", "cvc", "ssn", "account", "pat",
		"salt", "pepper", "mnemonic", "psk", "bearer", "authorization", "recovery", "unlock",
	}
	// sensitiveParts do so anywhere in a word: DBPASS, ROOTPW.
	sensitiveParts = []string{"pass", "pw", "secret", "token", "key", "cred", "webhook"}
	// innocentWords have such a part by chance.
	innocentWords = []string{"bypass", "compass", "keycloak", "keyboard", "keywords", "pwa"}
)

func isSensitiveWord(word string) bool {
	if slices.Contains(innocentWords, word) {
		return false
	}
	return slices.Contains(sensitiveWords, word) || spelling.Contains(word, sensitiveParts...)
}

func isSensitiveName(name string) bool {
	if name == "LANGUAGE_CODE" { // Django's
		return false
	}
	return Named(name) || slices.ContainsFunc(slices.Collect(words(name)), isSensitiveWord)
}

// isPlainName reports whether name is one that a person gave, and not a piece of a key or a password.
func isPlainName(name string) bool {
	const longestName = 64
	if name == "" || len(name) > longestName || !(base64URL | dot).spells(name) || !letter.has(name[0]) {
		return false
	}
	if !(upper | digit | underscore).spells(name) {
		return isPlainWords(name) && hasKnownWord(name)
	}
	// Capitals with underscores are no encoding's alphabet, so any brand and abbreviation may stand there.
	if strings.Contains(name, "_") {
		return !slices.ContainsFunc(strings.Split(name, "_"), looksGenerated)
	}
	const longestSingleWord = 12
	isWord := len(name) <= longestSingleWord || strings.HasPrefix(name, "PYTHON") // PYTHONUNBUFFERED
	return upper.spells(name) && isWord
}

// hasKnownWord reports whether s has a word that settings and the comments on them often have.
func hasKnownWord(s string) bool {
	for word := range words(s) {
		word = strings.TrimPrefix(word, "pg")
		isLastWord := func(kind settingKind) bool { return slices.Contains(strings.Fields(kind.lastWords), word) }
		isListed := slices.Contains(stockWords, word) || slices.Contains(technicalWords, word) ||
			slices.Contains(commentWords, word) || slices.Contains(sensitiveWords, word)
		if isListed || isSecretWord("", word) || slices.ContainsFunc(settingKinds, isLastWord) {
			return true
		}
	}
	return false
}

// withoutReferences puts a 0 in place of each ${NAME}. That shows no value, and fits in a host and in a port.
func withoutReferences(value string) string {
	before, rest, _ := strings.Cut(value, "${")
	name, after, isClosed := strings.Cut(rest, "}")
	if !isClosed || !isPlainName(name) {
		return value
	}
	return before + "0" + withoutReferences(after)
}

func isPrintableASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}

func isPort(value string) bool {
	const mostDigits = 5
	return len(value) <= mostDigits && digit.spells(value)
}

var units = []string{"", "ms", "s", "m", "h", "d", "w", "y", "k", "g", "kb", "mb", "gb", "%"}

// isQuantity reports whether value is a number with at most a unit, such as "30s", "0.5" or "1.2.3".
func isQuantity(value string) bool {
	const longestNumber = 9
	n := (digit | dot).span(value)
	return 0 < n && n <= longestNumber && slices.Contains(units, strings.ToLower(value[n:]))
}

// isPlainText reports whether value is a few plain words or a path of them: "My App", "Europe/Paris", "./data".
func isPlainText(value string) bool {
	isOther := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(" _-./,*()", r) }
	return !strings.ContainsFunc(value, isOther) && isPlainWords(value)
}

// isHostList reports whether value is hosts, each with at most a port, or plain URLs.
func isHostList(value string) bool {
	for host := range fields(value, ", ") {
		isHost := !strings.Contains(host, "/") && isPlainURL("tcp://"+host)
		if host != "*" && !isHost && !isPlainURL(host) {
			return false
		}
	}
	return true
}

// routeWords are what a public service's base address has in its path.
var routeWords = []string{"api", "app", "assets", "auth", "callback", "docs", "graphql", "rest", "static", "v", "ws"}

// isPlainURL reports whether value is a URL without a user, a query or a part that may be hard to guess.
func isPlainURL(value string) bool {
	scheme, _, hasScheme := strings.Cut(value, "://")
	if !hasScheme || !isPlainText(scheme) || strings.ContainsAny(value, "@?#%;= ") {
		return false
	}
	u, err := url.Parse(value)
	if err != nil || !isPort(u.Port()) || !isPlainText(u.Path) {
		return false
	}
	host := u.Hostname()
	address, err := netip.ParseAddr(host)
	isAddress := err == nil
	if !isAddress && !isPlainText(host) {
		return false
	}
	isLocal := address.IsLoopback() || !strings.Contains(host, ".")
	if isLocal || !strings.HasPrefix(u.Scheme, "http") {
		return true
	}
	// On a public service even plain words can be the secret, as the name of a notification topic is.
	for segment := range fields(u.Path, "/") {
		if !slices.Contains(routeWords, strings.TrimRight(segment, "0123456789")) {
			return false
		}
	}
	return true
}
