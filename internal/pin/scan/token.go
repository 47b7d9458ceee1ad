package scan

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

// A token is a run of folded text without spaces, such as a word with its comma, a path or a URL.
type token struct {
	text  string
	end   int    // its offset in the whole text
	space string // what lies between it and the next
	next  string // the next token, or "" at the end
}

// tokens yields the tokens of folded text.
func tokens(s string) iter.Seq[token] {
	return func(yield func(token) bool) {
		start, end := findToken(s, 0)
		for start < end {
			nextStart, nextEnd := findToken(s, end)
			if !yield(token{text: s[start:end], end: end, space: s[end:nextStart], next: s[nextStart:nextEnd]}) {
				return
			}
			start, end = nextStart, nextEnd
		}
	}
}

// findToken returns the place of the first token in s[from:], which is empty if there is none.
func findToken(s string, from int) (start, end int) {
	start = from
	for start < len(s) && s[start] <= ' ' {
		start++
	}
	for end = start; end < len(s) && s[end] > ' '; end++ {
		// Chinese and Japanese put no space after a full stop.
		if s[end] >= utf8.RuneSelf && strings.HasSuffix(s[start:end], "。") {
			break
		}
	}
	return start, end
}

// firstSentence returns folded text up to the end of its first sentence.
func firstSentence(s string) string {
	for t := range tokens(s) {
		if t.next == "" || t.endsSentence() {
			return strings.TrimSpace(s[:t.end])
		}
	}
	return ""
}

func (t token) endsSentence() bool {
	if t.endsParagraph() {
		return true
	}
	if spelling.IsLetter(t.text[len(t.text)-1]) {
		return false
	}
	text := strings.TrimRight(t.text, `"')*`)
	return spelling.HasSuffix(text, ".", "!", "?", "。") && !spelling.HasSuffix(text, "e.g.", "i.e.", "etc.", "vs.")
}

// endsParagraph reports whether a line ends after t, and was not merely wrapped.
func (t token) endsParagraph() bool {
	lineEnds := strings.Count(t.space, "\n")
	if lineEnds != 1 {
		return lineEnds > 1
	}
	// A wrapped line goes on in lower case, or with a path.
	first, _ := utf8.DecodeRuneInString(t.next)
	return !unicode.IsLower(first) && !strings.ContainsRune("~$.", first)
}

func (t token) endsClause() bool {
	last := t.text[len(t.text)-1]
	return strings.IndexByte(",;:>-*])", last) >= 0 || t.text == "—" || strings.HasPrefix(t.next, "(")
}

// plainWord returns t without its comma or full stop, if that leaves a word such as "send" or "Send".
func (t token) plainWord() (string, bool) {
	text := strings.TrimSuffix(strings.TrimSuffix(t.text, ","), ".")
	if text == "" || !spelling.IsLetter(text[0]) {
		return "", false
	}
	for i := 1; i < len(text); i++ {
		if !spelling.IsLower(text[i]) {
			return "", false
		}
	}
	return text, true
}

func (t token) isQuoted() bool {
	quote := t.text[:1]
	return strings.ContainsAny(quote, "`'\"") && strings.Count(t.text, quote) == 2
}

// isSample reports whether t is from a sample of JSON, or heads a list of samples.
func (t token) isSample() bool {
	isKey := strings.HasSuffix(t.text, `":`)
	isItem := strings.HasPrefix(t.text, `"`) && strings.HasSuffix(t.text, `",`)
	return isKey || isItem || spelling.Contains(t.text, "Example:", "example:")
}

// isLink reports whether t ends a Markdown link, which most likely leads to a manual.
func (t token) isLink() bool {
	return strings.Contains(t.text, "](http") && !strings.Contains(t.text, "![")
}
