package secret

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// search runs find on s and on s with its escapes undone. Writers differ in
// which characters they escape, so the text is decoded, not the secret encoded.
func search(s string, find func(string) []Match) []Match {
	matches := find(s)
	if plain := unescape(s); len(plain) < len(s) {
		matches = append(matches, relocate(s, merge(find(plain)))...)
	}
	return merge(matches)
}

// An escape is s[start:end] standing for shorter text.
type escape struct {
	start, end int
	text       string
}

func unescape(s string) string {
	var b strings.Builder
	done := 0
	for e := range escapes(s) {
		if done == 0 {
			b.Grow(len(s))
		}
		b.WriteString(s[done:e.start])
		b.WriteString(e.text)
		done = e.end
	}
	if done == 0 {
		return s
	}
	b.WriteString(s[done:])
	return b.String()
}

// relocate turns sorted, separate places in unescape(s) into places in s.
func relocate(s string, matches []Match) []Match {
	if len(matches) == 0 {
		return nil
	}
	next, stop := iter.Pull(escapes(s))
	defer stop()
	e, more := next()
	shift := 0
	place := func(offset int) int {
		for ; more && e.start < offset+shift; e, more = next() {
			shift += e.end - e.start - len(e.text)
		}
		return offset + shift
	}
	for i, m := range matches {
		matches[i].Start = place(m.Start)
		matches[i].End = place(m.End)
	}
	return matches
}

// escapes yields the escapes of URLs and JSON, and the line breaks of wrapped base64 or hex.
func escapes(s string) iter.Seq[escape] {
	return func(yield func(escape) bool) {
		percent, backslash, newline := -1, -1, -1
		for i := 0; ; {
			percent, backslash, newline = seek(s, '%', percent, i), seek(s, '\\', backslash, i), seek(s, '\n', newline, i)
			if i = min(percent, backslash, newline); i == len(s) {
				return
			}
			e, ok := escapeAt(s, i)
			if ok && !yield(e) {
				return
			}
			i = max(i+1, e.end)
		}
	}
}

// seek returns the first c at or after from, or len(s). known is its last answer.
func seek(s string, c byte, known, from int) int {
	if known >= from {
		return known
	}
	if n := strings.IndexByte(s[from:], c); n >= 0 {
		return from + n
	}
	return len(s)
}

// wrapWidth is less than the line of any common base64 or hex encoder.
const wrapWidth = 56

func escapeAt(s string, i int) (escape, bool) {
	switch rest := s[i+1:]; {
	case s[i] == '\n':
		line := strings.TrimSuffix(s[:i], "\r")
		if len(line) >= wrapWidth && base64Std.span(line[len(line)-wrapWidth:]) == wrapWidth {
			return escape{len(line), i + 1, ""}, true
		}
	case s[i] == '%':
		if c, ok := hexNumber(rest, 2); ok {
			return escape{i, i + 3, string([]byte{byte(c)})}, true
		}
	case strings.HasPrefix(rest, "u"):
		return unicodeEscapeAt(s, i)
	case rest != "":
		if n := strings.IndexByte(`"\/'nrtbf`, rest[0]); n >= 0 {
			return escape{i, i + 2, "\"\\/'\n\r\t\b\f"[n : n+1]}, true
		}
	}
	return escape{}, false
}

func unicodeEscapeAt(s string, i int) (escape, bool) {
	r, ok := hexNumber(s[i+2:], 4)
	if !ok {
		return escape{}, false
	}
	if rest, ok := strings.CutPrefix(s[i+6:], `\u`); ok {
		low, _ := hexNumber(rest, 4)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return escape{i, i + 12, string(pair)}, true
		}
	}
	return escape{i, i + 6, string(r)}, true
}

func hexNumber(s string, digits int) (rune, bool) {
	if len(s) < digits || hexadecimal.span(s[:digits]) < digits {
		return 0, false
	}
	n, err := strconv.ParseInt(s[:digits], 16, 32)
	return rune(n), err == nil
}
