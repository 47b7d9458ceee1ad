// Package show prepares text for people to read. It escapes what users, servers and calls wrote, so that
// it cannot act on a terminal or as Markdown, and it gives errors their hints and lines their width and colour.
package show

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s fit for one line of a terminal: control characters, line ends and format characters, such as
// direction overrides, are written as escapes such as \x1b. Fillers and variation selectors stay; see invisible.Reveal.
func Line(s string) string { return escape(s, "") }

// Block is Line for running text: line feeds and tabs stay.
func Block(s string) string { return escape(s, "\n\t") }

func escape(s, keep string) string {
	var b strings.Builder
	for i, r := range s {
		invalidByte := r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd")
		switch {
		case invalidByte:
			fmt.Fprintf(&b, `\x%02x`, s[i])
		case unicode.IsGraphic(r) || strings.ContainsRune(keep, r):
			b.WriteRune(r)
		default:
			quoted := strconv.QuoteRuneToASCII(r)
			b.WriteString(quoted[1 : len(quoted)-1])
		}
	}
	return b.String()
}

// Clip shortens s to at most limit bytes and an ellipsis, on a character boundary.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// ShellWords returns words as a line that a POSIX shell reads back as the same words.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if word != "" && strings.IndexFunc(word, needsQuoting) < 0 {
			quoted[i] = word
		} else {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuoting(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
}

// Count returns "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
