package secret

import (
	"iter"
	"strings"

	"hookpin/internal/parse/spelling"
)

// quotedSettings yields each string of a JSON or Terraform file, under the name that comes before it.
// It follows no nesting, so a comment or a lost comma hides nothing, as it would from a parser.
func quotedSettings(text string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		var key, flag string // the latest of each
		for word, kind := range quotedTokens(text) {
			if kind == keyToken {
				key, flag = word, ""
				continue
			}
			name, value := key, word
			if flag != "" && !strings.HasPrefix(word, "-") { // "--api-key", "…"
				name = flag
			}
			// An argument may be a setting itself: "Authorization: Bearer …", "API_KEY=…".
			if inner, valueStart, ok := assignedName(word); ok && Named(inner) && !Named(name) {
				name, value = inner, word[valueStart:]
			}
			flag = ""
			if strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= ") {
				flag = word
			}
			if !namesResource(name, value) && !yield(strings.TrimLeft(name, "-"), value) {
				return
			}
		}
	}
}

// namesResource reports whether a value says which key or secret to use, as in ssh_key = "deploy-europe".
func namesResource(name, value string) bool {
	return isPlainText(value) && !strings.Contains(strings.ToLower(name), "pass")
}

type tokenKind int

const (
	keyToken tokenKind = iota // a word or string before "=" or ":"
	valueToken
)

// quotedTokens yields the keys and the other strings of a text. A here-document is a string too.
func quotedTokens(text string) iter.Seq2[string, tokenKind] {
	return func(yield func(string, tokenKind) bool) {
		for rest := text; rest != ""; {
			word, length, isString := firstToken(rest)
			rest = strings.TrimLeft(rest[length:], " \t")
			isKey := word != "" && spelling.HasPrefix(rest, "=", ":")
			if isKey && !yield(word, keyToken) {
				return
			}
			if !isKey && isString && !yield(word, valueToken) {
				return
			}
		}
	}
}

// firstToken reads the string, the word or the one other byte that s starts with.
func firstToken(s string) (word string, length int, isString bool) {
	if s[0] == '"' {
		// A string ends with its line, so that one lost quote does not turn the rest of the file inside out.
		for i := 1; i < len(s) && s[i] != '\n'; i++ {
			switch s[i] {
			case '"':
				return undoBackslashes(s[1:i]), i + 1, true
			case '\\':
				i++
			}
		}
		line := firstLine(s)
		return line[1:], len(line), true
	}
	if strings.HasPrefix(s, "<<") {
		opening := firstLine(s)
		mark := strings.TrimSpace(strings.TrimLeft(opening, "<-"))
		body, _, _ := strings.Cut(s[len(opening):], mark)
		return strings.TrimSpace(body), len(opening) + len(body), true
	}
	length = base64URL.span(s)
	return s[:length], max(length, 1), false
}
