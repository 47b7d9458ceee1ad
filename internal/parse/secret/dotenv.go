package secret

import (
	"iter"
	"strings"

	"hookpin/internal/parse/spelling"
)

// assignments yields the names and values of a .env file. Programs disagree on
// comments and escapes, so a line may yield each of its readings. Every line is
// read, also inside a quoted value: a lost quote must not hide the lines below.
//
// The libraries for this stop at the first bad line and compile patterns at start-up.
func assignments(src string) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for rest := strings.TrimPrefix(src, "\ufeff"); rest != ""; {
			here := rest
			line := rest[:indexAny(rest, "\r\n")]
			rest = rest[min(len(line)+1, len(rest)):]
			sign := indexAny(line, "=:")
			// A secret that is commented out is most likely still valid.
			left := strings.Fields(strings.TrimLeft(line[:sign], "# \t"))
			if sign == len(line) || len(left) == 0 || len(left) > 2 || len(left) == 2 && !declares(left[0]) {
				continue
			}
			name := left[len(left)-1]
			if !(base64URL | dot).spells(name) {
				continue
			}
			for _, value := range readings(strings.TrimLeft(here[sign+1:], " \t")) {
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

func declares(word string) bool { return word == "export" || strings.EqualFold(word, "set") }

// readings returns what the value at the start of s may be.
func readings(s string) []string {
	line := strings.TrimSpace(s[:indexAny(s, "\r\n")])
	if line != "" && strings.IndexByte("\"'`", s[0]) >= 0 {
		end := closingQuote(s)
		if end > 0 && (end < len(line) || endsLine(s[end+1:])) {
			value := strings.ReplaceAll(s[1:end], "\r\n", "\n")
			return []string{value, backslashed(value)}
		}
		line = strings.Trim(line, s[:1])
	}
	for i := range len(line) {
		if line[i] == '#' && (i == 0 && !generated(line) || i > 0 && (line[i-1] == ' ' || line[i-1] == '\t')) {
			line = strings.TrimSpace(line[:i])
			break
		}
	}
	return []string{line, line[:indexAny(line, "#")], strings.TrimRight(line, ";,")}
}

func closingQuote(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case s[0]:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

func endsLine(s string) bool {
	s = strings.TrimLeft(s, " \t")
	return s == "" || spelling.HasPrefix(s, "\r", "\n", "#")
}

// backslashed undoes the escapes of a quoted value.
func backslashed(value string) string {
	if !strings.Contains(value, `\`) {
		return value
	}
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`, `\'`, `'`, `\$`, `$`, `\\`, `\`).Replace(value)
}

// indexAny is strings.IndexAny, but len(s) if there is none.
func indexAny(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}
