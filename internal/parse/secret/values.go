package secret

import (
	"net/url"
	"strings"
)

// Shortest is the least length of any secret: that of a URL's password, which below shortestValue must look generated.
const Shortest = 8

// Held returns the secrets in the value of a variable, header or option: all of
// it if the name says so, and any token, password of a URL or secret parameter.
// The name may be empty.
func Held(name, value string) []string {
	value = strings.TrimSpace(value)
	if len(value) < shortestValue {
		return nil
	}
	held := append(passwords(value), parameters(value)...)
	if Named(name) {
		held = append(held, parts(value)...)
	}
	for _, m := range Formats(value) {
		if !published(name) {
			held = append(held, value[m.Start:m.End])
		}
	}
	// Whoever knows the address of a webhook can call it.
	if tail := value[strings.LastIndexByte(value, '/')+1:]; strings.Contains(name, "WEBHOOK") && strings.Contains(value, "://") && generated(tail) && Plausible(tail) {
		held = append(held, tail)
	}
	return held
}

// parts returns a secret value and the pieces of it that are secret alone:
// a token after "Bearer", each key of a list, each line of a private key.
func parts(value string) []string {
	if scheme, token, ok := strings.Cut(value, " "); ok && (strings.EqualFold(scheme, "bearer") || strings.EqualFold(scheme, "basic") || strings.EqualFold(scheme, "token")) {
		value = token
	}
	if !Plausible(value) && privateKeys(value) == nil {
		return nil
	}
	held := []string{value}
	if !strings.HasPrefix(value, "{") { // most fields of a JSON credential are public
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",:\n", r) }) {
			if part = strings.TrimSpace(part); part != value && generated(part) && Plausible(part) {
				held = append(held, part)
			}
		}
	}
	return held
}

// passwords returns the password of each scheme://user:password@host in value.
// url.Parse will not do: it refuses the unescaped characters that people leave in them.
func passwords(value string) []string {
	if strings.Contains(value, "@tcp(") { // MySQL's form has no scheme
		value = "://" + value
	}
	var held []string
	for _, address := range strings.Split(value, "://")[1:] {
		address = address[:indexAny(address, " \n")]
		if at := strings.IndexByte(address, '@'); at >= 0 {
			address = address[:at+indexAny(address[at:], "/?")]
		}
		user, password, _ := strings.Cut(address[:max(0, strings.LastIndexByte(address, '@'))], ":")
		port, _, hasPath := strings.Cut(password, "/")
		if strings.Contains(user, "/") || password == user || hasPath && digit.spells(port) {
			continue
		}
		if Plausible(password) || len(password) >= Shortest && generated(password) && !placeholder(password) {
			held = append(held, password)
			if plain, err := url.PathUnescape(password); err == nil && len(plain) >= Shortest {
				held = append(held, plain)
			}
		}
	}
	return held
}

// parameters returns the secret-named values of a query, a connection string or a list of options.
func parameters(value string) []string {
	var held []string
	if strings.Contains(value, "=") {
		for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '?' || r == '&' || r == ';' || r == ' ' }) {
			name, inner, _ := strings.Cut(field, "=")
			inner = strings.Trim(inner, `"'`)
			if len(inner) < shortestValue {
				continue
			}
			named := Named(name)
			if short := strings.ToLower(name); short == "key" || short == "pwd" || short == "sig" {
				named = generated(inner) // these names have other uses
			}
			if named && Plausible(inner) {
				held = append(held, inner)
			}
		}
	}
	return held
}
