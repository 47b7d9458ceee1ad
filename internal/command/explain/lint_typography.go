package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"hookpin/internal/parse/invisible"
)

// Word processors, chat programs and web pages put these in place of what was typed.
const (
	typographicDashes = "‐‑‒–—―−"
	singleQuotes      = "‘’‚‛"
	doubleQuotes      = "“”„‟"
	wideSpace         = '\u3000' // usual in Chinese and Japanese names and text
)

// retype returns an entry as a keyboard would have written it, and names the first character that differs, if any.
func retype(entry string, kind entryKind) (plain, found string) {
	// A rule on text may be about the character itself, as "*—*" is.
	if kind == textEntry && !strings.ContainsFunc(entry, unicode.IsLetter) {
		return entry, ""
	}
	if spans := invisible.Find(entry); len(spans) > 0 {
		found = fmt.Sprintf("an invisible character (%U)", []rune(entry[spans[0].Start:])[0])
	}
	plain = invisible.StripCharacters(entry)
	if kind == commandEntry {
		plain = withOptionDashes(plain)
	}
	for _, r := range entry {
		typed, what := typedFor(r, kind, strings.Contains(entry, " "))
		if what == "" {
			continue
		}
		if found == "" {
			found = fmt.Sprintf("%s (%U)", what, r)
		}
		if kind == nameEntry && typed == " " { // a name has no spaces
			typed = ""
		}
		plain = strings.ReplaceAll(plain, string(r), typed)
	}
	// Quotes around the whole entry were pasted with it.
	if strings.IndexAny(entry, singleQuotes+doubleQuotes) == 0 {
		plain = strings.Trim(plain, `"'`)
	}
	return plain, found
}

func hasTypography(entry string, kind entryKind) bool {
	_, found := retype(entry, kind)
	return found != ""
}

// typedFor returns the character that r stands in for and what r is, or nothing if r is likely meant.
func typedFor(r rune, kind entryKind, hasSpaces bool) (typed, what string) {
	isProse := kind == textEntry && hasSpaces
	mayBeAsianText := kind == textEntry || kind == pathEntry
	switch {
	case r == ' ', r == wideSpace && mayBeAsianText:
		return "", ""
	case unicode.Is(unicode.Zs, r):
		return " ", "a no-break or other special space"
	case isProse:
		return "", ""
	case strings.ContainsRune(typographicDashes, r):
		return "-", "a typographic dash"
	case strings.ContainsRune(singleQuotes, r):
		return "'", "a typographic quote"
	case strings.ContainsRune(doubleQuotes, r):
		return `"`, "a typographic quote"
	}
	return "", ""
}

// oneDashPrograms start their long options with one dash.
var oneDashPrograms = []string{"find", "go", "java", "openssl", "terraform", "tofu"}

// withOptionDashes gives a long option its two dashes back, which an editor has joined into one: "–force".
func withOptionDashes(command string) string {
	const shortestLongOption = 3
	words := strings.Fields(command)
	for i, word := range words {
		option := strings.TrimLeft(word, typographicDashes)
		hadOneDash := len([]rune(word)) == len([]rune(option))+1 && !strings.HasPrefix(option, "-")
		isWord := len(option) >= shortestLongOption && strings.ContainsAny(option, "aeiouy") // unlike -rf and -fdx
		if hadOneDash && isWord && !slices.Contains(oneDashPrograms, words[0]) {
			words[i] = "--" + option
		}
	}
	return strings.Join(words, " ")
}
