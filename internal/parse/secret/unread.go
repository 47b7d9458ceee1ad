package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// UnreadLine returns the number of the first line that may hold a secret which Live does not learn, or 0.
func (f File) UnreadLine() int {
	live := NewLive(nil, f)
	number, inCertificate := 0, false
	for line := range strings.Lines(f.Text) {
		number++
		inCertificate = inCertificate || strings.Contains(line, "-----BEGIN ")
		inCertificate = inCertificate && !strings.Contains(line, "-----END ")
		if !inCertificate && f.isUnread(strings.TrimSpace(line), live) {
			return number
		}
	}
	return 0
}

func (f File) isUnread(line string, live *Live) bool {
	// UTF-16 that is read as UTF-8 has a NUL beside each letter.
	if strings.Contains(line, "\x00") {
		return true
	}
	if strings.HasPrefix(line, "#") || f.syntax() == gitSyntax {
		return false
	}
	if live.Find(line) != nil {
		return !utf8.ValidString(line) // a result would spell that secret in another way
	}
	if isMisdecoded(line) {
		return true
	}
	if _, _, isSetting := assignedName(line); isSetting || f.syntax() == quotedSyntax {
		return false
	}
	// What is left are forms such as $env:TOKEN="…" and set "TOKEN=…", and a key that was pasted by itself.
	left, value, _ := strings.Cut(line, "=")
	if Named(left) && isPlausible(strings.Trim(value, ` "'`)) {
		return true
	}
	return f.syntax() == dotenvSyntax && slices.ContainsFunc(strings.Fields(line), isBareSecret)
}

// isMisdecoded reports whether a line looks like ASCII that was read as UTF-16, where two letters make one character.
func isMisdecoded(line string) bool {
	const shortestRun = shortestValue / 2
	run := 0
	for _, r := range line {
		high, low := r>>8, r&0xff
		run++
		if min(high, low) < ' ' || max(high, low) > unicode.MaxASCII {
			run = 0
		}
		if run >= shortestRun && !strings.Contains(line, "=") {
			return true
		}
	}
	return false
}

func isBareSecret(word string) bool { return isSecretAlone(word) && !isPlainWords(word) }
