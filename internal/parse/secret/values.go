package secret

import (
	"iter"
	"net/url"
	"slices"
	"strings"

	"hookpin/internal/parse/spelling"
)

// Shortest is the least length of any secret. Only the password of a URL can be so short, if it looks generated.
const Shortest = 8

// Held returns the secrets in the value of a variable, header or option: all of
// it if the name says so, and any token, password of a URL or secret parameter.
// The name may be empty.
func Held(name, value string) []string {
	value = strings.TrimSpace(value)
	if len(value) < shortestValue {
		return nil
	}
	held := append(urlPasswords(value), secretParameters(value)...)
	if Named(name) && !isLabel(name, value) {
		held = append(held, valueAndParts(value)...)
	}
	for _, m := range Formats(value) {
		if !isNamedPublic(name) {
			held = append(held, value[m.Start:m.End])
		}
	}
	// Whoever knows the address of a webhook can call it.
	if strings.Contains(name, "WEBHOOK") && strings.Contains(value, "://") {
		lastSegment := value[strings.LastIndexByte(value, '/')+1:]
		if isSecretAlone(lastSegment) {
			held = append(held, lastSegment)
		}
	}
	return held
}

// isLabel reports whether a value only names something, as in QUEUE_KEY=notifications.
func isLabel(name, value string) bool {
	return isWeakName(name) && (letter | dash | underscore | dot | slash).spells(value) && isPlainWords(value)
}

// isSecretAlone reports whether a piece of a value looks like a secret without a name that says so.
func isSecretAlone(piece string) bool { return looksGenerated(piece) && isPlausible(piece) }

var authSchemes = []string{"bearer", "basic", "token"}

// valueAndParts returns a secret value and the pieces of it that are secret alone:
// a token after "Bearer", each key of a list, each line of a private key.
func valueAndParts(value string) []string {
	first, rest, hasSpace := strings.Cut(value, " ")
	isFirst := func(scheme string) bool { return strings.EqualFold(scheme, first) }
	if hasSpace && slices.ContainsFunc(authSchemes, isFirst) {
		value = rest
	}
	if !isPlausible(value) && privateKeys(value) == nil {
		return nil
	}
	held := []string{value}
	if strings.HasPrefix(value, "{") { // most fields of a JSON credential are public
		return held
	}
	for field := range fields(value, ",:\n") {
		if part := strings.TrimSpace(field); part != value && isSecretAlone(part) {
			held = append(held, part)
		}
	}
	return held
}

// fields yields the parts of s between any of the separators.
func fields(s, separators string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// urlPasswords returns the password of each scheme://user:password@host in value, as written and unescaped.
func urlPasswords(value string) []string {
	if strings.Contains(value, "@tcp(") { // MySQL's form has no scheme
		value = "://" + value
	}
	var held []string
	for _, address := range strings.Split(value, "://")[1:] {
		password := passwordIn(address)
		isGenerated := len(password) >= Shortest && looksGenerated(password) && !isPlaceholder(password)
		if !isGenerated && !isPlausible(password) {
			continue
		}
		held = append(held, password)
		if plain, err := url.PathUnescape(password); err == nil && len(plain) >= Shortest {
			held = append(held, plain)
		}
	}
	return held
}

// passwordIn returns the password in what follows "://", or "".
// url.Parse will not do: it refuses the unescaped characters that people leave in passwords.
func passwordIn(address string) string {
	address = spelling.Before(address, " \n")
	firstAt := strings.IndexByte(address, '@')
	if firstAt < 0 {
		return ""
	}
	// A password may hold "@" and "/", so the host starts at the last "@" before the path or query.
	authority := address[:firstAt+len(spelling.Before(address[firstAt:], "/?"))]
	user, password, _ := strings.Cut(authority[:strings.LastIndexByte(authority, '@')], ":")

	// In host/a:b@c and host:8443/a@b, the "@" is part of a path.
	beforeSlash, _, hasSlash := strings.Cut(password, "/")
	hasPort := hasSlash && digit.spells(beforeSlash)
	if hasPort || strings.Contains(user, "/") {
		return ""
	}
	if password == user { // postgres:postgres
		return ""
	}
	return password
}

// ambiguousParameters have other uses too, so their values must look generated.
var ambiguousParameters = []string{"key", "pwd", "sig"}

// secretParameters returns the secret-named values of a query, a connection string or a list of options.
func secretParameters(value string) []string {
	if !strings.Contains(value, "=") {
		return nil
	}
	var held []string
	for field := range fields(value, "?&; ") {
		name, inner, _ := strings.Cut(field, "=")
		inner = strings.Trim(inner, `"'`)
		if len(inner) >= shortestValue && isSecretParameter(name, inner) {
			held = append(held, inner)
		}
	}
	return held
}

func isSecretParameter(name, value string) bool {
	if slices.Contains(ambiguousParameters, strings.ToLower(name)) {
		return isSecretAlone(value)
	}
	return Named(name) && isPlausible(value)
}
