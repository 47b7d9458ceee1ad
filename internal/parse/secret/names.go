package secret

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

// The words of the names of variables, headers and options.
var (
	// publicWords say that a value is meant to be published, whatever else its name says.
	publicWords = []string{"public", "pub", "publishable", "anon"}
	// secretWords name a secret.
	secretWords = []string{
		"pass", "pat", "auth", "authorization", "bearer", "cookie", "jwt", "salt", "pepper", "mnemonic", "secrets",
		"passwords", "credential", "credentials", "creds", "sshpass", "pgpass", "dbpass", "psk",
	}
	// secretEndings do so at the end of a word too, as in PGPASSWORD.
	secretEndings = []string{
		"token", "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey",
		"authkey",
	}
	// subjectWords name a subject as often as a secret: AUTH_PROVIDER, COOKIE_DOMAIN.
	subjectWords = []string{"auth", "jwt", "cookie", "pass"}
	// carrierWords after one of those leave it a secret: AUTH_HEADER.
	carrierWords = []string{"header", "phrase", "string"}
	// lookupKinds before "key" make one that only identifies something: CACHE_KEY.
	lookupKinds = []string{
		"cache", "sort", "partition", "foreign", "idempotency", "project", "issue", "space", "object", "s3", "site",
		"host", "gpg", "routing", "row", "range", "hash", "lock", "metadata", "storage", "hot", "bind", "prefix",
		"flag", "repo",
	}
	// strongKinds before "key" make one that is a credential, whatever its value: API_KEY.
	strongKinds = []string{
		"api", "access", "private", "master", "encryption", "encrypt", "crypto", "cipher", "aes", "hmac", "signing",
		"sign", "license", "licence", "admin", "root", "app", "client", "service", "deploy", "ssh", "shared", "wifi",
		"recovery", "session", "security",
	}
	// factWords after the name of a secret make it a fact about the secret: TOKEN_URL.
	factWords = []string{
		"file", "filename", "path", "dir", "directory", "folder", "location", "home", "sock", "socket", "store",
		"url", "uri", "endpoint", "host", "port", "domain", "region", "id", "ids", "arn", "name", "names", "alias",
		"label", "user", "username", "email", "type", "kind", "mode", "method", "format", "algorithm", "alg",
		"scheme", "provider", "backend", "helper", "command", "cmd", "prefix", "suffix", "header", "field", "param",
		"scope", "scopes", "issuer", "audience", "ttl", "expiry", "expires", "expiration", "lifetime", "timeout",
		"length", "size", "limit", "count", "version", "enabled", "required", "policy", "pattern", "regex", "prompt",
		"fingerprint", "vault", "ring", "bindings", "descriptor", "address",
	}
)

// Named reports whether a variable, header or option of this name is meant to
// hold a secret: DEPLOY_TOKEN and apiKey are, TOKEN_URL and SSH_AUTH_SOCK are not.
func Named(variable string) bool {
	named := false
	before := ""
	for word := range words(variable) {
		switch {
		case slices.Contains(publicWords, word):
			return false
		case isSecretWord(before, word):
			named = true
		case slices.Contains(subjectWords, before):
			named = named && slices.Contains(carrierWords, word)
		case named && slices.Contains(factWords, word):
			named = false
		}
		before = word
	}
	return named
}

// isWeakName reports whether only the word "key" makes a name that of a secret. Queues and maps have keys too.
func isWeakName(variable string) bool {
	before := ""
	for word := range words(variable) {
		isStrong := isSecretWord(before, word)
		if word == "key" || word == "keys" {
			isStrong = slices.Contains(strongKinds, before)
		}
		if isStrong {
			return false
		}
		before = word
	}
	return true
}

func isNamedPublic(variable string) bool { return hasWord(variable, publicWords) }

// hasWord reports whether one of the words of s is in the list.
func hasWord(s string, list []string) bool {
	for word := range words(s) {
		if slices.Contains(list, word) {
			return true
		}
	}
	return false
}

// isSecretWord reports whether word names a secret after the word before, which is "" at the start of a name.
func isSecretWord(before, word string) bool {
	switch word {
	case "key":
		return !slices.Contains(lookupKinds, before)
	case "keys":
		return before != "" && !slices.Contains(lookupKinds, before)
	case "pwd", "pw": // alone, PWD is the working directory
		return before != "" && before != "old" && before != "init"
	case "tokens": // most are a model's
		return before == "api" || before == "access" || before == "auth"
	case "token":
		return before != "page" && before != "next" && before != "continuation"
	}
	return slices.Contains(secretWords, word) || spelling.HasSuffix(word, secretEndings...)
}

// words yields the ASCII words of snake_case, kebab-case or camelCase, in lower case.
// It drops digits, except those after a single letter: AUTH0 is "auth", and S3 is "s3".
func words(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for written := range spelling.Split(name, isAlphanumeric, startsWord) {
			letters := letter.span(written)
			if letters > 1 {
				written = written[:letters]
			}
			if letters > 0 && !yield(strings.ToLower(written)) {
				return
			}
		}
	}
}

func isAlphanumeric(r rune) bool { return r < utf8.RuneSelf && alphanumeric.has(byte(r)) }

func startsWord(before, r rune, rest string) bool {
	afterDigits := digit.has(byte(before)) && letter.has(byte(r))
	afterAcronym := upper.has(byte(r)) && len(rest) > 1 && lower.has(rest[1]) // the K of APIKey
	return afterDigits || afterAcronym || spelling.IsHump(before, r)
}
