package mcp

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"slices"
	"strings"

	"hookpin/internal/parse/secret"
)

// minConcealed is the length of the shortest text that Conceal takes for a secret.
// Shorter words, such as "mcp" or "Bearer", would mask ordinary text.
const minConcealed = 8

// Conceal masks in s whatever could be a secret of e's.
func (e Endpoint) Conceal(s string) string {
	candidates := slices.Concat(commandSecrets(e.Command), e.passwords(), e.headerSecrets(), urlParts(e.URL))
	// The longest go first, so that masking a short one does not break up one that contains it.
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, candidate := range candidates {
		if len(candidate) >= minConcealed {
			s = strings.ReplaceAll(s, candidate, "[hidden]")
		}
	}
	fromEnvironment := secret.NewLive(e.Env).Find(s)
	return secret.Mask(s, append(fromEnvironment, secret.Formats(s)...))
}

// commandSecrets returns the secrets among a command's arguments.
func commandSecrets(command []string) []string {
	var secrets []string
	for name, value := range namedArguments(command) {
		secrets = append(secrets, secret.Held(name, value)...)
	}
	return secrets
}

// passwords returns the variables and arguments that have a secret's name, and the password of each URL among them.
// That includes those too short or plain for a search of live secrets. A file's name stays, since it explains an error.
func (e Endpoint) passwords() (found []string) {
	for _, entry := range slices.Concat(e.Env, e.NamedValues()) {
		name, value, _ := strings.Cut(entry, "=")
		if secret.Named(name) && !strings.ContainsAny(value, `/\`) {
			found = append(found, value)
		}
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			found = append(found, password)
		}
	}
	return found
}

// namedArguments yields each argument with what may be its name, as in "--token=VALUE" and "--token VALUE".
func namedArguments(command []string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 1; i < len(command); i++ {
			name, value, joined := strings.Cut(command[i], "=")
			if !joined {
				name, value = command[i-1], command[i]
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

// NamedValues returns e's URL, headers and arguments as NAME=value, for a search of an environment's secrets.
func (e Endpoint) NamedValues() []string {
	values := []string{"URL=" + e.URL}
	for name, value := range e.Header {
		values = append(values, name+"="+value)
	}
	for name, value := range namedArguments(e.Command) {
		// A mask shows the name. The word before an argument may be a URL or TOKEN=…, with a secret of its own.
		isPlainName := secret.Named(name) && !strings.ContainsAny(name, "=:/ ")
		if !isPlainName {
			name = "argument"
		}
		values = append(values, name+"="+value)
	}
	return values
}

// headerSecrets returns the stored token, and each word of the configured headers.
func (e Endpoint) headerSecrets() []string {
	var secrets []string
	if e.Tokens != nil {
		// With a context that has ended, Tokens cannot renew the login.
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		token, _ := e.Tokens(ended, "")
		secrets = append(secrets, token)
	}
	for _, value := range e.Header {
		secrets = append(secrets, strings.Fields(value)...)
	}
	return secrets
}

// urlParts returns each part of a URL's user, path and query, both as written and unescaped.
func urlParts(address string) []string {
	u, err := url.Parse(address)
	if err != nil {
		return nil
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(":/&=", r) }
	var parts []string
	for part := range strings.FieldsFuncSeq(u.User.String()+"/"+u.EscapedPath()+"/"+u.RawQuery, isSeparator) {
		unescaped, _ := url.PathUnescape(part)
		parts = append(parts, part, unescaped)
	}
	return parts
}
