package secret

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"hookpin/internal/parse/spelling"
)

const byteOrderMark = "\ufeff"

var quotes = []string{`"`, "'", "`"}

// assignments yields the names and values of a .env file. Programs disagree on
// comments and escapes, so a line may yield each of its readings. Every line is
// read, also inside a quoted value: a lost quote must not hide the lines below.
//
// The libraries for this stop at the first bad line and compile patterns at start-up.
func assignments(src string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for rest := strings.TrimPrefix(src, byteOrderMark); rest != ""; {
			line := firstLine(rest)
			if name, valueStart, ok := assignedName(line); ok {
				for _, value := range readings(strings.TrimLeft(rest[valueStart:], " \t")) {
					if !yield(name, value) {
						return
					}
				}
			}
			rest = rest[min(len(line)+1, len(rest)):]
		}
	}
}

func firstLine(s string) string { return spelling.Before(s, "\r\n") }

// assignedName reads the start of "NAME=…", "NAME: …", "export NAME=…" or "set NAME=…".
func assignedName(line string) (name string, valueStart int, ok bool) {
	sign := strings.IndexAny(line, "=:")
	if sign < 0 {
		return "", 0, false
	}
	// A secret that is commented out is most likely still valid.
	left := strings.Fields(strings.TrimLeft(line[:sign], "# \t"+byteOrderMark))
	if len(left) == 2 && isDeclaration(left[0]) {
		left = left[1:]
	}
	if len(left) != 1 || !(base64URL | dot).spells(left[0]) {
		return "", 0, false
	}
	return left[0], sign + 1, true
}

func isDeclaration(word string) bool { return word == "export" || strings.EqualFold(word, "set") }

// readings returns what the value at the start of s may be. A quoted one may go on over several lines.
func readings(s string) []string {
	line := strings.TrimSpace(firstLine(s))
	if spelling.HasPrefix(s, quotes...) {
		if value, ok := quotedValue(s, len(line)); ok {
			return []string{value, undoBackslashes(value), strings.TrimFunc(value, isPasted)}
		}
		line = strings.Trim(line, s[:1])
	}
	line = withoutComment(line)
	beforeHash := spelling.Before(line, "#")
	return []string{line, beforeHash, strings.TrimRight(line, ";,"), strings.TrimFunc(line, isPasted)}
}

// isPasted reports whether r comes along with a value that is copied from a document: a curly quote, or a space
// of no width.
func isPasted(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Pi, unicode.Pf, unicode.Cf)
}

// quotedValue returns what is inside the quotes at the start of s, whose first line has lineLength bytes.
func quotedValue(s string, lineLength int) (string, bool) {
	end := spelling.ClosingQuote(s)
	if end < 0 {
		return "", false
	}
	// A quote in the middle of a later line opens another value, so this one was never closed.
	if end >= lineLength && !endsLine(s[end+1:]) {
		return "", false
	}
	return strings.ReplaceAll(s[1:end], "\r\n", "\n"), true
}

// withoutComment cuts an unquoted value at a "#" after a blank, or at its start unless it looks like a password.
func withoutComment(value string) string {
	if strings.HasPrefix(value, "#") && !looksGenerated(value) {
		return ""
	}
	for i := 1; i < len(value); i++ {
		afterBlank := value[i-1] == ' ' || value[i-1] == '\t'
		if afterBlank && value[i] == '#' {
			return strings.TrimSpace(value[:i])
		}
	}
	return value
}

// endsLine reports whether only blanks or a comment come before the next line end.
func endsLine(s string) bool {
	s = strings.TrimLeft(s, " \t")
	return s == "" || spelling.HasPrefix(s, "\r", "\n", "#")
}

// undoBackslashes undoes the escapes of a quoted value.
func undoBackslashes(value string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\'`, `'`, `\$`, `$`, `\\`, `\`).Replace(value)
}
