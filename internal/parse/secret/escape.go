package secret

import (
	"iter"
	"strconv"
	"strings"

	"hookpin/internal/parse/strictjson"
)

// search returns the matches of each finder in turn, in s and in s with its escapes undone.
// Writers differ in which characters they escape, so the text is decoded, not the secret encoded.
func search(s string, finders ...func(string) []Match) (all []Match) {
	plain := unescape(s)
	for _, find := range finders {
		matches := find(s)
		if len(plain) < len(s) {
			matches = append(matches, relocate(s, merge(find(plain)))...)
		}
		all = append(all, merge(matches)...)
	}
	return all
}

// An escape is s[start:end] standing for shorter text.
type escape struct {
	start, end int
	text       string
}

// unescape returns s with each escape replaced by its text.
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
	shift := 0 // how many bytes the escapes before e have lost
	place := func(offset int) int {
		for more && e.start < offset+shift {
			shift += e.end - e.start - len(e.text)
			e, more = next()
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
		// The next place of each character is remembered and sought with IndexByte.
		// That saves 0.9 ms on a megabyte of prose, against strings.IndexAny.
		percent, backslash, newline := -1, -1, -1
		for i := 0; ; {
			percent = seek(s, '%', percent, i)
			backslash = seek(s, '\\', backslash, i)
			newline = seek(s, '\n', newline, i)
			i = min(percent, backslash, newline)
			if i == len(s) {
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

// escapeAt returns the escape that the "%", backslash or line feed at s[i] is part of, if any.
func escapeAt(s string, i int) (escape, bool) {
	switch {
	case s[i] == '\n':
		return lineBreakAt(s, i)
	case s[i] == '%':
		return percentEscapeAt(s, i)
	case strings.HasPrefix(s[i:], `\'`): // JSON lacks this one, but most languages have it
		return escape{start: i, end: i + len(`\'`), text: "'"}, true
	}
	text, length := strictjson.Escape(s[i:])
	return escape{start: i, end: i + length, text: text}, length > 0
}

// wrapWidth is less than the line of any common base64 or hex encoder.
const wrapWidth = 56

func lineBreakAt(s string, i int) (escape, bool) {
	before := strings.TrimSuffix(s[:i], "\r")
	if len(before) < wrapWidth || !base64Std.spells(before[len(before)-wrapWidth:]) {
		return escape{}, false
	}
	return escape{start: len(before), end: i + 1}, true
}

func percentEscapeAt(s string, i int) (escape, bool) {
	end := i + len("%XX")
	if end > len(s) || !hexadecimal.spells(s[i+1:end]) {
		return escape{}, false
	}
	c, _ := strconv.ParseUint(s[i+1:end], 16, 8)
	return escape{start: i, end: end, text: string([]byte{byte(c)})}, true
}
