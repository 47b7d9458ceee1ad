package pin

import (
	"cmp"
	"slices"
	"strings"

	"hookpin/internal/claude"
	"hookpin/internal/parse/secret"
	"hookpin/internal/parse/spelling"
)

// The value of a variable or header is masked as an argument is, in the same two steps (mask.go, unnamed.go).
// But its name is always known, and it is always one value, even with spaces in it.

// settingValues turn something on or off, as in MCP_AUTH=0, and are no credentials.
var settingValues = []string{"0", "1", "yes", "no", "on", "off"}

// maskValue masks the secrets that a name or a format gives away. A ${REFERENCE} stays.
func maskValue(name, value string) string {
	isSetting := slices.Contains(settingValues, strings.ToLower(value))
	if secret.Named(name) && isCredentialValue(value) && !isSetting {
		return secretMark
	}
	if scheme, token, _ := strings.Cut(value, " "); scheme == "Bearer" && isCredentialValue(token) {
		return scheme + " " + secretMark
	}
	// These are what a relay, which has the value in its own environment, would take for live secrets.
	held := slices.DeleteFunc(secret.Held(name, value), hasVariable)
	slices.SortFunc(held, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, text := range held {
		value = strings.ReplaceAll(value, text, secretMark)
	}
	return maskArgument(claude.ReplaceVariables(value, func(v claude.Variable) string {
		v.Default = maskValue(name, v.Default)
		return spell(v)
	}))
}

// maskBesideVariables masks the written parts of a secret that is joined to variables, as in "abc${SUFFIX}".
func maskBesideVariables(value string) string {
	written := claude.ReplaceVariables(value, func(claude.Variable) string { return "" })
	isPlace := strings.Contains(written, "://") || spelling.Contains(value, "}/", `}\`) // ${HOME}/key
	if isPlace || !isCredential(written) {
		return value
	}
	var masked strings.Builder
	rest := value
	for _, v := range claude.Variables(value) {
		part, after, _ := strings.Cut(rest, spell(v))
		masked.WriteString(maskPart(part) + spell(v))
		rest = after
	}
	return masked.String() + maskPart(rest)
}

// maskPart masks the text beside a variable, unless it only separates, or is a word such as the one in "Bearer ${T}".
func maskPart(part string) string {
	isSeparator := !strings.ContainsAny(part, nameBytes) || len(part) == 1
	isScheme := strings.HasSuffix(part, " ") && !strings.ContainsAny(strings.TrimSpace(part), " =:0123456789")
	if isSeparator || isScheme {
		return part
	}
	return secretMark
}

// spell returns a variable as an entry has it.
func spell(v claude.Variable) string {
	if !v.HasDefault {
		return "${" + v.Name + "}"
	}
	return "${" + v.Name + ":-" + v.Default + "}"
}

// maskDefaults masks the defaults that stand in a secret's place, as in "--token ${T:-abc}" and "?key=${K:-abc}".
func maskDefaults(words []string) []string {
	masked := slices.Clone(words)
	for i, word := range words {
		before := ""
		if i > 0 {
			before = words[i-1]
		}
		masked[i] = maskDefaultsIn(before, word)
	}
	return masked
}

// maskDefaultsIn is maskDefaults for one word. before is the word before it, which may be its option.
func maskDefaultsIn(before, word string) string {
	const maxVariables = 16 // each costs two passes over the word
	if strings.Count(word, "${") > maxVariables {
		return word
	}
	return claude.ReplaceVariables(word, func(v claude.Variable) string {
		maskedWith := func(value string) []string {
			return maskWords([]string{"server", before, strings.ReplaceAll(word, spell(v), value)})
		}
		// A default that has been masked already is read as "{secret".
		isUnmasked := v.Default != "" && !strings.Contains(v.Default, "{")
		if isUnmasked && slices.Equal(maskedWith(v.Default), maskedWith(v.Default+"0")) {
			v.Default = secretMark
		}
		return spell(v)
	})
}

// setting masks the other secrets of a value that has passed maskValue.
func (u unnamedMask) setting(name, value string) string {
	value = u.value(name, maskDefaultsIn("", value))
	if namesIdentifier(name) {
		return value
	}
	const program = "server " // the first word of a command line is never masked
	return strings.TrimPrefix(maskUnnamedInside(program+value, u.dotenv), program)
}
