package secret

import (
	"strings"

	"hookpin/internal/parse/spelling"
)

const (
	// keyLine is the least base64 that tells a key from a mention of its first line.
	keyLine = 40
	// keyHeaders is the room for lines such as "DEK-Info: …" before the key itself.
	keyHeaders = 300
)

// privateKeys finds PEM, OpenSSH, PGP and PuTTY keys, whole or cut short.
func privateKeys(s string) []Match {
	return append(keysBetween(s, "-----BEGIN", "-----END", pemLabel), keysBetween(s, "Private-Lines: ", "Private-MAC: ", puttyLabel)...)
}

// keysBetween finds the keys from open to end. label measures what follows either marker.
func keysBetween(s, open, end string, label func(string) int) []Match {
	var matches []Match
	for start := strings.Index(s, open); start >= 0; {
		from, next := start+len(open), -1
		block := s[from:]
		if n := strings.Index(block, open); n >= 0 {
			block, next = block[:n], from+n
		}
		body, after, closed := strings.Cut(block, end)
		if n := keyMaterial(body); n > 0 && label(block) > 0 {
			if closed {
				n = len(body) + len(end) + label(after)
			}
			matches = append(matches, Match{Start: start, End: from + n, Name: "private key"})
		}
		start = next
	}
	return matches
}

func pemLabel(s string) int {
	label, _, ok := strings.Cut(s[:min(len(s), 50)], "-----")
	if !ok || !spelling.Contains(label, "PRIVATE KEY", "PRIVATE+KEY") {
		return 0
	}
	return len(label) + len("-----")
}

func puttyLabel(s string) int { return hexadecimal.span(s) }

// keyMaterial returns where the lines of base64 near the start of body end, or
// 0 if there are none. Quotes, escapes or line numbers may lie between them.
func keyMaterial(body string) int {
	end := 0
	for i := 0; i < len(body) && i < end+keyHeaders; i++ {
		line := body[i : i+base64Std.span(body[i:])]
		i += len(line)
		if len(line) >= keyLine && (end > 0 || generated(line) && !exampleToken(line[:keyLine])) {
			end = i
		}
	}
	return end
}
