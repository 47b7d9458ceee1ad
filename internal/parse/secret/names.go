package secret

import "strings"

// Named reports whether a variable, header or option of this name is meant to
// hold a secret: DEPLOY_TOKEN and apiKey are, TOKEN_URL and SSH_AUTH_SOCK are not.
func Named(variable string) bool {
	named, before := false, ""
	for word := range words(variable) {
		switch {
		case publicWord(word):
			return false
		case secretWord(before, word):
			named = true
		case before == "auth" || before == "jwt" || before == "cookie" || before == "pass":
			// These name a subject as often as a secret: AUTH_PROVIDER, COOKIE_DOMAIN.
			named = named && (word == "header" || word == "phrase" || word == "string")
		case describes(word):
			named = false
		}
		before = word
	}
	return named
}

func published(variable string) bool {
	for word := range words(variable) {
		if publicWord(word) {
			return true
		}
	}
	return false
}

func publicWord(word string) bool {
	return word == "public" || word == "pub" || word == "publishable" || word == "anon"
}

func secretWord(before, word string) bool {
	switch word {
	case "key", "keys":
		return before != "" && !lookupKey(before) || before == "" && word == "key"
	case "pwd", "pw": // alone, PWD is the working directory
		return before != "" && before != "old" && before != "init"
	case "tokens":
		return before == "api" || before == "access" || before == "auth"
	case "token":
		return before != "page" && before != "next" && before != "continuation"
	case "pass", "pat", "auth", "authorization", "bearer", "cookie", "jwt", "salt", "pepper", "mnemonic",
		"secrets", "passwords", "credential", "credentials", "creds", "sshpass", "psk":
		return true
	}
	for _, suffix := range [...]string{"token", "secret", "password", "passwd", "passphrase", "apikey", "accesskey", "secretkey", "privatekey", "authkey"} {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return false
}

// lookupKey reports whether a "key" of this kind only identifies something.
func lookupKey(kind string) bool {
	switch kind {
	case "cache", "sort", "partition", "foreign", "idempotency", "project", "issue", "space", "object", "s3", "site",
		"host", "gpg", "routing", "row", "range", "hash", "lock", "metadata", "storage", "hot", "bind", "prefix", "flag", "repo":
		return true
	}
	return false
}

// describes reports whether word, after a secret's name, makes it a fact about the secret.
func describes(word string) bool {
	switch word {
	case "file", "filename", "path", "dir", "directory", "folder", "location", "home", "sock", "socket", "store", "url", "uri",
		"endpoint", "host", "port", "domain", "region", "id", "ids", "arn", "name", "names", "alias", "label", "user", "username",
		"email", "type", "kind", "mode", "method", "format", "algorithm", "alg", "scheme", "provider", "backend", "helper",
		"command", "cmd", "prefix", "suffix", "header", "field", "param", "scope", "scopes", "issuer", "audience", "ttl",
		"expiry", "expires", "expiration", "lifetime", "timeout", "length", "size", "limit", "count", "version", "enabled",
		"required", "policy", "pattern", "regex", "prompt", "fingerprint", "vault", "ring", "bindings", "descriptor", "address":
		return true
	}
	return false
}

// words yields the words of snake_case, kebab-case or camelCase, in lower case and without trailing digits.
func words(name string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for name != "" {
			n := upper.span(name)
			if n > 1 && lower.span(name[n:]) > 0 {
				n-- // the last capital starts the next word: APIKey
			} else {
				n += lower.span(name[n:])
			}
			if n == 1 {
				n += digit.span(name[n:]) // S3
			}
			if n > 0 && !yield(strings.ToLower(name[:n])) {
				return
			}
			name = name[max(n, 1):]
		}
	}
}
